"""Show a table's rows to the routing rule as columns, whether it is dense or sparse."""

cimport cython

from functools import lru_cache

from ctree._engine.sparse_rows import SparseRows

cdef enum:
    MOST_SCATTERED_ROWS = 96  # more would leave the cache, and fewer would leave lanes idle


@cython.final
cdef class Window:
    """One thread's view of the given features of an ``EncodedTable``."""

    def __cinit__(self, table, tuple features, Py_ssize_t most_rows=1):
        cells, self.row_count = table
        self.height = most_rows
        if type(cells) is SparseRows:
            self.height = min(most_rows, <Py_ssize_t>MOST_SCATTERED_ROWS)
            self.scatter = Scatter(cells, self.row_count, features, self.height)
            table, features = (self.scatter.matrix, self.height), first_numbers(len(features))
        self.columns = Columns(table, features)

    cdef Py_ssize_t show(self, Py_ssize_t first_row, Py_ssize_t count) except -1 nogil:
        if self.scatter is None:
            return first_row
        self.scatter.load(first_row, count)
        return 0


@lru_cache(maxsize=16)  # a prediction of one row would feel their making
def first_numbers(count):
    return tuple(range(count))
