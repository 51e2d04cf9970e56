"""Sort pairs by the digits of their keys, the least significant first."""

from libc.stdint cimport UINT32_MAX
from libc.string cimport memcpy, memset

cdef enum:
    MOST_TO_INSERT = 20
    WIDE_DIGIT = 11
    NARROW_DIGIT = 8
    MOST_FOR_WIDE_DIGITS = 1 << 19  # beyond, the places being written outgrow the cache
    SPARE_BITS = 5  # more than it takes to number the pairs, so that few even keys share them all


cdef struct Digits:
    uint64_t origin  # is taken from each pair first
    int shift  # of the least significant; the bits below it are left unsorted
    int bits
    int count


cdef void sort_pairs(
    uint64_t* pairs, uint64_t* spare, Py_ssize_t count, bint is_even
) noexcept nogil:
    if count <= MOST_TO_INSERT:
        insertion_sort(pairs, count)
        return
    cdef Digits digits = choose_digits(pairs, count, is_even)
    if not digits.count:  # the keys are all equal
        return
    sort_by_digits(pairs, spare, count, digits)
    if digits.shift > 32:
        sort_remainders(pairs, spare, count, digits)


cdef inline void sort_remainders(
    uint64_t* pairs, uint64_t* spare, Py_ssize_t count, Digits digits
) noexcept nogil:
    """Wherever a key is below the one before it, sort all the pairs that share its digits."""
    cdef Py_ssize_t start, end = 1
    cdef uint64_t number
    while True:
        while end < count and pairs[end] >> 32 >= pairs[end - 1] >> 32:
            end += 1
        if end >= count:
            return
        start, number = end, (pairs[end] - digits.origin) >> digits.shift
        while start and (pairs[start - 1] - digits.origin) >> digits.shift == number:
            start -= 1
        while end < count and (pairs[end] - digits.origin) >> digits.shift == number:
            end += 1
        sort_pairs(pairs + start, spare, end - start, False)


cdef inline Digits choose_digits(
    const uint64_t* pairs, Py_ssize_t count, bint is_even
) noexcept nogil:
    """Cover the bits in which keys differ, or the top ones, with no more counters than pay."""
    cdef uint32_t lowest = UINT32_MAX, highest = 0
    cdef Py_ssize_t index
    for index in range(count):
        lowest = min(lowest, <uint32_t>(pairs[index] >> 32))
        highest = max(highest, <uint32_t>(pairs[index] >> 32))
    cdef int span = bit_length(highest - lowest), widest = NARROW_DIGIT
    cdef int wanted = min(span, bit_length(count) + SPARE_BITS) if is_even else span
    if count <= MOST_FOR_WIDE_DIGITS:
        widest = min(bit_length(count) + 1, <int>WIDE_DIGIT)
    cdef int digit_count = (wanted + widest - 1) // widest
    cdef int bits = (wanted + digit_count - 1) // max(digit_count, 1)
    return Digits(pair_of(lowest, 0), 32 + max(span - digit_count * bits, 0), bits, digit_count)


cdef void sort_by_digits(
    uint64_t* pairs, uint64_t* spare, Py_ssize_t count, Digits digits
) noexcept nogil:
    cdef uint32_t[2][1 << WIDE_DIGIT] tallies  # of this digit and the next, by turns
    cdef uint64_t* source = pairs
    cdef Py_ssize_t index, digit, mask = (1 << digits.bits) - 1
    memset(tallies[0], 0, sizeof(uint32_t) << digits.bits)
    for index in range(count):
        tallies[0][(pairs[index] - digits.origin) >> digits.shift & mask] += 1
    for digit in range(digits.count):
        deal(source, spare, count, digits, tallies[digit & 1], tallies[~digit & 1])
        source, spare = spare, source
        digits.shift += digits.bits
        digits.count -= 1
    if source != pairs:
        memcpy(pairs, source, count * sizeof(uint64_t))


cdef inline void deal(
    const uint64_t* source, uint64_t* target, Py_ssize_t count, Digits digits, uint32_t* places,
    uint32_t* next_tallies,
) noexcept nogil:
    """Order pairs by the first digit, given its tallies, and meanwhile tally any next digit."""
    cdef uint64_t pair, number, mask = (1 << digits.bits) - 1
    cdef uint32_t place = 0
    cdef Py_ssize_t index
    for index in range(1 << digits.bits):
        places[index], place = place, place + places[index]
    memset(next_tallies, 0, sizeof(uint32_t) << digits.bits)
    for index in range(count):
        pair = source[index]
        number = (pair - digits.origin) >> digits.shift
        place = places[number & mask]
        target[place], places[number & mask] = pair, place + 1
        if digits.count > 1:
            next_tallies[number >> digits.bits & mask] += 1


cdef inline void insertion_sort(uint64_t* pairs, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t index, place
    cdef uint64_t pair
    for index in range(1, count):
        pair, place = pairs[index], index
        while place and pairs[place - 1] >> 32 > pair >> 32:
            pairs[place] = pairs[place - 1]
            place -= 1
        pairs[place] = pair
