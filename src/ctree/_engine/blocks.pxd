# A table's rows, a block at a time, with every cell of one type and at a fixed offset in its row.

cimport cython
from libc.stdint cimport uint64_t

from ctree._engine.columns cimport CACHE_LINE, CellType, Columns
from ctree._engine.memory cimport Arena
from ctree._engine.packed cimport PackedTree
from ctree._engine.window cimport Window


cdef enum:
    BLOCK_ROWS = 384
    MOST_COLUMNS = 1 << 16  # so that the offsets of their copies fit a Link


cdef struct Copies:
    # Of one column. The types are equally wide, so a cell's code is a fixed way after its value.
    double[BLOCK_ROWS] values
    uint64_t[BLOCK_ROWS] codes  # unless the steps are plain
    char[CACHE_LINE] stagger  # lest the same row of every column share one cache set


cdef inline uint64_t code_at(const char* cell) noexcept nogil:
    return (<const uint64_t*>cell)[BLOCK_ROWS]


@cython.final
cdef class Block:
    cdef PackedTree tree
    cdef Columns columns
    cdef bint is_scattered  # the columns are a small matrix that has just been written
    cdef bint is_plain  # every split is a threshold, at least of these columns
    cdef Arena arena
    cdef Copies* copies  # by column; NULL if the table is read in place
    cdef CellType cell_type
    cdef list offsets  # of each column's cell from the start of its row, in bytes
    cdef const char* origin  # the start of the table's first row, if it is read in place
    cdef Py_ssize_t stride

    cdef Py_ssize_t first_row
    cdef Py_ssize_t count
    cdef const char* start  # of `first_row`

    cdef void load(self, Py_ssize_t first_row, Py_ssize_t count) noexcept nogil
