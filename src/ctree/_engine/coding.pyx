"""Index a column that has few values: each row gets the rank of its value, with no sort of rows."""

from libc.math cimport NAN, isnan
from libc.stdlib cimport qsort

from ctree._engine.columns cimport BOOL, CACHE_LINE, cell_size_of, preload, read_cells
from ctree._engine.lexicon cimport GAP_SLOT, Found, Lexicon, enter, list_values, open_lexicon
from ctree._engine.nodes cimport LEVELS, THRESHOLD
from ctree._engine.sample cimport TILE_ROWS, is_short, list_of, tile_count, tile_length
from ctree._engine.sparse cimport most_sparse_codes
from ctree._engine.thinning cimport Common, find_common, finish_sparse, read_uncommon

cdef enum:
    GROUP_COLUMNS = 64
    GROUP_ROWS = 128  # so few that their lines stay in the cache from one column to the next


cdef struct Coding:
    Attribute* attribute
    Lexicon lexicon
    uint32_t* entries  # the column's list
    Common common
    uint32_t* codes  # at first, the values' slots in the lexicon; the list itself, if not sparse
    Py_ssize_t length  # of those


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


cdef int code_values(
    Attribute* attributes, const Sample* root, Py_ssize_t first, Py_ssize_t last,
    Py_ssize_t most_values, bint may_be_sparse, Arena arena, Watch watch,
) except -1:
    code_groups(attributes, root, first, last, most_values, may_be_sparse, arena, watch)
    # Long positions leave a sparse list few bits for codes. A column that had too many values for
    # those may still have few enough for a whole list.
    if may_be_sparse and most_sparse_codes(root) < most_values:
        code_groups(attributes, root, first, last, most_values, False, arena, watch)
    return 0


cdef int code_groups(
    Attribute* attributes, const Sample* root, Py_ssize_t column, Py_ssize_t last,
    Py_ssize_t most_values, bint may_be_sparse, Arena arena, Watch watch,
) except -1:
    """Try to code the columns that are not coded yet, a group of them at a time."""
    cdef Coding[GROUP_COLUMNS] codings
    cdef Py_ssize_t count, index
    cdef Arena scratch = Arena()
    with nogil:
        while column < last:
            count = 0
            while column < last and count < GROUP_COLUMNS:
                codings[count].attribute = &attributes[column]
                codings[count].entries = list_of(root, column)
                count += start_coding(&codings[count], root, most_values, may_be_sparse, scratch)
                column += 1
            for index in range(find_values(codings, count, root.count, watch)):
                finish_coding(&codings[index], root, arena, scratch)
            scratch.empty()
    return 0


cdef inline bint start_coding(
    Coding* coding, const Sample* root, Py_ssize_t most_values, bint may_be_sparse, Arena scratch
) except -1 nogil:
    """Say if a column's values are to be looked for. Levels are known, so only a flag's are."""
    cdef bint has_levels = coding.attribute.shape != THRESHOLD
    if coding.attribute.values != NULL:  # it is coded already
        return False
    coding.common.row, coding.codes, coding.length = -1, coding.entries, 0
    if has_levels:
        most_values, may_be_sparse = 2, may_be_sparse and coding.attribute.value_count == 2
    if may_be_sparse and most_values > 1:  # or not even a flag could be coded
        coding.common = find_common(coding.attribute.source, root.count)
    if is_thinned(coding):
        coding.codes = <uint32_t*>scratch.reserve((root.count + 1) * sizeof(uint32_t))
        most_values = min(most_values, most_sparse_codes(root))
    elif has_levels:
        return False
    open_lexicon(&coding.lexicon, most_values, scratch)
    return True


cdef inline bint is_thinned(const Coding* coding) noexcept nogil:
    return coding.common.row >= 0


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


cdef void preload_rows(
    const Column* column, Py_ssize_t start, Py_ssize_t end, Py_ssize_t column_count
) noexcept nogil:
    cdef Py_ssize_t row, size = column_count * cell_size_of(column) + CACHE_LINE
    if column.stride <= <Py_ssize_t>sizeof(double):
        return
    if column.stride <= 2 * size:
        preload(column.start + start * column.stride, (end - start - 1) * column.stride)
    else:
        for row in range(start, end - 1):
            preload(column.start + row * column.stride, size)


cdef inline bint find_in_tile(Coding* coding, Py_ssize_t start, Py_ssize_t end) noexcept nogil:
    cdef const Column* source = coding.attribute.source
    cdef double[GROUP_ROWS] values
    cdef Py_ssize_t first = coding.length, count = end - start
    if is_thinned(coding):
        count = read_uncommon(source, coding.common, start, end, coding.entries + first, values)
    else:
        read_cells(source, start, count, values)
    coding.length += count
    return not count or enter(&coding.lexicon, values, count, coding.codes + first)


cdef int finish_coding(
    Coding* coding, const Sample* root, Arena arena, Arena scratch
) except -1 nogil:
    cdef Attribute* attribute = coding.attribute
    if not is_thinned(coding):
        return rank_values(coding, coding.length, arena, scratch)
    cdef uint32_t* common_code = coding.codes + coding.length
    if not (
        enter(&coding.lexicon, &coding.common.value, 1, common_code)
        and rank_values(coding, coding.length + 1, arena, scratch)
    ):
        return 0
    attribute.is_sparse, attribute.common_code, attribute.variety = True, common_code[0], 0
    return finish_sparse(
        root, coding.entries, coding.codes, coding.length, attribute.value_count + 1, scratch
    )


cdef bint rank_values(Coding* coding, Py_ssize_t count, Arena arena, Arena scratch) except -1 nogil:
    """Replace the slots by the order of their values, unless those are too many after all."""
    cdef Lexicon* lexicon = &coding.lexicon
    cdef Found* found = <Found*>scratch.reserve((lexicon.most_values + 1) * sizeof(Found))
    cdef Py_ssize_t index, value_count = list_values(lexicon, found)
    if value_count > lexicon.most_values:
        return False
    for index in range(value_count):
        if coding.attribute.shape != THRESHOLD and found[index].value not in (0, 1):
            refuse_level(found[index].value)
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
    return True


cdef int reserve_values(Attribute* attribute, Py_ssize_t count, Arena arena) except -1 nogil:
    attribute.values = arena.doubles(count + 1)
    attribute.values[count] = NAN
    attribute.value_count, attribute.has_many_ties = count, True
    attribute.variety = count if attribute.shape != LEVELS and is_short(count) else 0
    return 0


cdef int compare_values(const void* first, const void* second) noexcept nogil:
    return 1 if (<const Found*>first).value > (<const Found*>second).value else -1
