"""What a tree's nodes lose on held-out rows, from which the loss of any subtree is a sum."""

cimport cython

from ctree._engine.watch cimport Watch

import numpy as np

from ctree._engine.team import Team


@cython.final
cdef class HeldOut:
    """Rows that are not divided: row i ends at node ``ends[i]``.

    For regression ``answers`` holds each node's mean, and the loss is the squared error. Otherwise
    it holds the loss of each class at each node, and an unknown class, -1, loses 1.
    """

    cdef const Py_ssize_t[::1] parent
    cdef const double[:, ::1] answers
    cdef const Py_ssize_t[::1] ends
    cdef const double[::1] outcomes
    cdef const double[::1] weights
    cdef bint regression
    cdef Watch watch

    def __init__(self, parent, answers, ends, outcomes, weights, regression):
        self.parent, self.answers, self.regression = parent, answers, regression
        self.ends, self.outcomes, self.weights = ends, outcomes, weights
        self.watch = Watch(Team(1).check)

    def split_savings(self):
        """Return the whole tree's loss, and by how much each node's split lowers it.

        Every result is a pair: the weighted sum of the losses, and of their squares.
        """
        cdef double[:, ::1] savings = np.zeros((self.parent.shape[0], 2))
        cdef double total = 0, total_of_squares = 0, loss, loss_above, weight, outcome
        cdef Py_ssize_t row, node
        with nogil:
            for row in range(self.ends.shape[0]):
                node, outcome, weight = self.start(row), self.outcomes[row], self.weights[row]
                loss = self.loss_at(node, outcome)
                total += weight * loss
                total_of_squares += weight * loss * loss
                while node > 0:
                    node = self.parent[node]
                    loss_above = self.loss_at(node, outcome)
                    savings[node, 0] += weight * (loss_above - loss)
                    savings[node, 1] += weight * (loss_above * loss_above - loss * loss)
                    loss = loss_above
        return (total, total_of_squares), savings.base

    def node_losses(self):
        """Return each node's loss on the rows that end at it, and on all that reach it."""
        cdef double[::1] ending = np.zeros(self.parent.shape[0])
        cdef double[::1] reaching = np.zeros(self.parent.shape[0])
        cdef double weight, outcome
        cdef Py_ssize_t row, node
        with nogil:
            for row in range(self.ends.shape[0]):
                node, outcome, weight = self.start(row), self.outcomes[row], self.weights[row]
                ending[node] += weight * self.loss_at(node, outcome)
                while node >= 0:
                    reaching[node] += weight * self.loss_at(node, outcome)
                    node = self.parent[node]
        return ending.base, reaching.base

    cdef inline Py_ssize_t start(self, Py_ssize_t row) except -1 nogil:
        """Return the node from which a row climbs to the root."""
        self.watch.tick(64)
        return self.ends[row]

    cdef inline double loss_at(self, Py_ssize_t node, double outcome) noexcept nogil:
        if self.regression:
            return (outcome - self.answers[node, 0]) * (outcome - self.answers[node, 0])
        return self.answers[node, <Py_ssize_t>outcome] if outcome >= 0 else 1
