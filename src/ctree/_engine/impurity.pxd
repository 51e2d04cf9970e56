# The three impurities, as functions of additive statistics.
#
# The statistics of a set of rows are `width` doubles: its row count, its weight, and then either
# the weight of each class, or the weighted sum and sum of squares of the target. Those of a union
# are the sum of those of its parts, so nothing that scores a split needs to see a row.
#
# A set's *cost* is its weight times its impurity. A split's *gain* is the fall in cost.

from libc.math cimport log2


cdef enum:
    ROWS = 0
    WEIGHT = 1
    CLASSES = 2  # the first class's weight
    SUM = 2  # in the first class's place, so a target can be screened as one class is
    SQUARES = 3
    TARGET_WIDTH = 4


cdef enum Criterion:
    GINI
    ENTROPY
    SQUARED_ERROR


cdef struct Measure:
    Criterion criterion
    Py_ssize_t width
    double negligible  # weights up to this carry no information
    const double* whole_logs  # x·log₂x of the whole numbers below whole_log_count, if any
    Py_ssize_t whole_log_count
    const double* term_steps  # class_term(n + 1) - class_term(n), for n below the row count
    const double* size_terms  # 1 / n for Gini and n·log₂n for entropy, for n up to the row count


cdef inline Measure new_measure(Criterion criterion, Py_ssize_t width) noexcept nogil:
    return Measure(criterion, width, 0, NULL, 0, NULL, NULL)


cdef inline double x_log_x(const Measure* measure, double x) noexcept nogil:
    if 0 <= x < measure.whole_log_count and <Py_ssize_t>x == x:
        return measure.whole_logs[<Py_ssize_t>x]
    return x * log2(x) if x > measure.negligible else 0


cdef inline double class_term(const Measure* measure, double weight) noexcept nogil:
    """Return one class's part in the cost, which can so be kept up to date row by row."""
    return weight * weight if measure.criterion == GINI else x_log_x(measure, weight)


cdef inline double cost_of(const Measure* measure, const double* statistics) noexcept nogil:
    cdef double weight = statistics[WEIGHT], total = 0
    cdef Py_ssize_t index
    if weight <= 0:
        return 0
    if measure.criterion == SQUARED_ERROR:
        return max(statistics[SQUARES] - statistics[SUM] / weight * statistics[SUM], 0.0)
    if measure.criterion == GINI:
        for index in range(CLASSES, measure.width):
            total += statistics[index] * (weight - statistics[index])
        return max(total / weight, 0.0)
    for index in range(CLASSES, measure.width):
        total += x_log_x(measure, statistics[index])
    return max(x_log_x(measure, weight) - total, 0.0)


cdef inline void clear(double* statistics, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(width):
        statistics[index] = 0


cdef inline void copy(double* target, const double* source, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(width):
        target[index] = source[index]


cdef inline void add(double* target, const double* part, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(width):
        target[index] += part[index]


cdef inline void subtract(
    double* target, const double* whole, const double* part, Py_ssize_t width
) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(width):
        target[index] = whole[index] - part[index]
