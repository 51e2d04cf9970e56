"""Ask the engine's builder about nodes whose rows it does not have, only their tables."""

cimport cython
from libc.math cimport INFINITY

from ctree._engine.builder cimport Builder
from ctree._engine.counting cimport Table
from ctree._engine.dataset cimport Dataset
from ctree._engine.frontier cimport Task
from ctree._engine.impurity cimport WEIGHT, add, copy, cost_of
from ctree._engine.judging cimport Candidate, Judge, convene
from ctree._engine.limits cimport gains_enough, may_split, priority_of
from ctree._engine.nodes cimport Node, Shape, Test, branch_of
from ctree._engine.search cimport Searcher
from ctree._engine.selection cimport ratio_of, select

import numpy as np

from ctree._distributed.splits import Split
from ctree._engine.inputs import Tuning
from ctree._engine.team import Team


@cython.final
cdef class Referee:
    """Applies a recipe's rules, for one thread.

    A builder takes its rules from its rows. This one is given a specimen: a single row that has
    the whole table's columns and sort of weights, and whose ``part`` tells the whole table's size.
    """

    cdef Builder builder
    cdef Task task
    cdef Judge* judge

    def __cinit__(self, specimen, recipe):
        dataset, team = Dataset(specimen), Team(1)
        dataset.index(0, dataset.column_count, team.check)
        self.builder = Builder(dataset, recipe, team, dataset.row_count, team.size)
        self.builder.make_root(&self.task, Tuning(), None)
        self.builder.splitter.rules.needs_split_cost = True
        self.judge = &self.builder.splitter.judge

    @property
    def negligible_share(self):
        """A branch with no more of its node's weight than this gets none of the divided rows."""
        return self.builder.splitter.rules.measure.negligible

    def may_split(self, Py_ssize_t depth, double row_count, double weight, double impurity):
        """Tell whether a node with these figures is to be searched for a split."""
        cdef Node* node = self.task.node
        node.row_count, node.weight, node.impurity = row_count, weight, impurity
        return may_split(&self.builder.limits, node, depth)

    def hear(self, const double[::1] total, double mean):
        """Turn to the node with these statistics, and return its impurity."""
        cdef Py_ssize_t width = len(total)
        if not WEIGHT < width <= self.builder.dataset.width:
            raise ValueError("The statistics do not suit the specimen.")
        copy(self.judge.whole.total, &total[0], width)
        convene(self.judge, &self.builder.splitter.rules, width, mean)
        self.judge.most_branches = self.builder.dataset.most_branches
        return cost_of(&self.judge.measure, &total[0]) / total[WEIGHT]

    def search(self, Py_ssize_t column, const double[::1] values, const double[:, ::1] statistics):
        """Return a column's best ``Split`` of the node, given its table, or None if it has none."""
        if (len(statistics), statistics.shape[1]) != (len(values), self.judge.measure.width):
            raise ValueError("The table does not suit the node.")
        if len(values) < 2 or not 0 <= column < self.builder.dataset.column_count:
            return None
        cdef Shape shape = self.builder.dataset.attributes[column].shape
        cdef Table table = Table(len(values) - 1, <double*>&values[0], <double*>&statistics[0, 0])
        cdef Searcher searcher = self.builder.crew.hand.searcher
        cdef Candidate best = self.builder.splitter.candidates[column]
        with nogil:
            searcher.search_table(self.judge, shape, &table, -INFINITY, &best)
        if best.gain == -INFINITY:
            return None
        searcher.write_split(
            self.task.node, self.judge, column, shape, &table, &best, self.builder.arena
        )
        cdef const Test* test = self.task.node.tests
        return Split(
            column, <int>shape, best, ratio_of(&best), listings_of(test),
            add_by_branch(test, &table, best.branch_count, self.judge.measure.width),
        )

    def choose(self, splits):
        """Return the priority and the split that the node is to have among these, or None."""
        cdef Dataset dataset = self.builder.dataset
        cdef Candidate* candidates = self.builder.splitter.candidates
        cdef Py_ssize_t column
        by_column = {split.column: split for split in splits}
        for column in range(dataset.column_count):
            candidates[column].gain = -INFINITY
            if column in by_column:
                candidates[column] = by_column[column].candidate
        column = select(
            self.judge, dataset.attributes, candidates, self.builder.splitter.columns,
            dataset.column_count,
        )
        if column < 0 or not gains_enough(
            &self.builder.limits, self.judge, candidates[column].gain
        ):
            return None
        return priority_of(self.judge, candidates[column].gain), by_column[column]


cdef object listings_of(const Test* test):
    cdef Py_ssize_t[:, ::1] listings = np.empty((2, test.listing_count), np.intp)
    cdef Py_ssize_t index
    for index in range(test.listing_count):
        listings[0, index] = test.listings[index].level
        listings[1, index] = test.listings[index].branch
    return listings.base


cdef object add_by_branch(
    const Test* test, const Table* table, Py_ssize_t branch_count, Py_ssize_t width
):
    cdef double[:, ::1] sums = np.zeros((branch_count + 1, width))
    cdef Py_ssize_t index
    for index in range(table.count):
        add(&sums[branch_of(test, table.values[index]), 0], table.statistics + index * width, width)
    add(&sums[branch_count, 0], table.statistics + table.count * width, width)
    return sums.base
