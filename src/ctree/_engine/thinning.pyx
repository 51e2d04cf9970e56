"""Choose the columns whose lists are to be sparse, and make those lists."""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

from ctree._engine.columns cimport cell_size_of, read_cell
from ctree._engine.radix cimport pair_of
from ctree._engine.sample cimport GAP_KEY
from ctree._engine.sorting cimport sort_rows
from ctree._engine.sparse cimport end_sparse

cdef enum:
    MOST_UNCOMMON_PROBES = 16  # with more, it is quicker to count every row's code

cdef double LEAST_PILE_SHARE = 0.5  # with less, bins are quicker

ctypedef fused Cell:
    uint8_t
    uint32_t
    uint64_t


cdef Common find_common(const Column* column, Py_ssize_t count) noexcept nogil:
    """A gap equals nothing, so it is never common. Of only two values, either may be."""
    cdef double[PROBES] values
    cdef Py_ssize_t index, uncommon_count = 0
    for index in range(PROBES):
        values[index] = read_cell(column, probed_row(index, count))
    cdef Py_ssize_t leader = find_majority(values)
    cdef double common = values[leader]
    for index in range(PROBES):
        values[uncommon_count] = values[index]
        uncommon_count += values[index] != common
    if uncommon_count <= MOST_UNCOMMON_PROBES or are_equal(values, uncommon_count):
        return Common(common, probed_row(leader, count))
    return Common(0, -1)


cdef inline Py_ssize_t find_majority(const double* values) noexcept nogil:
    """Return a probe whose value most share, if there is one, by Boyer and Moore's vote."""
    cdef Py_ssize_t index, leader = 0, lead = 0
    for index in range(PROBES):
        leader = leader if lead else index
        lead += 1 if index == leader or values[index] == values[leader] else -1
    return leader


cdef inline bint are_equal(const double* values, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(count):
        if values[index] != values[0]:
            return False
    return True


cdef Py_ssize_t read_uncommon(
    const Column* column, Common common, Py_ssize_t start, Py_ssize_t end, uint32_t* rows,
    double* values,
) noexcept nogil:
    """Comparing bytes passes over most rows unconverted, but not -0.0 where 0.0 is common."""
    cdef const char* cell = column.start + common.row * column.stride
    cdef Py_ssize_t index, unlike_count, count = 0
    if cell_size_of(column) == 1:
        unlike_count = list_unlike(column[0], (<const uint8_t*>cell)[0], start, end, rows)
    elif cell_size_of(column) == 4:
        unlike_count = list_unlike(column[0], (<const uint32_t*>cell)[0], start, end, rows)
    else:
        unlike_count = list_unlike(column[0], (<const uint64_t*>cell)[0], start, end, rows)
    for index in range(unlike_count):
        rows[count], values[count] = rows[index], read_cell(column, rows[index])
        count += values[count] != common.value
    return count


cdef inline Py_ssize_t list_unlike(
    Column column, Cell common, Py_ssize_t start, Py_ssize_t end, uint32_t* rows
) noexcept nogil:
    cdef Py_ssize_t row, count = 0
    for row in range(start, end):
        rows[count] = row
        count += (<const Cell*>(column.start + row * column.stride))[0] != common
    return count


cdef int finish_sparse(
    const Sample* root, uint32_t* entries, uint32_t* codes, Py_ssize_t length,
    Py_ssize_t code_count, Arena scratch,
) except -1 nogil:
    cdef Py_ssize_t index
    cdef uint32_t differences = 0
    cdef int shift = root.position_bits
    for index in range(length):
        entries[index] |= codes[index] << shift
        differences |= codes[index] ^ codes[0]
    if differences:  # a flag's entries share one code, and so are in order already
        memcpy(codes, entries, length * sizeof(uint32_t))
        sort_by_codes(codes, length, shift, code_count, entries, scratch)
    end_sparse(entries, length, root.count)
    return 0


cdef inline int sort_by_codes(
    const uint32_t* entries, Py_ssize_t length, int shift, Py_ssize_t code_count, uint32_t* target,
    Arena scratch,
) except -1 nogil:
    """Sort by counting. `sort_pairs` would take 16 bytes an entry, for a whole group of columns."""
    cdef uint32_t* places = <uint32_t*>scratch.reserve_zeros((code_count + 1) * sizeof(uint32_t))
    cdef Py_ssize_t index
    for index in range(length):
        places[(entries[index] >> shift) + 1] += 1
    for index in range(code_count):
        places[index + 1] += places[index]
    for index in range(length):
        target[places[entries[index] >> shift]] = entries[index]
        places[entries[index] >> shift] += 1
    return 0


cdef bint rests_on_pile(
    const Attribute* attribute, const uint32_t* keys, Py_ssize_t count
) noexcept nogil:
    cdef uint32_t pile_key = attribute.keying.pile_key, pile_count = 0, lower_count = 0
    cdef Py_ssize_t position
    if attribute.values != NULL or attribute.has_gaps or pile_key == GAP_KEY:
        return False
    for position in range(count):
        pile_count += keys[position] == pile_key
        lower_count += keys[position] < pile_key
    return not lower_count and pile_count >= LEAST_PILE_SHARE * count


cdef void drop_pile(
    Attribute* attribute, const Sample* root, uint32_t* keys, uint64_t* pairs
) noexcept nogil:
    cdef uint32_t pile_key = attribute.keying.pile_key
    cdef Py_ssize_t position, length = 0
    for position in range(root.count):
        pairs[length] = pair_of(keys[position], position)
        length += keys[position] != pile_key
    sort_rows(attribute, root, pairs, length, keys)
    end_sparse(keys, length, root.count)
    attribute.is_sparse, attribute.variety = True, 0
