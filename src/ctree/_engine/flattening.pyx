"""Turn linked nodes into the flat ``Tree``."""

cimport cython
from libc.string cimport memcpy

from ctree._engine.memory cimport Stack
from ctree._engine.nodes cimport Listing, Test
from ctree._engine.slabs cimport Reaper, claim

import numpy as np

from ctree.tree import Tree


# The rows of the blocks. Offsets come last.
cdef enum:
    ROW_COUNT, WEIGHT, IMPURITY, IMPROVEMENT, MISSING_WEIGHT, NODE_FLOATS
cdef enum:
    PARENT, MISSING_BRANCH, TEST_OFFSETS, NODE_INTEGERS
cdef enum:
    THRESHOLD, AGREEMENT, ADJUSTED_AGREEMENT, TEST_FLOATS
cdef enum:
    FEATURE, SHAPE, LEVEL_OFFSETS, TEST_INTEGERS


cdef struct Visit:
    const Node* node
    Py_ssize_t parent


cdef struct Sheet:
    # Arrays of a type are the rows of one block, as making them is much of a small fit's time.
    double* floats
    Py_ssize_t* integers
    Py_ssize_t stride  # one more than the entries, for the end of the last range
    Py_ssize_t count  # filled so far


@cython.final
cdef class Grown:
    """A finished tree's nodes alone, so that the rows can be freed before its arrays are made."""

    def flatten(self):
        """Return the ``Tree``. The nodes are used up."""
        cdef const Node* root = self.root
        if root == NULL:
            raise ValueError("There are no nodes to flatten.")
        self.root = NULL
        reaper = reaper_of(root, self.slabs) if self.reaps else None
        return write_tree(root, self.census, self.value_width, self.features, self.missing, reaper)


cdef Reaper reaper_of(const Node* root, list slabs):
    """Count the claims. Slabs also hold what no node points to, such as splits never made."""
    cdef Reaper reaper = Reaper(slabs)
    cdef Stack waiting = start_at(root)
    while waiting.count:
        claim_node(reaper, next_visit(waiting, 0).node, 1)
    return reaper


cdef object flatten(const Node* root, Py_ssize_t value_width, features, missing):
    cdef Census census = Census(0, 0)
    cdef Stack waiting = start_at(root)
    while waiting.count:
        census.tests += next_visit(waiting, 0).node.test_count
        census.nodes += 1
    return write_tree(root, census, value_width, features, missing, None)


cdef object write_tree(
    const Node* root, Census census, Py_ssize_t value_width, features, missing, Reaper reaper
):
    cdef Py_ssize_t node_count = census.nodes, test_count = census.tests, index
    cdef Stack waiting = start_at(root), listings = Stack(sizeof(Listing))
    cdef Visit visit
    cdef const Test* test
    cdef Sheet nodes, tests
    node_floats, node_integers = new_sheet(&nodes, node_count, NODE_FLOATS, NODE_INTEGERS)
    test_floats, test_integers = new_sheet(&tests, test_count, TEST_FLOATS, TEST_INTEGERS)
    cdef double[:, ::1] value = np.empty((node_count, value_width))
    cdef unsigned char[::1] reversals = np.empty(test_count, np.uint8)
    cdef const Py_ssize_t[::1] feature_of = np.array(features, np.intp)
    while waiting.count:
        visit = next_visit(waiting, nodes.count)
        memcpy(&value[nodes.count, 0], visit.node.value, value_width * sizeof(double))
        for index in range(visit.node.test_count):
            test = &visit.node.tests[index]
            reversals[tests.count] = test.reversed
            write_test(&tests, test, feature_of[test.column], listings)
        write_node(&nodes, visit, tests.count)
        if reaper is not None:
            claim_node(reaper, visit.node, -1)
    levels = np.frombuffer(listings.items[:listings.count * sizeof(Listing)], np.int32)
    return Tree(
        missing=missing,
        parent=node_integers[PARENT, :node_count],
        row_count=node_floats[ROW_COUNT, :node_count],
        weight=node_floats[WEIGHT, :node_count],
        value=value.base,
        impurity=node_floats[IMPURITY, :node_count],
        improvement=node_floats[IMPROVEMENT, :node_count],
        missing_branch=node_integers[MISSING_BRANCH, :node_count],
        missing_weight=node_floats[MISSING_WEIGHT, :node_count],
        test_offsets=node_integers[TEST_OFFSETS],
        test_feature=test_integers[FEATURE, :test_count],
        test_shape=test_integers[SHAPE, :test_count],
        test_threshold=test_floats[THRESHOLD, :test_count],
        test_reversed=reversals.base.view(bool),
        test_agreement=test_floats[AGREEMENT, :test_count],
        test_adjusted_agreement=test_floats[ADJUSTED_AGREEMENT, :test_count],
        level_offsets=test_integers[LEVEL_OFFSETS],
        level_index=levels[::2].astype(np.intp),
        level_branch=levels[1::2].astype(np.intp),
    )


