"""Send the training rows down a C4.5 tree again, working out the shares of gaps as they go."""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport UINT16_MAX
from libc.stdlib cimport qsort
from libc.string cimport memcpy

from ctree._engine.columns cimport Column, read_cell
from ctree._engine.impurity cimport CLASSES, ROWS, WEIGHT, clear
from ctree._engine.nodes cimport LEVELS, NO_VALUE, STOP, LinkedTree, Listing, Test, new_leaves
from ctree._pruning.charges cimport notes_width
from ctree._pruning.narrowing cimport fill_source, read_source

import numpy as np


@cython.final
cdef class Cases:
    """Every training row with its present weight."""

    def __cinit__(self, training, LinkedTree linked):
        self.columns = Columns(training.table, linked.features)
        cdef Py_ssize_t column, count = self.columns.row_count
        self.full_weights, self.class_count = training.weights, training.class_count
        self.arena, self.groups = Arena(), Stack(sizeof(Group))
        self.items = <Case*>self.arena.reserve_large(count * sizeof(Case))
        self.spare = <Case*>self.arena.reserve_large(count * sizeof(Case))
        self.branches = <int32_t*>self.arena.reserve(count * sizeof(int32_t))
        read_rows(self, training)
        self.sources = <Source*>self.arena.reserve(self.columns.count * sizeof(Source))
        for column in range(self.columns.count):
            fill_source(&self.sources[column], self.columns.items[column], count, self.arena)
            if self.sources[column].narrow == NULL:
                self.has_gaps |= mark_gaps(self.items, count, self.columns.items[column])
        reserve_levels(self, max(training.level_counts, default=0))
        check_splits(linked, self.level_count)

    cdef int deal(self, Node* node, Span span, Arena arena, Dealing* dealing) except -1 nogil:
        cdef Py_ssize_t branch
        dealing.node, dealing.first_group, dealing.known_weight = node, self.groups.count, 0
        if node.tests.shape == LEVELS:
            if route_by_level(self, node, span):
                add_missing_levels(self, node, span, arena)
                route_by_level(self, node, span)
            group_by_branch(self, node.child_count, span)
        elif route_by_threshold(self, node, span):
            group_by_branch(self, node.child_count, span)
        else:
            group_in_two(self, span)
        cdef Group* groups = groups_of(self, dealing)
        dealing.branch = node.child_count
        dealing.divided_count = span.end - groups[node.child_count - 1].span.end
        if dealing.divided_count:
            for branch in range(node.child_count):
                groups[branch].weight = weight_of(self.items, groups[branch].span)
                dealing.known_weight += groups[branch].weight
        return 0

    cdef Span lend(self, Dealing* dealing) noexcept nogil:
        dealing.branch -= 1
        cdef Span own = groups_of(self, dealing)[dealing.branch].span
        cdef Py_ssize_t index, end = own.end + dealing.divided_count
        cdef double share = share_of(self, dealing, dealing.branch)
        if not share:
            return own
        for index in range(own.end, end):
            self.items[index].weight *= share
        return Span(own.start, end)

    cdef void take_back(self, const Dealing* dealing) noexcept nogil:
        if not dealing.divided_count:
            return
        cdef Span own = groups_of(self, dealing)[dealing.branch].span
        cdef Source source = source_of(self, dealing.node)
        cdef Span lent = Span(own.start, own.end + dealing.divided_count)
        cdef double value, share = share_of(self, dealing, dealing.branch) or 1
        cdef Py_ssize_t index
        for index in range(lent.start, lent.end):
            value = read_source(&source, self.items[index].row)
            self.branches[index] = value == value
        for index in range(lent.start, partition(self, lent)):
            self.items[index].weight /= share

    cdef Span set_aside(self, const Dealing* dealing, Py_ssize_t branch) noexcept nogil:
        cdef Span whole = span_of(self, dealing), own = groups_of(self, dealing)[branch].span
        cdef Case* items = self.items
        cdef Py_ssize_t index, front = own.start + dealing.divided_count
        cdef Py_ssize_t own_end = own.end + dealing.divided_count
        for index in range(front if self.has_gaps else own_end, whole.end):
            if index >= own_end or items[index].has_gap:
                items[index], items[front] = items[front], items[index]
                front += 1
        return Span(whole.start, front)

    cdef void count(self, Span span, double* statistics) noexcept nogil:
        cdef Py_ssize_t index
        cdef Case case
        cdef double rows = 0, weight = 0
        clear(statistics, CLASSES + self.class_count)
        for index in range(span.start, span.end):
            case = self.items[index]
            rows += case.weight / (1 if self.full_weights is None else self.full_weights[case.row])
            weight += case.weight
            statistics[CLASSES + case.label] += case.weight
        statistics[ROWS], statistics[WEIGHT] = rows, weight


