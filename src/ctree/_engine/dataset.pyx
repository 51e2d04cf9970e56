"""Check the training rows, and index each column for the search."""

cimport cython
from libc.math cimport INFINITY, floor, isfinite
from libc.stdint cimport UINT16_MAX, UINT32_MAX, int32_t, uint8_t, uint64_t

from ctree._engine.bidding cimport Terms, terms_of
from ctree._engine.coding cimport code_levels, code_values
from ctree._engine.impurity cimport (
    CLASSES, ENTROPY, SQUARED_ERROR, TARGET_WIDTH, class_term, x_log_x,
)
from ctree._engine.judging cimport FRACTIONAL
from ctree._engine.keying cimport spread_keys, write_keys
from ctree._engine.nodes cimport LEVELS, ORDER
from ctree._engine.packing cimport pack_codes
from ctree._engine.panel cimport NUMBER_BYTES
from ctree._engine.sample cimport (
    CROWDED, GAP_KEY, MANY, Packing, has_ranks, is_keyed, lay_out, list_of, sample_size,
)
from ctree._engine.seating cimport open_panel
from ctree._engine.sorting cimport sort_list
from ctree._engine.thinning cimport drop_pile, rests_on_pile
from ctree._engine.watch cimport Watch

import numpy as np

from ctree._engine.inputs import MAX_ROWS

cdef enum:
    # Counting beats a sorted list while a table is much shorter than the rows, and in the cache.
    ROWS_PER_TABLE_VALUE = 16
    MOST_TABLE_CELLS = 4096
    MOST_PANEL_CLASSES = 64
    MOST_WHOLE_LOGS = 1 << 16


