"""Index a column that has few values: each row gets the rank of its value, with no sort of rows."""

from libc.math cimport NAN, isnan
from libc.stdint cimport uint64_t
from libc.stdlib cimport free, qsort
from libc.string cimport memcpy, memset

from ctree._engine.columns cimport Column, read_cell
from ctree._engine.memory cimport allocate
from ctree._engine.nodes cimport LEVELS, THRESHOLD
from ctree._engine.sample cimport TILE_ROWS, end_sparse, is_short, list_of

cdef enum:
    GROUP_COLUMNS = 8  # as many float64 as share a cache line


cdef struct Found:
    double value
    uint32_t arrival  # 1 for the first value found, and so on; 0 stands for a gap


cdef struct Coding:
    Attribute* attribute
    uint32_t* codes
    Found* slots  # a hash table
    int slot_bits
    Py_ssize_t most_values
    Py_ssize_t found


cdef int refuse_level(double value) except -1 with gil:
    raise ValueError(f"The encoded level {value} is not one of the column's levels.")


cdef int code_levels(
    Attribute* attribute, Py_ssize_t level_count, uint32_t* codes, Py_ssize_t count, Arena arena
) except -1 nogil:
    cdef Column column = attribute.source[0]
    cdef Py_ssize_t index
    cdef double value
    for index in range(count):
        value = read_cell(&column, index)
        if 0 <= value < level_count:
            codes[index] = <int>value
        elif isnan(value):
            codes[index] = level_count
            attribute.has_gaps = True
        else:
            refuse_level(value)
    reserve_values(attribute, level_count, arena)
    for index in range(level_count):
        attribute.values[index] = index
    return 0


cdef int code_numbers(
    Attribute* attributes, const Sample* root, Py_ssize_t first, Py_ssize_t last,
    Py_ssize_t most_values, Arena arena, Watch watch,
) except -1 nogil:
    cdef Coding[GROUP_COLUMNS] codings
    cdef Py_ssize_t count
    cdef int slot_bits = 2
    while (1 << slot_bits) < 4 * most_values:
        slot_bits += 1
    cdef size_t size = sizeof(Found) << slot_bits
    cdef char* memory = <char*>allocate(min(last - first, <Py_ssize_t>GROUP_COLUMNS) * size)
    try:
        while first < last:
            count = 0
            while first < last and count < GROUP_COLUMNS:
                if attributes[first].shape == THRESHOLD:
                    codings[count] = Coding(
                        &attributes[first], list_of(root, first),
                        <Found*>memset(memory + count * size, 0, size), slot_bits, most_values, 0,
                    )
                    count += 1
                first += 1
            code_group(codings, count, root.count, arena, watch)
    finally:
        free(memory)
    return 0


cdef int code_group(
    Coding* codings, Py_ssize_t count, Py_ssize_t row_count, Arena arena, Watch watch
) except -1 nogil:
    """Take some columns through the rows together, so that a row-major table is read only once."""
    cdef Py_ssize_t index, start = 0
    while start < row_count and count:
        for index in reversed(range(count)):
            if not find_values(&codings[index], start, min(start + TILE_ROWS, row_count)):
                count -= 1
                codings[index] = codings[count]
        watch.tick(count * TILE_ROWS)
        start += TILE_ROWS
    for index in range(count):
        reserve_values(codings[index].attribute, codings[index].found, arena)
        rank_values(codings[index].attribute, codings[index].slots, codings[index].codes, row_count)
    return 0


cdef int reserve_values(Attribute* attribute, Py_ssize_t count, Arena arena) except -1 nogil:
    attribute.values = arena.doubles(count + 1)
    attribute.values[count] = NAN
    attribute.value_count = count
    attribute.variety = count if attribute.shape != LEVELS and is_short(count) else 0
    return 0


cdef bint find_values(Coding* coding, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    """Code rows by when their value first arrived. Give up if too many do."""
    cdef Column column = coding.attribute.source[0]
    cdef Found* slots = coding.slots
    cdef uint32_t* codes = coding.codes
    cdef Py_ssize_t row
    cdef size_t slot, mask = (<size_t>1 << coding.slot_bits) - 1
    cdef size_t stride = mask // 3 | 1  # odd, to reach every slot; long, to leave a crowd at once
    cdef double value, whole_limit = 2 * coding.most_values
    for row in range(start, end):
        value = read_cell(&column, row) + 0.0  # makes -0.0 the same as 0.0
        if isnan(value):
            codes[row] = 0
            coding.attribute.has_gaps = True
            continue
        if 0 <= value < whole_limit and value == <int>value:
            slot = <int>value  # small whole numbers then lie side by side in the cache
        else:
            slot = scramble(value) >> (64 - coding.slot_bits)
        while slots[slot].value != value and slots[slot].arrival:
            slot = (slot + stride) & mask
        if not slots[slot].arrival:
            coding.found += 1
            if coding.found > coding.most_values:
                return False
            slots[slot] = Found(value, coding.found)
        codes[row] = slots[slot].arrival
    return True


cdef inline uint64_t scramble(double value) noexcept nogil:
    cdef uint64_t bits
    memcpy(&bits, &value, sizeof(bits))
    return (bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15ULL


cdef void rank_values(
    Attribute* attribute, Found* slots, uint32_t* codes, Py_ssize_t count
) noexcept nogil:
    """Replace the order of arrival by the order of value."""
    cdef Py_ssize_t index, packed = 0, slot = 0
    while packed < attribute.value_count:
        slots[packed] = slots[slot]
        packed += slots[slot].arrival != 0
        slot += 1
    qsort(slots, packed, sizeof(Found), compare_values)
    cdef uint32_t* ranks = <uint32_t*>(slots + packed)  # most slots are spare
    ranks[0] = packed
    for index in range(packed):
        attribute.values[index] = slots[index].value
        ranks[slots[index].arrival] = index
    for index in range(count):
        codes[index] = ranks[codes[index]]


cdef void thin_out(Attribute* attribute, uint32_t* codes, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t position, length = 0
    cdef uint32_t ones = 0, is_rare
    if attribute.values == NULL or attribute.value_count > 2 or attribute.has_gaps:
        return
    for position in range(count):
        ones += codes[position]
    cdef uint32_t common_code = ones > count // 2
    for position in range(count):
        is_rare, codes[length] = codes[position] ^ common_code, position
        length += is_rare
    end_sparse(codes, length, count)
    attribute.is_sparse, attribute.rare_code, attribute.variety = True, not common_code, 0


cdef int compare_values(const void* first, const void* second) noexcept nogil:
    return 1 if (<const Found*>first).value > (<const Found*>second).value else -1
