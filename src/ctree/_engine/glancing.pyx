"""Screen all of a small node's columns in one go, since each costs more to set up than to scan."""

from libc.math cimport INFINITY
from libc.stdint cimport uint32_t

from ctree._engine.counting cimport add_rows
from ctree._engine.impurity cimport clear
from ctree._engine.judging cimport gain_of, promise_of
from ctree._engine.sample cimport is_sorted, list_of, ranks_as_gap, ranks_differ
from ctree._engine.scanning cimport block_rows_for
from ctree._engine.screening cimport (
    LONGEST_STRETCH, MOST_CLASSES_IN_LANES, MOST_LANES, Lane, Screen, drop_ties, prepare_screen,
    renew_lanes, run_four_lanes, run_screen,
)
from ctree._engine.sparse cimport code_of, lists_gaps, sparse_length

cdef enum:
    MOST_TAILS = 8  # for more, a scan is as quick


cdef struct Glance:
    Scan* scan
    const Attribute* attributes
    const Sample* sample
    double* ceilings
    Py_ssize_t[MOST_LANES] columns  # in the screen's lanes
    Py_ssize_t lane_count
    Py_ssize_t favourite
    double bar  # that the next favourite must clear


cdef Py_ssize_t glance(
    Scan* scan, const Judge* judge, const Attribute* attributes, const Sample* sample,
    const Py_ssize_t* columns, Py_ssize_t column_count, double* ceilings,
) noexcept nogil:
    cdef Py_ssize_t index, cut_count = sample.count - 1
    scan.judge, scan.whole = judge, &judge.whole
    if not 0 < cut_count <= LONGEST_STRETCH or prefers_blocks(scan, sample):
        return -1
    clear(scan.before, judge.measure.width)
    prepare_screen(&scan.screen, &judge.measure, scan.whole, scan.before, sample, cut_count)
    cdef Glance state
    state.scan, state.attributes, state.sample, state.ceilings = scan, attributes, sample, ceilings
    state.lane_count, state.favourite, state.bar = 0, -1, -INFINITY
    cdef Py_ssize_t most_lanes = MOST_LANES if suits_lanes(sample) else 1
    for index in range(column_count):
        if attributes[columns[index]].is_sparse:
            weigh_sparse(&state, columns[index])
        else:
            line_up(&state, columns[index])
        if state.lane_count == most_lanes or index + 1 == column_count:
            screen_lanes(&state)
            if state.bar >= judge.whole.cost:
                break
    return state.favourite


cdef inline bint prefers_blocks(const Scan* scan, const Sample* sample) noexcept nogil:
    """Say if there are rows enough for blocks. Unless forced, they never beat screens in lanes."""
    if suits_lanes(sample) and scan.judge.rules.block_rows < 0:
        return False
    return block_rows_for(scan, sample.count - 1) > 0


cdef inline bint suits_lanes(const Sample* sample) noexcept nogil:
    """Of two rows, the first column that parts them is perfect, so the others need no screen."""
    return (
        sample.weights == NULL and sample.count > 2 and sample.class_count <= MOST_CLASSES_IN_LANES
    )


cdef inline void weigh_sparse(Glance* state, Py_ssize_t column) noexcept nogil:
    """Put a ceiling on a column, unless only a search can."""
    cdef const Attribute* attribute = &state.attributes[column]
    cdef const uint32_t* entries = list_of(state.sample, column)
    cdef Py_ssize_t length = sparse_length(entries, state.sample.count)
    if not length:
        state.ceilings[column] = -INFINITY
    elif has_few_tails(attribute, state.sample, entries, length):
        set_ceiling(state, column, bound_tails(state, entries, length))


cdef inline bint has_few_tails(
    const Attribute* attribute, const Sample* sample, const uint32_t* entries, Py_ssize_t length
) noexcept nogil:
    """Say if each cut has on one side just a *tail*: the list from some value to its end."""
    if attribute.values == NULL:
        return length <= MOST_TAILS
    return not lists_gaps(attribute, sample, entries) and (
        attribute.value_count == 2 or code_of(sample, entries[0]) > attribute.common_code
    )


cdef inline double bound_tails(
    const Glance* state, const uint32_t* entries, Py_ssize_t end
) noexcept nogil:
    cdef Scan* scan = state.scan
    cdef double bound, ceiling = -INFINITY
    cdef Py_ssize_t start
    clear(scan.low, scan.judge.measure.width)
    while end:
        start = end - 1 if ranks_differ(entries[0], entries[end - 1]) else 0
        while start and not ranks_differ(entries[start - 1], entries[start]):
            start -= 1
        add_rows(state.sample, entries + start, end - start, scan.low)
        bound = promise_of(scan.whole, scan.low)
        if bound > state.bar:
            bound = gain_of(&scan.judge.measure, scan.whole, scan.low, scan.high)
        ceiling, end = max(bound, ceiling), start
    return ceiling


cdef inline void line_up(Glance* state, Py_ssize_t column) noexcept nogil:
    """Give a column the next lane, if a screen can bound it and it has more than one value."""
    cdef const Attribute* attribute = &state.attributes[column]
    cdef const uint32_t* entries = list_of(state.sample, column)
    if not is_sorted(attribute, state.sample):
        return
    cdef uint32_t last = entries[state.sample.count - 1]
    if attribute.has_gaps and ranks_as_gap(attribute, last):
        return
    state.ceilings[column], state.columns[state.lane_count] = -INFINITY, column
    state.scan.screen.four.lanes[state.lane_count].entries = entries
    state.lane_count += ranks_differ(entries[0], last)


cdef inline void screen_lanes(Glance* state) noexcept nogil:
    cdef Screen* screen = &state.scan.screen
    cdef Lane* lanes = screen.four.lanes
    cdef Py_ssize_t lane, favourite = state.favourite
    if state.lane_count == 1:
        run_screen(screen, state.sample, lanes)
    elif state.lane_count:  # four side by side are as quick as two in turn
        for lane in range(state.lane_count, MOST_LANES):
            lanes[lane].entries = lanes[0].entries
        run_four_lanes(screen, state.sample)
    for lane in range(state.lane_count):
        weigh(state, state.columns[lane], &lanes[lane])
    if state.favourite != favourite:
        renew_lanes(screen)
    state.lane_count = 0


cdef inline void weigh(Glance* state, Py_ssize_t column, Lane* lane) noexcept nogil:
    if lane.peak > state.bar and state.attributes[column].has_many_ties:
        drop_ties(&state.scan.screen, lane)
    if set_ceiling(state, column, lane.peak):
        state.scan.screen.kept = lane[0]


cdef inline bint set_ceiling(Glance* state, Py_ssize_t column, double ceiling) noexcept nogil:
    """Say if that makes the column the favourite."""
    state.ceilings[column] = ceiling
    if not ceiling > state.bar:
        return False
    state.favourite, state.bar = column, ceiling + state.scan.judge.tolerance
    return True
