# A few rows of a sparse table at a time, spread out in a small matrix of the features asked for.
#
# Rows are put in and taken out entry by entry, so the work follows the stored entries. A cell's
# *place* is its number in the matrix, which is in row order.

cimport cython
from libc.stdint cimport uint32_t

from ctree._engine.columns cimport Columns
from ctree._engine.memory cimport Arena


@cython.final
cdef class Scatter:
    cdef Columns starts  # each row's first entry, and the end of the last row
    cdef Columns entries  # their features and their values, both contiguous
    cdef size_t feature_count  # of the table

    cdef object matrix
    cdef void* cells  # of the matrix
    cdef uint32_t width  # of the matrix
    cdef const double[::1] bases  # by column; None if all are 0

    cdef Arena arena
    cdef uint32_t* columns  # by feature
    cdef uint32_t* places  # by entry of the current rows
    cdef Py_ssize_t first_entry
    cdef Py_ssize_t place_count
    cdef Py_ssize_t capacity  # of `places`

    # Fills the matrix with a range of rows, which must be in the table and must fit.
    cdef int load(self, Py_ssize_t first_row, Py_ssize_t count) except -1 nogil
