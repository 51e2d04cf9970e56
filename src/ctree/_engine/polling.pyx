"""Screen all the panel's cuts together, and nominate the one column that may win the node.

The promises are those of judging.pxd, but in float32, so that four are worked out at a time.
"""

cimport cython
from libc.float cimport FLT_EPSILON
from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memcpy, memset

from ctree._engine.dataset cimport Dataset
from ctree._engine.impurity cimport CLASSES, ROWS, WEIGHT, clear, copy, subtract
from ctree._engine.judging cimport gain_of
from ctree._engine.panel cimport NUMBER_BYTES, STRIP_LANES, cut_count_of, cut_of
from ctree._engine.sample cimport Seat
from ctree._engine.tallying cimport MOST_TALLIED

ctypedef fused Count:
    uint8_t
    int32_t


@cython.final
cdef class Poll:
    """One builder's means of searching the panel."""

    def __cinit__(self, Dataset dataset, Teller teller):
        self.panel, self.teller, self.arena = dataset.panel, teller, Arena()
        self.offsets = <Py_ssize_t*>self.arena.reserve(dataset.width * sizeof(Py_ssize_t))
        self.promises = <float*>self.arena.reserve(cut_count_of(self.panel) * sizeof(float))
        self.peaks = <float*>self.arena.reserve(self.panel.stride * sizeof(float))
        self.high_rows = self.arena.reserve(cut_count_of(self.panel) * sizeof(int32_t))
        self.high, self.low = self.arena.doubles(dataset.width), self.arena.doubles(dataset.width)
        self.table.values = self.arena.doubles(NUMBER_BYTES)
        self.table.statistics = self.arena.doubles((NUMBER_BYTES + 1) * dataset.width)

    cdef int nominate(self, Task* task, const Judge* judge, Nominee* nominee) except -1 nogil:
        turn_to_node(self, task, judge)
        if task.sample.count > MOST_TALLIED:
            self.counts = self.teller.counts_of(task)
            nominee[0] = choose(self, self.counts)
        else:
            self.counts = NULL
            self.teller.tally(task.sample.rows, task.sample.count)
            nominee[0] = choose(self, <const uint8_t*>self.teller.tallies)
        return 0

    cdef const Table* tabulate(self, const Attribute* attribute) noexcept nogil:
        """A value's rows are those above the cut before it, less those above the cut after it."""
        cdef Py_ssize_t code, cut, width = self.judge.measure.width
        cdef double* group = self.table.statistics
        self.table.count = 0
        copy(group, self.judge.whole.total, width)
        for code in range(attribute.value_count):
            cut = cut_of(attribute.seat, code)
            if code + 1 == attribute.value_count and not attribute.has_gaps:
                clear(self.high, width)
            elif self.counts == NULL:
                read_high_side(self, <const uint8_t*>self.teller.tallies, cut)
            else:
                read_high_side(self, self.counts, cut)
            subtract(group, group, self.high, width)
            self.table.values[self.table.count] = attribute.values[code]
            self.table.count += group[ROWS] > 0
            group = self.table.statistics + self.table.count * width
            copy(group, self.high, width)
        return &self.table


cdef inline void turn_to_node(Poll poll, const Task* task, const Judge* judge) noexcept nogil:
    """Counts are by the table's classes, but statistics by those that the node has."""
    cdef Py_ssize_t index, label = 0, present = 0, count = judge.whole.component_count
    cdef double highest = 0  # that no promise can pass
    while present < task.sample.class_count:
        poll.offsets[present] = label * cut_count_of(poll.panel)
        present += task.node.value[label] > 0
        label += 1
    for index in range(count):
        highest += 2 * judge.whole.scales[index] * judge.whole.total[CLASSES + index] ** 2
    # A deviation is out by a few roundings of its class's weight, and each term adds one more.
    poll.judge, poll.slack = judge, (count + 8) * FLT_EPSILON * sqrt(highest)


cdef inline Nominee choose(Poll poll, const Count* counts) noexcept nogil:
    """Take a bar from the most promising column, then go in order so that the first wins a tie."""
    cdef const Judge* judge = poll.judge
    cdef const Seat* seats = poll.panel.seats
    count_high_rows(poll, counts)
    sum_deviations(poll, counts)
    find_peaks(poll, <const Count*>poll.high_rows)
    cdef const Seat* top = most_promising(poll)
    cdef double gain = best_gain(poll, counts, top, max(poll.peaks[top.lane], 0))
    cdef double bar = gain - judge.margin
    cdef float least = least_promise(poll, bar)
    cdef Nominee nominee = Nominee(-1, -INFINITY)
    cdef Py_ssize_t index
    for index in range(poll.panel.seat_count):
        if poll.peaks[seats[index].lane] < least:
            continue
        gain = best_gain(poll, counts, &seats[index], least)
        if gain > bar:
            nominee, bar = Nominee(seats[index].column, gain), gain + judge.tolerance
            if bar >= judge.whole.cost:
                break
            least = least_promise(poll, bar)
    return nominee


