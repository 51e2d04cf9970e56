"""Find the best of all cuts while working out the gain of very few.

Three tests of rising cost stand before a cut's exact gain: a quick bound on a whole block of rows,
a careful one, and the cut's own promise. None can hide a winner.
"""

from ctree._engine.bounding cimport careful_bound, entropy_bound, quick_bound
from ctree._engine.counting cimport add_rows
from ctree._engine.impurity cimport ENTROPY, ROWS, Measure, add, clear, copy
from ctree._engine.judging cimport gain_of, promise_of
from ctree._engine.sample cimport has_ranks
from ctree._engine.screening cimport (
    LONGEST_STRETCH, Lane, drop_ties, forget_glance, has_screened, prepare_screen, promise_at,
    run_screen,
)


cdef inline void start_from(double* low, const double* base, Py_ssize_t width) noexcept nogil:
    if base == NULL:
        clear(low, width)
    else:
        copy(low, base, width)


cdef void scan_groups(
    Scan* scan, const double* statistics, const uint32_t* order, Py_ssize_t count,
    const double* base,
) noexcept nogil:
    cdef Py_ssize_t index, width = scan.judge.measure.width
    cdef double* low = scan.low
    start_from(low, base, width)
    for index in range(count - 1):
        add(low, statistics + (index if order == NULL else order[index]) * width, width)
        try_side(scan, low, index + 1)


cdef void scan_rows(Scan* scan, const SortedRows* rows, const double* base) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(rows.run_count):
        start_from(scan.before, base, scan.judge.measure.width)
        if rows.runs[index].below != NULL:
            add(scan.before, rows.runs[index].below, scan.judge.measure.width)
        if rows.follow_pile:
            try_side(scan, scan.before, 0)
        scan_run(scan, rows, rows.runs[index])


cdef inline void scan_run(Scan* scan, const SortedRows* rows, Run run) noexcept nogil:
    # The cuts to try are those just after the rows from `start` to before `end`.
    cdef double low_rows = scan.before[ROWS], least = scan.whole.min_rows
    cdef Py_ssize_t start = run.start + <Py_ssize_t>max(least - low_rows - 1, 0.0)
    cdef Py_ssize_t end = <Py_ssize_t>min(
        run.start + scan.whole.total[ROWS] - low_rows - least, run.end - 1.0
    )
    if start >= end:
        return
    if start > run.start:
        add_rows(rows.sample, rows.entries + run.start, start - run.start, scan.before)
    cdef Py_ssize_t block_rows = block_rows_for(scan, end - start)
    if block_rows:
        scan_blocks(scan, rows, start, end, block_rows)
    else:
        scan_stretches(scan, rows, start, end)


cdef void scan_blocks(
    Scan* scan, const SortedRows* rows, Py_ssize_t start, Py_ssize_t end, Py_ssize_t length
) noexcept nogil:
    cdef const Measure* measure = &scan.judge.measure
    cdef Py_ssize_t block, first, last, width = measure.width
    cdef Py_ssize_t block_count = (end - start + length - 1) // length
    cdef double* prefix = scan.prefixes
    cdef double bound
    copy(prefix, scan.before, width)
    for block in range(block_count):
        first = start + block * length
        copy(prefix + width, prefix, width)
        add_rows(rows.sample, rows.entries + first, min(length, end - first), prefix + width)
        prefix += width
    for block in range(block_count):
        prefix = scan.prefixes + block * width
        scan.bounds[block] = quick_bound(measure, scan.whole, prefix, prefix + width)
    raise_bar(scan, rows, start, length, block_count)
    for block in range(block_count):
        first, prefix = start + block * length, scan.prefixes + block * width
        last = min(first + length, end)
        if scan.bounds[block] <= least_promise(scan) or is_one_value(rows, first, last):
            continue
        bound = careful_bound(measure, scan.whole, prefix, prefix + width, scan.high)
        if bound > least_promise(scan):
            copy(scan.before, prefix, width)
            scan_stretches(scan, rows, first, last)


