"""Find the tests on other columns that best mimic a split, to route the rows that it cannot."""

cimport cython
from libc.math cimport INFINITY, NAN
from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memmove

from ctree._engine.counting cimport Table, add_rows, value_at
from ctree._engine.impurity cimport CLASSES, ROWS, WEIGHT, add, clear
from ctree._engine.nodes cimport LEVELS, NO_VALUE, Listing, Test, new_test, route
from ctree._engine.sample cimport Attribute, inherit_order, list_of, weight_at
from ctree._engine.thresholds cimport midpoint

cdef enum:
    MOST_TESTS = 6  # the split and five surrogates
    FEWEST_SIDE_ROWS = 2
    WIDTH = CLASSES + 2


@cython.final
cdef class SurrogateFinder:
    """One thread's means of finding surrogates."""

    def __cinit__(self, Dataset dataset, Py_ssize_t most_rows, Watch watch):
        self.dataset, self.watch = dataset, watch
        self.counter = Counter(dataset.most_values, WIDTH, most_rows)
        self.arena = Arena()
        self.weights = self.arena.doubles(most_rows)
        self.votes.labels = <uint16_t*>self.arena.reserve(most_rows * sizeof(uint16_t))
        self.votes.class_count = 2
        self.total = self.arena.doubles(WIDTH)
        self.side_weights = self.total + CLASSES

    cdef int complete(
        self, Node* node, const Sample* sample, int32_t* branch_at, Arena tree_arena
    ) except -1 nogil:
        cdef Test[MOST_TESTS + 1] tests
        cdef Py_ssize_t column, position, count = 1
        cdef int32_t decider
        tests[0] = node.tests[0]
        take_votes(self, sample, branch_at)
        for column in range(self.dataset.column_count):
            if column != tests[0].column:
                count = consider(self, column, branch_at, tests, count, tree_arena)
                self.watch.tick(sample.count)
        node.tests, node.test_count = <Test*>tree_arena.take(count * sizeof(Test)), count
        memcpy(node.tests, tests, count * sizeof(Test))
        for position in range(sample.count):
            if branch_at[position] == NO_VALUE:
                branch_at[position] = route(
                    node, self.dataset.columns.items, sample.rows[position], False, &decider
                )
        return 0


cdef void take_votes(
    SurrogateFinder finder, const Sample* sample, const int32_t* branch_at
) noexcept nogil:
    cdef Sample* votes = &finder.votes
    cdef Py_ssize_t position, gap_count = 0
    votes.count, votes.rows, votes.weights = sample.count, sample.rows, sample.weights
    votes.lists, votes.list_stride = sample.lists, sample.list_stride
    inherit_order(votes, sample)
    for position in range(sample.count):
        votes.labels[position] = branch_at[position] == 1
        gap_count += branch_at[position] == NO_VALUE
    if gap_count:
        votes.weights = finder.weights
        for position in range(sample.count):
            votes.weights[position] = weight_at(sample, position) * (branch_at[position] >= 0)
    clear(finder.total, WIDTH)
    add_rows(votes, finder.dataset.all_positions, votes.count, finder.total)
    finder.total[ROWS] -= gap_count
    finder.tolerance = 1e-10 * finder.total[WEIGHT]


cdef Py_ssize_t consider(
    SurrogateFinder finder, Py_ssize_t column, const int32_t* branch_at, Test* tests,
    Py_ssize_t count, Arena tree_arena,
) except -1 nogil:
    """Put a column's best surrogate in its place among the tests, and return their number."""
    cdef const Attribute* attribute = &finder.dataset.attributes[column]
    cdef const Table* table = finder.counter.tabulate(
        attribute, &finder.votes, list_of(&finder.votes, column), finder.total
    )
    cdef Test test = new_test(column, attribute.shape, NAN)
    cdef double known_weight = finder.side_weights[0] + finder.side_weights[1]
    cdef double majority = max(finder.side_weights[0], finder.side_weights[1])
    cdef Py_ssize_t place = count, low_group = 0
    cdef double matched = (
        match_levels(table) if test.shape == LEVELS else match_cut(finder, table, &test, &low_group)
    )
    while place > 1 and matched > tests[place - 1].agreement * known_weight + finder.tolerance:
        place -= 1
    if matched <= majority + finder.tolerance or place == MOST_TESTS:
        return count
    test.agreement = matched / known_weight
    test.adjusted_agreement = (matched - majority) / (known_weight - majority)
    if test.shape == LEVELS:
        list_levels(finder, table, &test, tree_arena)
    else:
        test.threshold = threshold_after(finder, attribute, table.values + low_group, branch_at)
    memmove(tests + place + 1, tests + place, (count - place) * sizeof(Test))
    tests[place] = test
    return min(count + 1, <Py_ssize_t>MOST_TESTS)


cdef inline double votes_for(const Table* table, Py_ssize_t group, int branch) noexcept nogil:
    return table.statistics[group * WIDTH + CLASSES + branch]


cdef double match_levels(const Table* table) noexcept nogil:
    cdef double matched = 0
    cdef Py_ssize_t group
    for group in range(table.count):
        matched += max(votes_for(table, group, 0), votes_for(table, group, 1))
    return matched


cdef int list_levels(
    SurrogateFinder finder, const Table* table, Test* test, Arena tree_arena
) except -1 nogil:
    """Send each level its heavier way, and a tied one the heavier way of all rows."""
    cdef bint heavier = finder.side_weights[1] >= finder.side_weights[0] - finder.tolerance
    cdef double lead
    cdef Py_ssize_t group
    test.listing_count = table.count
    test.listings = <Listing*>tree_arena.take(table.count * sizeof(Listing))
    for group in range(table.count):
        lead = votes_for(table, group, 1) - votes_for(table, group, 0)
        test.listings[group].level = <int32_t>table.values[group]
        test.listings[group].branch = heavier if abs(lead) <= finder.tolerance else lead > 0
    return 0


cdef double match_cut(
    SurrogateFinder finder, const Table* table, Test* test, Py_ssize_t* low_group
) noexcept nogil:
    """Return the most weight that a cut sends the split's way; note where, and which way round."""
    cdef double[WIDTH] total, low
    cdef double lead, matched, best = -INFINITY
    cdef Py_ssize_t group
    clear(total, WIDTH)
    clear(low, WIDTH)
    for group in range(table.count):
        add(total, table.statistics + group * WIDTH, WIDTH)
    for group in range(table.count - 1):
        add(low, table.statistics + group * WIDTH, WIDTH)
        lead = low[CLASSES] - low[CLASSES + 1]
        matched = max(total[CLASSES + 1] + lead, total[CLASSES] - lead)
        if matched > best + finder.tolerance:
            if min(low[ROWS], total[ROWS] - low[ROWS]) >= FEWEST_SIDE_ROWS:
                best, low_group[0] = matched, group
                test.reversed = matched > total[CLASSES + 1] + lead
    return best


cdef double threshold_after(
    SurrogateFinder finder, const Attribute* attribute, const double* neighbours,
    const int32_t* branch_at,
) noexcept nogil:
    """Return the lowest midpoint between two values. Rows that did not vote may lie between."""
    cdef double value, low = neighbours[0], high = neighbours[1]
    cdef Py_ssize_t position
    if finder.votes.weights == finder.weights:
        for position in range(finder.votes.count):
            if branch_at[position] == NO_VALUE:
                value = value_at(attribute, &finder.votes, position)
                if low < value < high:
                    high = value
    return midpoint(low, high)
