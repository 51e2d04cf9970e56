"""Find one column's best split at a node, whatever its shape and however it is indexed."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from ctree._engine.attaching cimport attach_test, list_levels
from ctree._engine.counting cimport add_rows, count_known
from ctree._engine.impurity cimport WEIGHT, clear, subtract, x_log_x
from ctree._engine.judging cimport LEARN, place_whole, whole_to_divide
from ctree._engine.levels cimport Ranked, search_levels
from ctree._engine.nodes cimport LEVELS, THRESHOLD
from ctree._engine.sample cimport GAP_KEY, is_keyed, is_sorted, position_mask
from ctree._engine.scanning cimport MOST_BLOCKS, Run, SortedRows, begin
from ctree._engine.screening cimport equip_screen
from ctree._engine.sparse cimport sparse_length
from ctree._engine.thresholds cimport Ascending, search_threshold


@cython.final
cdef class Searcher:
    """One thread's means of searching."""

    def __cinit__(self, Py_ssize_t most_values, Py_ssize_t width, Py_ssize_t most_rows):
        cdef Py_ssize_t block_count = min(most_rows, <Py_ssize_t>MOST_BLOCKS)
        cdef Py_ssize_t group_count = most_values + 1
        self.counter = Counter(most_values, width, 0)
        self.arena = Arena()
        self.gaps, self.pile = self.arena.doubles(width), self.arena.doubles(width)
        place_whole(&self.known, self.arena.doubles(3 * width), width)
        self.scan.before = self.arena.doubles(width)
        self.scan.low = self.arena.doubles(width)
        self.scan.high = self.arena.doubles(width)
        equip_screen(&self.scan.screen, self.arena, most_rows, width)
        self.scan.bounds = self.arena.doubles(block_count)
        self.scan.prefixes = self.arena.doubles((block_count + 1) * width)
        self.grouping.branches = <int32_t*>self.arena.reserve_zeros(group_count * sizeof(int32_t))
        self.grouping.ranking = <Ranked*>self.arena.reserve(group_count * sizeof(Ranked))
        self.grouping.order = <uint32_t*>self.arena.reserve(group_count * sizeof(uint32_t))

    cdef void search_column(
        self, const Judge* judge, const Attribute* attribute, const Sample* sample,
        const uint32_t* entries, double bar, Candidate* best,
    ) noexcept nogil:
        cdef const Table* table
        if is_sorted(attribute, sample):
            search_sorted(self, judge, attribute, sample, entries, bar, best)
        elif is_keyed(attribute, sample):
            search_keyed(self, judge, attribute, sample, entries, bar, best)
        elif attribute.values == NULL:
            search_above_pile(self, judge, attribute, sample, entries, bar, best)
        else:
            table = self.counter.tabulate(attribute, sample, entries, judge.whole.total)
            self.search_table(judge, attribute.shape, table, bar, best)

    cdef const double* bound_column(
        self, const Judge* judge, const Attribute* attribute, const Sample* sample,
        const uint32_t* keys, double bar,
    ) noexcept nogil:
        self.scan.judge = judge
        cdef const double* gaps = self.sieve.count(&self.scan, attribute, sample, keys)
        self.sifted = whole_to_divide(judge, gaps, &self.known)
        begin(&self.scan, &self.sifted, bar)
        self.sieve.bound(&self.scan, gaps)
        return gaps

    cdef void search_table(
        self, const Judge* judge, Shape shape, const Table* table, double bar, Candidate* best
    ) noexcept nogil:
        cdef const double* gaps = table.statistics + table.count * judge.measure.width
        search(self, judge, shape, Ascending(table, NULL, gaps, False), bar, best)

    cdef int write_split(
        self, Node* node, const Judge* judge, Py_ssize_t column, Shape shape, const Table* table,
        Candidate* best, Arena arena,
    ) except -1 nogil:
        if shape == LEVELS:
            self.search_table(judge, shape, table, -INFINITY, best)
        attach_test(node, judge, column, shape, best, arena)
        if shape == LEVELS:
            list_levels(node.tests, table.values, self.grouping.branches, table.count, arena)
        return 0


cdef inline void search_sorted(
    Searcher searcher, const Judge* judge, const Attribute* attribute, const Sample* sample,
    const uint32_t* positions, double bar, Candidate* best,
) noexcept nogil:
    cdef Py_ssize_t known = count_known(attribute, sample, positions)
    cdef Run run = Run(0, known, NULL)
    cdef SortedRows rows = SortedRows(attribute, sample, positions, known, &run, 1, False)
    # Without gaps only the row count and weight are read, and classes may be many.
    clear(searcher.gaps, judge.measure.width if attribute.has_gaps else WEIGHT + 1)
    if known < sample.count:
        add_rows(sample, positions + known, sample.count - known, searcher.gaps)
    search(searcher, judge, THRESHOLD, Ascending(NULL, &rows, searcher.gaps, True), bar, best)


cdef inline void search_above_pile(
    Searcher searcher, const Judge* judge, const Attribute* attribute, const Sample* sample,
    const uint32_t* entries, double bar, Candidate* best,
) noexcept nogil:
    cdef Py_ssize_t length = sparse_length(entries, sample.count), width = judge.measure.width
    cdef Run run = Run(0, length, searcher.pile)
    cdef SortedRows rows = SortedRows(attribute, sample, entries, length, &run, 1, True)
    clear(searcher.gaps, WEIGHT + 1)
    clear(searcher.pile, width)
    if length < sample.count:
        add_rows(sample, entries, length, searcher.pile)
        subtract(searcher.pile, judge.whole.total, searcher.pile, width)
    search(searcher, judge, THRESHOLD, Ascending(NULL, &rows, searcher.gaps, False), bar, best)


cdef void search_keyed(
    Searcher searcher, const Judge* judge, const Attribute* attribute, const Sample* sample,
    const uint32_t* keys, double bar, Candidate* best,
) noexcept nogil:
    cdef const double* gaps = searcher.bound_column(judge, attribute, sample, keys, bar)
    cdef SortedRows rows = searcher.sieve.sift(&searcher.scan, attribute, sample, keys)
    search(searcher, judge, THRESHOLD, Ascending(NULL, &rows, gaps, False), searcher.scan.bar, best)
    best.kept_count = rows.count
    best.low_key = GAP_KEY - 1  # if the split parts the gaps from all the rest
    if best.gain > -INFINITY and best.low_count < rows.count:
        best.low_key = keys[rows.entries[best.low_count - 1] & position_mask(sample)]


cdef inline void search(
    Searcher searcher, const Judge* judge, Shape shape, Ascending column, double bar,
    Candidate* best,
) noexcept nogil:
    cdef Whole whole = whole_to_divide(judge, column.gaps, &searcher.known)
    searcher.scan.judge = judge
    best.gain, best.missing_weight = -INFINITY, column.gaps[WEIGHT]
    if shape == LEVELS:
        search_levels(&searcher.scan, whole, column.table, &searcher.grouping, bar, best)
    else:
        search_threshold(&searcher.scan, whole, &column, bar, best)
    if judge.rules.needs_split_cost and best.gain > -INFINITY:
        # So far it holds Σ w·log w over the branches. Gaps that were not placed count as one more.
        if judge.rules.missing != LEARN:
            best.split_cost += x_log_x(&judge.measure, best.missing_weight)
        best.split_cost = x_log_x(&judge.measure, judge.whole.total[WEIGHT]) - best.split_cost
