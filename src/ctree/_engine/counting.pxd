# From rows to the additive statistics that impurity.pxd describes.

cimport cython
from libc.math cimport isnan
from libc.stdint cimport uint32_t, uint64_t

from ctree._engine.columns cimport read_cell
from ctree._engine.impurity cimport CLASSES, ROWS, SQUARES, SUM, WEIGHT
from ctree._engine.memory cimport Arena
from ctree._engine.sample cimport (
    SHORT_BITS, Attribute, Sample, has_ranks, position_mask, ranks_as_gap, weight_at,
)


cdef struct Table:
    Py_ssize_t count  # of the distinct known values present
    double* values  # ascending
    double* statistics  # of each value's rows, and then of the gaps


cdef struct Counts:
    # By code. Unweighted classes are tallied as integers, which add sooner; else this is NULL.
    uint32_t* tallies
    int label_bits  # each code has room for two to this power of tallies
    double* sums
    Py_ssize_t width
    # Adding to a cell waits for the last addition to it, and neighbouring rows often share their
    # value. So if the table is small, rows take turns among copies of it. Or else this is 0.
    Py_ssize_t codes_per_copy


@cython.final
cdef class Counter:
    cdef Table table
    # Indexed by code, and all zero between calls, so a small node pays only for what it touches.
    cdef Py_ssize_t code_room
    cdef uint32_t* tallies
    cdef double* sums
    cdef uint64_t* code_bits
    cdef uint64_t* word_bits  # which words of code_bits are in use
    cdef uint32_t* present
    cdef double* rest  # the statistics of the rows that a sparse list leaves out
    cdef Arena arena

    # `total` is the statistics of the whole sample. The table holds until the next call.
    cdef const Table* tabulate(
        self, const Attribute* attribute, const Sample* sample, const uint32_t* entries,
        const double* total,
    ) noexcept nogil
    # The same in steps, for codes that are worked out a tile at a time. `add` uses them up.
    cdef Counts start(
        self, const Sample* sample, Py_ssize_t value_count, bint has_pile
    ) noexcept nogil
    cdef void add(
        self, Counts counts, const Sample* sample, Py_ssize_t tile, uint32_t* codes
    ) noexcept nogil
    cdef const Table* finish(
        self, Counts counts, const double* values, Py_ssize_t value_count
    ) noexcept nogil


cdef enum:
    MOST_PACKED_CLASSES = 12

# By width of field and by field: the integer with a 1 in that field.
cdef uint64_t[11][MOST_PACKED_CLASSES] FIELD_ONES


cdef inline double value_at(
    const Attribute* attribute, const Sample* sample, uint32_t position
) noexcept nogil:
    return read_cell(attribute.source, sample.rows[position])


cdef inline double sorted_value(
    const Attribute* attribute, const Sample* sample, uint32_t entry
) noexcept nogil:
    if attribute.values == NULL:
        return value_at(attribute, sample, entry & position_mask(sample))
    return attribute.values[entry >> SHORT_BITS]


cdef inline bint is_gap(
    const Attribute* attribute, const Sample* sample, uint32_t entry
) noexcept nogil:
    if has_ranks(sample):
        return ranks_as_gap(attribute, entry)
    return isnan(value_at(attribute, sample, entry))


cdef inline Py_ssize_t count_known(
    const Attribute* attribute, const Sample* sample, const uint32_t* entries
) noexcept nogil:
    """Return how many entries of a sorted list come before its gaps."""
    cdef Py_ssize_t low = 0, high = sample.count, middle = high - 1
    if not attribute.has_gaps:
        return high
    while low < high:
        if is_gap(attribute, sample, entries[middle]):
            high = middle
        else:
            low = middle + 1
        middle = high - 1 - (high - low) // 4  # gaps are mostly few
    return high


cdef inline void add_rows(
    const Sample* sample, const uint32_t* entries, Py_ssize_t count, double* statistics
) noexcept nogil:
    """Add the rows of some of a sorted list. Sums are kept in registers wherever they fit."""
    statistics[ROWS] += count
    if sample.labels == NULL:
        add_targets(sample, entries, count, statistics)
    elif sample.class_count == 2:
        add_two_labels(sample, entries, count, statistics)
    elif sample.weights == NULL and sample.class_count <= MOST_PACKED_CLASSES:
        add_packed_labels(sample, entries, count, statistics)
    else:
        add_labels(sample, entries, count, statistics)


cdef inline void add_targets(
    const Sample* sample, const uint32_t* entries, Py_ssize_t count, double* statistics
) noexcept nogil:
    cdef uint32_t mask = position_mask(sample)
    cdef double weight, target, total_weight = 0, total = 0, squares = 0
    cdef Py_ssize_t index, position
    for index in range(count):
        position = entries[index] & mask
        weight, target = weight_at(sample, position), sample.targets[position]
        total_weight += weight
        total += weight * target
        squares += weight * target * target
    statistics[WEIGHT] += total_weight
    statistics[SUM] += total
    statistics[SQUARES] += squares


cdef inline void add_two_labels(
    const Sample* sample, const uint32_t* entries, Py_ssize_t count, double* statistics
) noexcept nogil:
    cdef uint32_t mask = position_mask(sample)
    cdef double weight, first = 0, second = 0
    cdef Py_ssize_t index, second_count = 0
    if sample.weights == NULL:
        for index in range(count):
            second_count += sample.labels[entries[index] & mask]
        first, second = count - second_count, second_count
    else:
        for index in range(count):
            weight = sample.weights[entries[index] & mask] * sample.labels[entries[index] & mask]
            first += sample.weights[entries[index] & mask] - weight
            second += weight
    statistics[WEIGHT] += first + second
    statistics[CLASSES] += first
    statistics[CLASSES + 1] += second


cdef inline void add_labels(
    const Sample* sample, const uint32_t* entries, Py_ssize_t count, double* statistics
) noexcept nogil:
    cdef uint32_t mask = position_mask(sample)
    cdef double weight, total_weight = 0
    cdef Py_ssize_t index
    for index in range(count):
        weight = weight_at(sample, entries[index] & mask)
        total_weight += weight
        statistics[CLASSES + sample.labels[entries[index] & mask]] += weight
    statistics[WEIGHT] += total_weight


cdef inline void add_packed_labels(
    const Sample* sample, const uint32_t* entries, Py_ssize_t count, double* statistics
) noexcept nogil:
    """Count all classes in the bit fields of one integer, emptying it before a field overflows."""
    cdef uint32_t mask = position_mask(sample)
    cdef int bits = 10 if sample.class_count <= 6 else 6 if sample.class_count <= 10 else 5
    cdef const uint64_t* ones = FIELD_ONES[bits]
    cdef Py_ssize_t index, start = 0, end, field_limit = (1 << bits) - 1
    cdef uint64_t fields
    statistics[WEIGHT] += count
    while start < count:
        end, fields = min(start + field_limit, count), 0
        for index in range(start, end):
            fields += ones[sample.labels[entries[index] & mask]]
        for index in range(sample.class_count):
            statistics[CLASSES + index] += <Py_ssize_t>(fields & field_limit)
            fields >>= bits
        start = end
