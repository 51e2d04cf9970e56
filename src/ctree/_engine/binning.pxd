# *Bins* are equal ranges of the keys at a node. A column's pile cuts its bin in three and has the
# middle one to itself, so the later bins move up by two. The gaps come after them all.

from libc.stdint cimport INT32_MAX, int32_t, uint32_t

from ctree._engine.sample cimport GAP_KEY, Attribute


cdef enum:
    PILE_CODES = 2


cdef struct Bins:
    # A key's bin is (key / 2 - origin) × scale, held within the count. Halved, keys fit signed
    # integers, which the compiler can turn into floats four at a time.
    int32_t count
    int32_t origin
    float scale
    bint has_gaps
    uint32_t pile_key
    int32_t gap_code


cdef inline Bins choose_bins(
    const Attribute* attribute, const uint32_t* keys, Py_ssize_t count, int32_t bin_count
) noexcept nogil:
    """Divide the range of some of the keys. The bins at the ends will take what lies beyond."""
    cdef int32_t lowest = INT32_MAX, highest = 0, half
    cdef Py_ssize_t index = 0, step = max(count // bin_count, 1)
    while index < count:
        half = keys[index] >> 1
        lowest, highest = min(lowest, half), max(highest, half * (keys[index] != GAP_KEY))
        index += step
    lowest = min(lowest, highest)
    return Bins(
        bin_count, lowest, bin_count / (highest - lowest + 1.0), attribute.has_gaps,
        attribute.keying.pile_key, bin_count + PILE_CODES * (attribute.keying.pile_key != GAP_KEY),
    )


cdef inline void write_codes(
    Bins bins, const uint32_t* keys, Py_ssize_t count, uint32_t* codes
) noexcept nogil:
    cdef float place, last = bins.count - 1
    cdef Py_ssize_t index
    for index in range(count):
        place = <float>(<int32_t>(keys[index] >> 1) - bins.origin) * bins.scale
        place = min(place, last)
        place = max(place, <float>0)
        codes[index] = <int32_t>place
        if bins.has_gaps:
            codes[index] += keys[index] == GAP_KEY
    if bins.pile_key != GAP_KEY:
        for index in range(count):
            codes[index] += (keys[index] >= bins.pile_key) + (keys[index] > bins.pile_key)