cdef inline void count_high_rows(Poll poll, const Count* counts) noexcept nogil:
    cdef Count* high_rows = <Count*>poll.high_rows
    cdef const Count* part
    cdef Py_ssize_t index, cut, cut_count = cut_count_of(poll.panel)
    memcpy(high_rows, counts + poll.offsets[0], cut_count * sizeof(Count))
    for index in range(1, poll.judge.measure.width - CLASSES):
        part = counts + poll.offsets[index]
        for cut in range(cut_count):
            high_rows[cut] += part[cut]


cdef inline void sum_deviations(Poll poll, const Count* counts) noexcept nogil:
    """Begin each promise as its spread: all of it but the division by the sides' rows."""
    cdef const Count* high_rows = <Count*>poll.high_rows
    cdef const Count* part
    cdef float* spreads = poll.promises
    cdef float mean, scale, deviation
    cdef Py_ssize_t index, cut, cut_count = cut_count_of(poll.panel)
    memset(spreads, 0, cut_count * sizeof(float))
    for index in range(poll.judge.whole.component_count):
        part, mean = counts + poll.offsets[index], <float>poll.judge.whole.means[index]
        scale = <float>(poll.judge.whole.scales[index] * poll.judge.whole.total[WEIGHT])
        for cut in range(cut_count):
            deviation = <float>part[cut] - mean * <float>high_rows[cut]
            spreads[cut] += scale * deviation * deviation


cdef inline void find_peaks(Poll poll, const Count* high_rows) noexcept nogil:
    """Turn the spreads into promises, with no branch, and find each lane's highest."""
    cdef float* promises = poll.promises
    cdef float* peaks
    cdef int32_t rows = <int32_t>poll.judge.whole.total[ROWS], high, low, is_valid
    cdef int32_t fewest = <int32_t>min(poll.judge.whole.min_rows, rows)
    cdef Py_ssize_t cut, band, lane
    for cut in range(cut_count_of(poll.panel)):
        high, low = high_rows[cut], rows - high_rows[cut]
        is_valid = (high >= fewest) & (low >= fewest)
        promises[cut] = (
            promises[cut] * <float>is_valid / (<float>high * <float>low + <float>(1 - is_valid))
            - <float>(1 - is_valid)
        )
    for lane in range(poll.panel.stride):
        poll.peaks[lane] = -1
    for band in range(poll.panel.band_count):
        peaks = poll.peaks + poll.panel.bands[band].first_lane
        for lane in range(STRIP_LANES):
            peaks[lane] = max(peaks[lane], promises[band * STRIP_LANES + lane])


cdef inline const Seat* most_promising(Poll poll) noexcept nogil:
    cdef const Seat* seats = poll.panel.seats
    cdef Py_ssize_t index, top = 0
    cdef float peak, highest = -1
    for index in range(poll.panel.seat_count):
        peak = poll.peaks[seats[index].lane]
        top, highest = index if peak > highest else top, max(peak, highest)
    return &seats[top]


cdef inline float least_promise(Poll poll, double bar) noexcept nogil:
    """Return the lowest that the promise of a cut that clears the bar may have been rounded to."""
    return <float>max(sqrt(max(bar, 0.0)) - poll.slack, 0.0) ** 2


cdef inline double best_gain(
    Poll poll, const Count* counts, const Seat* seat, float least
) noexcept nogil:
    """Return the highest gain among those of a column's cuts that promise so much."""
    cdef Py_ssize_t index
    cdef double gain = -INFINITY
    for index in range(seat.cut_count):
        if poll.promises[cut_of(seat, index)] >= least:
            read_high_side(poll, counts, cut_of(seat, index))
            gain = max(gain_of(&poll.judge.measure, &poll.judge.whole, poll.high, poll.low), gain)
    return gain


cdef inline void read_high_side(Poll poll, const Count* counts, Py_ssize_t cut) noexcept nogil:
    cdef Py_ssize_t index
    poll.high[ROWS] = poll.high[WEIGHT] = (<const Count*>poll.high_rows)[cut]
    for index in range(poll.judge.measure.width - CLASSES):
        poll.high[CLASSES + index] = counts[poll.offsets[index] + cut]
