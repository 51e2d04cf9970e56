"""A validation set's predictions, kept up to date while subtrees are replaced by leaves.

A row with a gap may end at several nodes, each with a share of it. Its loss is that of the blend,
as ``predict`` gives it, and not the sum of its parts' losses, so pruning never lowers the score.
"""

cimport cython

from ctree._engine.watch cimport Watch

import numpy as np

from ctree._engine.team import Team
from ctree._pruning.cost_complexity import TIE
from ctree.tree import CLASS_TIE, offsets_of

cdef double class_tie = CLASS_TIE, tie = TIE


cdef struct Losses:
    double as_subtree
    double as_leaf


def nodes_to_cut(tree, ending_losses, const double[::1] leaf_losses, DividedRows divided):
    """Mark, from the bottom up, each node that loses no more as a leaf than its subtree does.

    The arrays are the `node_losses` of the rows that are not divided.
    """
    cdef const Py_ssize_t[::1] parent = tree.parent, subtree_end = tree.subtree_end
    cdef double[::1] subtree_losses = ending_losses.copy()
    cdef unsigned char[::1] to_leaf = np.zeros(len(tree), np.uint8)
    cdef Watch watch = Watch(Team(1).check)
    cdef Py_ssize_t node
    cdef Losses losses
    for node in reversed(range(parent.shape[0])):
        if subtree_end[node] > node + 1:
            losses = divided.try_leaf(node, subtree_end[node])
            watch.tick(divided.end - divided.start)
            losses.as_subtree += subtree_losses[node]
            if losses.as_leaf + leaf_losses[node] <= losses.as_subtree * (1 + tie):
                divided.keep_trial()
                to_leaf[node], subtree_losses[node] = True, leaf_losses[node]
        if node:
            subtree_losses[parent[node]] += subtree_losses[node]
    return to_leaf.base.view(bool)


@cython.final
cdef class DividedRows:
    """The parts of the rows, by the node they end at, and what the nodes predict."""

    # One entry per part.
    cdef const Py_ssize_t[::1] rows
    cdef Py_ssize_t[::1] nodes
    cdef const double[::1] shares

    cdef const Py_ssize_t[::1] first_parts  # per node, and one more
    cdef const double[:, ::1] outputs  # per node: class shares, or the mean in one column
    cdef bint regression

    # One entry per row.
    cdef const double[::1] outcomes  # a class number, -1 for an unknown class, or a target
    cdef const double[::1] weights
    cdef double[:, ::1] blends
    cdef double[:, ::1] trial_blends
    cdef Py_ssize_t[::1] last_tried_at

    # The trial: a node, the range of the parts under it, and their distinct rows.
    cdef Py_ssize_t node, start, end, trial_row_count
    cdef Py_ssize_t[::1] trial_rows

    def __init__(self, tree, rows, nodes, shares, outcomes, weights, regression):
        cdef Py_ssize_t part, column
        # Nodes are numbered depth first, so this order makes the parts in a subtree one range.
        order = np.argsort(nodes, kind="stable")
        self.rows, self.nodes, self.shares = rows[order], nodes[order], shares[order]
        self.first_parts = offsets_of(np.bincount(nodes, minlength=len(tree)))
        outputs = tree.value if regression else tree.probabilities
        self.outputs, self.regression = outputs, regression
        self.outcomes, self.weights = outcomes, weights
        self.blends, self.trial_blends = np.zeros((2, len(outcomes), outputs.shape[1]))
        self.last_tried_at, self.trial_rows = np.full((2, len(outcomes)), -1, np.intp)
        for part in range(self.rows.shape[0]):
            for column in range(self.outputs.shape[1]):
                self.blends[self.rows[part], column] += (
                    self.shares[part] * self.outputs[self.nodes[part], column]
                )

    cdef Losses try_leaf(self, Py_ssize_t node, Py_ssize_t subtree_end) noexcept:
        """Return the losses of the rows that have a part under a node. None may be tried twice."""
        cdef Py_ssize_t part, row
        cdef double loss = 0, trial_loss = 0
        self.node, self.trial_row_count = node, 0
        self.start, self.end = self.first_parts[node], self.first_parts[subtree_end]
        for part in range(self.start, self.end):
            self.move_to_trial_node(part)
        for part in range(self.trial_row_count):
            row = self.trial_rows[part]
            loss += self.weights[row] * self.loss(&self.blends[row, 0], row)
            trial_loss += self.weights[row] * self.loss(&self.trial_blends[row, 0], row)
        return Losses(loss, trial_loss)

    cdef void keep_trial(self) noexcept:
        """Make the node that was tried last a leaf."""
        cdef Py_ssize_t index, row, column
        for index in range(self.start, self.end):
            self.nodes[index] = self.node
        for index in range(self.trial_row_count):
            row = self.trial_rows[index]
            for column in range(self.outputs.shape[1]):
                self.blends[row, column] = self.trial_blends[row, column]

    cdef void move_to_trial_node(self, Py_ssize_t part) noexcept:
        cdef Py_ssize_t column, row = self.rows[part]
        cdef const double* so_far = &self.trial_blends[row, 0]
        if self.last_tried_at[row] != self.node:
            self.last_tried_at[row] = self.node
            self.trial_rows[self.trial_row_count] = row
            self.trial_row_count += 1
            so_far = &self.blends[row, 0]
        for column in range(self.outputs.shape[1]):
            self.trial_blends[row, column] = so_far[column] + self.shares[part] * (
                self.outputs[self.node, column] - self.outputs[self.nodes[part], column]
            )

    cdef double loss(self, const double* blend, Py_ssize_t row) noexcept:
        """Return the squared error, or 1 for a wrong class, chosen as ``most_probable`` does."""
        cdef Py_ssize_t column, predicted = 0
        cdef double highest = blend[0]
        if self.regression:
            return (blend[0] - self.outcomes[row]) * (blend[0] - self.outcomes[row])
        for column in range(1, self.outputs.shape[1]):
            highest = max(highest, blend[column])
        while blend[predicted] < highest - class_tie:
            predicted += 1
        return predicted != self.outcomes[row]
