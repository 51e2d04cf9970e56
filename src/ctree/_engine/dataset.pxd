cimport cython
from libc.stdint cimport uint16_t, uint32_t

from ctree._engine.columns cimport Columns
from ctree._engine.impurity cimport Measure
from ctree._engine.judging cimport Rules
from ctree._engine.memory cimport Arena
from ctree._engine.panel cimport Panel
from ctree._engine.sample cimport Attribute, Sample


@cython.final
cdef class Dataset:
    cdef readonly list features  # the feature number of each column; others were left out
    cdef readonly Py_ssize_t row_count
    cdef readonly Py_ssize_t column_count
    cdef Py_ssize_t class_count  # 0 for regression
    cdef Py_ssize_t width  # of statistics over all classes
    cdef Py_ssize_t most_values  # of any coded column
    cdef Py_ssize_t most_branches
    # Of any column, once `adapt` has looked.
    cdef Py_ssize_t most_variety
    cdef bint has_sparse

    cdef Columns columns
    cdef Attribute* attributes
    cdef Sample root  # every row; growing a tree in it reorders it

    cdef Panel panel  # or None
    cdef Py_ssize_t* listed  # the columns that are not on it, ascending
    cdef readonly Py_ssize_t listed_count

    cdef uint32_t* all_positions  # 0, 1, 2, ...

    # By row of the table. NULL where they do not apply.
    cdef const uint16_t* labels
    cdef const double* targets
    cdef const double* weights
    cdef bint has_whole_weights
    cdef bint divides_rows  # so every sample has weights
    cdef Measure measure  # with its tables, once `adapt` has made them

    cdef Arena arena
    cdef list owners  # whatever the pointers above point into
    cdef list level_counts
    cdef object part
    cdef Py_ssize_t table_values
    cdef bint sorts_crowds
    cdef bint may_be_sparse

    # Completes rules that are to be used on these rows, and prepares the rows for them.
    cdef int adapt(self, Rules* rules) except -1
    # Returns room for a sample like the root.
    cdef Sample new_sample(self, Py_ssize_t count, Arena arena) except *
    cdef int _read_labels(self, outcome) except -1
    cdef int _read_targets(self, outcome) except -1
    cdef int _read_weights(self, weights) except -1
