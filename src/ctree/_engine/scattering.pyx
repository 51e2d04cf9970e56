"""Spread out the stored entries of sparse rows, checking each index as it is used."""

cimport cython
from libc.stdint cimport UINT32_MAX, int8_t, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

from ctree._engine.columns cimport (
    FLOAT32, FLOAT64, INT32, INT64, UINT8, CellType, Column, read_cell,
)

import numpy as np

from ctree._engine.sparse_rows import index_error, starts_error

cdef enum:
    # Spare columns that take the entries of all other features, so that none needs a branch. With
    # only one, each sum would wait for the last.
    SINKS = 8

ctypedef fused Index:
    int32_t
    int64_t

# Repeated entries are summed in their own type, as in SciPy, so integers wrap round.
ctypedef fused Cell:
    float
    double
    uint32_t
    uint64_t
    uint8_t
    int8_t  # stands for booleans


@cython.final
cdef class Scatter:
    """Up to ``height`` of some ``SparseRows``, with the given features in the first columns."""

    def __cinit__(self, rows, Py_ssize_t row_count, tuple features, Py_ssize_t height):
        starts, indices, values = rows.arrays()
        self.starts = Columns(([starts], row_count + 1), (0,))
        self.entries = Columns(([indices, values], len(values)), (0, 1))
        self.feature_count, self.width = rows.shape[1], len(features) + SINKS
        if height * (len(features) + SINKS) > UINT32_MAX:
            raise ValueError("There are too many cells to scatter at once.")
        self.arena = Arena()
        assign_columns(self, features)
        self.matrix, self.bases = np.zeros((height, self.width), values.dtype), None
        if rows.bases is not None:
            self.matrix[:, :len(features)] = rows.bases[list(features)]
            self.bases = self.matrix[0].copy()
        cdef unsigned char[:, ::1] memory = self.matrix.view(np.uint8)
        self.cells = &memory[0, 0]

    cdef int load(self, Py_ssize_t first_row, Py_ssize_t count) except -1 nogil:
        cdef CellType cell_type = self.entries.items[1].cell_type
        if cell_type == FLOAT32:
            return replace_rows(self, first_row, count, <float*>self.cells)
        if cell_type == FLOAT64:
            return replace_rows(self, first_row, count, <double*>self.cells)
        if cell_type == INT32:
            return replace_rows(self, first_row, count, <uint32_t*>self.cells)
        if cell_type == INT64:
            return replace_rows(self, first_row, count, <uint64_t*>self.cells)
        if cell_type == UINT8:
            return replace_rows(self, first_row, count, <uint8_t*>self.cells)
        return replace_rows(self, first_row, count, <int8_t*>self.cells)


cdef int assign_columns(Scatter scatter, tuple features) except -1:
    cdef uint32_t* columns = <uint32_t*>scatter.arena.reserve(
        scatter.feature_count * sizeof(uint32_t)
    )
    cdef uint32_t column, first_sink = len(features)
    cdef size_t feature
    for feature in range(scatter.feature_count):
        columns[feature] = first_sink + feature % SINKS
    for column, feature in enumerate(features):
        if feature >= scatter.feature_count:
            raise ValueError(f"The encoded table has no column {feature}.")
        columns[feature] = column
    scatter.columns = columns
    return 0


cdef int replace_rows(
    Scatter scatter, Py_ssize_t first_row, Py_ssize_t count, Cell* cells
) except -1 nogil:
    """Finding the places in a pass of their own is a quarter quicker than adding on the way."""
    cdef const Column* features = &scatter.entries.items[0]
    remove_entries(scatter, cells)
    mark_rows(scatter, first_row, count)
    if features.cell_type == INT32:
        find_places(scatter, <const int32_t*>features.start + scatter.first_entry)
    else:
        find_places(scatter, <const int64_t*>features.start + scatter.first_entry)
    add_entries(scatter, <const Cell*>scatter.entries.items[1].start + scatter.first_entry, cells)
    return 0


cdef inline void remove_entries(Scatter scatter, Cell* cells) noexcept nogil:
    cdef const uint32_t* places = scatter.places
    cdef Py_ssize_t entry
    if Cell is double and scatter.bases is not None:
        for entry in range(scatter.place_count):
            cells[places[entry]] = scatter.bases[places[entry] % scatter.width]
    else:
        for entry in range(scatter.place_count):
            cells[places[entry]] = 0


cdef int mark_rows(Scatter scatter, Py_ssize_t first_row, Py_ssize_t count) except -1 nogil:
    """Write in `places` how far each entry's row is from that of the entry before.

    One loop can then take all the entries. A loop for each row would end in a wrong guess.
    """
    cdef Py_ssize_t first = start_of(scatter, first_row, 0, scatter.entries.row_count)
    cdef Py_ssize_t end = start_of(scatter, first_row + count, first, scatter.entries.row_count)
    cdef Py_ssize_t row, start = first
    if end - first >= scatter.capacity:  # empty rows at the end mark one place more
        scatter.capacity = 2 * (end - first) + 1
        scatter.places = <uint32_t*>scatter.arena.reserve(scatter.capacity * sizeof(uint32_t))
    memset(scatter.places, 0, (end - first + 1) * sizeof(uint32_t))
    for row in range(first_row + 1, first_row + count):
        start = start_of(scatter, row, start, end)
        scatter.places[start - first] += scatter.width
    scatter.first_entry, scatter.place_count = first, end - first
    return 0


cdef inline Py_ssize_t start_of(
    Scatter scatter, Py_ssize_t row, Py_ssize_t lowest, Py_ssize_t highest
) except -1 nogil:
    cdef double start = read_cell(scatter.starts.items, row)
    if not lowest <= start <= highest:
        with gil:
            raise starts_error()
    return <Py_ssize_t>start


cdef int find_places(Scatter scatter, const Index* features) except -1 nogil:
    cdef const uint32_t* columns = scatter.columns
    cdef uint32_t* places = scatter.places
    cdef size_t feature, feature_count = scatter.feature_count
    cdef uint32_t row_place = 0
    cdef Py_ssize_t entry
    for entry in range(scatter.place_count):
        feature = features[entry]
        if feature >= feature_count:
            with gil:
                raise index_error(<int64_t>feature, feature_count)
        row_place += places[entry]
        places[entry] = row_place + columns[feature]
    return 0


cdef inline void add_entries(Scatter scatter, const Cell* values, Cell* cells) noexcept nogil:
    cdef const uint32_t* places = scatter.places
    cdef Py_ssize_t entry
    for entry in range(scatter.place_count):
        if Cell is int8_t:
            cells[places[entry]] |= values[entry]
        else:
            cells[places[entry]] += values[entry]