@cython.final
cdef class Dataset:
    """A ``Training`` as the builder reads it. Call ``index`` on every column before growing."""

    def __cinit__(
        self, training, table_values=None, bint sorts_root=True, bint sorts_crowds=True,
        bint may_be_sparse=False,
    ):
        self.may_be_sparse = may_be_sparse
        self.features = training.table.features()
        self.columns = Columns(training.table, self.features)
        self.row_count, self.column_count = self.columns.row_count, self.columns.count
        self.class_count = training.class_count
        if not (0 < self.row_count <= MAX_ROWS and 0 <= self.class_count <= UINT16_MAX):
            raise ValueError("The number of rows or of classes is out of range.")
        self.width = CLASSES + self.class_count if self.class_count else TARGET_WIDTH
        self.arena, self.owners, self.has_whole_weights = Arena(), [], True
        if len(training.outcome) != self.row_count:
            raise ValueError("There must be one outcome for each row.")
        if self.class_count:
            self._read_labels(training.outcome)
        else:
            self._read_targets(training.outcome)
        if training.weights is not None:
            self._read_weights(training.weights)
        self.part = training.part
        lay_out_root(self, None if self.part is None else self.part.fractions)
        self.root.least_sorted, self.sorts_crowds = MANY if sorts_root else CROWDED, sorts_crowds
        self.table_values = table_values if table_values is not None else min(
            self.row_count // ROWS_PER_TABLE_VALUE, 2 * MOST_TABLE_CELLS // max(self.class_count, 2)
        )
        self.level_counts = [training.level_counts[feature] for feature in self.features]
        self.most_branches = max(max(self.level_counts, default=0) + 1, 2)
        self.most_values = max(self.table_values, self.most_branches)
        self.attributes = <Attribute*>self.arena.reserve_zeros(
            self.column_count * sizeof(Attribute)
        )
        for column, feature in enumerate(self.features):
            start_attribute(self, column, training.ordered[feature])
        self.listed = <Py_ssize_t*>self.arena.reserve(self.column_count * sizeof(Py_ssize_t))
        list_unseated(self)

    def seat_columns(self, recipe, bint is_forced, team):
        """Put columns on a panel, if that pays. It serves unweighted classes; call it first."""
        if self.root.weights != NULL or not 0 < self.class_count <= MOST_PANEL_CLASSES:
            return
        cdef Terms terms = terms_of(recipe, self.row_count, self.class_count, is_forced)
        self.panel = open_panel(self.attributes, self.column_count, terms, team)
        if self.panel is not None:
            self.most_values = max(self.most_values, <Py_ssize_t>NUMBER_BYTES)
            list_unseated(self)

    def index(self, Py_ssize_t first, Py_ssize_t last, check):
        """Code, key or sort a range of columns. Threads may index different ranges at once."""
        cdef Arena arena = Arena()
        cdef Watch watch = Watch(check)
        cdef Py_ssize_t column, level_count, count = self.row_count
        cdef Attribute* attribute
        self.owners.append(arena)
        first = max(first, 0)
        last = max(min(last, self.column_count), first)
        code_values(
            self.attributes, &self.root, first, last, self.table_values, self.may_be_sparse, arena,
            watch,
        )
        for column in range(first, last):
            attribute, level_count = &self.attributes[column], self.level_counts[column]
            if level_count > 0 and attribute.values == NULL:
                with nogil:
                    code_levels(attribute, level_count, list_of(&self.root, column), count, arena)
                    watch.tick(count)
        with nogil:
            pack_codes(self.attributes, &self.root, first, last)
            write_keys(self.attributes, &self.root, first, last, watch)
        order_keys(self, first, last, arena, watch)

    cdef int _read_labels(self, outcome) except -1:
        cdef const int32_t[::1] given = np.ascontiguousarray(outcome, np.int32)
        # A copy, since labels index memory and another thread could change the caller's.
        cdef uint16_t* labels = <uint16_t*>self.arena.reserve(self.row_count * sizeof(uint16_t))
        cdef Py_ssize_t row
        cdef int32_t label
        for row in range(self.row_count):
            labels[row] = label = given[row]
            if not 0 <= label < self.class_count:
                raise ValueError("Outcomes must be class numbers, from 0 to below their count.")
        self.labels = labels
        return 0

    cdef int _read_targets(self, outcome) except -1:
        cdef const double[::1] targets = np.array(outcome, np.float64)
        cdef Py_ssize_t row
        for row in range(self.row_count):
            if not isfinite(targets[row]):
                raise ValueError("Outcomes must be finite targets.")
        self.owners.append(targets.base)
        self.targets = &targets[0]
        return 0

    cdef int _read_weights(self, weights) except -1:
        cdef const double[::1] view = np.ascontiguousarray(weights)
        cdef Py_ssize_t row
        if len(view) != self.row_count:
            raise ValueError("There must be one weight for each row.")
        self.owners.append(view.base)
        self.weights = &view[0]
        for row in range(self.row_count):
            if not 0 < view[row] < INFINITY:
                raise ValueError("Weights must be finite and positive.")
            self.has_whole_weights &= floor(view[row]) == view[row]
        return 0

    cdef Sample new_sample(self, Py_ssize_t count, Arena arena) except *:
        cdef bint is_weighted = self.weights != NULL or self.divides_rows
        cdef bint is_regression = self.class_count == 0
        cdef size_t size = sample_size(count, self.column_count, is_weighted, is_regression)
        return lay_out(
            arena.reserve_large(size), count, self.column_count, is_weighted, is_regression
        )

    cdef int adapt(self, Rules* rules) except -1:
        cdef Py_ssize_t index
        if (rules.measure.criterion == SQUARED_ERROR) != (self.class_count == 0):
            raise ValueError("Squared error is for targets, and the other impurities for classes.")
        for index in range(self.column_count):
            self.divides_rows |= rules.missing == FRACTIONAL and self.attributes[index].has_gaps
            self.has_sparse |= self.attributes[index].is_sparse
            self.most_variety = max(self.most_variety, self.attributes[index].variety)
        if self.divides_rows and self.root.weights == NULL:
            self.root.weights = self.arena.doubles(self.row_count)
            for index in range(self.row_count):
                self.root.weights[index] = 1
        rules.has_exact_sums = self.has_whole_weights and self.class_count and not self.divides_rows
        if not self.measure.width or self.measure.criterion != rules.measure.criterion:
            self.measure = rules.measure
            self.measure.width = self.width
            tabulate_terms(self, &self.measure)
        rules.measure = self.measure
        return 0


