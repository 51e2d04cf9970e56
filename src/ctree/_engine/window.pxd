# The rows of any encoded table, as `Columns`. A dense table shows them all, where they are.

cimport cython

from ctree._engine.columns cimport Columns
from ctree._engine.scattering cimport Scatter


@cython.final
cdef class Window:
    cdef Columns columns
    cdef Py_ssize_t row_count  # of the table
    cdef Py_ssize_t height  # the most rows that may be asked for at once
    cdef Scatter scatter  # None for a dense table

    # Makes some of the table's rows readable, and returns the first one's number in `columns`.
    cdef Py_ssize_t show(self, Py_ssize_t first_row, Py_ssize_t count) except -1 nogil
