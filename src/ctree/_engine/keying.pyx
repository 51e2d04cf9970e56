"""Give each value of a many-valued column a 32-bit key.

A lower key means a lower value. Equal keys mean equal values if float32 holds the column's
distances from an origin to their last decimal, as it does for counts and prices that are not far
apart; else only close ones.
"""

from libc.math cimport INFINITY, fabs, isnan
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from ctree._engine.columns cimport FLOAT32, Column, read_cell, read_cells
from ctree._engine.radix cimport PairRun, bits_of, next_run, pair_of, sort_pairs
from ctree._engine.sample cimport (
    GAP_KEY, TILE_ROWS, Keying, is_keyed, list_of, tile_count, tile_length,
)

cdef enum:
    ORIGIN_CANDIDATES = 16
    SAMPLED_KEYS = 64
    FEWEST_IN_PILE = 4  # among them
    MOST_REPEATS = 16  # among them, outside the pile
    FEWEST_ROWS_TO_THIN = 1000  # fewer do not repay the search for a pile, if they are sorted
    # A *band* is the keys that share their top bits: an eighth of the span from x to 2x.
    BAND_BITS = 20
    BAND_COUNT = 1 << (32 - BAND_BITS)

cdef double FINEST_SCALE = 1e8
cdef double SIGNED_ROUNDER = 1.5 * 2.0 ** 52  # added to this, a number of either sign is rounded


cdef struct Band:
    uint32_t start
    uint32_t width  # counts the band's rows, until `share_range` turns that into keys


cdef int write_keys(
    Attribute* attributes, const Sample* root, Py_ssize_t first, Py_ssize_t last, Watch watch
) except -1 nogil:
    cdef Py_ssize_t column, tile, start, length
    for column in range(first, last):
        if attributes[column].values != NULL:
            continue
        start_keying(&attributes[column].keying, attributes[column].source, root.count)
        if is_keyed(&attributes[column], root) or root.count >= FEWEST_ROWS_TO_THIN:
            find_piles(&attributes[column], root.count)
    for tile in range(tile_count(root.count)):
        start, length = tile * TILE_ROWS, tile_length(root.count, tile)
        for column in range(first, last):
            if attributes[column].values == NULL:
                write_tile(&attributes[column], list_of(root, column) + start, start, length)
        watch.tick((last - first) * TILE_ROWS)
    return 0


cdef void start_keying(Keying* keying, const Column* column, Py_ssize_t count) noexcept nogil:
    keying.origin, keying.decimal_scale, keying.is_exact = 0, 1, True
    if column.cell_type != FLOAT32:
        keying.origin, keying.decimal_scale = origin_of(column, count), scale_of(column, count)


