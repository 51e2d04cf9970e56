# C4.5's pessimistic estimate of a leaf's errors: the top of a binomial confidence interval.

from libc.math cimport pow, sqrt

from ctree._engine.nodes cimport Node


cdef struct Confidence:
    double level
    double deviate  # the normal quantile at 1 - level


cdef struct Notes:
    # What is known of a pruned subtree. The *complete* cases are those without gaps: no other case
    # can change where they go or what they weigh.
    double charge
    double complete_charge  # if it had no others
    double complete_weight
    double complete_class_weights  # the first of them


cdef inline Py_ssize_t notes_width(Py_ssize_t class_count) noexcept nogil:
    return sizeof(Notes) // sizeof(double) - 1 + class_count


cdef inline Notes* notes_of(const Node* node, Py_ssize_t class_count) noexcept nogil:
    """Return a subtree's notes, which are kept just after its root's class weights."""
    return <Notes*>(node.value + class_count)


cdef inline double added_errors(Confidence confidence, double weight, double errors) noexcept nogil:
    cdef double z = confidence.deviate, rate = (errors + 0.5) / weight, flawless, spread
    if errors < 1:  # the normal approximation fails here, so go linearly from the exact case of 0
        flawless = weight * (1 - pow(confidence.level, 1 / weight))
        return flawless + errors * (added_errors(confidence, weight, 1) - flawless)
    if errors + 0.5 >= weight:
        return max(weight - errors, 0.0)
    spread = z * sqrt(rate * (1 - rate) / weight + z * z / (4 * weight * weight))
    return weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight) - errors


cdef inline double leaf_charge(
    Confidence confidence, const double* class_weights, Py_ssize_t class_count
) noexcept nogil:
    cdef double weight = 0, heaviest = 0
    cdef Py_ssize_t label
    for label in range(class_count):
        weight += class_weights[label]
        heaviest = max(heaviest, class_weights[label])
    if weight <= 0:
        return 0
    return weight - heaviest + added_errors(confidence, weight, weight - heaviest)
