# Reading a twig's columns, however they are kept, for the ways in which they divide its rows.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from ctree._engine.panel cimport code_in, cut_of, row_of
from ctree._engine.sample cimport (
    GAP_RANK, SHORT_BITS, Attribute, Sample, Seat, is_sorted, list_of, ranks_as_gap, ranks_differ,
)
from ctree._engine.sparse cimport lists_gaps, sparse_length
from ctree._engine.twigs cimport FIRST_POSITIONS, MOST_TWIG_ROWS, Division, RowSet, Shoot, Twig


cdef inline bint has_only_cuts(
    const Attribute* attribute, const Sample* sample, const uint32_t* entries
) noexcept nogil:
    """Say if a list's cuts are all of its column's splits: not so with gaps or many levels."""
    if attribute.seat != NULL:
        return not (attribute.has_gaps and has_seated_gap(attribute.seat, sample))
    if attribute.is_sparse:
        return not lists_gaps(attribute, sample, entries)
    return is_sorted(attribute, sample) and not (
        attribute.has_gaps and ranks_as_gap(attribute, entries[sample.count - 1])
    )


cdef inline bint has_seated_gap(const Seat* seat, const Sample* sample) noexcept nogil:
    cdef Py_ssize_t position
    for position in range(sample.count):
        if code_in(seat, sample.rows[position]) == seat.value_count:
            return True
    return False


cdef inline void list_divisions(Twig twig, const Sample* sample, Shoot* shoot) noexcept nogil:
    """Make the first shoot, from the columns in turn, until no division can be new."""
    cdef const Attribute* attributes = twig.splitter.dataset.attributes
    cdef Py_ssize_t column
    memset(twig.listed_by, 0, sizeof(twig.listed_by))
    start_shoot(twig, (1 << sample.count) - 1, shoot)
    if twig.panel is not None:
        find_rows_above(twig)
    for column in range(twig.splitter.dataset.column_count):
        if attributes[column].seat != NULL:
            list_seated_cuts(twig, attributes[column].seat[0], shoot)
        else:
            list_cuts(twig, &attributes[column], list_of(sample, column), column, shoot)
        if shoot.division_count == most_divisions(sample):
            break


cdef inline void start_shoot(Twig twig, RowSet rows, Shoot* shoot) noexcept nogil:
    shoot.rows, shoot.division_count = rows, 0
    twig.listed_by[0] = rows  # so a division with an empty side is never new


cdef inline Py_ssize_t most_divisions(const Sample* sample) noexcept nogil:
    return (1 << (sample.count - 1)) - 1


cdef inline RowSet key_side(RowSet low, RowSet rows) noexcept nogil:
    """Return the side without the last row, which stands for a division either way round."""
    return min(low, rows ^ low)


cdef inline bint is_new(Twig twig, RowSet low, RowSet rows) noexcept nogil:
    """Say if a shoot's rows are divided like this for the first time."""
    cdef uint8_t* lister = &twig.listed_by[key_side(low, rows)]
    cdef bint was_listed = lister[0] == rows
    lister[0] = rows
    return not was_listed


cdef inline uint8_t position_of(uint32_t entry) noexcept nogil:
    return <uint8_t>entry


cdef inline const uint32_t* in_full(
    Twig twig, const Attribute* attribute, const uint32_t* entries
) noexcept nogil:
    """Return a list as a sorted one, with any rows that it leaves out put in their place."""
    if attribute.seat != NULL:
        return sort_seated(twig, attribute.seat)
    if not attribute.is_sparse:
        return entries
    cdef Py_ssize_t index, place = 0, length = sparse_length(entries, twig.count)
    cdef bint is_lower, is_coded = attribute.values != NULL
    cdef uint32_t common = (attribute.common_code if is_coded else <uint32_t>GAP_RANK) << SHORT_BITS
    cdef RowSet left_out = (1 << twig.count) - 1
    for index in range(length):
        is_lower = is_coded & (entries[index] < common)
        twig.full_list[index if is_lower else index + twig.count - length] = entries[index]
        place += is_lower
        left_out ^= 1 << position_of(entries[index])
    while left_out:
        twig.full_list[place] = common | FIRST_POSITIONS[left_out]
        left_out &= left_out - 1
        place += 1
    return twig.full_list


cdef inline const uint32_t* sort_seated(Twig twig, const Seat* seat) noexcept nogil:
    """Return a sorted list of a column on the panel. An entry's place is the number below it."""
    cdef uint32_t[MOST_TWIG_ROWS] entries
    cdef Py_ssize_t position, other, place
    for position in range(MOST_TWIG_ROWS):
        entries[position] = position | (
            code_in(seat, twig.rows[position]) if position < twig.count else GAP_RANK
        ) << SHORT_BITS
    for position in range(MOST_TWIG_ROWS):
        place = 0
        for other in range(MOST_TWIG_ROWS):
            place += entries[other] < entries[position]
        twig.full_list[place] = entries[position]
    return twig.full_list


cdef inline void list_cuts(
    Twig twig, const Attribute* attribute, const uint32_t* entries, Py_ssize_t column, Shoot* shoot
) noexcept nogil:
    cdef RowSet passed = 0, low, rows = shoot.rows
    cdef Py_ssize_t index, count = shoot.division_count
    if attribute.is_sparse and not sparse_length(entries, twig.count):
        return
    entries = in_full(twig, attribute, entries)
    for index in range(twig.count - 1):
        passed |= 1 << position_of(entries[index])
        low = passed * ranks_differ(entries[index], entries[index + 1])
        shoot.divisions[count] = Division(column, low)
        count += is_new(twig, low, rows)
    shoot.division_count = count


cdef inline void find_rows_above(Twig twig) noexcept nogil:
    cdef const uint8_t* rows[MOST_TWIG_ROWS]  # the last first, as it is to be the highest bit
    cdef Py_ssize_t position
    for position in range(twig.count):
        rows[twig.count - 1 - position] = row_of(twig.panel, twig.rows[position])
    twig.panel.find_above(rows, twig.count, twig.rows_above)


cdef inline void list_seated_cuts(Twig twig, Seat seat, Shoot* shoot) noexcept nogil:
    cdef RowSet low, rows = shoot.rows
    cdef Py_ssize_t index, count = shoot.division_count
    for index in range(seat.value_count - 1):
        low = rows ^ twig.rows_above[cut_of(&seat, index)]
        shoot.divisions[count] = Division(seat.column, low)
        count += is_new(twig, low, rows)
    shoot.division_count = count
