"""Shorten a column before its values are sorted."""

from libc.string cimport memset

from ctree._engine.columns cimport Column, Columns, read_cell

import numpy as np

cdef enum:
    SMALL = 1 << 13


def with_few_repeats(table, feature):
    """Return a column's values as float64, with each small whole number only once."""
    cdef Columns columns = Columns(table, [feature])
    cdef Column column = columns.items[0]
    cdef double[::1] kept = np.empty(columns.row_count)
    cdef unsigned char[2 * SMALL] is_seen
    cdef Py_ssize_t row, count = 0
    cdef double value
    memset(is_seen, False, sizeof(is_seen))
    with nogil:
        for row in range(columns.row_count):
            value = read_cell(&column, row)
            if -SMALL <= value < SMALL and value == <int>value:
                if is_seen[SMALL + <int>value]:
                    continue
                is_seen[SMALL + <int>value] = True
            kept[count] = value
            count += 1
    return kept.base[:count]
