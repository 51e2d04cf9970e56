"""Put rows in the order of a column: by code or key, and where keys are shared, by value."""

from libc.math cimport NAN
from libc.string cimport memmove

from ctree._engine.counting cimport count_known, value_at
from ctree._engine.packing cimport Codes, code_at, codes_of
from ctree._engine.radix cimport PairRun, bits_of, next_run, pair_of, sort_pairs
from ctree._engine.sample cimport (
    GAP_KEY, GAP_RANK, SHORT_BITS, has_ranks, is_exact_key, mark_twin, may_have_twin,
    position_mask,
)
from ctree._engine.sparse cimport code_of, sparse_length


cdef bint sort_list(
    const Attribute* attribute, const Sample* sample, uint32_t* entries, uint64_t* pairs
) noexcept nogil:
    cdef Py_ssize_t position, known = sample.count
    if attribute.values != NULL:
        sort_codes(codes_of(attribute, sample), sample.count, pairs, entries)
        return True
    if attribute.has_gaps:
        known = set_gaps_aside(entries, sample.count, pairs)
    else:
        for position in range(known):
            pairs[position] = pair_of(entries[position], position)
    if has_ranks(sample):
        rank_gaps(entries, known, sample.count)
    return sort_rows(attribute, sample, pairs, known, entries)


cdef inline void sort_codes(
    Codes codes, Py_ssize_t count, uint64_t* pairs, uint32_t* entries
) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(count):
        pairs[index] = pair_of(code_at(codes, index), code_at(codes, index) << SHORT_BITS | index)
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


cdef bint sort_rows(
    const Attribute* attribute, const Sample* sample, uint64_t* pairs, Py_ssize_t count,
    uint32_t* entries,
) noexcept nogil:
    cdef PairRun run = PairRun(0, 0)
    sort_pairs(pairs, pairs + count, count, attribute.keying.is_even)
    if not write_entries(pairs, count, has_ranks(sample), entries):
        return False
    if attribute.keying.is_exact and has_ranks(sample):
        rank_by_keys(pairs, count, entries)
    else:
        while next_run(&run, pairs, count):
            settle_run(attribute, sample, run, pairs, count, entries)
    return True


cdef inline bint write_entries(
    const uint64_t* pairs, Py_ssize_t count, bint is_ranked, uint32_t* entries
) noexcept nogil:
    """Rank the rows as if no two shared a key, and say if any do."""
    cdef uint32_t rank = 0, step = is_ranked << SHORT_BITS, shares = 0
    cdef Py_ssize_t index
    for index in range(count):
        entries[index] = rank | <uint32_t>pairs[index]
        rank += step
    for index in range(1, count):
        shares |= <uint32_t>(pairs[index] >> 32) == <uint32_t>(pairs[index - 1] >> 32)
    return shares


cdef inline void rank_by_keys(
    const uint64_t* pairs, Py_ssize_t count, uint32_t* entries
) noexcept nogil:
    """Where ties are many, this is quicker than finding each run of them."""
    cdef uint32_t rank = 0
    cdef Py_ssize_t index
    for index in range(1, count):
        rank += pairs[index] >> 32 != pairs[index - 1] >> 32
        entries[index] = rank << SHORT_BITS | <uint32_t>pairs[index]


cdef inline void settle_run(
    const Attribute* attribute, const Sample* sample, PairRun run, uint64_t* pairs,
    Py_ssize_t count, uint32_t* entries,
) noexcept nogil:
    """Order and rank the rows that share a key. Each takes the first place of its value."""
    cdef Py_ssize_t index
    cdef bint is_one_value = is_exact_key(attribute, pairs[run.start] >> 32) or not sort_by_value(
        attribute, sample, pairs + run.start, pairs + count, run.end - run.start
    )
    cdef uint32_t rank = run.start << SHORT_BITS if is_one_value and has_ranks(sample) else 0
    for index in range(run.start, run.end):
        entries[index] = rank | <uint32_t>pairs[index]
        if attribute.twins != NULL:
            mark_twin(attribute, sample.rows[<uint32_t>pairs[index]])
    if has_ranks(sample) and not is_one_value:
        rank_by_values(attribute, sample, entries, run.start, run.end)


cdef void rank_list(
    const Attribute* attribute, const Sample* sample, uint32_t* entries
) noexcept nogil:
    cdef Py_ssize_t known
    if not attribute.is_sparse:
        known = count_known(attribute, sample, entries)
        rank_by_values(attribute, sample, entries, 0, known)
        rank_gaps(entries, known, sample.count)
    elif attribute.values == NULL:
        rank_by_values(attribute, sample, entries, 0, sparse_length(entries, sample.count))
    else:
        rank_by_codes(sample, entries, sparse_length(entries, sample.count))


cdef inline void rank_by_codes(
    const Sample* sample, uint32_t* entries, Py_ssize_t count
) noexcept nogil:
    cdef uint32_t mask = position_mask(sample)
    cdef Py_ssize_t index
    for index in range(count):
        entries[index] = code_of(sample, entries[index]) << SHORT_BITS | entries[index] & mask


cdef void rank_by_values(
    const Attribute* attribute, const Sample* sample, uint32_t* entries, Py_ssize_t start,
    Py_ssize_t end,
) noexcept nogil:
    """Rank each of a range of sorted rows by the first place of its value."""
    cdef double value, last_value = NAN
    cdef uint32_t index, first = 0
    for index in range(start, end):
        value = NAN
        if may_have_twin(attribute, sample.rows[entries[index]]):
            value = value_at(attribute, sample, entries[index])
        first = first if value == last_value else index
        entries[index] |= first << SHORT_BITS
        last_value = value


cdef inline void rank_gaps(uint32_t* entries, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(start, end):
        entries[index] |= <uint32_t>GAP_RANK << SHORT_BITS


cdef bint sort_by_value(
    const Attribute* attribute, const Sample* sample, uint64_t* pairs, uint64_t* spare,
    Py_ssize_t count,
) noexcept nogil:
    """Sort by the lower half of the values' long keys, and then the upper. Say if any differ."""
    cdef Py_ssize_t index, half
    cdef bint is_one_value = True
    for half in range(2):
        for index in range(count):
            spare[index] = long_key(value_at(attribute, sample, <uint32_t>pairs[index]))
            pairs[index] = pair_of(spare[index] >> 32 * half, <uint32_t>pairs[index])
            is_one_value &= spare[index] == spare[0]
        if is_one_value:
            return False
        sort_pairs(pairs, spare, count, False)
    return True


cdef inline uint64_t long_key(double value) noexcept nogil:
    """Return an integer that sorts as a known value does, with -0.0 as 0.0."""
    cdef uint64_t bits = bits_of(value + 0.0)
    return bits ^ ((0 - (bits >> 63)) | <uint64_t>1 << 63)
