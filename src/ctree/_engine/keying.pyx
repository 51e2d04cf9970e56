"""Give each value of a many-valued column a 32-bit key.

A lower key means a lower value. Equal keys mean equal values in a column of float32 or of whole
numbers that are not far apart, and in others only close ones.
"""

from libc.math cimport INFINITY, fabs, fabsf, isnan
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from ctree._engine.columns cimport FLOAT32, FLOAT64, Column, read_cell
from ctree._engine.radix cimport pair_of, sort_pairs
from ctree._engine.sample cimport GAP_KEY, TILE_ROWS, list_of

cdef enum:
    ORIGIN_CANDIDATES = 16
    SAMPLED_KEYS = 64
    MOST_REPEATS = 16  # among them
    WHOLE_FLOATS = 1 << 24  # float32 holds every whole number below this
    # A *band* is the keys that share their top bits: an eighth of the span from x to 2x.
    BAND_BITS = 20
    BAND_COUNT = 1 << (32 - BAND_BITS)


cdef struct Band:
    uint32_t start
    uint32_t width  # counts the band's rows, until `share_range` turns that into keys


cdef int write_keys(
    Attribute* attributes, const Sample* root, Py_ssize_t first, Py_ssize_t last, Watch watch
) except -1 nogil:
    cdef Py_ssize_t column, start = 0, end
    while start < root.count:
        end = min(start + TILE_ROWS, root.count)
        for column in range(first, last):
            if attributes[column].values != NULL:
                continue
            if start == 0:
                attributes[column].origin = origin_of(attributes[column].source, root.count)
                attributes[column].has_exact_keys = attributes[column].source.cell_type != FLOAT64
            write_tile(&attributes[column], list_of(root, column), start, end)
        watch.tick((last - first) * TILE_ROWS)
        start = end
    return 0


cdef double origin_of(const Column* column, Py_ssize_t count) noexcept nogil:
    """Measured from a small one of their own, values such as timestamps still differ as float32."""
    cdef double value, origin = INFINITY
    cdef Py_ssize_t index
    if column.cell_type == FLOAT32:
        return 0
    for index in range(ORIGIN_CANDIDATES):
        value = read_cell(column, count * index // ORIGIN_CANDIDATES)
        if fabs(value) < fabs(origin):
            origin = value
    return origin if origin != INFINITY else 0


cdef inline void write_tile(
    Attribute* attribute, uint32_t* keys, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    """Gather first, so that the compiler can work on several keys at once."""
    cdef Column column = attribute.source[0]
    cdef float[TILE_ROWS] distances
    cdef double origin = attribute.origin
    cdef Py_ssize_t index
    cdef bint has_gaps = False, has_far = False
    for index in range(end - start):
        distances[index] = <float>(read_cell(&column, start + index) - origin)
    for index in range(end - start):
        keys[start + index] = key_of(distances[index])
        has_gaps |= keys[start + index] == GAP_KEY
        has_far |= fabsf(distances[index]) >= WHOLE_FLOATS
    attribute.has_gaps |= has_gaps
    attribute.has_exact_keys &= column.cell_type == FLOAT32 or not has_far


cdef inline uint32_t key_of(float value) noexcept nogil:
    """Return an integer that sorts as the value does, with gaps last and -0.0 as 0.0."""
    cdef uint32_t bits
    value += <float>0
    memcpy(&bits, &value, sizeof(bits))
    return bits ^ ((0 - (bits >> 31)) | <uint32_t>1 << 31) | (0 - <uint32_t>(isnan(value) != 0))


cdef bint piles_up(const uint32_t* keys, Py_ssize_t count) noexcept nogil:
    cdef uint64_t[2 * SAMPLED_KEYS] pairs
    cdef Py_ssize_t index, repeats = 0
    for index in range(SAMPLED_KEYS):
        pairs[index] = pair_of(keys[count * index // SAMPLED_KEYS], 0)
    sort_pairs(pairs, pairs + SAMPLED_KEYS, SAMPLED_KEYS, False)
    for index in range(1, SAMPLED_KEYS):
        repeats += pairs[index] == pairs[index - 1] and pairs[index] >> 32 != GAP_KEY
    return repeats > MOST_REPEATS


cdef void spread_keys(Attribute* attribute, uint32_t* keys, Py_ssize_t count) noexcept nogil:
    cdef Band[BAND_COUNT] bands
    cdef Band band
    cdef uint64_t offset
    cdef Py_ssize_t index
    memset(bands, 0, sizeof(bands))
    for index in range(count):
        bands[keys[index] >> BAND_BITS].width += 1
    share_range(bands, count)
    for index in range(count):
        band, offset = bands[keys[index] >> BAND_BITS], keys[index] & ((1 << BAND_BITS) - 1)
        keys[index] = band.start + <uint32_t>(offset * band.width >> BAND_BITS)
    attribute.has_even_keys = True


cdef void share_range(Band* bands, Py_ssize_t count) noexcept nogil:
    """Let each band that has rows keep its width, and take more by its rows from the empty ones."""
    cdef Py_ssize_t index, empty_count = 0, known = count - bands[BAND_COUNT - 1].width
    cdef uint32_t start = 0
    for index in range(BAND_COUNT - 1):
        empty_count += bands[index].width == 0
    cdef uint32_t per_row = (empty_count << BAND_BITS) // max(known, 1)
    for index in range(BAND_COUNT - 1):
        if bands[index].width:
            bands[index] = Band(start, (1 << BAND_BITS) + bands[index].width * per_row)
            start += bands[index].width
    bands[BAND_COUNT - 1] = Band(GAP_KEY, 0)
