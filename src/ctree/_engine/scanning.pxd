# Finding the best cut of an ordered sequence: of a table's groups, or of a sorted list's rows.

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport uint32_t

from ctree._engine.counting cimport value_at
from ctree._engine.impurity cimport WEIGHT
from ctree._engine.judging cimport Judge, Whole, gain_of, promise_of
from ctree._engine.sample cimport Attribute, Sample, has_ranks, may_have_twin, ranks_differ
from ctree._engine.screening cimport Screen


cdef enum:
    MOST_BLOCKS = 2048
    FEWEST_BLOCKS = 14  # with fewer, counting them costs more than stepping over them saves


cdef struct Cut:
    double gain  # -inf until one is found
    double low_weight
    Py_ssize_t low_count  # of groups or rows; in a twig, the number of the division


cdef struct Scan:
    const Judge* judge
    const Whole* whole
    double bar  # a cut must gain more than this
    double margin  # the judge's; or infinite, to offer every cut in turn and never look ahead
    Cut best
    bint has_leapt  # some cut cleared the bar by more than the tolerance

    Screen screen
    # Scratch: statistics, unless a length is given.
    double* before
    double* low
    double* high
    double* bounds  # MOST_BLOCKS
    double* prefixes  # MOST_BLOCKS + 1 statistics


cdef struct Run:
    # A range of sorted rows that are neighbours in value.
    Py_ssize_t start
    Py_ssize_t end
    const double* below  # the statistics of all rows with lower values, or NULL for none


cdef struct SortedRows:
    # Rows with a known value: all of them in one run, or those of the runs that are worth a scan.
    const Attribute* attribute
    const Sample* sample
    const uint32_t* entries
    Py_ssize_t count
    const Run* runs
    Py_ssize_t run_count
    bint follow_pile  # only the pile is below them, so there is also a cut before the first


cdef inline void begin(Scan* scan, const Whole* whole, double bar) noexcept nogil:
    scan.whole, scan.bar, scan.best = whole, bar, Cut(-INFINITY, 0, 0)
    scan.has_leapt = False


cdef inline bint can_cut(const SortedRows* rows, Py_ssize_t low, Py_ssize_t high) noexcept nogil:
    """Say if two entries differ. Values are far away in memory, so they are read last."""
    if has_ranks(rows.sample):
        return ranks_differ(rows.entries[low], rows.entries[high])
    return not may_have_twin(rows.attribute, rows.sample.rows[rows.entries[low]]) or (
        value_at(rows.attribute, rows.sample, rows.entries[low])
        < value_at(rows.attribute, rows.sample, rows.entries[high])
    )


cdef inline double least_promise(const Scan* scan) noexcept nogil:
    """Return the bar, lowered by what rounding and C4.5's ignoring of tiny weights may cost."""
    return scan.bar - scan.judge.tolerance / 2 - 128 * scan.judge.measure.negligible


cdef inline bint offer(
    Scan* scan, double gain, const double* low, Py_ssize_t low_count
) noexcept nogil:
    """Keep a cut if it clears the bar. A later one must then beat it by more than a tie."""
    if not gain > scan.bar:
        return False
    scan.has_leapt |= gain > scan.bar + scan.judge.tolerance
    scan.best = Cut(gain, low[WEIGHT], low_count)
    scan.bar = gain + scan.judge.tolerance
    return True


cdef inline bint try_side(Scan* scan, const double* low, Py_ssize_t low_count) noexcept nogil:
    """Offer a split if its promise is worth the work of its gain, and say if it was kept."""
    return promise_of(scan.whole, low) > least_promise(scan) and offer(
        scan, gain_of(&scan.judge.measure, scan.whole, low, scan.high), low, low_count
    )


cdef inline Py_ssize_t block_rows_for(const Scan* scan, Py_ssize_t count) noexcept nogil:
    """Return the length of a block, or 0 for none. Longer ones are cheaper but bound loosely."""
    cdef Py_ssize_t length = scan.judge.rules.block_rows
    cdef Py_ssize_t shortest = 24 + 4 * scan.whole.component_count
    if length == 0 or (length < 0 and count < FEWEST_BLOCKS * shortest):
        return 0
    if length < 0:
        length = max(shortest, <Py_ssize_t>(0.75 * sqrt(count)))
    return max(length, count // MOST_BLOCKS + 1)


# `base` is what the low side holds from the start. `order` permutes the groups. Either may be NULL.
cdef void scan_groups(
    Scan* scan, const double* statistics, const uint32_t* order, Py_ssize_t count,
    const double* base,
) noexcept nogil
cdef void scan_rows(Scan* scan, const SortedRows* rows, const double* base) noexcept nogil
