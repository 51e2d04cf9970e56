from libc.stdint cimport uint8_t

from ctree._engine.columns cimport Column
from ctree._engine.panel cimport GAP_BYTE, Panel
from ctree._engine.watch cimport Watch


cdef struct Sources:
    Column* by_lane
    Py_ssize_t count
    const Column* leftmost  # of them in the table


cdef struct Extent:
    # Of a lane's bytes other than gaps. With none, the lowest is above the highest.
    int lowest
    int highest
    bint has_gaps


cdef inline Extent empty_extent() noexcept:
    return Extent(GAP_BYTE, -1, False)


# Returns a number's byte, GAP_BYTE for a gap, or NUMBER_BYTES if it has none.
cdef uint8_t byte_of(double value) noexcept nogil
# Writes a range of the panel's rows.
cdef int transcribe(
    Panel panel, const Sources* sources, Py_ssize_t start, Py_ssize_t end, Watch watch
) except -1 nogil
# Widens each lane's extent to take in some rows of bytes. That is done under the GIL, so threads
# may share the extents.
cdef int widen_extents(
    const uint8_t* cells, Py_ssize_t row_count, Py_ssize_t stride, Extent* extents
) except -1
