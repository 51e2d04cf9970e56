# The most that a cut can gain: any inside a block of sorted rows, in whatever order they come, or
# a given one, short of taking logarithms.
#
# A block is given by the statistics of the low side `before` and `after` it. The cuts at its two
# ends count as inside.

from libc.math cimport INFINITY, M_LN2, fabs, sqrt

from ctree._engine.impurity cimport (
    CLASSES, SQUARED_ERROR, SQUARES, WEIGHT, Measure, cost_of, subtract,
)
from ctree._engine.judging cimport LEAST_SHARE, Whole, balance_of, deviation_of


cdef inline double quick_bound(
    const Measure* measure, const Whole* whole, const double* before, const double* after
) noexcept nogil:
    """Bound the promise: a deviation stays within half its travel from the middle of its ends.

    Where a side may be empty, this is infinite or NaN.
    """
    cdef double weight = after[WEIGHT] - before[WEIGHT], total_weight = whole.total[WEIGHT]
    cdef double mean, part, travel, reach, spread = 0
    cdef Py_ssize_t component
    for component in range(whole.component_count):
        mean = whole.means[component]
        part = after[CLASSES + component] - before[CLASSES + component]
        if measure.criterion == SQUARED_ERROR:  # by Cauchy and Schwarz
            travel = sqrt(fabs(weight * (after[SQUARES] - before[SQUARES]))) + weight * fabs(mean)
        else:
            travel = part * (1 - mean) + (weight - part) * mean
        reach = deviation_of(whole, before, component) + deviation_of(whole, after, component)
        reach = (fabs(reach) + travel) / 2
        spread += whole.scales[component] * reach * reach
    return spread * (total_weight / min(
        balance_of(total_weight, before[WEIGHT]), balance_of(total_weight, after[WEIGHT])
    ))


cdef inline double careful_bound(
    const Measure* measure, const Whole* whole, const double* before, const double* after,
    double* scratch,
) noexcept nogil:
    """Return the lower of two bounds that cost more, and hold near the ends too.

    Adding rows to a side never lowers its cost, so no cut gains more than leaving the block out.
    """
    subtract(scratch, whole.total, after, measure.width)
    cdef double bound = whole.cost - cost_of(measure, before) - cost_of(measure, scratch)
    if whole.component_count == 1:
        return bound
    subtract(scratch, whole.total, before, measure.width)
    cdef const double* lighter = after if after[WEIGHT] < scratch[WEIGHT] else scratch
    return min(bound, small_side_bound(whole, lighter))


cdef inline double small_side_bound(const Whole* whole, const double* rows) noexcept nogil:
    """Bound the promise of any side that is made of some of these rows of many classes.

    With the squares expanded, the spread over the side's weight is a weighted mean of scale × class
    weight, and so at most the largest of them, plus terms that are linear in the class weights.
    """
    cdef double rest = whole.total[WEIGHT] - rows[WEIGHT], mean_squares = 0, largest = 0, linear = 0
    cdef double weight, scale
    cdef Py_ssize_t index
    if rest < rows[WEIGHT]:
        return INFINITY
    for index in range(whole.component_count):
        mean_squares += whole.scales[index] * whole.means[index] * whole.means[index]
    for index in range(whole.component_count):
        weight, scale = rows[CLASSES + index], whole.scales[index]
        largest = max(scale * weight, largest)
        linear += weight * max(mean_squares - 2 * scale * whole.means[index], 0.0)
    return (largest + linear) * whole.total[WEIGHT] / rest


cdef inline double entropy_bound(
    const Measure* measure, const Whole* whole, const double* low
) noexcept nogil:
    """Bound one cut's gain far closer than χ², which is about twice too high.

    The gain is Σ weight × log(share on its side / share in the whole), over classes and sides.
    """
    cdef double per_low = 1 / low[WEIGHT], per_high = 1 / fabs(whole.total[WEIGHT] - low[WEIGHT])
    cdef double mean, low_part, high_part, total = 0
    cdef Py_ssize_t index
    for index in range(CLASSES, measure.width):
        mean = max(whole.means[index - CLASSES], LEAST_SHARE)
        low_part, high_part = max(low[index], 0.0), max(whole.total[index] - low[index], 0.0)
        total += low_part * above_log(low_part * per_low, mean)
        total += high_part * above_log(high_part * per_high, mean)
    return total / M_LN2


cdef inline double above_log(double top, double bottom) noexcept nogil:
    """Return a bound on ln(top / bottom) that touches it to the third order at 1."""
    return (top - bottom) * (top + 5 * bottom) / (bottom * (4 * top + 2 * bottom))
