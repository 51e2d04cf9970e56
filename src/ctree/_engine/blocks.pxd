# A table's rows, a block at a time, with every cell of one type and at a fixed offset in its row.

cimport cython
from libc.stdint cimport uint32_t

from ctree._engine.columns cimport Columns
from ctree._engine.memory cimport Arena
from ctree._engine.packed cimport PackedTree


cdef enum:
    BLOCK_ROWS = 384
    CACHE_LINE = 64  # bytes


cdef struct Copy:
    double value
    uint32_t code


cdef inline char touch(const volatile char* address) noexcept nogil:
    """Read a byte, even if nothing is done with it."""
    return address[0]


@cython.final
cdef class Block:
    cdef PackedTree tree
    cdef Columns columns
    cdef Arena arena
    cdef Copy* copies  # by row and column; NULL if the table is read in place
    cdef bint is_float32
    cdef bint is_preloaded  # its columns are read through in order, to bring them into the cache
    cdef list offsets  # of each column's cell from the start of its row, in bytes
    cdef const char* origin  # the start of the table's first row, if it is read in place
    cdef Py_ssize_t stride

    cdef Py_ssize_t first_row
    cdef Py_ssize_t count
    cdef const char* start  # of `first_row`

    cdef void load(self, Py_ssize_t first_row, Py_ssize_t count) noexcept nogil
