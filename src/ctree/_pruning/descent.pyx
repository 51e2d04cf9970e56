"""Send a fold's held-out rows down its tree, reading only the nodes that they reach.

A `Router` first copies every node, which repays itself over many predictions. A fold's tree is
used once, and may have twenty nodes for each of these rows.
"""

cimport cython
from libc.stdint cimport int32_t
from libc.string cimport memcpy

from ctree._engine.columns cimport Columns
from ctree._engine.memory cimport Arena, Stack
from ctree._engine.nodes cimport Listing, Node, Shape, Test, new_test, route
from ctree._engine.watch cimport Watch

import numpy as np

from ctree._engine.team import Team


cdef struct Party:
    # The rows that have reached a node.
    Py_ssize_t node
    Py_ssize_t* rows
    Py_ssize_t count


def descend(tree, table):
    """Return the node at which each row ends, in a binary tree that divides no row."""
    cdef Descent descent = Descent(tree, table)
    cdef Watch watch = Watch(Team(1).check)
    cdef Party party
    with nogil:
        while descent.waiting.count:
            party = (<Party*>descent.waiting.pop())[0]
            descent.find_branches(party)
            descent.part(party)
            watch.tick(party.count)
    return descent.ends.base


@cython.final
cdef class Descent:
    cdef const Py_ssize_t[::1] test_offsets, missing_branches, test_columns, shapes, level_offsets
    cdef const double[::1] thresholds
    cdef const unsigned char[::1] reversals
    cdef int32_t[:, ::1] listings
    cdef const Py_ssize_t[::1] second_children
    cdef bint unseen_stops

    cdef Columns columns
    cdef Py_ssize_t[::1] ends
    cdef Py_ssize_t* spare_rows
    cdef int32_t* branches
    cdef Stack tests  # of the node at hand
    cdef Stack waiting
    cdef Arena arena

    def __cinit__(self, tree, table):
        if len(tree) != 2 * tree.n_leaves - 1:
            raise ValueError("The tree must be binary.")
        self.test_offsets, self.missing_branches = tree.test_offsets, tree.missing_branch
        self.test_columns = np.searchsorted(tree.used_features, tree.test_feature)
        self.shapes, self.level_offsets = tree.test_shape, tree.level_offsets
        self.thresholds, self.reversals = tree.test_threshold, tree.test_reversed.view(np.uint8)
        self.listings = np.column_stack([tree.level_index, tree.level_branch]).astype(np.int32)
        self.second_children, self.unseen_stops = tree._last_child(), tree.missing != "surrogate"
        self.columns = Columns(table, tree.used_features)
        cdef Py_ssize_t row, count = self.columns.row_count
        self.ends, self.arena = np.empty(count, np.intp), Arena()
        self.tests, self.waiting = Stack(sizeof(Test)), Stack(sizeof(Party))
        self.branches = <int32_t*>self.arena.reserve(count * sizeof(int32_t))
        self.spare_rows = <Py_ssize_t*>self.arena.reserve(count * sizeof(Py_ssize_t))
        cdef Py_ssize_t* rows = <Py_ssize_t*>self.arena.reserve(count * sizeof(Py_ssize_t))
        for row in range(count):
            rows[row] = row
        self.wait(Party(0, rows, count))

    cdef int wait(self, Party party) except -1 nogil:
        if party.count:
            (<Party*>self.waiting.push())[0] = party
        return 0

    cdef int find_branches(self, Party party) except -1 nogil:
        cdef Py_ssize_t index
        cdef int32_t decider
        cdef Node node
        self.tests.count = 0
        for index in range(self.test_offsets[party.node], self.test_offsets[party.node + 1]):
            (<Test*>self.tests.push())[0] = self.test_at(index)
        node.tests, node.test_count = <Test*>self.tests.items, self.tests.count
        node.missing_branch = self.missing_branches[party.node]
        for index in range(party.count):
            self.branches[index] = route(
                &node, self.columns.items, party.rows[index], self.unseen_stops, &decider
            )
        return 0

    cdef Test test_at(self, Py_ssize_t index) noexcept nogil:
        cdef Test test = new_test(
            self.test_columns[index], <Shape>self.shapes[index], self.thresholds[index]
        )
        test.reversed = self.reversals[index]
        test.listing_count = self.level_offsets[index + 1] - self.level_offsets[index]
        if test.listing_count:
            test.listings = <Listing*>&self.listings[self.level_offsets[index], 0]
        return test

    cdef int part(self, Party party) except -1 nogil:
        """Hand the rows to the children. Those without a branch end here."""
        cdef Py_ssize_t index, row, lows = 0, highs = 0
        cdef int32_t branch
        for index in range(party.count):
            row, branch = party.rows[index], self.branches[index]
            if branch < 0:
                self.ends[row] = party.node
            else:
                party.rows[lows] = self.spare_rows[highs] = row
                lows += 1 - branch
                highs += branch
        memcpy(party.rows + lows, self.spare_rows, highs * sizeof(Py_ssize_t))
        self.wait(Party(self.second_children[party.node], party.rows + lows, highs))
        return self.wait(Party(party.node + 1, party.rows, lows))