@cython.boundscheck(True)
cdef int read_rows(Cases cases, training) except -1:
    cdef const int32_t[:] labels = np.asarray(training.outcome, np.int32)
    cdef const double[:] fractions = training.part and training.part.fractions
    cdef Py_ssize_t row
    for row in range(cases.columns.row_count):
        if not 0 <= labels[row] < min(cases.class_count, UINT16_MAX):
            raise ValueError("Outcomes must be class numbers.")
        cases.items[row] = Case(1, row, labels[row], False)
        if cases.full_weights is not None:
            cases.items[row].weight = cases.full_weights[row]
        if fractions is not None:
            cases.items[row].weight *= fractions[row]
    return 0


cdef int reserve_levels(Cases cases, size_t count) except -1:
    cdef size_t level
    cases.level_count = count
    cases.branch_by_level = <int32_t*>cases.arena.reserve((count + 1) * sizeof(int32_t))
    for level in range(count):
        cases.branch_by_level[level] = STOP
    cases.branch_by_level[count] = NO_VALUE
    return 0


cdef int check_splits(LinkedTree linked, Py_ssize_t level_count) except -1:
    cdef Py_ssize_t place, index
    cdef const Node* node
    for place in range(linked.count):
        node = &linked.nodes[place]
        if node.child_count > 2 and node.tests.shape != LEVELS:
            raise ValueError("A threshold must have two branches.")
        for index in range(node.tests.listing_count if node.child_count else 0):
            if node.tests.listings[index].level >= level_count:
                raise ValueError("The tree was grown on other levels.")
    return 0


cdef bint mark_gaps(Case* items, Py_ssize_t count, Column column) noexcept nogil:
    """Mark the cases that have a gap in a column, and tell whether any has."""
    cdef Py_ssize_t row
    cdef bint found = False
    for row in range(count):
        if isnan(read_cell(&column, row)):
            items[row].has_gap = found = True
    return found


cdef inline Source source_of(Cases cases, const Node* node) noexcept nogil:
    """Return a copy, whose cell type the compiler can then test outside a loop."""
    return cases.sources[node.tests.column]


cdef inline double weight_of(const Case* items, Span span) noexcept nogil:
    cdef Py_ssize_t index
    cdef double weight = 0
    for index in range(span.start, span.end):
        weight += items[index].weight
    return weight


cdef bint route_by_threshold(Cases cases, const Node* node, Span span) noexcept nogil:
    """Note each case's branch, and tell whether any is divided.

    Cells lie far apart. While no case is being moved, the processor can fetch many at once.
    """
    cdef Source source = source_of(cases, node)
    cdef double value, threshold = node.tests.threshold
    cdef const Case* items = cases.items
    cdef int32_t* branches = cases.branches
    cdef int32_t lowest = 0
    cdef Py_ssize_t index
    for index in range(span.start, span.end):
        value = read_source(&source, items[index].row)
        branches[index] = (value > threshold) + NO_VALUE * (value != value)
    for index in range(span.start, span.end):
        lowest = min(lowest, branches[index])
    return lowest < 0


cdef Py_ssize_t route_by_level(Cases cases, const Node* node, Span span) noexcept nogil:
    """Note each case's branch, and return how many have a level that has none."""
    cdef Source source = source_of(cases, node)
    cdef int32_t* branch_by_level = cases.branch_by_level
    cdef Py_ssize_t index, unlisted = 0, gap = cases.level_count
    cdef const Listing* listings = node.tests.listings
    cdef double value
    for index in range(span.start, span.end):
        value = read_source(&source, cases.items[index].row)
        cases.branches[index] = <int32_t>value if 0 <= value < gap else gap
    for index in range(node.tests.listing_count):
        branch_by_level[listings[index].level] = listings[index].branch
    for index in range(span.start, span.end):
        cases.branches[index] = branch_by_level[cases.branches[index]]
        unlisted += cases.branches[index] == STOP
    for index in range(node.tests.listing_count):
        branch_by_level[listings[index].level] = STOP
    return unlisted


