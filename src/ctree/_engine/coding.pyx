"""Index a column that has few values: each row gets the rank of its value, with no sort of rows."""

from libc.math cimport NAN, isnan
from libc.stdlib cimport qsort

from ctree._engine.columns cimport BOOL, Column, preload, read_cells
from ctree._engine.lexicon cimport GAP_SLOT, Found, Lexicon, enter, list_values, open_lexicon
from ctree._engine.nodes cimport LEVELS, THRESHOLD
from ctree._engine.sample cimport TILE_ROWS, end_sparse, is_short, list_of, tile_count, tile_length

cdef enum:
    GROUP_COLUMNS = 64
    GROUP_ROWS = 128  # so few that their lines stay in the cache from one column to the next


cdef struct Coding:
    Attribute* attribute
    uint32_t* codes  # at first, the slots of the values in the lexicon
    Lexicon lexicon


cdef int refuse_level(double value) except -1 with gil:
    raise ValueError(f"The encoded level {value} is not one of the column's levels.")


cdef int code_levels(
    Attribute* attribute, Py_ssize_t level_count, uint32_t* codes, Py_ssize_t count, Arena arena
) except -1 nogil:
    cdef double[TILE_ROWS] values
    cdef Py_ssize_t tile, index
    cdef bint are_all_levels = attribute.source.cell_type == BOOL and level_count >= 2
    for tile in range(tile_count(count)):
        read_cells(attribute.source, tile * TILE_ROWS, tile_length(count, tile), values)
        for index in range(tile_length(count, tile)):
            if are_all_levels or 0 <= values[index] < level_count:
                codes[index] = <int>values[index]
            elif isnan(values[index]):
                codes[index], attribute.has_gaps = level_count, True
            else:
                refuse_level(values[index])
        codes += tile_length(count, tile)
    reserve_values(attribute, level_count, arena)
    for index in range(level_count):
        attribute.values[index] = index
    return 0


cdef int code_numbers(
    Attribute* attributes, const Sample* root, Py_ssize_t first, Py_ssize_t last,
    Py_ssize_t most_values, Arena arena, Watch watch,
) except -1:
    cdef Coding[GROUP_COLUMNS] codings
    cdef Py_ssize_t count, index
    cdef Arena scratch = Arena()
    with nogil:
        while first < last:
            count = 0
            while first < last and count < GROUP_COLUMNS:
                if attributes[first].shape == THRESHOLD:
                    codings[count].attribute = &attributes[first]
                    codings[count].codes = list_of(root, first)
                    open_lexicon(&codings[count].lexicon, most_values, scratch)
                    count += 1
                first += 1
            for index in range(find_values(codings, count, root.count, watch)):
                rank_values(&codings[index], root.count, arena, scratch)
            scratch.empty()
    return 0


cdef Py_ssize_t find_values(
    Coding* codings, Py_ssize_t count, Py_ssize_t row_count, Watch watch
) except -1 nogil:
    """Take some columns through the rows together, so that a row-major table is read only once.

    Drop those that turn out to have too many values, and return how many are left.
    """
    cdef Py_ssize_t index, start = 0, end
    while start < row_count and count:
        end = min(start + GROUP_ROWS, row_count)
        preload_rows(codings.attribute.source, start, end, count)
        for index in reversed(range(count)):
            if not find_in_tile(&codings[index], start, end):
                count -= 1
                codings[index] = codings[count]
        watch.tick(count * GROUP_ROWS)
        start += GROUP_ROWS
    return count


cdef inline void preload_rows(
    const Column* column, Py_ssize_t start, Py_ssize_t end, Py_ssize_t column_count
) noexcept nogil:
    """Preload a row-major table's rows, if so many of its columns are to be read that it pays."""
    if <Py_ssize_t>sizeof(double) < column.stride <= column_count * 2 * <Py_ssize_t>sizeof(double):
        preload(column.start + start * column.stride, (end - start - 1) * column.stride)


cdef inline bint find_in_tile(Coding* coding, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    cdef double[GROUP_ROWS] values
    read_cells(coding.attribute.source, start, end - start, values)
    return enter(&coding.lexicon, values, end - start, coding.codes + start)


cdef int rank_values(Coding* coding, Py_ssize_t count, Arena arena, Arena scratch) except -1 nogil:
    """Replace the slots by the order of their values, unless those are too many after all."""
    cdef Lexicon* lexicon = &coding.lexicon
    cdef Found* found = <Found*>scratch.reserve((lexicon.most_values + 1) * sizeof(Found))
    cdef Py_ssize_t index, value_count = list_values(lexicon, found)
    if value_count > lexicon.most_values:
        return 0
    qsort(found, value_count, sizeof(Found), compare_values)
    reserve_values(coding.attribute, value_count, arena)
    coding.attribute.has_gaps = lexicon.is_taken[GAP_SLOT]
    cdef uint32_t* ranks = <uint32_t*>scratch.reserve(lexicon.slot_count * sizeof(uint32_t))
    cdef uint32_t* codes = coding.codes
    ranks[<int>GAP_SLOT] = value_count
    for index in range(value_count):
        coding.attribute.values[index], ranks[found[index].slot] = found[index].value, index
    for index in range(count):
        codes[index] = ranks[codes[index]]
    return 0


cdef int reserve_values(Attribute* attribute, Py_ssize_t count, Arena arena) except -1 nogil:
    attribute.values = arena.doubles(count + 1)
    attribute.values[count] = NAN
    attribute.value_count, attribute.has_many_ties = count, True
    attribute.variety = count if attribute.shape != LEVELS and is_short(count) else 0
    return 0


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
