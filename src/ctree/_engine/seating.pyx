"""Choose the columns of the panel, and lay out their seats and bands. No choice changes the tree.

A few rows say which columns are worth a lane. Once the lanes are written, those are given up that
turn out to hold a stray number, or so many values that their neighbours would pay for them.
"""

cimport cython
from libc.stdint cimport INT8_MAX, uint8_t
from libc.string cimport memset

from ctree._engine.coding cimport reserve_values
from ctree._engine.columns cimport Column, read_cell
from ctree._engine.nodes cimport LEVELS, THRESHOLD
from ctree._engine.panel cimport STRIP_LANES, NUMBER_BYTES, ZERO_BYTE, Band
from ctree._engine.sample cimport Seat
from ctree._engine.thinning cimport PROBES, probed_row
from ctree._engine.transcribing cimport Extent, Sources, byte_of, find_extents, transcribe
from ctree._engine.watch cimport Watch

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

    cdef readonly Py_ssize_t column
    cdef readonly Py_ssize_t cut_count
    cdef Py_ssize_t lane
    cdef Extent extent
    cdef double worth  # what its list would cost


cdef Panel open_panel(Attribute* attributes, Py_ssize_t column_count, Terms terms, team):
    cdef Py_ssize_t column
    bids = []
    for column in range(column_count):
        if (bid := probe(&attributes[column], column, terms)) is not None:
            bids.append(bid)
            team.check()
    bids = worth_seating(bids, NOMINATION + SECOND_READING * column_count, terms)
    if not bids:
        return None
    cdef Panel panel = Panel(terms.row_count, len(bids))
    strips = write_lanes(panel, bids, attributes, terms, team)
    strips = [worth_seating(strip, 0, terms) for strip in strips]
    lay_out(panel, [strip for strip in strips if strip], attributes)
    return panel if panel.seat_count else None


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
    """Note a column's values and cuts, and say if it can be seated: if those are all its splits."""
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
    """Return the bids that together save the most, with the most cuts first."""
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


cdef list write_lanes(Panel panel, list bids, const Attribute* attributes, Terms terms, team):
    """Give each bid a lane. Return those that still stand, by strip."""
    cdef Sources sources = Sources(
        <Column*>panel.arena.reserve(len(bids) * sizeof(Column)), len(bids),
        attributes[min(map(attrgetter("column"), bids))].source,
    )
    cdef Extent* extents = <Extent*>panel.arena.reserve(panel.stride * sizeof(Extent))
    cdef Bid bid
    for lane, bid in enumerate(bids):
        bid.lane, sources.by_lane[lane] = lane, attributes[bid.column].source[0]

    def write_share(member):
        cdef Py_ssize_t start, end
        cdef Watch watch = Watch(team.check)
        start, end = team.share(terms.row_count, member)
        with nogil:
            transcribe(panel, &sources, start, end, watch)

    team.run(write_share, terms.row_count)
    find_extents(panel.cells, terms.row_count, panel.stride, extents)
    strips = [[] for _ in range(panel.stride // STRIP_LANES)]
    for bid in bids:
        if measure(bid, extents[bid.lane], &attributes[bid.column], terms):
            strips[bid.lane // STRIP_LANES].append(bid)
    return strips


cdef int lay_out(Panel panel, list strips, Attribute* attributes) except -1:
    cdef Bid bid
    cdef Py_ssize_t first_band, most_bands = sum([2 * strip[0].cut_count for strip in strips])
    seated = sorted([bid.column for strip in strips for bid in strip])
    panel.seats = <Seat*>panel.arena.reserve(len(seated) * sizeof(Seat))
    panel.bands = <Band*>panel.arena.reserve(most_bands * sizeof(Band))
    for column in seated:
        attributes[column].seat = &panel.seats[panel.seat_count]
        panel.seat_count += 1
    for strip in strips:
        first_band = panel.band_count
        add_bands(panel, strip, False)
        add_bands(panel, [bid for bid in strip if bid.extent.has_gaps], True)
        for bid in strip:
            seat(panel, bid, first_band, &attributes[bid.column])
    return 0


cdef int add_bands(Panel panel, list strip, bint wraps_gaps) except -1:
    """Add the cuts between values, and unless the gaps are wrapped, between the values and them."""
    cdef Bid bid
    cdef Band* band
    cdef Py_ssize_t index, first_band = panel.band_count
    for bid in strip:
        for index in range(value_count_of(bid) - 1 + (bid.extent.has_gaps and not wraps_gaps)):
            band = &panel.bands[first_band + index]
            if first_band + index == panel.band_count:
                panel.band_count += 1
                band.first_lane = bid.lane - bid.lane % STRIP_LANES
                memset(band.lifts, wraps_gaps, STRIP_LANES)
                memset(band.limits, INT8_MAX, STRIP_LANES)
            band.limits[bid.lane % STRIP_LANES] = bid.extent.lowest + index + wraps_gaps
    return 0


cdef int seat(Panel panel, Bid bid, Py_ssize_t first_band, Attribute* attribute) except -1:
    cdef Py_ssize_t code, value_count = value_count_of(bid)
    attribute.seat[0] = Seat(
        column=bid.column, lane=bid.lane, cells=panel.cells + bid.lane, stride=panel.stride,
        lowest=bid.extent.lowest, value_count=value_count,
        first_cut=first_band * STRIP_LANES + bid.lane % STRIP_LANES,
        cut_count=panel.band_count - first_band if bid.extent.has_gaps else bid.cut_count,
    )
    reserve_values(attribute, value_count, panel.arena)
    for code in range(value_count):
        attribute.values[code] = bid.extent.lowest - ZERO_BYTE + code
    attribute.has_gaps, attribute.variety = bid.extent.has_gaps, 0
    return 0


cdef inline Py_ssize_t value_count_of(Bid bid) noexcept:
    return bid.extent.highest - bid.extent.lowest + 1
