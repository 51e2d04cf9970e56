"""Count a keyed column into bins, and sort only the rows of those that may hold the best cut."""

cimport cython
from libc.math cimport INFINITY, fmin, sqrt

from ctree._engine.binning cimport PILE_CODES, choose_bins, write_codes
from ctree._engine.bounding cimport careful_bound, quick_bound
from ctree._engine.counting cimport Counts
from ctree._engine.impurity cimport ROWS, Measure, clear, copy, subtract
from ctree._engine.judging cimport LEARN, gain_of, is_large_enough, leaves_enough, promise_of
from ctree._engine.radix cimport pair_of
from ctree._engine.sample cimport GAP_KEY, TILE_ROWS, add_row, tile_count, tile_length
from ctree._engine.scanning cimport least_promise
from ctree._engine.sorting cimport sort_rows

cdef enum:
    MOST_BINS = 4096
    MOST_BIN_CELLS = 1 << 15  # so that the counts stay in the cache
    FEWEST_BINS = 4
    BINS_PER_SPAN = 4

cdef double BINS_PER_ROOT = 2  # of the number of rows


@cython.final
cdef class Sieve:
    """One thread's means of sifting."""

    def __cinit__(self, Py_ssize_t width, Py_ssize_t most_rows):
        cdef Py_ssize_t code, count = min(most_rows, <Py_ssize_t>MOST_BINS, MOST_BIN_CELLS // width)
        self.most_bins = count = max(count, <Py_ssize_t>FEWEST_BINS)
        count += PILE_CODES
        self.counter, self.arena = Counter(count, width, 0), Arena()
        self.numbers = self.arena.doubles(count + 1)
        for code in range(count + 1):
            self.numbers[code] = code
        self.positions = <uint32_t*>self.arena.reserve_large(most_rows * sizeof(uint32_t))
        self.prefixes = self.arena.doubles((count + 1) * width)
        self.bounds, self.before_delegate = self.arena.doubles(count), self.arena.doubles(width)
        self.runs = <Run*>self.arena.reserve((count + 1) * sizeof(Run))
        self.is_kept = <uint8_t*>self.arena.reserve(count + 1)

    cdef const double* count(
        self, const Scan* scan, const Attribute* attribute, const Sample* sample,
        const uint32_t* keys,
    ) noexcept nogil:
        cdef Py_ssize_t length = scan.judge.rules.block_rows
        cdef Py_ssize_t bin_count = <Py_ssize_t>(BINS_PER_ROOT * sqrt(sample.count))
        if length > 0:
            bin_count = sample.count // length
        bin_count = min(max(bin_count, <Py_ssize_t>FEWEST_BINS), self.most_bins)
        self.bins = choose_bins(attribute, keys, sample.count, bin_count)
        self.table = count_bins(self, sample, keys)
        self.pile = find_pile(self)
        return self.table.statistics + self.table.count * scan.judge.measure.width

    cdef void bound(self, Scan* scan, const double* gaps) noexcept nogil:
        cdef Py_ssize_t index
        self.floor = self.ceiling = -INFINITY
        for index in range(self.table.count):
            self.bounds[index] = -INFINITY
        if gaps[ROWS] and scan.judge.rules.missing == LEARN:
            copy(self.prefixes, gaps, scan.judge.measure.width)
            find_floor(self, scan)
            bound_bins(self, scan)
        clear(self.prefixes, scan.judge.measure.width)  # last, since the runs start from these
        find_floor(self, scan)
        bound_bins(self, scan)

    cdef SortedRows sift(
        self, const Scan* scan, const Attribute* attribute, const Sample* sample,
        const uint32_t* keys,
    ) noexcept nogil:
        cdef Py_ssize_t count = 0, run_count = list_runs(self, scan)
        if run_count:
            count = pair_kept_rows(self, keys, sample.count)
            if self.pile >= 0 and self.bounds[self.pile] > least_promise(scan):
                self.pairs[count] = delegate_of_pile(self, scan, sample, keys)
                count += 1
            sort_rows(attribute, sample, self.pairs, count, self.positions)
        return SortedRows(attribute, sample, self.positions, count, self.runs, run_count, False)


cdef const Table* count_bins(
    Sieve sieve, const Sample* sample, const uint32_t* keys
) noexcept nogil:
    cdef Counts counts = sieve.counter.start(
        sample, sieve.bins.gap_code, sieve.bins.pile_key != GAP_KEY
    )
    cdef uint32_t[TILE_ROWS] codes
    cdef Py_ssize_t tile
    for tile in range(tile_count(sample.count)):
        write_codes(sieve.bins, keys + tile * TILE_ROWS, tile_length(sample.count, tile), codes)
        sieve.counter.add(counts, sample, tile, codes)
    return sieve.counter.finish(counts, sieve.numbers, sieve.bins.gap_code)


cdef inline Py_ssize_t find_pile(Sieve sieve) noexcept nogil:
    cdef uint32_t code
    cdef Py_ssize_t index
    if sieve.bins.pile_key != GAP_KEY:
        write_codes(sieve.bins, &sieve.bins.pile_key, 1, &code)
        for index in range(sieve.table.count):
            if sieve.table.values[index] == code:
                return index
    return -1


cdef Py_ssize_t pair_kept_rows(Sieve sieve, const uint32_t* keys, Py_ssize_t count) noexcept nogil:
    cdef uint32_t[TILE_ROWS] codes
    cdef const uint8_t* is_kept = sieve.is_kept
    cdef uint32_t* positions = sieve.positions
    cdef Py_ssize_t tile, index, kept = 0
    for tile in range(tile_count(count)):
        write_codes(sieve.bins, keys + tile * TILE_ROWS, tile_length(count, tile), codes)
        for index in range(tile_length(count, tile)):
            positions[kept] = tile * TILE_ROWS + index
            kept += is_kept[codes[index]]
    for index in range(kept):
        sieve.pairs[index] = pair_of(keys[positions[index]], positions[index])
    return kept


cdef uint64_t delegate_of_pile(
    Sieve sieve, const Scan* scan, const Sample* sample, const uint32_t* keys
) noexcept nogil:
    """Return the delegate's pair, and work out what comes before it."""
    cdef double* before = sieve.before_delegate
    cdef Py_ssize_t position = 0, width = scan.judge.measure.width
    while keys[position] != sieve.bins.pile_key:
        position += 1
    clear(before, width)
    add_row(sample, position, before)
    subtract(before, sieve.prefixes + (sieve.pile + 1) * width, before, width)
    return pair_of(keys[position], position)


cdef void find_floor(Sieve sieve, Scan* scan) noexcept nogil:
    """Add up the prefixes from the first, and try the most promising cut between two spans."""
    cdef Py_ssize_t index, count = sieve.table.count, width = scan.judge.measure.width
    cdef Py_ssize_t span = span_for(count)
    cdef const double* statistics = sieve.table.statistics
    cdef double* prefixes = sieve.prefixes
    cdef const double* prefix
    cdef const double* best = NULL
    cdef double promise, gain, highest = least_promise(scan)
    for index in range(count * width):
        prefixes[index + width] = prefixes[index] + statistics[index]
    for index in range(1, (count + span - 1) // span):
        prefix = prefixes + index * span * width
        promise = promise_of(scan.whole, prefix)
        if promise > highest and may_cut(scan.whole, prefix, prefix):
            best, highest = prefix, promise
    if best != NULL:
        gain = gain_of(&scan.judge.measure, scan.whole, best, scan.high)
        sieve.floor, scan.bar = max(sieve.floor, gain), max(scan.bar, gain - scan.judge.margin)


cdef inline Py_ssize_t span_for(Py_ssize_t bin_count) noexcept nogil:
    return BINS_PER_SPAN if bin_count >= BINS_PER_SPAN * BINS_PER_SPAN else 1


cdef void bound_bins(Sieve sieve, Scan* scan) noexcept nogil:
    """Most of a column falls far short of the bar, so a whole span of bins is tried first."""
    cdef Py_ssize_t index, start = 0, end, count = sieve.table.count
    cdef double bound
    cdef bint is_hopeless
    while start < count:
        end = min(start + span_for(count), count)
        bound = bound_range(sieve, scan, start, end)
        is_hopeless = bound <= least_promise(scan)
        for index in range(start, end):
            raise_bound(sieve, index, bound if is_hopeless else bound_bin(sieve, scan, index))
        start = end


cdef inline void raise_bound(Sieve sieve, Py_ssize_t index, double bound) noexcept nogil:
    sieve.bounds[index] = max(sieve.bounds[index], bound)
    sieve.ceiling = max(sieve.ceiling, bound)


cdef inline double bound_bin(Sieve sieve, const Scan* scan, Py_ssize_t index) noexcept nogil:
    if index != sieve.pile:
        return bound_range(sieve, scan, index, index + 1)
    return max(gain_before(sieve, scan, index), gain_before(sieve, scan, index + 1))


cdef inline double gain_before(Sieve sieve, const Scan* scan, Py_ssize_t index) noexcept nogil:
    cdef const double* low = sieve.prefixes + index * scan.judge.measure.width
    return gain_of(&scan.judge.measure, scan.whole, low, scan.high)


cdef inline double bound_range(
    Sieve sieve, const Scan* scan, Py_ssize_t start, Py_ssize_t end
) noexcept nogil:
    cdef const Measure* measure = &scan.judge.measure
    cdef const double* before = sieve.prefixes + start * measure.width
    cdef const double* after = sieve.prefixes + end * measure.width
    cdef double bound = quick_bound(measure, scan.whole, before, after)
    if bound <= least_promise(scan):
        return bound
    if not may_cut(scan.whole, before, after):
        return -INFINITY
    return fmin(bound, careful_bound(measure, scan.whole, before, after, scan.high))


cdef inline bint may_cut(
    const Whole* whole, const double* before, const double* after
) noexcept nogil:
    """Say if a cut from one prefix to another could leave enough on both sides."""
    return is_large_enough(whole, after) and leaves_enough(whole, before)


cdef Py_ssize_t list_runs(Sieve sieve, const Scan* scan) noexcept nogil:
    """Mark the bins that may clear the bar, join neighbours into runs, and return how many.

    A cut between two bins is within the bounds of both, so none that matters lies between runs.
    """
    cdef Py_ssize_t index, run_count = 0, end = 0, width = scan.judge.measure.width
    cdef bint is_kept, was_kept = False
    for index in range(sieve.table.count):
        is_kept = sieve.bounds[index] > least_promise(scan)
        sieve.is_kept[<Py_ssize_t>sieve.table.values[index]] = is_kept and index != sieve.pile
        if is_kept and not was_kept:
            sieve.runs[run_count] = Run(end, end, sieve.prefixes + index * width)
            run_count += 1
        if is_kept and index == sieve.pile:  # its delegate ends one run and starts another
            end += 1
            sieve.runs[run_count - 1].end = end
            sieve.runs[run_count] = Run(end - 1, end, sieve.before_delegate)
            run_count += 1
        elif is_kept:
            end += <Py_ssize_t>sieve.table.statistics[index * width + ROWS]
            sieve.runs[run_count - 1].end = end
        was_kept = is_kept
    sieve.is_kept[sieve.bins.gap_code] = False
    return run_count
