"""Put rows in the order of a column: by code or key, and where keys are shared, by value."""

from libc.string cimport memcpy, memmove

from ctree._engine.counting cimport value_at
from ctree._engine.radix cimport PairRun, next_run, pair_of, sort_pairs
from ctree._engine.sample cimport GAP_KEY, SHORT_BITS, mark_twin


cdef void sort_list(
    const Attribute* attribute, const Sample* sample, uint32_t* entries, uint64_t* pairs
) noexcept nogil:
    cdef Py_ssize_t position, known = sample.count
    if attribute.values != NULL:
        sort_codes(entries, sample.count, pairs)
        return
    if attribute.has_gaps:
        known = set_gaps_aside(entries, sample.count, pairs)
    else:
        for position in range(known):
            pairs[position] = pair_of(entries[position], position)
    sort_rows(attribute, sample, pairs, known, entries)


cdef inline void sort_codes(uint32_t* entries, Py_ssize_t count, uint64_t* pairs) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(count):
        pairs[index] = pair_of(entries[index], entries[index] << SHORT_BITS | index)
    sort_pairs(pairs, pairs + count, count, False)
    for index in range(count):
        entries[index] = <uint32_t>pairs[index]


cdef inline Py_ssize_t set_gaps_aside(
    uint32_t* entries, Py_ssize_t count, uint64_t* pairs
) noexcept nogil:
    """End a list with the positions of its gaps. Pair up the other rows, and return how many."""
    cdef Py_ssize_t position, known = 0
    cdef uint32_t key
    for position in range(count):
        key = entries[position]
        pairs[known], entries[position - known] = pair_of(key, position), position
        known += key != GAP_KEY
    memmove(entries + known, entries, (count - known) * sizeof(uint32_t))
    return known


cdef void sort_rows(
    const Attribute* attribute, const Sample* sample, uint64_t* pairs, Py_ssize_t count,
    uint32_t* positions,
) noexcept nogil:
    cdef PairRun run = PairRun(0, 0)
    cdef Py_ssize_t index
    cdef bint needs_values = not attribute.has_exact_keys
    sort_pairs(pairs, pairs + count, count, attribute.has_even_keys)
    while (needs_values or attribute.twins != NULL) and next_run(&run, pairs, count, 0, 32):
        if attribute.twins != NULL:
            for index in range(run.start, run.end):
                mark_twin(attribute, sample.rows[<uint32_t>pairs[index]])
        if needs_values:
            sort_by_value(attribute, sample, pairs + run.start, pairs + count, run.end - run.start)
    for index in range(count):
        positions[index] = <uint32_t>pairs[index]


cdef void sort_by_value(
    const Attribute* attribute, const Sample* sample, uint64_t* pairs, uint64_t* spare,
    Py_ssize_t count,
) noexcept nogil:
    """Sort by the lower half of the values' long keys, and then by the upper."""
    cdef Py_ssize_t index, half
    cdef bint is_level = True
    for half in range(2):
        for index in range(count):
            spare[index] = long_key(value_at(attribute, sample, <uint32_t>pairs[index]))
            pairs[index] = pair_of(spare[index] >> 32 * half, <uint32_t>pairs[index])
            is_level &= spare[index] == spare[0]
        if is_level:
            return
        sort_pairs(pairs, spare, count, False)


cdef inline uint64_t long_key(double value) noexcept nogil:
    """Return an integer that sorts as a known value does, with -0.0 as 0.0."""
    cdef uint64_t bits
    value += 0.0
    memcpy(&bits, &value, sizeof(bits))
    return bits ^ ((0 - (bits >> 63)) | <uint64_t>1 << 63)
