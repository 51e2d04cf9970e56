"""Count rows into tables with the engine's counter, and add tables up.

A column's table is its distinct values, ascending, and then NaN for its gaps, each with the
statistics of its rows that impurity.pxd describes. The tables of several columns lie end to end in
one array of values and one of statistics, since Dask pays for every array that it moves.
"""

from libc.math cimport NAN, isnan

from ctree._engine cimport impurity
from ctree._engine.counting cimport Counter, Table
from ctree._engine.dataset cimport Dataset
from ctree._engine.frontier cimport Task
from ctree._engine.impurity cimport GINI, add, copy, new_measure
from ctree._engine.memory cimport Stack
from ctree._engine.nodes cimport new_leaves
from ctree._engine.sample cimport list_of, width_of
from ctree._engine.summary cimport summarise, write_total

import numpy as np

from ctree._engine.team import Team

ROWS, WEIGHT, CLASSES = <int>impurity.ROWS, <int>impurity.WEIGHT, <int>impurity.CLASSES
SUM, SQUARES = <int>impurity.SUM, <int>impurity.SQUARES


def count_rows(training):
    """Return the rows' value, row count and statistics as one node, and every column's table.

    Statistics cover only the classes that have rows, and take targets from their mean.
    """
    cdef Dataset dataset = Dataset(training)
    dataset.index(0, dataset.column_count, Team(1).check)
    cdef Py_ssize_t column, value_width = max(dataset.class_count, 1)
    cdef Task task
    task.node, task.sample = new_leaves(dataset.arena, 1, value_width), dataset.root
    cdef double* total = dataset.arena.doubles(dataset.width)
    # Any measure will do, since the impurity of a part of a node is of no use.
    summarise(&task, dataset, new_measure(GINI, 0), total)
    write_total(&task, dataset, total)
    cdef Py_ssize_t width = width_of(&task.sample)
    cdef Counter counter = Counter(dataset.most_values, width, dataset.row_count)
    cdef Stack values = Stack(sizeof(double)), statistics = Stack(width * sizeof(double))
    cdef const Table* table
    with nogil:
        for column in range(dataset.column_count):
            table = counter.tabulate(
                &dataset.attributes[column], &task.sample, list_of(&task.sample, column), total
            )
            append(table, width, values, statistics)
    return (
        array_of(task.node.value, value_width), task.node.row_count, array_of(total, width),
        array_of(<double*>values.items, values.count),
        array_of(<double*>statistics.items, statistics.count * width).reshape(-1, width),
    )


cdef int append(
    const Table* table, Py_ssize_t width, Stack values, Stack statistics
) except -1 nogil:
    cdef Py_ssize_t index
    for index in range(table.count + 1):
        (<double*>values.push())[0] = table.values[index] if index < table.count else NAN
        copy(<double*>statistics.push(), table.statistics + index * width, width)
    return 0


cdef object array_of(const double* numbers, Py_ssize_t count):
    cdef double[::1] array = np.empty(count)
    if count:
        copy(&array[0], numbers, count)
    return array.base


def add_tables(
    const double[::1] values, const double[:, ::1] statistics,
    const double[::1] other_values, const double[:, ::1] other_statistics,
):
    """Return the values and statistics of the sum of two runs of tables of the same columns."""
    cdef Py_ssize_t width = statistics.shape[1], own = 0, other = 0, count = 0
    shapes = len(statistics), len(other_statistics), other_statistics.shape[1]
    if shapes != (len(values), len(other_values), width):
        raise ValueError("The tables' shapes do not match.")
    # Room for no shared value at all. What is not used is never touched, so it takes no memory.
    cdef double[::1] all_values = np.empty(len(values) + len(other_values))
    cdef double[:, ::1] sums = np.empty((len(all_values), width))
    cdef bint own_is_next, other_is_next
    with nogil:
        while own < values.shape[0] and other < other_values.shape[0]:
            own_is_next = values[own] <= other_values[other] or isnan(other_values[other])
            other_is_next = other_values[other] <= values[own] or isnan(values[own])
            if own_is_next:
                all_values[count] = values[own]
                copy(&sums[count, 0], &statistics[own, 0], width)
                if other_is_next:
                    add(&sums[count, 0], &other_statistics[other, 0], width)
            else:
                all_values[count] = other_values[other]
                copy(&sums[count, 0], &other_statistics[other, 0], width)
            own, other, count = own + own_is_next, other + other_is_next, count + 1
    return all_values.base[:count], sums.base[:count]
