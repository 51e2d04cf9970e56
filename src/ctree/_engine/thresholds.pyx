"""Search a column of numbers, or of ordered levels, for its best two-way cut."""

from libc.math cimport INFINITY, NAN, log2

from ctree._engine.counting cimport sorted_value
from ctree._engine.impurity cimport ROWS, WEIGHT, subtract, x_log_x
from ctree._engine.judging cimport EPSILON, LEARN, Judge, Rules, gain_of
from ctree._engine.nodes cimport STOP
from ctree._engine.sample cimport Sample, position_mask, weight_at
from ctree._engine.scanning cimport begin, can_cut, scan_groups, scan_rows

cdef double LARGEST_DEMAND = 25  # C4.5 never asks a side for more cases on account of the rows


cdef void search_threshold(
    Scan* scan, Whole whole, const Ascending* column, double bar, Candidate* best
) noexcept nogil:
    cdef const Judge* judge = scan.judge
    if judge.rules.by_ratio:
        search_as_c45(scan, whole, column, best)
    else:
        if sweep(scan, &whole, column, NULL, bar, judge.margin):
            adopt(best, scan, column)
        if column.gaps[ROWS] and judge.rules.missing == LEARN:
            place_gaps(scan, &whole, column, bar, best)
        best.corrected_gain = best.gain
    if best.gain == -INFINITY:
        return
    best.branch_count = 2
    if judge.rules.needs_split_cost:
        best.split_cost = (
            x_log_x(&judge.measure, best.low_weight)
            + x_log_x(&judge.measure, whole.total[WEIGHT] - best.low_weight)
        )


cdef void search_as_c45(
    Scan* scan, Whole whole, const Ascending* column, Candidate* best
) noexcept nogil:
    """Find the cut at which C4.5 ends, going upwards and taking each that beats the last by ε.

    Every earlier cut can bear on that. But one that beats all before it by more than ε is taken
    whatever came earlier, so a search that starts just under the top and meets one has the answer.
    """
    cdef double tolerance = scan.judge.tolerance, charge = 0, start
    whole.min_weight = max(whole.min_weight, cases_per_side(scan.judge.rules, &whole) - EPSILON)
    if scan.judge.rules.mdl_correction:
        charge = log2(count_cuts(scan.judge, &whole, column))
    if not sweep(scan, &whole, column, NULL, max(charge - tolerance, tolerance), scan.judge.margin):
        return
    start = max(scan.best.gain - scan.judge.margin, tolerance)
    sweep(scan, &whole, column, NULL, start, INFINITY)
    if not scan.has_leapt and start > tolerance:
        sweep(scan, &whole, column, NULL, tolerance, INFINITY)
    if scan.best.gain - charge >= tolerance:
        adopt(best, scan, column)
        best.corrected_gain = best.gain - charge


cdef inline double cases_per_side(const Rules* rules, const Whole* known) noexcept nogil:
    cdef double cases = 0.1 * known.total[WEIGHT] / rules.training_class_count
    return rules.min_cases if cases <= rules.min_cases + EPSILON else min(cases, LARGEST_DEMAND)


cdef inline bint sweep(
    Scan* scan, const Whole* whole, const Ascending* column, const double* base, double bar,
    double margin,
) noexcept nogil:
    begin(scan, whole, bar)
    scan.margin = margin
    if column.table == NULL:
        scan_rows(scan, column.rows, base)
    else:
        scan_groups(scan, column.table.statistics, NULL, column.table.count, base)
    return scan.best.gain > -INFINITY


cdef inline double value_of(const Ascending* column, Py_ssize_t index) noexcept nogil:
    if column.table != NULL:
        return column.table.values[index]
    if index < 0:
        return column.rows.attribute.keying.pile_value
    return sorted_value(column.rows.attribute, column.rows.sample, column.rows.entries[index])


cdef inline Py_ssize_t length_of(const Ascending* column) noexcept nogil:
    return column.rows.count if column.table == NULL else column.table.count


cdef inline void adopt(Candidate* best, const Scan* scan, const Ascending* column) noexcept nogil:
    cdef Py_ssize_t low_count = scan.best.low_count
    best.gain, best.low_weight, best.low_count = scan.best.gain, scan.best.low_weight, low_count
    best.threshold, best.missing_branch = NAN, STOP
    best.awaits_threshold = scan.judge.rules.defers_thresholds and column.is_list
    if not best.awaits_threshold:
        best.threshold = threshold_between(
            value_of(column, low_count - 1), value_of(column, low_count), scan.judge.rules.by_ratio
        )


cdef void place_gaps(
    Scan* scan, const Whole* whole, const Ascending* column, double bar, Candidate* best
) noexcept nogil:
    """With the gaps tried on the high side, try them on the low side, and then alone."""
    cdef double tolerance = scan.judge.tolerance, gain
    best.missing_branch = 1
    if sweep(scan, whole, column, column.gaps, max(bar, best.gain - tolerance), scan.judge.margin):
        if scan.best.gain > best.gain + tolerance or scan.best.low_count < best.low_count:
            adopt(best, scan, column)
            best.missing_branch = 0
    subtract(scan.low, whole.total, column.gaps, scan.judge.measure.width)
    gain = gain_of(&scan.judge.measure, whole, scan.low, scan.high)
    if gain > max(bar, best.gain + tolerance):
        best.gain, best.low_weight, best.low_count = gain, scan.low[WEIGHT], length_of(column)
        best.threshold, best.awaits_threshold, best.missing_branch = INFINITY, False, 1


cdef Py_ssize_t count_cuts(
    const Judge* judge, const Whole* whole, const Ascending* column
) noexcept nogil:
    """Return how many cuts leave enough weight on both sides: what MDL charges for choosing."""
    cdef Py_ssize_t first = 0, last = length_of(column) - 1
    cdef double low_weight, high_weight
    if first >= last:
        return 1
    low_weight, high_weight = weight_of(judge, column, first), weight_of(judge, column, last)
    while low_weight < whole.min_weight and first < last:
        first += 1
        low_weight += weight_of(judge, column, first)
    while high_weight < whole.min_weight and first < last:
        last -= 1
        high_weight += weight_of(judge, column, last)
    return max(last - first if column.table != NULL else count_steps(column.rows, first, last), 1)


cdef inline double weight_of(
    const Judge* judge, const Ascending* column, Py_ssize_t index
) noexcept nogil:
    if column.table != NULL:
        return column.table.statistics[index * judge.measure.width + WEIGHT]
    cdef const Sample* sample = column.rows.sample
    return weight_at(sample, column.rows.entries[index] & position_mask(sample))


cdef Py_ssize_t count_steps(
    const SortedRows* rows, Py_ssize_t first, Py_ssize_t last
) noexcept nogil:
    """Return how often the value rises from one entry to a later one."""
    cdef Py_ssize_t index, count = 0
    for index in range(first, last):
        count += can_cut(rows, index, index + 1)
    return count