cdef inline int claim_node(Reaper reaper, const Node* node, int change) except -1:
    """Change the claims on a node's memory. Each piece is read before its own claim changes."""
    cdef Py_ssize_t index
    for index in range(node.test_count):
        if node.tests[index].listing_count:
            claim(reaper, node.tests[index].listings, change)
    if node.test_count:
        claim(reaper, node.tests, change)
    return claim(reaper, node, change)


cdef Stack start_at(const Node* root):
    cdef Stack waiting = Stack(sizeof(Visit))
    (<Visit*>waiting.push())[0] = Visit(root, -1)
    return waiting


cdef inline Visit next_visit(Stack waiting, Py_ssize_t number) except *:
    """Return the next node depth first, which is to have this number."""
    cdef Visit visit = (<Visit*>waiting.pop())[0]
    cdef Py_ssize_t branch
    for branch in reversed(range(visit.node.child_count)):
        (<Visit*>waiting.push())[0] = Visit(&visit.node.children[branch], number)
    return visit


cdef tuple new_sheet(Sheet* sheet, Py_ssize_t count, int float_fields, int integer_fields):
    cdef double[:, ::1] floats = np.empty((float_fields, count + 1))
    cdef Py_ssize_t[:, ::1] integers = np.empty((integer_fields, count + 1), np.intp)
    integers[integer_fields - 1, 0] = 0
    sheet[0] = Sheet(&floats[0, 0], &integers[0, 0], count + 1, 0)
    return floats.base, integers.base


cdef inline void write_node(Sheet* sheet, Visit visit, Py_ssize_t tests_end) noexcept:
    cdef double* floats = sheet.floats + sheet.count
    cdef Py_ssize_t* integers = sheet.integers + sheet.count
    cdef Py_ssize_t stride = sheet.stride
    cdef const Test* split = visit.node.tests if visit.node.test_count else NULL
    floats[ROW_COUNT * stride] = visit.node.row_count
    floats[WEIGHT * stride] = visit.node.weight
    floats[IMPURITY * stride] = visit.node.impurity
    floats[IMPROVEMENT * stride] = split.improvement if split != NULL else 0
    floats[MISSING_WEIGHT * stride] = split.missing_weight if split != NULL else 0
    integers[PARENT * stride] = visit.parent
    integers[MISSING_BRANCH * stride] = visit.node.missing_branch
    integers[TEST_OFFSETS * stride + 1] = tests_end
    sheet.count += 1


cdef inline int write_test(
    Sheet* sheet, const Test* test, Py_ssize_t feature, Stack listings
) except -1:
    cdef double* floats = sheet.floats + sheet.count
    cdef Py_ssize_t* integers = sheet.integers + sheet.count
    cdef Py_ssize_t index, stride = sheet.stride
    for index in range(test.listing_count):
        (<Listing*>listings.push())[0] = test.listings[index]
    floats[THRESHOLD * stride] = test.threshold
    floats[AGREEMENT * stride] = test.agreement
    floats[ADJUSTED_AGREEMENT * stride] = test.adjusted_agreement
    integers[FEATURE * stride] = feature
    integers[SHAPE * stride] = test.shape
    integers[LEVEL_OFFSETS * stride + 1] = listings.count
    sheet.count += 1
    return 0
