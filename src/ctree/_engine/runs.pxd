# Tables from sorted and sparse lists, in which each value's rows are one run of entries.
#
# `total` is the statistics of the whole sample. `rest` is room for those of the rows that a sparse
# list leaves out.

from libc.stdint cimport uint32_t
from libc.string cimport memmove

from ctree._engine.counting cimport Table, add_rows, count_known, sorted_value
from ctree._engine.impurity cimport ROWS, clear, copy, subtract
from ctree._engine.sample cimport Attribute, Sample, add_row, position_mask, width_of
from ctree._engine.sparse cimport code_of, end_of_run, sparse_length


cdef inline void group_sorted(
    Table* table, const Attribute* attribute, const Sample* sample, const uint32_t* positions,
    Py_ssize_t count,
) noexcept nogil:
    cdef Py_ssize_t index, width = width_of(sample)
    cdef Py_ssize_t known = min(count_known(attribute, sample, positions), count)
    cdef double* statistics = table.statistics
    cdef double* values = table.values
    # Read in a loop of their own, the values' cache misses overlap.
    for index in range(known):
        values[index] = sorted_value(attribute, sample, positions[index])
    table.count = 0
    clear(statistics, width)
    for index in range(count):
        add_row(sample, positions[index] & position_mask(sample), statistics)
        if index >= known or not statistics[ROWS]:
            continue
        if index + 1 == known or values[index] != values[index + 1]:
            values[table.count] = values[index]
            table.count += 1
            statistics += width
            clear(statistics, width)


cdef inline void group_sparse_codes(
    Table* table, const Attribute* attribute, const Sample* sample, const uint32_t* entries,
    const double* total, double* rest,
) noexcept nogil:
    cdef Py_ssize_t start, end = 0, common_place = 0, width = width_of(sample)
    cdef Py_ssize_t length = sparse_length(entries, sample.count)
    cdef double* group = table.statistics
    cdef uint32_t code
    table.count = 0
    clear(group, width)
    copy(rest, total, width)
    while end < length:
        start, end = end, end_of_run(sample, entries, end, length)
        code = code_of(sample, entries[start])
        add_voters(sample, entries + start, end - start, group)
        subtract(rest, rest, group, width)
        if group[ROWS] and code < attribute.value_count:
            table.values[table.count] = attribute.values[code]
            table.count += 1
            common_place += code < attribute.common_code
            group += width
            clear(group, width)
    if rest[ROWS]:
        insert(table, common_place, attribute.values[attribute.common_code], rest, width)


cdef inline void group_above_pile(
    Table* table, const Attribute* attribute, const Sample* sample, const uint32_t* entries,
    const double* total, double* rest,
) noexcept nogil:
    cdef Py_ssize_t index, width = width_of(sample)
    group_sorted(table, attribute, sample, entries, sparse_length(entries, sample.count))
    copy(rest, total, width)
    for index in range(table.count):
        subtract(rest, rest, table.statistics + index * width, width)
    if rest[ROWS]:
        insert(table, 0, attribute.keying.pile_value, rest, width)


cdef inline void add_voters(
    const Sample* sample, const uint32_t* entries, Py_ssize_t count, double* statistics
) noexcept nogil:
    """Like `add_rows`, but a row that has no vote on surrogates, and so no weight, is no row."""
    cdef Py_ssize_t index
    if sample.weights == NULL:
        add_rows(sample, entries, count, statistics)
    else:
        for index in range(count):
            add_row(sample, entries[index] & position_mask(sample), statistics)


cdef inline void insert(
    Table* table, Py_ssize_t place, double value, const double* statistics, Py_ssize_t width
) noexcept nogil:
    cdef double* group = table.statistics + place * width
    cdef Py_ssize_t later_count = table.count - place
    memmove(table.values + place + 1, table.values + place, later_count * sizeof(double))
    memmove(group + width, group, (later_count + 1) * width * sizeof(double))  # with the gaps
    table.values[place] = value
    copy(group, statistics, width)
    table.count += 1