cdef int start_attribute(Dataset dataset, Py_ssize_t column, bint is_ordered) except -1:
    """Fill in what is known of a column before its values are read."""
    cdef Attribute* attribute = &dataset.attributes[column]
    attribute.source, attribute.variety = &dataset.columns.items[column], MANY
    attribute.packing, attribute.keying.pile_key = Packing(column, 0, UINT32_MAX), GAP_KEY
    if dataset.level_counts[column] > 0:
        attribute.shape = ORDER if is_ordered else LEVELS
        attribute.value_count = dataset.level_counts[column]
    return 0


cdef void list_unseated(Dataset dataset) noexcept:
    cdef Py_ssize_t column
    dataset.listed_count = 0
    for column in range(dataset.column_count):
        dataset.listed[dataset.listed_count] = column
        dataset.listed_count += dataset.attributes[column].seat == NULL


cdef int order_keys(
    Dataset dataset, Py_ssize_t first, Py_ssize_t last, Arena arena, Watch watch
) except -1:
    """Make some columns' keys ready for bins, or else into sorted or sparse lists."""
    cdef Arena scratch = Arena()
    cdef Py_ssize_t column, count = dataset.row_count
    cdef uint64_t* pairs = <uint64_t*>scratch.reserve_large(2 * count * sizeof(uint64_t))
    with nogil:
        for column in range(first, last):
            if dataset.attributes[column].values == NULL:
                order_column(dataset, column, pairs, arena)
                watch.tick(count)
    return 0


cdef inline int order_column(
    Dataset dataset, Py_ssize_t column, uint64_t* pairs, Arena arena
) except -1 nogil:
    cdef const Sample* root = &dataset.root
    cdef Attribute* attribute = &dataset.attributes[column]
    cdef uint32_t* keys = list_of(root, column)
    cdef bint is_thinned = dataset.may_be_sparse and rests_on_pile(attribute, keys, root.count)
    if attribute.keying.is_crowded and dataset.sorts_crowds:
        attribute.variety = CROWDED
    if is_keyed(attribute, root) and not is_thinned:
        spread_keys(attribute, keys, root.count)
        return 0
    if not has_ranks(root):
        attribute.twins = <uint8_t*>arena.reserve_zeros(root.count // 8 + 1)
    if is_thinned:
        drop_pile(attribute, root, keys, pairs)
    else:
        attribute.has_many_ties = sort_list(attribute, root, keys, pairs)
    return 0


cdef int tabulate_terms(Dataset dataset, Measure* measure) except -1:
    """Give the measure the tables that spare it logarithms and divisions, if it will use them."""
    cdef Py_ssize_t index, count = min(dataset.row_count + 1, <Py_ssize_t>MOST_WHOLE_LOGS)
    cdef double term = 0, following
    cdef double* table
    cdef double* sizes
    if measure.criterion == ENTROPY:
        table = dataset.arena.doubles(count)
        for index in range(count):
            table[index] = x_log_x(measure, index)
        measure.whole_logs, measure.whole_log_count = table, count
    if dataset.root.weights == NULL and (measure.criterion == ENTROPY or dataset.class_count > 2):
        measure.term_steps = table = dataset.arena.doubles(dataset.row_count)
        measure.size_terms = sizes = dataset.arena.doubles(dataset.row_count + 1)
        for index in range(dataset.row_count):
            following = class_term(measure, index + 1)
            table[index], term = following - term, following
            sizes[index + 1] = following if measure.criterion == ENTROPY else 1.0 / (index + 1)
    return 0


cdef int lay_out_root(Dataset dataset, const double[:] fractions) except -1:
    cdef Py_ssize_t row, count = dataset.row_count
    dataset.divides_rows = fractions is not None
    if dataset.divides_rows and len(fractions) != count:
        raise ValueError("There must be one fraction for each row.")
    dataset.root = dataset.new_sample(count, dataset.arena)
    dataset.all_positions = <uint32_t*>dataset.arena.reserve(count * sizeof(uint32_t))
    for row in range(count):
        dataset.root.rows[row] = dataset.all_positions[row] = row
    for row in range(count if dataset.root.weights != NULL else 0):
        dataset.root.weights[row] = 1 if dataset.weights == NULL else dataset.weights[row]
        if dataset.divides_rows:
            dataset.root.weights[row] *= fractions[row]
    return 0