cdef inline bint is_one_value(
    const SortedRows* rows, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    """Say if the ranks show a range to be all one value."""
    return has_ranks(rows.sample) and not can_cut(rows, first, last)


cdef void raise_bar(
    Scan* scan, const SortedRows* rows, Py_ssize_t start, Py_ssize_t length, Py_ssize_t block_count
) noexcept nogil:
    """Set the bar near the best cut between blocks, so the climb towards it is stepped over."""
    cdef Py_ssize_t block, best = 0, width = scan.judge.measure.width
    cdef double promise, highest = least_promise(scan)
    for block in range(1, block_count):
        if scan.bounds[block] > highest:
            promise = promise_of(scan.whole, scan.prefixes + block * width)
            if promise > highest:
                best, highest = block, promise
    if best and can_cut(rows, start + best * length - 1, start + best * length):
        highest = gain_of(&scan.judge.measure, scan.whole, scan.prefixes + best * width, scan.high)
        scan.bar = max(scan.bar, highest - scan.margin)


cdef inline void scan_stretches(
    Scan* scan, const SortedRows* rows, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    """Try every cut of a range, the rows before which are in `scan.before`."""
    cdef Lane* lane = &scan.screen.kept
    cdef Py_ssize_t count
    while True:
        count = min(end - start, <Py_ssize_t>LONGEST_STRETCH)
        if not has_screened(&scan.screen, rows.entries + start, count):
            lane.entries = rows.entries + start
            prepare_screen(
                &scan.screen, &scan.judge.measure, scan.whole, scan.before, rows.sample, count
            )
            run_screen(&scan.screen, rows.sample, lane)
            if lane.peak > least_promise(scan) and has_ranks(rows.sample):
                drop_ties(&scan.screen, lane)
        forget_glance(&scan.screen)
        if lane.peak > least_promise(scan):
            settle(scan, rows, start, count, lane.peak)
        if start + count == end:
            return
        add_rows(rows.sample, rows.entries + start, count, scan.before)
        start += count


cdef void settle(
    Scan* scan, const SortedRows* rows, Py_ssize_t start, Py_ssize_t count, double peak
) noexcept nogil:
    """Offer the screened cuts that may win, trying first only those near the peak."""
    cdef double bar = scan.bar, margin = scan.margin
    cdef Cut best = scan.best
    cdef double highest = try_cuts(scan, rows, start, count, peak - margin)
    if max(highest, bar) >= peak - margin / 2:
        return  # as is usual, the peak kept its promise, so no cut further below it can matter
    if not can_cut(rows, start, start + count):
        return  # the stretch is all one value
    # The peak was between equal values, or gained less than it promised. Forget what it offered and
    # go through all in order, so that the lowest of tied cuts wins.
    scan.best, scan.bar = best, max(bar, highest - margin)
    try_cuts(scan, rows, start, count, -INFINITY)


cdef double try_cuts(
    Scan* scan, const SortedRows* rows, Py_ssize_t start, Py_ssize_t count, double least
) noexcept nogil:
    """Offer each cut that promises more than `least`, and return the highest gain among them."""
    cdef Py_ssize_t index, counted = 0
    cdef double* promises = scan.screen.kept.promises
    cdef const Measure* measure = &scan.judge.measure
    cdef bint takes_logs = measure.criterion == ENTROPY and rows.sample.weights != NULL
    cdef double gain, highest = -INFINITY
    least = max(least, least_promise(scan))
    copy(scan.low, scan.before, measure.width)
    for index in range(count):
        if promise_at(promises, index)[0] <= least:
            continue
        add_rows(rows.sample, rows.entries + start + counted, index + 1 - counted, scan.low)
        counted = index + 1
        if takes_logs and entropy_bound(measure, scan.whole, scan.low) <= least_promise(scan):
            continue
        gain = gain_of(measure, scan.whole, scan.low, scan.high)
        if gain > scan.bar and can_cut(rows, start + index, start + counted):
            offer(scan, gain, scan.low, start + counted)
            highest, least = gain, max(least, least_promise(scan))
    return highest
