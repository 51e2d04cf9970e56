"""Weigh what a column would cost on the panel against its list. No choice changes the tree."""

cimport cython
from libc.stdint cimport uint8_t
from libc.string cimport memset

from ctree._engine.columns cimport read_cell
from ctree._engine.nodes cimport LEVELS, THRESHOLD
from ctree._engine.panel cimport NUMBER_BYTES, STRIP_LANES, ZERO_BYTE
from ctree._engine.thinning cimport PROBES, probed_row
from ctree._engine.transcribing cimport byte_of, find_extents

from operator import attrgetter

cdef enum:
    ROWS_PER_PROBE = 64
    MOST_PROBES = 1024
    TAIL_FACTOR = 5  # a count that is mostly zero may go this much higher than its probes

# What a node's search costs, counted in bands of two classes.
cdef double EMPTY_LIST = 0.7, FULL_LIST = 2.6, NOMINATION = 6
cdef double SECOND_READING = 0.1  # for each column: a table in row order is read for lists as well
cdef double CLASSES_PER_BAND = 32  # so many more make a band cost as much as two


@cython.final
cdef class Bid:
    """A column that could be seated."""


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
    cdef Extent extent
    find_extents(cells, count, 1, &extent)
    if not measure(bid, extent, attribute, terms):
        return None
    bid.column, bid.worth = column, cost_of_list(cells, count)
    if bid.worth < FULL_LIST / 2 and bid.cut_count > 1:
        bid.cut_count *= TAIL_FACTOR
    return bid


cdef double cost_of_list(const uint8_t* cells, Py_ssize_t count) noexcept:
    """A column that seldom changes would have a sparse list. With two values, half can change."""
    cdef Py_ssize_t index, changes = 0
    for index in range(1, count):
        changes += cells[index] != cells[index - 1]
    return min(EMPTY_LIST + (FULL_LIST - EMPTY_LIST) * 2 * changes / count, FULL_LIST)


cdef bint measure(Bid bid, Extent extent, const Attribute* attribute, Terms terms) noexcept:
    if not extent.lowest <= extent.highest < NUMBER_BYTES:
        return False
    if attribute.shape != THRESHOLD:  # its codes must be its levels
        if extent.lowest < ZERO_BYTE or extent.highest >= ZERO_BYTE + attribute.value_count:
            return False
        extent.lowest = ZERO_BYTE
    bid.extent, bid.cut_count = extent, extent.highest - extent.lowest
    if extent.has_gaps:
        bid.cut_count = 2 * bid.cut_count + 1
    return attribute.shape != LEVELS or (
        attribute.value_count <= 2 and not (terms.multiway and extent.has_gaps)
    )


cdef list worth_seating(list bids, double overhead, Terms terms):
    cdef double[STRIP_LANES] band_counts
    cdef double band_cost = 0 if terms.is_forced else 1 + (terms.class_count - 2) / CLASSES_PER_BAND
    cdef double worth = 0, saving, best_saving = band_cost * overhead
    cdef Py_ssize_t index, best_count = 0
    cdef Bid bid
    bids.sort(key=attrgetter("cut_count"))
    memset(band_counts, 0, sizeof(band_counts))
    for index, bid in enumerate(bids):
        # Were this to be the first lane, it and every 16th before it would set a strip's bands.
        band_counts[index % STRIP_LANES] += bid.cut_count
        worth += bid.worth
        saving = worth - band_cost * band_counts[index % STRIP_LANES]
        if saving > best_saving:
            best_count, best_saving = index + 1, saving
    return bids[:best_count][::-1]
