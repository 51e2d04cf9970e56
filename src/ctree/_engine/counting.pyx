"""Count a column's rows at a node into a table, from distinct value to statistics."""

cimport cython
from libc.stdint cimport int32_t, uint16_t

from ctree._engine.packing cimport Codes, code_at, codes_of
from ctree._engine.runs cimport group_above_pile, group_sorted, group_sparse_codes
from ctree._engine.sample cimport (
    TILE_ROWS, add_row, is_sorted, take_part, tile_count, tile_length, width_of,
)

ctypedef fused Count:
    uint32_t
    double

cdef enum:
    COPIES = 4
    ROWS_PER_COPIED_CELL = 16

# Multiplied by a power of two, this de Bruijn sequence has different top six bits for each.
cdef uint64_t DE_BRUIJN = 0x03F79D71B4CB0A89ULL
cdef unsigned char[64] EXPONENTS
for exponent in range(64):
    EXPONENTS[(DE_BRUIJN << <int>exponent) >> 58] = exponent

for bits in (5, 6, 10):
    for field in range(min(64 // bits, <int>MOST_PACKED_CLASSES)):
        FIELD_ONES[bits][field] = <uint64_t>1 << <int>(bits * field)


@cython.final
cdef class Counter:
    """One thread's means of making tables."""

    def __cinit__(self, Py_ssize_t most_codes, Py_ssize_t width, Py_ssize_t most_sorted_rows):
        cdef Py_ssize_t cells = (most_codes + 1) * width
        cdef Py_ssize_t longest = max(most_codes, most_sorted_rows, 2) + 1
        self.arena, self.code_room = Arena(), most_codes + 1
        self.tallies = <uint32_t*>self.arena.reserve_zeros(2 * cells * sizeof(uint32_t))
        self.sums = <double*>self.arena.reserve_zeros(cells * sizeof(double))
        self.code_bits = <uint64_t*>self.arena.reserve_zeros((most_codes // 64 + 1) * 8)
        self.word_bits = <uint64_t*>self.arena.reserve_zeros((most_codes // 4096 + 1) * 8)
        self.present = <uint32_t*>self.arena.reserve((most_codes + 1) * sizeof(uint32_t))
        self.rest = self.arena.doubles(width)
        self.table.values = self.arena.doubles(longest)
        self.table.statistics = self.arena.doubles(longest * width)

    cdef const Table* tabulate(
        self, const Attribute* attribute, const Sample* sample, const uint32_t* entries,
        const double* total,
    ) noexcept nogil:
        if attribute.is_sparse and attribute.values == NULL:
            group_above_pile(&self.table, attribute, sample, entries, total, self.rest)
        elif attribute.is_sparse:
            group_sparse_codes(&self.table, attribute, sample, entries, total, self.rest)
        elif is_sorted(attribute, sample):
            group_sorted(&self.table, attribute, sample, entries, sample.count)
        else:
            tabulate_codes(self, attribute, sample)
        return &self.table

    cdef Counts start(
        self, const Sample* sample, Py_ssize_t value_count, bint has_pile
    ) noexcept nogil:
        cdef Counts counts = Counts(NULL, 0, self.sums, width_of(sample), 0)
        cdef Py_ssize_t code_count = value_count + 1
        if sample.count > (1 if has_pile else ROWS_PER_COPIED_CELL) * code_count * counts.width:
            counts.codes_per_copy = code_count if COPIES * code_count <= self.code_room else 0
        if sample.labels != NULL and sample.weights == NULL:
            counts.tallies = self.tallies
            while 1 << counts.label_bits < sample.class_count:
                counts.label_bits += 1
        return counts

    cdef void add(
        self, Counts counts, const Sample* sample, Py_ssize_t tile, uint32_t* codes
    ) noexcept nogil:
        cdef size_t position, code
        cdef Sample part
        take_part(&part, sample, tile * TILE_ROWS, tile_length(sample.count, tile))
        if counts.tallies != NULL:
            tally_labels(part.labels, part.count, codes, counts)
        elif part.labels == NULL:
            sum_targets(part, codes, <Moments*>counts.sums, counts.codes_per_copy)
        else:
            for position in range(<size_t>part.count):
                code = codes[position] + position % COPIES * counts.codes_per_copy
                add_row(&part, position, counts.sums + code * counts.width)

    cdef const Table* finish(
        self, Counts counts, const double* values, Py_ssize_t value_count
    ) noexcept nogil:
        if counts.tallies == NULL:
            merge_copies(counts.sums, counts.codes_per_copy * counts.width)
        else:
            merge_copies(counts.tallies, counts.codes_per_copy << counts.label_bits)
        write_table(&self.table, counts, values, NULL, value_count, value_count)
        return &self.table


cdef struct Moments:
    # A target's statistics. Named, they are added two at a time.
    double rows
    double weight
    double total
    double squares


cdef inline void tabulate_codes(
    Counter counter, const Attribute* attribute, const Sample* sample
) noexcept nogil:
    cdef Codes codes = codes_of(attribute, sample)
    cdef Py_ssize_t value_count = attribute.value_count, count
    cdef Counts counts = counter.start(sample, value_count, False)
    add_packed(counter, counts, sample, codes)
    if sample.count >= 2 * value_count:
        counter.finish(counts, attribute.values, value_count)
    else:  # too few rows for there to be copies
        count = list_present(counter, codes, sample.count, value_count)
        write_table(&counter.table, counts, attribute.values, counter.present, count, value_count)


cdef inline void add_packed(
    Counter counter, Counts counts, const Sample* sample, Codes codes
) noexcept nogil:
    cdef uint32_t[TILE_ROWS] unpacked
    cdef Py_ssize_t tile, index
    for tile in range(tile_count(sample.count)):
        for index in range(tile_length(sample.count, tile)):
            unpacked[index] = code_at(codes, tile * TILE_ROWS + index)
        counter.add(counts, sample, tile, unpacked)


cdef inline void write_table(
    Table* result, Counts counts, const double* values, const uint32_t* codes, Py_ssize_t count,
    Py_ssize_t gap_code,
) noexcept nogil:
    """Withdraw the counts of some codes, or for NULL of the first so many, and then the gaps'."""
    cdef Table table = Table(0, result.values, result.statistics)
    cdef Py_ssize_t index, code
    for index in range(count):
        code = index if codes == NULL else <Py_ssize_t>codes[index]
        table.values[table.count] = values[code]
        table.count += withdraw(counts, code, table.statistics + table.count * counts.width)
    withdraw(counts, gap_code, table.statistics + table.count * counts.width)
    result.count = table.count


cdef inline void tally_labels(
    const uint16_t* labels, Py_ssize_t count, uint32_t* cells, Counts counts
) noexcept nogil:
    """Turn the codes into cells first, which the compiler can do several at a time."""
    cdef Py_ssize_t index, turn, copy_size = counts.codes_per_copy << counts.label_bits
    for index in range(count):
        cells[index] = cells[index] << counts.label_bits | labels[index]
    for index in range(count // COPIES):
        for turn in range(COPIES):
            (counts.tallies + turn * copy_size)[cells[index * COPIES + turn]] += 1
    for index in range(count - count % COPIES, count):
        counts.tallies[cells[index]] += 1


cdef inline void sum_targets(
    Sample sample, const uint32_t* codes, Moments* sums, Py_ssize_t copy_size
) noexcept nogil:
    cdef Py_ssize_t position
    cdef double weight, target
    cdef Moments* cell
    for position in range(sample.count):
        weight, target = weight_at(&sample, position), sample.targets[position]
        cell = sums + codes[position] + <size_t>position % COPIES * copy_size
        cell.rows += 1
        cell.weight += weight
        cell.total += weight * target
        cell.squares += weight * target * target


cdef inline void merge_copies(Count* first, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t turn, index
    for turn in range(1, COPIES):
        for index in range(size):
            first[index] += first[turn * size + index]
            first[turn * size + index] = 0


cdef inline bint withdraw(Counts counts, Py_ssize_t code, double* statistics) noexcept nogil:
    """Move a code's counts out, leaving zeros, and say if there were any."""
    cdef Py_ssize_t index, rows = 0
    cdef double* sums = counts.sums + code * counts.width
    cdef uint32_t* tallies
    if counts.tallies == NULL:
        for index in range(counts.width):
            statistics[index], sums[index] = sums[index], 0
        return statistics[ROWS] > 0
    tallies = counts.tallies + (code << counts.label_bits)
    for index in range(counts.width - CLASSES):
        rows += tallies[index]
        statistics[CLASSES + index], tallies[index] = <int32_t>tallies[index], 0
    statistics[ROWS] = statistics[WEIGHT] = rows
    return rows > 0


cdef Py_ssize_t list_present(
    Counter counter, Codes codes, Py_ssize_t count, Py_ssize_t gap_code
) noexcept nogil:
    """List the known codes that occur, and return how many. A bitmap orders them with no sort."""
    cdef Py_ssize_t position, block, word, found = 0
    cdef uint64_t* code_bits = counter.code_bits
    cdef uint64_t words = 0, bits
    for position in range(count):
        word = code_at(codes, position) >> 6
        code_bits[word] |= <uint64_t>1 << (code_at(codes, position) & 63)
        if gap_code < 4096:
            words |= <uint64_t>1 << word
        else:
            counter.word_bits[word >> 6] |= <uint64_t>1 << (word & 63)
    for block in range((gap_code >> 12) + 1):
        words, counter.word_bits[block] = words | counter.word_bits[block], 0
        while words:
            word = block * 64 + take_lowest_bit(&words)
            bits, code_bits[word] = code_bits[word], 0
            while bits:
                counter.present[found] = word * 64 + take_lowest_bit(&bits)
                found += 1
    return found - (found > 0 and counter.present[found - 1] == gap_code)


cdef inline Py_ssize_t take_lowest_bit(uint64_t* bits) noexcept nogil:
    cdef uint64_t lowest = bits[0] & (~bits[0] + 1)
    bits[0] ^= lowest
    return EXPONENTS[(lowest * DE_BRUIJN) >> 58]
