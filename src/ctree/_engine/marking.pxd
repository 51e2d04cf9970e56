# A split of a sorted list goes by places, so growth has no need of its threshold. The two values
# that give it are far away in memory; read for many splits together, their waits overlap.

cimport cython
from libc.stdint cimport uint32_t

from ctree._engine.columns cimport Column
from ctree._engine.nodes cimport Test


cdef enum:
    MOST_UNMARKED = 128


cdef struct Unmarked:
    Test* test
    const Column* source
    uint32_t[2] rows  # on either side of the cut


@cython.final
cdef class Marker:
    cdef bint rounds_up
    cdef Unmarked[MOST_UNMARKED] waiting
    cdef Py_ssize_t count

    # The test gets its threshold at the latest from the next call of `mark_all`.
    cdef void add(
        self, Test* test, const Column* source, uint32_t low_row, uint32_t high_row
    ) noexcept nogil
    cdef void mark_all(self) noexcept nogil
