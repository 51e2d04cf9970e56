"""The loops over an array's rows: counting and translating their codes.

A code is the number of a distinct value, or -1 for a missing one.
"""

from libc.math cimport isnan
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memset

import numpy as np

cdef enum:
    SMALL = 256

ctypedef fused code_t:
    int32_t
    int64_t

ctypedef fused entry_t:
    int32_t
    float
    double

ctypedef fused number_t:
    uint8_t
    int32_t
    int64_t
    float
    double


def count_codes(const code_t[:] codes, Py_ssize_t size):
    """Return how many rows have each code from 0 to ``size - 1``."""
    counts = np.zeros(size, np.int64)
    cdef int64_t[::1] count_view = counts
    cdef Py_ssize_t row
    with nogil:
        for row in range(codes.shape[0]):
            if <uint64_t>codes[row] < <uint64_t>size:
                count_view[codes[row]] += 1
    return counts


def translate(const code_t[:] codes, const entry_t[::1] table, entry_t[::1] result):
    """Write each code's entry of the table into ``result``. The last entry is for gaps."""
    if table.shape[0] == 0 or result.shape[0] != codes.shape[0]:
        raise ValueError("The table is empty, or the result has the wrong length.")
    cdef uint64_t last = table.shape[0] - 1
    cdef Py_ssize_t row
    with nogil:
        for row in range(codes.shape[0]):
            result[row] = table[min(<uint64_t>codes[row], last)]


def rank_small_numbers(const number_t[:] numbers):
    """Return the distinct numbers, ascending, and each row's place among them.

    Return None unless all are whole and from 0 to 255, as nearly all labels are.
    """
    cdef int32_t[SMALL] ranks
    cdef int32_t[::1] places = np.empty(numbers.shape[0], np.int32)
    cdef Py_ssize_t row, number
    cdef list distinct = []
    memset(ranks, 0, sizeof(ranks))
    for row in range(numbers.shape[0]):
        if not is_whole_up_to(numbers[row], SMALL - 1):
            return None
        places[row] = <int32_t>numbers[row]
        ranks[places[row]] = True
    for number in range(SMALL):
        if ranks[number]:
            ranks[number] = len(distinct)
            distinct.append(number)
    if distinct and distinct[len(distinct) - 1] >= len(distinct):  # or each is its own place
        for row in range(numbers.shape[0]):
            places[row] = ranks[places[row]]
    return distinct, places.base


def all_whole_up_to(const number_t[:] numbers, int32_t highest):
    """Tell whether every known number is a whole one from 0 to ``highest``."""
    cdef Py_ssize_t row
    for row in range(numbers.shape[0]):
        if not (is_whole_up_to(numbers[row], highest) or isnan(<double>numbers[row])):
            return False
    return True


cdef inline bint is_whole_up_to(number_t number, int32_t highest) noexcept nogil:
    return 0 <= number <= highest and number == <int32_t>number
