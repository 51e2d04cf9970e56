# Sorting *pairs*: 64-bit integers with a key in the upper half and anything in the lower.

from libc.math cimport frexp
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy


cdef struct PairRun:
    Py_ssize_t start
    Py_ssize_t end


cdef inline int bit_length(uint32_t number) noexcept nogil:
    cdef int exponent
    frexp(number, &exponent)
    return exponent


cdef inline uint64_t bits_of(double value) noexcept nogil:
    cdef uint64_t bits
    memcpy(&bits, &value, sizeof(bits))
    return bits


cdef inline uint64_t pair_of(uint32_t key, uint32_t payload) noexcept nogil:
    return <uint64_t>key << 32 | payload


cdef inline bint next_run(PairRun* run, const uint64_t* pairs, Py_ssize_t count) noexcept nogil:
    """Move on to the next two or more pairs that share a key."""
    cdef Py_ssize_t index = run.end + 1
    while index < count and (pairs[index] ^ pairs[index - 1]) >> 32:
        index += 1
    run.start = index - 1
    while index < count and not (pairs[index] ^ pairs[index - 1]) >> 32:
        index += 1
    run.end = index
    return run.end - run.start > 1


# Sorts stably by key. Keys that are said to be evenly spread take fewer passes if they are.
cdef void sort_pairs(
    uint64_t* pairs, uint64_t* spare, Py_ssize_t count, bint is_even
) noexcept nogil
