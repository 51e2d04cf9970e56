# Where one value has most of the rows, as in a flag, a one-hot level or a count of words, the
# column's list leaves those rows out. Their statistics are the node's less all the others'.
#
# If the column is coded, an entry is a code above a position, and entries ascend by code. If not,
# the common value is its pile, it has no lower values and no gaps, and the entries are as in a
# sorted list. Entries that do not fill the list are followed, in its last place, by the complement
# of their number, which is too high to be an entry.

from libc.stdint cimport uint32_t

from ctree._engine.sample cimport Attribute, Sample, position_mask


cdef enum:
    CODED_BITS = 31  # of a code and a position together


cdef inline Py_ssize_t most_sparse_codes(const Sample* root) noexcept nogil:
    """Return how many values a coded sparse list may have, besides gaps."""
    return (1 << (CODED_BITS - root.position_bits)) - 1


cdef inline Py_ssize_t sparse_length(const uint32_t* entries, Py_ssize_t count) noexcept nogil:
    return min(<Py_ssize_t><uint32_t>~entries[count - 1], count)


cdef inline void end_sparse(uint32_t* entries, Py_ssize_t length, Py_ssize_t count) noexcept nogil:
    if length < count:
        entries[count - 1] = ~<uint32_t>length


cdef inline uint32_t code_of(const Sample* sample, uint32_t entry) noexcept nogil:
    return entry >> sample.position_bits


cdef inline Py_ssize_t end_of_run(
    const Sample* sample, const uint32_t* entries, Py_ssize_t start, Py_ssize_t length
) noexcept nogil:
    """Return where the entries that share a code with the one at `start` end."""
    cdef uint32_t highest = entries[start] | position_mask(sample)
    if entries[length - 1] <= highest:
        return length
    while entries[start] <= highest:
        start += 1
    return start


cdef inline bint lists_gaps(
    const Attribute* attribute, const Sample* sample, const uint32_t* entries
) noexcept nogil:
    if not attribute.has_gaps:
        return False
    cdef Py_ssize_t length = sparse_length(entries, sample.count)
    return length > 0 and code_of(sample, entries[length - 1]) == attribute.value_count