cdef double origin_of(const Column* column, Py_ssize_t count) noexcept nogil:
    """Measured from a small one of their own, values such as timestamps still differ as float32."""
    cdef double value, origin = INFINITY
    cdef Py_ssize_t index
    for index in range(ORIGIN_CANDIDATES):
        value = read_cell(column, count * index // ORIGIN_CANDIDATES)
        if fabs(value) < fabs(origin):
            origin = value
    return origin if origin != INFINITY else 0


cdef double scale_of(const Column* column, Py_ssize_t count) noexcept nogil:
    """Guess how many decimals a column was written with. A wrong guess costs only time."""
    cdef double value, scale = 1
    cdef Py_ssize_t index
    for index in range(SAMPLED_KEYS):
        value = read_cell(column, count * index // SAMPLED_KEYS)
        while fabs(value - rounded(value, scale)) > 0:
            if scale == FINEST_SCALE:
                return 1
            scale *= 10
    return scale


cdef inline double rounded(double value, double scale) noexcept nogil:
    return (value * scale + SIGNED_ROUNDER - SIGNED_ROUNDER) / scale


cdef void find_piles(Attribute* attribute, Py_ssize_t count) noexcept nogil:
    """Judge from a sample of the keys if one is a pile, and if many others repeat too."""
    cdef uint64_t[2 * SAMPLED_KEYS] pairs
    cdef PairRun run = PairRun(0, 0)
    cdef Py_ssize_t index, row, repeats = 0, largest = 0
    cdef uint64_t commonest = 0
    cdef float distance
    for index in range(SAMPLED_KEYS):
        row = count * index // SAMPLED_KEYS
        distance = <float>(read_cell(attribute.source, row) - attribute.keying.origin)
        pairs[index] = pair_of(key_of(distance), row)
    sort_pairs(pairs, pairs + SAMPLED_KEYS, SAMPLED_KEYS, False)
    while next_run(&run, pairs, SAMPLED_KEYS) and pairs[run.start] >> 32 != GAP_KEY:
        repeats += run.end - run.start - 1
        if run.end - run.start > largest:
            largest, commonest = run.end - run.start, pairs[run.start]
    attribute.has_many_ties = repeats > 0
    if largest >= FEWEST_IN_PILE:
        attribute.keying.pile_key = commonest >> 32
        attribute.keying.pile_value = read_cell(attribute.source, <uint32_t>commonest)
        repeats -= largest - 1
    attribute.keying.is_crowded = repeats > MOST_REPEATS


cdef inline void write_tile(
    Attribute* attribute, uint32_t* keys, Py_ssize_t first_row, Py_ssize_t count
) noexcept nogil:
    cdef double[TILE_ROWS] values
    cdef double origin = attribute.keying.origin
    cdef Py_ssize_t index
    cdef bint has_gaps = False
    read_cells(attribute.source, first_row, count, values)
    for index in range(count):
        keys[index] = key_of(<float>(values[index] - origin))
        has_gaps |= keys[index] == GAP_KEY
    attribute.has_gaps |= has_gaps
    if attribute.source.cell_type == FLOAT32:
        return
    if attribute.keying.is_exact:
        attribute.keying.is_exact = are_recovered(&attribute.keying, values, count)
    if attribute.keying.pile_key != GAP_KEY:
        check_pile(&attribute.keying, keys, values, count)


cdef inline bint are_recovered(
    const Keying* keying, const double* values, Py_ssize_t count
) noexcept nogil:
    """Say if each value can be worked out from its key. If all can, no two share one."""
    cdef double recovered, error
    cdef uint64_t errors = 0
    cdef Py_ssize_t index
    for index in range(count):
        recovered = keying.origin + <float>(values[index] - keying.origin)
        if keying.decimal_scale > 1:
            recovered = rounded(recovered, keying.decimal_scale)
        error = fabs(values[index] - recovered)
        errors |= bits_of(error if error > 0 else 0)  # a gap has none
    return not errors


cdef inline void check_pile(
    Keying* keying, const uint32_t* keys, const double* values, Py_ssize_t count
) noexcept nogil:
    """A key that other values share is no pile, and its rows cannot be parted by bins."""
    cdef Py_ssize_t index
    cdef bint is_shared = False
    for index in range(count):
        is_shared |= (keys[index] == keying.pile_key) & (values[index] != keying.pile_value)
    if is_shared:
        keying.pile_key, keying.is_crowded = GAP_KEY, True


cdef inline uint32_t key_of(float value) noexcept nogil:
    """Return an integer that sorts as the value does, with gaps last and -0.0 as 0.0."""
    cdef uint32_t bits
    value += <float>0
    memcpy(&bits, &value, sizeof(bits))
    return bits ^ ((0 - (bits >> 31)) | <uint32_t>1 << 31) | (0 - <uint32_t>(isnan(value) != 0))


cdef void spread_keys(Attribute* attribute, uint32_t* keys, Py_ssize_t count) noexcept nogil:
    cdef Band[BAND_COUNT] bands
    cdef Py_ssize_t index
    cdef uint32_t pile_key = attribute.keying.pile_key, pile_count = 0
    memset(bands, 0, sizeof(bands))
    for index in range(count):
        bands[keys[index] >> BAND_BITS].width += 1
    if pile_key != GAP_KEY:  # it will have a bin of its own, so it counts as one row
        for index in range(count):
            pile_count += keys[index] == pile_key
        bands[pile_key >> BAND_BITS].width -= pile_count - 1
    share_range(bands, count - pile_count + (pile_count > 0))
    for index in range(count):
        keys[index] = spread(bands, keys[index])
    attribute.keying.pile_key, attribute.keying.is_even = spread(bands, pile_key), True


cdef inline uint32_t spread(const Band* bands, uint32_t key) noexcept nogil:
    cdef Band band = bands[key >> BAND_BITS]
    cdef uint64_t offset = key & ((1 << BAND_BITS) - 1)
    return band.start + <uint32_t>(offset * band.width >> BAND_BITS)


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
