"""Bring a table's rows within reach of the lockstep: where they are, or as copies."""

cimport cython
from libc.stdint cimport UINT32_MAX

from ctree._engine.columns cimport BOOL, FLOAT64, Column, preload, read_cells
from ctree._engine.packed cimport FLAGS, NUMBERS, code_of

cdef enum:
    SHALLOW = 10  # the greatest depth at which the processor keeps up with a much tested column

# In tests for each cache line of a column.
cdef double SELDOM = 0.05, OFTEN = 3


@cython.final
cdef class Block:
    """One thread's current rows of the columns that a tree reads."""

    def __cinit__(self, PackedTree tree, Window window):
        cdef Columns columns = window.columns
        self.tree, self.columns, self.is_plain = tree, columns, takes_plain_steps(tree, columns)
        self.is_scattered = window.scatter is not None
        starts = [<size_t>columns.items[index].start for index in range(columns.count)]
        lowest = min(starts)
        if self.is_plain and is_uniform(columns) and is_within_reach(self, max(starts) - lowest):
            self.offsets = [start - lowest for start in starts]
            self.origin, self.stride = <char*><size_t>lowest, columns.items.stride
            self.cell_type = columns.items.cell_type
        else:
            self.offsets = [index * sizeof(Copies) for index in range(columns.count)]
            self.arena, self.cell_type, self.stride = Arena(), FLOAT64, sizeof(double)
            self.copies = <Copies*>self.arena.reserve(columns.count * sizeof(Copies))

    cdef void load(self, Py_ssize_t first_row, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t index
        self.first_row, self.count = first_row, count
        if self.copies != NULL:
            self.start = <char*>self.copies
            for index in range(self.columns.count):
                copy_column(self, index)
            return
        self.start = self.origin + first_row * self.stride
        if 0 < self.stride <= <Py_ssize_t>sizeof(double):  # the table is in column order
            for index in range(self.columns.count):
                preload_column(self, index)


cdef bint takes_plain_steps(PackedTree tree, Columns columns) noexcept:
    cdef Py_ssize_t index
    for index in range(columns.count):
        if tree.demands[index] > (FLAGS if columns.items[index].cell_type == BOOL else NUMBERS):
            return False
    return True


cdef bint is_within_reach(Block block, size_t greatest_offset) noexcept:
    """Say if offsets fit a link, and are worth writing into every one of the tree's.

    Those of a table in column order change with its length, so short ones would pay at each call.
    """
    return greatest_offset <= UINT32_MAX and (
        <Py_ssize_t>greatest_offset < block.columns.items.stride
        or <size_t>block.columns.row_count >= block.tree.count
    )


cdef bint is_uniform(Columns columns) noexcept:
    cdef const Column* items = columns.items
    cdef Py_ssize_t index
    for index in range(columns.count):
        if items[index].cell_type != items.cell_type or items[index].stride != items.stride:
            return False
    return True


cdef void preload_column(Block block, Py_ssize_t index) noexcept nogil:
    """Read through a column, if steps would otherwise wait for many of its lines one by one."""
    cdef double tests = block.tree.uses[index] * CACHE_LINE / block.stride
    if tests > SELDOM and (tests < OFTEN or block.tree.mean_depth > SHALLOW):
        preload(
            block.columns.items[index].start + block.first_row * block.stride,
            block.count * block.stride,
        )


cdef void copy_column(Block block, Py_ssize_t index) noexcept nogil:
    cdef Copies* copies = &block.copies[index]
    cdef Py_ssize_t row, count = block.count
    cdef bint has_levels = block.tree.demands[index] != NUMBERS
    read_cells(&block.columns.items[index], block.first_row, count, copies.values)
    if not block.is_plain:
        for row in range(count):
            copies.codes[row] = code_of(copies.values[row], has_levels)
