"""Fill in the thresholds that the search of sorted lists leaves open."""

cimport cython

from ctree._engine.columns cimport read_cell
from ctree._engine.thresholds cimport threshold_between


@cython.final
cdef class Marker:
    """One builder's tests that still lack their threshold."""

    def __cinit__(self, bint rounds_up):
        self.rounds_up = rounds_up

    cdef void add(
        self, Test* test, const Column* source, uint32_t low_row, uint32_t high_row
    ) noexcept nogil:
        cdef Unmarked* unmarked = &self.waiting[self.count]
        unmarked.test, unmarked.source, unmarked.rows = test, source, [low_row, high_row]
        self.count += 1
        if self.count == MOST_UNMARKED:
            self.mark_all()

    cdef void mark_all(self) noexcept nogil:
        cdef double[MOST_UNMARKED][2] values
        cdef Py_ssize_t index, side
        for index in range(self.count):
            for side in range(2):
                values[index][side] = read_cell(
                    self.waiting[index].source, self.waiting[index].rows[side]
                )
        for index in range(self.count):
            self.waiting[index].test.threshold = threshold_between(
                values[index][0], values[index][1], self.rounds_up
            )
        self.count = 0
