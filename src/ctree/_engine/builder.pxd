cimport cython

from ctree._engine.crew cimport Crew
from ctree._engine.dataset cimport Dataset
from ctree._engine.flattening cimport Census
from ctree._engine.frontier cimport Frontier, Task
from ctree._engine.limits cimport Limits
from ctree._engine.marking cimport Marker
from ctree._engine.memory cimport Arena
from ctree._engine.nodes cimport Node
from ctree._engine.partition cimport Partition
from ctree._engine.splitter cimport Splitter
from ctree._engine.surrogates cimport SurrogateFinder
from ctree._engine.twigs cimport Twig


@cython.final
cdef class Builder:
    cdef Dataset dataset
    cdef object recipe
    cdef Limits limits
    cdef bint has_guests  # so surrogates are found only where some row of the dataset needs them
    cdef Crew crew
    cdef Splitter splitter
    cdef Partition partition
    cdef SurrogateFinder surrogates
    cdef Marker marker
    cdef Twig twig  # None if the recipe allows none
    cdef Frontier frontier

    cdef Node* root
    cdef Py_ssize_t value_width
    cdef Py_ssize_t last_serial
    cdef Arena arena  # the nodes that this builder made
    cdef Census census  # of those, but for the root
    cdef list owners  # whatever else the tasks and nodes point into
    cdef readonly double settled_weight  # of the leaves that this builder finished

    cdef Task* children  # of the node being split
    cdef double* scratch

    # Makes the root and its task, and fixes the rules. Returns whether the outcomes differ.
    cdef int make_root(self, Task* task, tuning, rows) except -1
    cdef int split_next(self) except -1 nogil
