"""Write the table's cells into the panel as bytes, and see what each lane then holds."""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from ctree._engine.coding cimport preload_rows
from ctree._engine.columns cimport BOOL, FLOAT32, FLOAT64, INT32, INT64, Cell, read_cell
from ctree._engine.lexicon cimport remainder_of, rounded_place
from ctree._engine.memory cimport Arena
from ctree._engine.panel cimport GAP_BYTE, NUMBER_BYTES, ZERO_BYTE, row_of

cdef enum:
    GROUP_ROWS = 64  # so few that they stay in the cache from one lane to the next


cdef uint8_t byte_of(double value) noexcept nogil:
    if -ZERO_BYTE <= value < NUMBER_BYTES - ZERO_BYTE and value == <int>value:
        return ZERO_BYTE + <int>value
    return GAP_BYTE if isnan(value) else NUMBER_BYTES


cdef int transcribe(
    Panel panel, const Sources* sources, Py_ssize_t start, Py_ssize_t end, Watch watch
) except -1 nogil:
    cdef Py_ssize_t lane, count
    cdef uint8_t* cells
    while start < end:
        count, cells = min(end - start, <Py_ssize_t>GROUP_ROWS), row_of(panel, start)
        preload_rows(sources.leftmost, start, start + count, sources.count)
        memset(cells, 0, count * panel.stride)  # for the spare lanes
        for lane in range(sources.count):
            write_lane(sources.by_lane[lane], start, count, cells + lane, panel.stride)
        watch.tick(count * sources.count)
        start += count
    return 0


cdef inline void write_lane(
    Column source, Py_ssize_t start, Py_ssize_t count, uint8_t* lane, Py_ssize_t stride
) noexcept nogil:
    cdef Py_ssize_t row
    source.start += start * source.stride
    if not try_lane(source, count, lane, stride):
        for row in range(count):
            lane[row * stride] = byte_of(read_cell(&source, row))


cdef inline bint try_lane(
    Column source, Py_ssize_t count, uint8_t* lane, Py_ssize_t stride
) noexcept nogil:
    """Write the bytes with no branch, as if each cell had one, and say if that was so."""
    if source.cell_type == FLOAT32:
        return try_as(<const float*>source.start, source, count, lane, stride)
    if source.cell_type == FLOAT64:
        return try_as(<const double*>source.start, source, count, lane, stride)
    if source.cell_type == INT32:
        return try_as(<const int32_t*>source.start, source, count, lane, stride)
    if source.cell_type == INT64:
        return try_as(<const int64_t*>source.start, source, count, lane, stride)
    return try_as(<const uint8_t*>source.start, source, count, lane, stride)


cdef inline bint try_as(
    const Cell* cell, Column source, Py_ssize_t count, uint8_t* lane, Py_ssize_t stride
) noexcept nogil:
    cdef uint64_t place, places = 0, remainders = 0
    cdef uint64_t limit = ZERO_BYTE + 2 if source.cell_type == BOOL else NUMBER_BYTES
    for _ in range(count):
        if Cell in cython.floating:
            place = rounded_place(cell[0], -ZERO_BYTE)
            remainders |= remainder_of(cell[0], -ZERO_BYTE)
        else:
            place = <uint64_t>cell[0] + ZERO_BYTE
        lane[0], places = <uint8_t>place, places | place
        cell, lane = <const Cell*>(<const char*>cell + source.stride), lane + stride
    return not remainders and places < limit


cdef int widen_extents(
    const uint8_t* cells, Py_ssize_t row_count, Py_ssize_t stride, Extent* extents
) except -1:
    cdef Arena scratch = Arena()
    cdef uint8_t* lowest = <uint8_t*>scratch.reserve_zeros(3 * stride)
    cdef uint8_t* highest = lowest + stride
    cdef uint8_t* ends = highest + stride  # one past the highest, which for a gap wraps round to 0
    cdef Py_ssize_t row, lane
    cdef uint8_t cell
    memset(lowest, GAP_BYTE, stride)
    with nogil:
        for row in range(row_count):
            for lane in range(stride):
                cell = cells[row * stride + lane]
                lowest[lane], highest[lane] = min(lowest[lane], cell), max(highest[lane], cell)
                ends[lane] = max(ends[lane], <uint8_t>((cell + 1) & GAP_BYTE))
    for lane in range(stride):
        extents[lane].lowest = min(extents[lane].lowest, <int>lowest[lane])
        extents[lane].highest = max(extents[lane].highest, ends[lane] - 1)
        extents[lane].has_gaps |= highest[lane] == GAP_BYTE
    return 0
