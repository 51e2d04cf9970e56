from libc.stdint cimport uint32_t, uint64_t

from ctree._engine.sample cimport Attribute, Sample


# Both return false only if no two values are equal.
# Turns a keyed or coded list into a sorted one. `pairs` has room for two for each entry.
cdef bint sort_list(
    const Attribute* attribute, const Sample* sample, uint32_t* entries, uint64_t* pairs
) noexcept nogil
# Given pairs of key and position, and room for as many again, writes their sorted list.
cdef bint sort_rows(
    const Attribute* attribute, const Sample* sample, uint64_t* pairs, Py_ssize_t count,
    uint32_t* entries,
) noexcept nogil
# Gives ranks to a sorted or sparse list that was made while its sample was long.
cdef void rank_list(
    const Attribute* attribute, const Sample* sample, uint32_t* entries
) noexcept nogil