cdef Py_ssize_t partition(Cases cases, Span span) noexcept nogil:
    """Put the cases of branch 0 first, and return where those of branch 1 then start.

    Each case is written to both places where it may belong, so that no jump is mispredicted.
    """
    cdef Case* items = cases.items
    cdef Case* spare = cases.spare
    cdef const int32_t* branches = cases.branches
    cdef Py_ssize_t index, highs = 0
    for index in range(span.start, span.end):
        spare[highs] = items[index]
        items[index - highs] = items[index]
        highs += branches[index]
    memcpy(items + span.end - highs, spare, highs * sizeof(Case))
    return span.end - highs


cdef int group_in_two(Cases cases, Span span) except -1 nogil:
    """Group routed cases, none of which is divided."""
    cdef Py_ssize_t middle = partition(cases, span)
    (<Group*>cases.groups.push()).span = Span(span.start, middle)
    (<Group*>cases.groups.push()).span = Span(middle, span.end)
    return 0


cdef int group_by_branch(Cases cases, size_t branch_count, Span span) except -1 nogil:
    """Sort routed cases by counting. As unsigned numbers, the branches of gaps come last."""
    cdef Py_ssize_t index, count, start = span.start, first_group = cases.groups.count
    cdef size_t branch
    for _ in range(branch_count + 1):
        (<Group*>cases.groups.push()).span.end = 0
    cdef Group* groups = <Group*>cases.groups.items + first_group
    for index in range(span.start, span.end):
        groups[min(<size_t>cases.branches[index], branch_count)].span.end += 1
    for branch in range(branch_count + 1):
        count, groups[branch].span = groups[branch].span.end, Span(start, start)
        start += count
    memcpy(cases.spare, cases.items + span.start, (span.end - span.start) * sizeof(Case))
    for index in range(span.start, span.end):
        branch = min(<size_t>cases.branches[index], branch_count)
        cases.items[groups[branch].span.end] = cases.spare[index - span.start]
        groups[branch].span.end += 1
    cases.groups.pop()
    return 0


cdef int add_missing_levels(Cases cases, Node* node, Span span, Arena arena) except -1 nogil:
    """Give the node a new test and new children, leaving the old ones as they were."""
    cdef Py_ssize_t index, count = node.tests.listing_count
    cdef Listing* found = <Listing*>cases.spare
    cdef Py_ssize_t found_count = list_new_levels(cases, node, span, found)
    cdef Test* test = <Test*>memcpy(arena.take(sizeof(Test)), node.tests, sizeof(Test))
    test.listing_count = count + found_count
    test.listings = <Listing*>arena.take(test.listing_count * sizeof(Listing))
    memcpy(test.listings, found, found_count * sizeof(Listing))
    memcpy(test.listings + found_count, node.tests.listings, count * sizeof(Listing))
    qsort(test.listings, test.listing_count, sizeof(Listing), compare_levels)
    cdef Py_ssize_t value_width = cases.class_count + notes_width(cases.class_count)
    cdef Node* children = new_leaves(arena, test.listing_count, value_width)
    for index in range(test.listing_count):
        if test.listings[index].branch == STOP:
            clear(children[index].value, value_width)
            children[index].weight = 0
        else:
            children[index] = node.children[test.listings[index].branch]
        test.listings[index].branch = index
    node.tests, node.children, node.child_count = test, children, test.listing_count
    return 0


cdef Py_ssize_t list_new_levels(
    Cases cases, const Node* node, Span span, Listing* found
) noexcept nogil:
    cdef Source source = source_of(cases, node)
    cdef Py_ssize_t index, count = 0, distinct = 1
    for index in range(span.start, span.end):
        if cases.branches[index] == STOP:
            found[count] = Listing(<int32_t>read_source(&source, cases.items[index].row), STOP)
            count += 1
    qsort(found, count, sizeof(Listing), compare_levels)
    for index in range(1, count):
        found[distinct] = found[index]
        distinct += found[index].level != found[distinct - 1].level
    return distinct


cdef int compare_levels(const void* first, const void* second) noexcept nogil:
    return (<const Listing*>first).level - (<const Listing*>second).level
