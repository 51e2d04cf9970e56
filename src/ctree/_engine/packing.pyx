"""Put the codes of neighbouring columns side by side in the bits of one list."""

from ctree._engine.radix cimport bit_length
from ctree._engine.sample cimport Packing

cdef enum:
    WORD_BITS = 32


cdef void pack_codes(
    Attribute* attributes, const Sample* root, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    cdef Py_ssize_t[WORD_BITS] members
    cdef Py_ssize_t column, count = 0
    cdef int bits = 0
    for column in range(first, last):
        if not has_coded_list(&attributes[column]):
            continue
        if bits + code_bits(&attributes[column]) > WORD_BITS:
            pack(attributes, root, members, count)
            count = bits = 0
        members[count] = column
        count, bits = count + 1, bits + code_bits(&attributes[column])
    pack(attributes, root, members, count)


cdef inline bint has_coded_list(const Attribute* attribute) noexcept nogil:
    return attribute.values != NULL and attribute.seat == NULL and not attribute.is_sparse


cdef inline int code_bits(const Attribute* attribute) noexcept nogil:
    return max(bit_length(attribute.value_count), 1)


cdef void pack(
    Attribute* attributes, const Sample* root, const Py_ssize_t* members, Py_ssize_t count
) noexcept nogil:
    if count < 2:
        return
    cdef Py_ssize_t index, host = members[0]
    for index in range(count):
        if attributes[members[index]].variety < attributes[host].variety:
            host = members[index]
    cdef int bits, shift = code_bits(&attributes[host])
    for index in range(count):
        bits = code_bits(&attributes[members[index]])
        attributes[members[index]].packing = Packing(host, 0, (<uint32_t>1 << bits) - 1)
        if members[index] != host:
            attributes[members[index]].packing.shift = shift
            merge(list_of(root, host), list_of(root, members[index]), shift, root.count)
            shift += bits


cdef inline void merge(
    uint32_t* words, const uint32_t* codes, int shift, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t position
    for position in range(count):
        words[position] |= codes[position] << shift
