"""Weigh what a column would cost on the panel against its list. No choice changes the tree."""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memset

from ctree._engine.columns cimport read_cell
from ctree._engine.nodes cimport LEVELS, THRESHOLD
from ctree._engine.panel cimport NUMBER_BYTES, STRIP_LANES, ZERO_BYTE
from ctree._engine.thinning cimport PROBES, probed_row
from ctree._engine.transcribing cimport byte_of, empty_extent, widen_extents

from operator import attrgetter

cdef enum:
    ROWS_PER_PROBE = 64
    MOST_PROBES = 1024
    TAIL_FACTOR = 5  # a count that is mostly zero may go this much higher than its probes
    SHALLOW = 5  # a tree of this depth has too few nodes for an empty list to cost anything
    # Each builder holds these bytes for each cut, and for each cut and class.
    CUT_BYTES = 12
    CLASS_BYTES = 5

cdef double MOST_BYTES_PER_CELL = 1  # of those, so that several builders keep to a fit's allowance
# What a node's search costs, counted in bands of two classes.
cdef double EMPTY_LIST = 0.7, FULL_LIST = 2.6, NOMINATION = 6
cdef double SECOND_READING = 0.1  # for each column: a table in row order is read for lists as well
# So many more classes make a band cost as much as two. χ² lets many cuts of entropy through.
cdef double GINI_CLASSES_PER_BAND = 32, ENTROPY_CLASSES_PER_BAND = 5


@cython.final
cdef class Bid:
    """A column that could be seated."""


cdef Terms terms_of(recipe, Py_ssize_t row_count, Py_ssize_t class_count, bint is_forced) except *:
    cdef bint limits_leaves = recipe.min_rows_leaf > 1 or recipe.min_weight_fraction_leaf > 0
    cdef bint is_shallow = recipe.max_depth is not None and recipe.max_depth <= SHALLOW
    per_band = GINI_CLASSES_PER_BAND if recipe.impurity == "gini" else ENTROPY_CLASSES_PER_BAND
    return Terms(
        row_count=row_count,
        class_count=class_count,
        allows_level_gaps=not (recipe.multiway or limits_leaves),
        is_forced=is_forced,
        band_cost=0 if is_forced else 1 + (class_count - 2) / per_band,
        empty_list_cost=0 if is_shallow and not is_forced else EMPTY_LIST,
    )


cdef list take_bids(const Attribute* attributes, Py_ssize_t column_count, Terms terms, check):
    cdef Py_ssize_t column
    bids = []
    for column in range(column_count):
        if (bid := probe(&attributes[column], column, terms)) is not None:
            bids.append(bid)
            check()
    return worth_seating(bids, NOMINATION + SECOND_READING * column_count, terms)


cdef Bid probe(const Attribute* attribute, Py_ssize_t column, Terms terms):
    """Return a column's bid from some of its rows, or None if they show that it has none."""
    cdef uint8_t[MOST_PROBES] cells
    cdef Py_ssize_t count = min(PROBES + terms.row_count // ROWS_PER_PROBE, MOST_PROBES), index
    for index in range(count):
        cells[index] = byte_of(read_cell(attribute.source, probed_row(index, terms.row_count)))
        if cells[index] == NUMBER_BYTES:
            return None
    cdef Bid bid = Bid.__new__(Bid)
    cdef Extent extent = empty_extent()
    widen_extents(cells, count, 1, &extent)
    if not revise(bid, extent, attribute, terms):
        return None
    bid.column, bid.worth = column, cost_of_list(cells, count, terms.empty_list_cost)
    if bid.worth < FULL_LIST / 2 and bid.cut_count > 1:
        bid.cut_count *= TAIL_FACTOR
    return bid


cdef double cost_of_list(const uint8_t* cells, Py_ssize_t count, double if_empty) noexcept:
    """A column that seldom changes would have a sparse list. With two values, half can change."""
    cdef Py_ssize_t index, changes = 0
    for index in range(1, count):
        changes += cells[index] != cells[index - 1]
    return min(if_empty + (FULL_LIST - if_empty) * 2 * changes / count, FULL_LIST)


cdef bint revise(Bid bid, Extent extent, const Attribute* attribute, Terms terms) noexcept:
    if not extent.lowest <= extent.highest < NUMBER_BYTES:
        return False
    if attribute.shape != THRESHOLD:  # its codes must be its levels
        if extent.lowest < ZERO_BYTE or extent.highest >= ZERO_BYTE + attribute.value_count:
            return False
        extent.lowest = ZERO_BYTE
    bid.extent = extent
    bid.cut_count = count_cuts(bid, False) + count_cuts(bid, True)
    if attribute.shape == LEVELS:
        if attribute.value_count > 2 or (extent.has_gaps and not terms.allows_level_gaps):
            return False
    cdef Py_ssize_t size = bid.cut_count * (CUT_BYTES + CLASS_BYTES * terms.class_count)
    return terms.is_forced or size <= MOST_BYTES_PER_CELL * terms.row_count


cdef list worth_seating(list bids, double overhead, Terms terms):
    cdef double[STRIP_LANES] band_counts
    cdef double worth = 0, saving, best_saving = terms.band_cost * overhead
    cdef Py_ssize_t index, best_count = 0
    cdef Bid bid
    bids.sort(key=attrgetter("cut_count"))
    memset(band_counts, 0, sizeof(band_counts))
    for index, bid in enumerate(bids):
        # Were this to be the first lane, it and every 16th before it would set a strip's bands.
        band_counts[index % STRIP_LANES] += bid.cut_count
        worth += bid.worth
        saving = worth - terms.band_cost * band_counts[index % STRIP_LANES]
        if saving > best_saving:
            best_count, best_saving = index + 1, saving
    return bids[:best_count][::-1]
