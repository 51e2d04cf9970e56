cimport cython
from libc.stdint cimport int32_t

from ctree._engine.counting cimport Table
from ctree._engine.frontier cimport Task
from ctree._engine.judging cimport Judge
from ctree._engine.memory cimport Arena
from ctree._engine.panel cimport Panel
from ctree._engine.sample cimport Attribute
from ctree._engine.tallying cimport Teller


cdef struct Nominee:
    Py_ssize_t column
    double gain  # -inf if there is none


@cython.final
cdef class Poll:
    cdef Panel panel
    cdef Teller teller
    cdef Arena arena

    # The node at hand.
    cdef const Judge* judge
    cdef const int32_t* counts  # or NULL, if they are the teller's tallies
    cdef Py_ssize_t* offsets  # by class present: where its counts start
    cdef float* promises  # by cut; negative if it is not valid
    cdef float* peaks  # by lane: the highest of its promises
    cdef double slack  # how far rounding can lower the root of a promise

    # Scratch.
    cdef void* high_rows  # by cut
    cdef double* high
    cdef double* low
    cdef Table table

    # Finds the first column that has the best split of all the panel's.
    cdef int nominate(self, Task* task, const Judge* judge, Nominee* nominee) except -1 nogil
    # Returns a column's table at the node that was last polled.
    cdef const Table* tabulate(self, const Attribute* attribute) noexcept nogil
