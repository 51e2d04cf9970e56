# Columns of small whole numbers, if there are many, keep no lists. Their cells are bytes in one
# matrix, the *panel*, by row of the table. So they are never moved, and 16 are compared at a time.
#
# A *lane* is a column of the matrix, a *strip* is 16 neighbouring lanes, and a *band* is one cut of
# each lane of a strip. Cuts are numbered band by band, even where a lane has run out of them. Gaps
# are above every cut, so where there are any, each comes again in a band that wraps them to below.

cimport cython
from libc.stdint cimport int8_t, uint8_t, uint32_t

from ctree._engine.memory cimport Arena
from ctree._engine.sample cimport Seat


cdef enum:
    STRIP_LANES = 16
    ZERO_BYTE = 8  # stands for the number 0, and its neighbours for the neighbouring numbers
    NUMBER_BYTES = 64  # the lowest so many do; this one stands for any number that has no byte
    GAP_BYTE = 127


cdef struct Band:
    # A row is above a cut if its byte plus the lift, as a signed byte, is above the limit.
    int8_t[STRIP_LANES] lifts
    int8_t[STRIP_LANES] limits
    Py_ssize_t first_lane


@cython.final
cdef class Panel:
    cdef uint8_t* cells  # by row and then by lane
    cdef Py_ssize_t stride  # whole strips
    cdef Seat* seats  # by ascending column
    cdef Py_ssize_t seat_count
    cdef Band* bands
    cdef Py_ssize_t band_count
    cdef Arena arena

    # Each writes a byte for each cut: how many of up to 255 rows are above it, or which of up to 8,
    # with the last row as the lowest bit.
    cdef void count_above(
        self, const uint8_t** rows, Py_ssize_t count, uint8_t* counts
    ) noexcept nogil
    cdef void find_above(
        self, const uint8_t** rows, Py_ssize_t count, uint8_t* sets
    ) noexcept nogil


cdef inline Py_ssize_t cut_count_of(Panel panel) noexcept nogil:
    return panel.band_count * STRIP_LANES


cdef inline uint8_t* row_of(Panel panel, Py_ssize_t row) noexcept nogil:
    return panel.cells + row * panel.stride


cdef inline uint32_t code_in(const Seat* seat, Py_ssize_t row) noexcept nogil:
    return min(seat.cells[row * seat.stride] - seat.lowest, seat.value_count)


cdef inline Py_ssize_t cut_of(const Seat* seat, Py_ssize_t index) noexcept nogil:
    """Return the number of one of a column's cuts. The first are those after each of its codes."""
    return seat.first_cut + index * STRIP_LANES
