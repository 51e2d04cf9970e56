"""Write the panel, and lay out its seats and bands.

Once the lanes are written, those are given up that turn out to hold a stray number, or so many
values that their neighbours would pay for them.
"""

from libc.stdint cimport INT8_MAX
from libc.string cimport memset

from ctree._engine.bidding cimport Bid, count_cuts, revise, take_bids, value_count_of, worth_seating
from ctree._engine.coding cimport reserve_values
from ctree._engine.columns cimport Column
from ctree._engine.panel cimport STRIP_LANES, ZERO_BYTE, Band, row_of
from ctree._engine.sample cimport Seat
from ctree._engine.transcribing cimport Extent, Sources, empty_extent, transcribe, widen_extents
from ctree._engine.watch cimport Watch

from itertools import batched


cdef Panel open_panel(Attribute* attributes, Py_ssize_t column_count, Terms terms, team):
    bids = take_bids(attributes, column_count, terms, team.check)
    if not bids:
        return None
    cdef Panel panel = Panel(terms.row_count, len(bids))
    cdef const Extent* extents = write_lanes(panel, bids, attributes, terms.row_count, team)
    lay_out(panel, standing_strips(bids, extents, attributes, terms), attributes)
    return panel if panel.seat_count else None


cdef const Extent* write_lanes(
    Panel panel, list bids, const Attribute* attributes, Py_ssize_t row_count, team
) except NULL:
    """Give each bid a lane, fill them all, and return their extents."""
    cdef Sources sources = Sources(
        <Column*>panel.arena.reserve(len(bids) * sizeof(Column)), len(bids),
        attributes[min([bid.column for bid in bids])].source,
    )
    cdef Extent* extents = <Extent*>panel.arena.reserve(panel.stride * sizeof(Extent))
    cdef Bid bid
    for lane in range(panel.stride):
        extents[lane] = empty_extent()
    for lane, bid in enumerate(bids):
        bid.lane, sources.by_lane[lane] = lane, attributes[bid.column].source[0]

    def write_share(member):
        cdef Py_ssize_t start, end
        cdef Watch watch = Watch(team.check)
        start, end = team.share(row_count, member)
        with nogil:
            transcribe(panel, &sources, start, end, watch)
        widen_extents(row_of(panel, start), end - start, panel.stride, extents)

    team.run(write_share, row_count)
    return extents


cdef list standing_strips(
    list bids, const Extent* extents, const Attribute* attributes, Terms terms
):
    """Return, strip by strip, the bids that are still worth a seat now that all rows are known."""
    cdef Bid bid
    strips = []
    for written in batched(bids, STRIP_LANES, strict=False):
        standing = [
            bid for bid in written if revise(bid, extents[bid.lane], &attributes[bid.column], terms)
        ]
        if strip := worth_seating(standing, 0, terms):
            strips.append(strip)
    return strips


cdef int lay_out(Panel panel, list strips, Attribute* attributes) except -1:
    """A strip's first bid has the most cuts. It has no more bands of either kind than that."""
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
        add_bands(panel, strip, True)
        for bid in strip:
            write_seat(panel, bid, first_band, &attributes[bid.column])
    return 0


cdef int add_bands(Panel panel, list strip, bint wraps_gaps) except -1:
    """Add as many bands as the strip's lanes need. No row is above a lane's unused limits."""
    cdef Bid bid
    cdef Band* band
    cdef Py_ssize_t index, first_band = panel.band_count
    for bid in strip:
        for index in range(count_cuts(bid, wraps_gaps)):
            band = &panel.bands[first_band + index]
            if first_band + index == panel.band_count:
                panel.band_count += 1
                band.first_lane = bid.lane - bid.lane % STRIP_LANES
                memset(band.lifts, wraps_gaps, STRIP_LANES)
                memset(band.limits, INT8_MAX, STRIP_LANES)
            band.limits[bid.lane % STRIP_LANES] = bid.extent.lowest + index + wraps_gaps
    return 0


cdef int write_seat(Panel panel, Bid bid, Py_ssize_t first_band, Attribute* attribute) except -1:
    """Other lanes' bands may lie between the two kinds of cut of a column that has gaps."""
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
