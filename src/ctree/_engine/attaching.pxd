# Writing the split that won into its node.

from libc.stdint cimport int32_t

from ctree._engine.impurity cimport WEIGHT
from ctree._engine.judging cimport FRACTIONAL, Candidate, Judge
from ctree._engine.memory cimport Arena
from ctree._engine.nodes cimport BLEND, LEVELS, STOP, Listing, Node, Shape, Test, new_test


cdef inline int attach_test(
    Node* node, const Judge* judge, Py_ssize_t column, Shape shape, Candidate* best, Arena arena
) except -1 nogil:
    """Give a node its test, but as yet no children or test_count. Settle where gaps are to go."""
    node.tests = <Test*>arena.take(sizeof(Test))
    node.tests[0] = new_test(column, shape, best.threshold)
    best.missing_branch = branch_for_gaps(judge, shape, best)
    return 0


cdef inline int list_levels(
    Test* test, const double* levels, const int32_t* branches, Py_ssize_t count, Arena arena
) except -1 nogil:
    cdef Py_ssize_t index
    test.listings, test.listing_count = <Listing*>arena.take(count * sizeof(Listing)), count
    for index in range(count):
        test.listings[index] = Listing(<int32_t>levels[index], branches[index])
    return 0


cdef inline int32_t branch_for_gaps(
    const Judge* judge, Shape shape, const Candidate* best
) noexcept nogil:
    cdef double known_weight = judge.whole.total[WEIGHT] - best.missing_weight
    if judge.rules.missing == FRACTIONAL:
        return BLEND
    if best.missing_branch != STOP or (shape == LEVELS and judge.rules.multiway):
        return best.missing_branch
    # The heavier side, and on a tie the second, as in scikit-learn.
    return 0 if 2 * best.low_weight > known_weight * (1 + 1e-12) else 1
