"""Set the terms on which the splits of a node are compared."""

from libc.float cimport DBL_EPSILON
from libc.math cimport M_LN2, fabs, sqrt

from ctree._engine.impurity cimport ENTROPY, GINI, SQUARED_ERROR, SQUARES, new_measure

EPSILON = 1e-6  # C4.5 takes weights and gains this close as equal
LEAST_SHARE = 1e-100  # a class with less of the weight gains less than any tolerance

cdef double ROUNDING = 1e-13  # generous for the few operations of one gain
# Where a side lacks a class, subtraction leaves a residue, and x·log₂x is this steep down there.
cdef double STEEPEST_SLOPE = 40
cdef double FINEST_GAIN = 1e-4  # in bits of one row: more is not to be taken for that residue
# In tolerances. C4.5's is wide already, and its search makes sure of the winner in another way.
cdef double MARGIN = 1000, C45_MARGIN = 16


cdef Rules rules_of(recipe, tuning) except *:
    """Return the rules that a recipe sets. Those that depend on the rows are left at zero."""
    cdef Rules rules = Rules(
        measure=new_measure(GINI, 0),
        missing=<MissingRule><int>("fractional", "learn", "surrogate").index(recipe.missing),
        multiway=recipe.multiway,
        by_ratio=recipe.selection == "gain_ratio",
        mdl_correction=recipe.mdl_correction,
        needs_split_cost=recipe.selection == "gain_ratio",
        defers_thresholds=False,
        has_exact_sums=False,
        min_rows_leaf=max(recipe.min_rows_leaf, 1),
        min_weight_leaf=0,
        min_cases=recipe.min_cases,
        training_weight=0,
        training_class_count=0,
        sorted_rows=-1 if tuning.sorted_rows is None else tuning.sorted_rows,
        block_rows=-1 if tuning.block_rows is None else tuning.block_rows,
    )
    criteria = {"gini": GINI, "entropy": ENTROPY, "squared_error": SQUARED_ERROR}
    rules.measure.criterion = criteria[recipe.impurity]
    rules.measure.negligible = EPSILON if rules.by_ratio else 0
    if rules.multiway and rules.missing == SURROGATE:
        raise ValueError("Surrogates need two-way splits.")
    return rules


cdef void convene(Judge* judge, const Rules* rules, Py_ssize_t width, double mean) noexcept nogil:
    judge.rules = rules
    judge.measure = rules.measure
    judge.measure.width = width
    judge.tolerance = tolerance_of(rules, judge.whole.total, mean)
    judge.margin = (C45_MARGIN if rules.by_ratio else MARGIN) * judge.tolerance
    appraise(&judge.whole, judge)


cdef inline double tolerance_of(
    const Rules* rules, const double* total, double mean
) noexcept nogil:
    if rules.by_ratio:
        return EPSILON * total[WEIGHT]
    cdef double relative = ROUNDING + (0 if rules.has_exact_sums else drift_of(rules, total[ROWS]))
    if rules.measure.criterion != SQUARED_ERROR:
        return relative * total[WEIGHT]
    # Targets far from zero arrive already rounded, which must not break their ties.
    cdef double typical_row = sqrt(total[SQUARES] * total[WEIGHT] / total[ROWS])
    return relative * total[SQUARES] + min(
        8 * DBL_EPSILON * fabs(mean) * typical_row, 1e-4 * total[SQUARES]
    )


cdef inline double drift_of(const Rules* rules, double row_count) noexcept nogil:
    """Return how far the rounding of sums over so many rows can move a gain, relative to them."""
    cdef double drift = row_count * DBL_EPSILON / 4
    if rules.measure.criterion != ENTROPY:
        return drift
    return max(drift, min(STEEPEST_SLOPE * drift, FINEST_GAIN / row_count))


cdef void appraise(Whole* whole, const Judge* judge) noexcept nogil:
    cdef const Rules* rules = judge.rules
    cdef double weight = whole.total[WEIGHT]
    whole.cost = cost_of(&judge.measure, whole.total)
    whole.min_rows = rules.min_rows_leaf
    whole.min_weight = rules.min_weight_leaf * (1 - 1e-12) if rules.min_weight_leaf else -INFINITY
    if rules.missing == FRACTIONAL and weight > 0:  # each branch will get its share of the gaps
        whole.min_weight *= weight / judge.whole.total[WEIGHT]
    set_components(whole, &judge.measure)


cdef inline void set_components(Whole* whole, const Measure* measure) noexcept nogil:
    cdef Py_ssize_t index, count = measure.width - CLASSES
    whole.component_count = count
    if measure.criterion == SQUARED_ERROR:
        whole.component_count = count = 1
    for index in range(count):
        whole.means[index] = whole.total[CLASSES + index] / whole.total[WEIGHT]
        whole.scales[index] = 1
        if measure.criterion == ENTROPY:
            whole.scales[index] = 1 / (max(whole.means[index], LEAST_SHARE) * M_LN2)
    if count == 2:  # the two deviations are equal and opposite
        whole.component_count = 1
        whole.scales[0] += whole.scales[1]


cdef Whole whole_to_divide(const Judge* judge, const double* gaps, Whole* known) noexcept nogil:
    if not gaps[ROWS] or judge.rules.missing == LEARN:
        return judge.whole
    subtract(known.total, judge.whole.total, gaps, judge.measure.width)
    appraise(known, judge)
    return known[0]
