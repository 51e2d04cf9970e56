cimport cython

from ctree._engine.crew cimport Crew
from ctree._engine.dataset cimport Dataset
from ctree._engine.frontier cimport Task
from ctree._engine.judging cimport Candidate, Judge, Rules
from ctree._engine.memory cimport Arena
from ctree._engine.polling cimport Poll
from ctree._engine.sample cimport Sample


@cython.final
cdef class Splitter:
    cdef Dataset dataset
    cdef Crew crew
    cdef Poll poll  # None unless the dataset has a panel
    cdef Rules rules
    cdef Py_ssize_t columns_per_node  # fewer than all: drawn at random
    cdef bint scores_every_column  # not only those that could win
    cdef Arena arena

    # The search under way.
    cdef Judge judge
    cdef const Sample* sample
    cdef Py_ssize_t* draw  # all columns, shuffled
    cdef Py_ssize_t* columns  # those that may be split on, ascending
    cdef Py_ssize_t column_count
    cdef Py_ssize_t favourite  # the one that is searched first, or -1
    cdef double bar  # what the others must gain
    cdef Py_ssize_t* contenders  # those that are not sure to fall short of it
    cdef Py_ssize_t contender_count

    # By column: gains that it is sure to reach and not to pass, and its best split.
    cdef double* floors
    cdef double* ceilings
    cdef Candidate* candidates

    # Sets the terms on which a node's splits are compared.
    cdef const Judge* judge_node(self, const Task* task) noexcept nogil
    # Returns the winning column or -1, and gives the task its split and the node its test.
    cdef Py_ssize_t find_split(
        self, Task* task, Py_ssize_t most_branches, Arena tree_arena
    ) except -2 nogil
