"""Search a column of unordered levels: a branch for each, or the best two subsets."""

from libc.math cimport INFINITY, NAN, fabs, rint, sqrt
from libc.stdlib cimport qsort

from ctree._engine.impurity cimport (
    ROWS, SQUARED_ERROR, WEIGHT, add, clear, cost_of, subtract, x_log_x,
)
from ctree._engine.judging cimport EPSILON, LEARN, Judge, deviation_of, is_large_enough
from ctree._engine.nodes cimport STOP
from ctree._engine.scanning cimport begin, scan_groups, try_side

cdef enum:
    MOST_LEVELS_TO_EXHAUST = 12
    POWER_ITERATIONS = 16
    SHORT_RANKING = 24

cdef double KEY_STEPS = 2.0 ** 32  # keys are rounded, so that equal means stay in level order


cdef struct Groups:
    const double* statistics
    Py_ssize_t count  # levels, and then the gaps if they are to be placed like one
    Py_ssize_t width


cdef inline const double* group_at(const Groups* groups, Py_ssize_t index) noexcept nogil:
    return groups.statistics + index * groups.width


cdef void search_levels(
    Scan* scan, Whole whole, const Table* table, Grouping* grouping, double bar, Candidate* best
) noexcept nogil:
    cdef const Judge* judge = scan.judge
    cdef Groups groups = Groups(table.statistics, table.count, judge.measure.width)
    cdef bint places_gaps = judge.rules.missing == LEARN and group_at(&groups, table.count)[ROWS]
    groups.count += places_gaps
    if groups.count < 2:
        return
    if judge.rules.multiway:
        score_multiway(judge, whole, &groups, grouping.branches, best)
    else:
        begin(scan, &whole, bar)
        if whole.component_count > 1 and table.count <= MOST_LEVELS_TO_EXHAUST:
            try_every_subset(scan, &groups, grouping.branches)
        else:
            try_prefixes(scan, &groups, grouping)
        adopt_subsets(scan, groups.count, grouping.branches, best)
    best.corrected_gain, best.threshold, best.awaits_threshold = best.gain, NAN, False
    best.missing_branch = grouping.branches[table.count] if places_gaps else STOP


cdef void score_multiway(
    const Judge* judge, Whole whole, const Groups* groups, int32_t* branches, Candidate* best
) noexcept nogil:
    cdef Py_ssize_t index, large_count = 0
    cdef double gain = whole.cost
    if judge.rules.by_ratio:
        whole.min_weight = max(whole.min_weight, judge.rules.min_cases - EPSILON)
    best.split_cost = 0
    for index in range(groups.count):
        branches[index] = index
        large_count += is_large_enough(&whole, group_at(groups, index))
        gain -= cost_of(&judge.measure, group_at(groups, index))
        best.split_cost += x_log_x(&judge.measure, group_at(groups, index)[WEIGHT])
    if judge.rules.by_ratio and fabs(gain) * whole.total[WEIGHT] < judge.tolerance:
        gain = 0
    if large_count >= 2 and groups.count <= judge.most_branches:
        best.gain, best.branch_count = gain, groups.count


cdef void adopt_subsets(
    const Scan* scan, Py_ssize_t count, int32_t* branches, Candidate* best
) noexcept nogil:
    """Take the scan's result, with the first level's subset as branch 0."""
    cdef double low_weight = scan.best.low_weight
    cdef double high_weight = scan.whole.total[WEIGHT] - low_weight
    cdef Py_ssize_t index
    if scan.best.gain == -INFINITY:
        return
    cdef int32_t first = branches[0]
    for index in range(count):
        branches[index] ^= first
    best.gain, best.branch_count = scan.best.gain, 2
    best.low_weight = high_weight if first else low_weight
    if scan.judge.rules.needs_split_cost:
        best.split_cost = (
            x_log_x(&scan.judge.measure, low_weight) + x_log_x(&scan.judge.measure, high_weight)
        )


