"""Hold the panel, and compare its rows with all its cuts."""

cimport cython
from libc.string cimport memcpy, memset


@cython.final
cdef class Panel:
    """Room for the bytes of some columns. There are no seats or bands until those are written."""

    def __cinit__(self, Py_ssize_t row_count, Py_ssize_t lane_count):
        self.arena = Arena()
        cdef Py_ssize_t strip_count = (lane_count + STRIP_LANES - 1) // STRIP_LANES
        # Rows a multiple of 128 bytes apart would crowd a lane's cells into a few cache sets.
        self.stride = (strip_count + (strip_count % 8 == 0)) * STRIP_LANES
        self.cells = <uint8_t*>self.arena.reserve_large(row_count * self.stride)

    cdef void count_above(
        self, const uint8_t** rows, Py_ssize_t count, uint8_t* counts
    ) noexcept nogil:
        read_as_digits(self, rows, count, 1, counts)

    cdef void find_above(
        self, const uint8_t** rows, Py_ssize_t count, uint8_t* sets
    ) noexcept nogil:
        read_as_digits(self, rows, count, 2, sets)


cdef inline void read_as_digits(
    Panel panel, const uint8_t** rows, Py_ssize_t count, uint8_t base, uint8_t* results
) noexcept nogil:
    """Make a number for each cut, whose digits are 1 for the rows above it and 0 for the others."""
    cdef Band band
    cdef uint8_t[STRIP_LANES] numbers  # apart from all else, so they can stay in one register
    cdef const uint8_t* cells
    cdef Py_ssize_t index, position, lane
    for index in range(panel.band_count):
        band = panel.bands[index]
        memset(numbers, 0, STRIP_LANES)
        for position in range(count):
            cells = rows[position] + band.first_lane
            for lane in range(STRIP_LANES):
                numbers[lane] = numbers[lane] * base + (
                    <int8_t>(cells[lane] + band.lifts[lane]) > band.limits[lane]
                )
        memcpy(results + index * STRIP_LANES, numbers, STRIP_LANES)
