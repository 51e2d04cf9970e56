# Codes are short, so several columns keep theirs in one list, which is then all that must be moved.
# It is the list of their *host*: the one among them that will be sorted last, if ever. A column's
# own list is unused until the column is sorted.

from libc.stdint cimport uint32_t

from ctree._engine.sample cimport Attribute, Packing, Sample, list_of


cdef struct Codes:
    const uint32_t* words  # by position
    int shift
    uint32_t mask


cdef inline Codes codes_of(const Attribute* attribute, const Sample* sample) noexcept nogil:
    cdef Packing packing = attribute.packing
    return Codes(list_of(sample, packing.host), packing.shift, packing.mask)


cdef inline uint32_t code_at(Codes codes, Py_ssize_t position) noexcept nogil:
    return codes.words[position] >> codes.shift & codes.mask


# Packs the coded ones among a range of the root's columns.
cdef void pack_codes(
    Attribute* attributes, const Sample* root, Py_ssize_t first, Py_ssize_t last
) noexcept nogil
