"""Bring a table's rows within reach of the lockstep: where they are, or as copies."""

cimport cython
from libc.stdint cimport UINT32_MAX

from ctree._engine.columns cimport FLOAT32, FLOAT64, Column, read_cell
from ctree._engine.packed cimport code_of

cdef enum:
    SHALLOW = 10  # down to this depth, rows ask for so few columns that the processor keeps up


@cython.final
cdef class Block:
    """One thread's current rows of the columns that a tree reads."""

    def __cinit__(self, PackedTree tree, Columns columns):
        self.tree, self.columns = tree, columns
        starts = [<size_t>columns.items[index].start for index in range(columns.count)]
        lowest = min(starts)
        if tree.is_plain and is_uniform(columns) and max(starts) - lowest <= UINT32_MAX:
            self.offsets = [start - lowest for start in starts]
            self.origin, self.stride = <char*><size_t>lowest, columns.items.stride
            self.is_float32 = columns.items.cell_type == FLOAT32
            self.is_preloaded = is_worth_preloading(self)
        else:
            self.arena, self.stride = Arena(), columns.count * sizeof(Copy)
            self.offsets = list(range(0, self.stride, sizeof(Copy)))
            self.copies = <Copy*>self.arena.reserve(
                min(columns.row_count, <Py_ssize_t>BLOCK_ROWS) * self.stride
            )

    cdef void load(self, Py_ssize_t first_row, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t index
        self.first_row, self.count = first_row, count
        if self.copies != NULL:
            self.start = <char*>self.copies
            for index in range(self.columns.count):
                copy_column(self, index)
            return
        self.start = self.origin + first_row * self.stride
        if self.is_preloaded:
            for index in range(self.columns.count):
                preload_column(self, index)


cdef bint is_uniform(Columns columns) noexcept:
    cdef Column first = columns.items[0], column
    cdef Py_ssize_t index
    for index in range(columns.count):
        column = columns.items[index]
        if column.cell_type != first.cell_type or column.stride != first.stride:
            return False
    return first.cell_type == FLOAT32 or first.cell_type == FLOAT64


cdef bint is_worth_preloading(Block block) noexcept:
    """Tell a table in column order of which a deep tree would fetch most lines, one at a time."""
    cdef double depth = block.tree.mean_depth
    cdef bint by_columns = block.stride == (4 if block.is_float32 else 8)
    return by_columns and max(SHALLOW, block.columns.count * block.stride // CACHE_LINE) < depth


cdef void preload_column(Block block, Py_ssize_t index) noexcept nogil:
    cdef const char* start = block.columns.items[index].start + block.first_row * block.stride
    cdef Py_ssize_t line
    for line in range(block.count * block.stride // CACHE_LINE):
        touch(start + line * CACHE_LINE)


cdef void copy_column(Block block, Py_ssize_t index) noexcept nogil:
    cdef Column column = block.columns.items[index]
    cdef Copy* copy = block.copies + index
    cdef Py_ssize_t row, width = block.columns.count
    cdef bint has_levels = block.tree.has_levels[index]
    cdef double value
    for row in range(block.first_row, block.first_row + block.count):
        value = read_cell(&column, row)
        copy.value, copy.code = value, code_of(value, has_levels)
        copy += width