cdef void try_every_subset(Scan* scan, const Groups* groups, int32_t* branches) noexcept nogil:
    """Go through the subsets in Gray-code order, so that each differs from the last by a level."""
    cdef unsigned int step, subset = 0, best_subset = 0
    cdef Py_ssize_t index
    clear(scan.low, groups.width)
    for step in range(1, 1U << (groups.count - 1)):
        index = 0
        while not step >> index & 1:
            index += 1
        subset ^= 1U << index
        if subset >> index & 1:
            add(scan.low, group_at(groups, index), groups.width)
        else:
            subtract(scan.low, scan.low, group_at(groups, index), groups.width)
        if try_side(scan, scan.low, 0):
            best_subset = subset
    for index in range(groups.count):
        branches[index] = not best_subset >> index & 1


cdef void try_prefixes(Scan* scan, const Groups* groups, Grouping* grouping) noexcept nogil:
    """Cut the levels' order along one axis, which is exact for a target or two classes."""
    cdef const Whole* whole = scan.whole
    cdef double* axis = scan.before
    cdef Py_ssize_t index
    axis[0] = 1
    if scan.judge.measure.criterion == SQUARED_ERROR and whole.cost > 0:
        axis[0] = sqrt(whole.total[WEIGHT] / whole.cost)
    if whole.component_count > 1:
        find_principal_axis(whole, groups, axis, scan.high)
    for index in range(groups.count):
        grouping.ranking[index].group = index
        grouping.ranking[index].key = rint(KEY_STEPS * along(whole, group_at(groups, index), axis))
    sort_ranking(grouping.ranking, groups.count)
    for index in range(groups.count):
        grouping.order[index] = grouping.ranking[index].group
    scan_groups(scan, groups.statistics, grouping.order, groups.count, NULL)
    for index in range(groups.count):
        grouping.branches[grouping.order[index]] = index >= scan.best.low_count


cdef inline double along(
    const Whole* whole, const double* group, const double* axis
) noexcept nogil:
    """Return how far a group's mean or class shares lie from the whole's, along an axis."""
    cdef double distance = 0
    cdef Py_ssize_t component
    for component in range(whole.component_count):
        distance += axis[component] * deviation_of(whole, group, component)
    return distance / group[WEIGHT]


cdef void find_principal_axis(
    const Whole* whole, const Groups* groups, double* axis, double* following
) noexcept nogil:
    """Find the first principal component of the levels' class shares, by power iteration."""
    cdef Py_ssize_t index, component, count = whole.component_count
    cdef double distance, length
    for component in range(count):  # irregular, so that no symmetry of the classes cancels it
        axis[component] = 1 / sqrt(component + 2.0)
    for _ in range(POWER_ITERATIONS):
        clear(following, count)
        for index in range(groups.count):
            distance = along(whole, group_at(groups, index), axis)
            for component in range(count):
                following[component] += distance * deviation_of(
                    whole, group_at(groups, index), component
                )
        length = 0
        for component in range(count):
            length += following[component] * following[component]
        if not sqrt(length) > 1e-12 * whole.total[WEIGHT]:  # the levels do not differ
            return
        for component in range(count):
            axis[component] = following[component] / sqrt(length)


cdef inline void sort_ranking(Ranked* ranking, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t index, place
    cdef Ranked item
    if count > SHORT_RANKING:
        qsort(ranking, count, sizeof(Ranked), compare_ranked)
        return
    for index in range(1, count):
        item, place = ranking[index], index
        while place and ranking[place - 1].key > item.key:
            ranking[place] = ranking[place - 1]
            place -= 1
        ranking[place] = item


cdef int compare_ranked(const void* first, const void* second) noexcept nogil:
    cdef Ranked one = (<const Ranked*>first)[0], other = (<const Ranked*>second)[0]
    if one.key != other.key:
        return 1 if one.key > other.key else -1
    return 1 if one.group > other.group else -1
