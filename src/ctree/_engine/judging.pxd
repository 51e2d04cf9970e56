# What makes a split of one node valid, and how much it gains.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint32_t

from ctree._engine.impurity cimport (
    CLASSES, ROWS, WEIGHT, Measure, cost_of, subtract,
)


cdef enum MissingRule:
    FRACTIONAL
    LEARN
    SURROGATE


cdef struct Rules:
    # A Recipe's part in the search, with shares turned into weights.
    Measure measure
    MissingRule missing
    bint multiway
    bint by_ratio  # C4.5's selection, and with it its tolerance of 1e-6 and its min_cases
    bint mdl_correction
    bint needs_split_cost
    bint defers_thresholds  # those of sorted lists are left to a `Marker`
    bint has_exact_sums  # whole weights add up without rounding
    double min_rows_leaf
    double min_weight_leaf
    double min_cases
    double training_weight
    Py_ssize_t training_class_count
    # As in Tuning, and negative for None.
    Py_ssize_t sorted_rows
    Py_ssize_t block_rows


cdef struct Whole:
    # A set of rows that is to be divided, and what a side of it must have.
    double* total
    double cost
    double min_rows
    double min_weight
    # For `promise`. A target or two classes are one component; more classes are one each.
    Py_ssize_t component_count
    double* means
    double* scales


cdef struct Judge:
    const Rules* rules
    Measure measure  # as wide as the classes present need
    Whole whole  # all the node's rows
    double tolerance  # gains this close are tied
    double margin  # a cut this far below a gain already found cannot affect the outcome
    Py_ssize_t most_branches


cdef struct Candidate:
    # A column's best split.
    double gain  # -inf if there is none, or none above the bar that was set
    double corrected_gain  # less the MDL correction
    double split_cost  # weight × split information
    double threshold
    bint awaits_threshold  # from a `Marker`
    double low_weight  # the known weight of branch 0 of two
    double missing_weight
    Py_ssize_t low_count  # the entries of a sorted list up to the threshold
    uint32_t low_key  # the highest of a keyed list up to the threshold
    Py_ssize_t kept_count  # the rows that a search of a keyed list had to sort
    Py_ssize_t branch_count
    int32_t missing_branch  # where the search put the gaps, or STOP


cdef double EPSILON, LEAST_SHARE


cdef Rules rules_of(recipe, tuning) except *
# Expects judge.whole.total to be filled. `mean` is the mean that was taken from the targets.
cdef void convene(Judge* judge, const Rules* rules, Py_ssize_t width, double mean) noexcept nogil
# The rows that a column is scored on: all of them, or its known ones, which `known` then holds.
cdef Whole whole_to_divide(const Judge* judge, const double* gaps, Whole* known) noexcept nogil


cdef inline void place_whole(Whole* whole, double* memory, Py_ssize_t width) noexcept nogil:
    """Give a whole its arrays, out of `3 * width` doubles."""
    whole.total, whole.means, whole.scales = memory, memory + width, memory + 2 * width


cdef inline bint is_large_enough(const Whole* whole, const double* side) noexcept nogil:
    return side[ROWS] >= whole.min_rows and side[WEIGHT] >= whole.min_weight


cdef inline bint leaves_enough(const Whole* whole, const double* side) noexcept nogil:
    """Say if the rest of the whole is large enough."""
    cdef double[CLASSES] rest
    subtract(rest, whole.total, side, CLASSES)
    return is_large_enough(whole, rest)


cdef inline double gain_of(
    const Measure* measure, const Whole* whole, const double* low, double* high
) noexcept nogil:
    """Return the gain of a two-way split, or -inf if a side is too small. Fills `high`."""
    subtract(high, whole.total, low, measure.width)
    if not (is_large_enough(whole, low) and is_large_enough(whole, high)):
        return -INFINITY
    return whole.cost - cost_of(measure, low) - cost_of(measure, high)


# The *promise* of a two-way split is Σ scale·deviation² × W / (low weight × high weight), where a
# deviation is how far a component's sum on the low side is from its fair share. With the scales
# that a whole holds, it equals the gain for Gini and squared error, and is Pearson's χ² for
# entropy, which is never below the gain. So one cheap screen serves every criterion: only a split
# whose promise clears the bar has its gain worked out.

cdef inline double deviation_of(
    const Whole* whole, const double* low, Py_ssize_t component
) noexcept nogil:
    return low[CLASSES + component] - low[WEIGHT] * whole.means[component]


cdef inline double balance_of(double total_weight, double low_weight) noexcept nogil:
    """Return low weight × high weight, kept positive where rounding has eaten the high side."""
    return low_weight * max(total_weight - low_weight, total_weight * 1e-16)


cdef inline double promise_of(const Whole* whole, const double* low) noexcept nogil:
    cdef double deviation, spread = 0
    cdef Py_ssize_t component
    for component in range(whole.component_count):
        deviation = deviation_of(whole, low, component)
        spread += whole.scales[component] * deviation * deviation
    return spread * (whole.total[WEIGHT] / balance_of(whole.total[WEIGHT], low[WEIGHT]))
