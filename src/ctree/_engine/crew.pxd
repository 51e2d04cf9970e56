# Doing a job for each of a node's columns, on several threads if the node is large.

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport uint64_t

from ctree._engine.memory cimport Arena
from ctree._engine.search cimport Searcher
from ctree._engine.watch cimport Watch


cdef enum:
    MOST_CELLS_UNWATCHED = 1 << 14


@cython.final
cdef class Hand:
    # What each thread has of its own.
    cdef Searcher searcher
    cdef Watch watch
    cdef uint64_t* spare  # two for each row, and one for each branch
    cdef double bar  # for a job to carry from one column to the next
    cdef Arena arena


# A job is given the object whose work it is, and the number of one piece of that work.
ctypedef int (*Job)(void* owner, Hand hand, Py_ssize_t index) except -1 nogil


cdef struct Errand:
    Job job
    void* owner
    Py_ssize_t count  # of pieces
    Py_ssize_t cells  # that one piece touches, about


@cython.final
cdef class Crew:
    cdef object team
    cdef list hands
    cdef Hand hand  # the first of them
    cdef bint has_help
    cdef Py_ssize_t parallel_cells
    cdef Errand errand  # that the team is at

    cdef int work_together(self, Errand errand) except -1 with gil


cdef inline int carry_out(Crew crew, Errand errand) except -1 nogil:
    if crew.has_help and errand.count > 1 and errand.count * errand.cells >= crew.parallel_cells:
        return crew.work_together(errand)
    return work_through(crew.hand, errand, 0, 1)


cdef inline int work_through(
    Hand hand, Errand errand, Py_ssize_t index, Py_ssize_t step
) except -1 nogil:
    cdef Py_ssize_t cells = 0
    hand.bar = -INFINITY
    while index < errand.count:
        errand.job(errand.owner, hand, index)
        index, cells = index + step, cells + errand.cells
        if cells > MOST_CELLS_UNWATCHED or index >= errand.count:
            hand.watch.tick(cells)
            cells = 0
    return 0
