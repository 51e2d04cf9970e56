"""Search the smallest nodes by the ways of dividing their rows, and not column by column."""

cimport cython
from libc.math cimport INFINITY, NAN
from libc.string cimport memset

from ctree._engine.attaching cimport attach_test, list_levels
from ctree._engine.impurity cimport CLASSES, TARGET_WIDTH, WEIGHT, clear
from ctree._engine.nodes cimport LEVELS, STOP
from ctree._engine.panel cimport code_in, cut_count_of, cut_of, row_of
from ctree._engine.sample cimport (
    GAP_RANK, SHORT_BITS, Attribute, add_row, Seat, is_sorted, list_of, ranks_as_gap,
    ranks_differ, weight_at,
)
from ctree._engine.scanning cimport Scan, begin, try_side
from ctree._engine.sparse cimport lists_gaps, sparse_length

cdef uint8_t[SET_COUNT] FIRST_POSITIONS  # by set of rows
for bits in range(1, SET_COUNT):
    FIRST_POSITIONS[bits] = (bits & -bits).bit_length() - 1


@cython.final
cdef class Twig:
    """One builder's twig at a time."""

    def __cinit__(self, Splitter splitter not None, Marker marker not None):
        self.splitter, self.marker, self.arena = splitter, marker, Arena()
        self.statistics = self.arena.doubles(SET_COUNT * (CLASSES + MOST_TWIG_ROWS))
        self.panel = splitter.dataset.panel
        if self.panel is not None:
            self.rows_above = <uint8_t*>self.arena.reserve(cut_count_of(self.panel))

    cdef bint start(self, const Sample* sample, Shoot* shoot) noexcept nogil:
        cdef const Attribute* attributes = self.splitter.dataset.attributes
        cdef Py_ssize_t position, column, column_count = self.splitter.dataset.column_count
        if sample.count > MOST_TWIG_ROWS:
            return False
        for column in range(column_count):
            if not has_only_cuts(&attributes[column], sample, list_of(sample, column)):
                return False
        self.count = sample.count
        for position in range(sample.count):
            self.rows[position] = sample.rows[position]
            self.weights[position] = weight_at(sample, position)
        memset(self.listed_by, 0, sizeof(self.listed_by))
        start_shoot(self, (1 << sample.count) - 1, shoot)
        if self.panel is not None:
            find_rows_above(self)
        for column in range(column_count):
            if attributes[column].seat != NULL:
                list_seated_cuts(self, attributes[column].seat[0], shoot)
            else:
                list_cuts(self, &attributes[column], list_of(sample, column), column, shoot)
            if shoot.division_count == most_divisions(sample):
                break
        return True

    cdef RowSet find_split(self, Task* task, const Shoot* shoot, Arena tree_arena) except -1 nogil:
        cdef Scan* scan = &self.splitter.crew.hand.searcher.scan
        scan.judge = self.splitter.judge_node(task)
        begin(scan, &scan.judge.whole, -INFINITY)
        cdef Py_ssize_t index, width = scan.judge.measure.width
        if width == TARGET_WIDTH:  # as it also is for two classes; a constant leaves no inner loop
            sum_sets(self, shoot.rows, &task.sample, TARGET_WIDTH)
        else:
            sum_sets(self, shoot.rows, &task.sample, width)
        for index in range(shoot.division_count):
            try_side(
                scan, self.statistics + key_side(shoot.divisions[index].low, shoot.rows) * width,
                index,
            )
        if scan.best.gain == -INFINITY:
            return 0
        cdef Division winner = shoot.divisions[scan.best.low_count]
        write_division(self, task, scan, winner, shoot.rows ^ winner.low, tree_arena)
        return winner.low

    cdef void gather(self, RowSet rows, Sample* sample) noexcept nogil:
        cdef Py_ssize_t count = 0
        while rows:
            sample.rows[count] = self.rows[FIRST_POSITIONS[rows]]
            if sample.weights != NULL:
                sample.weights[count] = self.weights[FIRST_POSITIONS[rows]]
            rows &= rows - 1
            count += 1
        sample.count = count

    cdef void sprout(
        self, const Shoot* parent, RowSet rows, const Sample* sample, Shoot* shoot
    ) noexcept nogil:
        cdef Py_ssize_t index, count = 0, most = most_divisions(sample)
        start_shoot(self, rows, shoot)
        for index in range(parent.division_count):
            shoot.divisions[count] = parent.divisions[index]
            shoot.divisions[count].low &= rows
            count += is_new(self, shoot.divisions[count].low, rows)
            if count == most:
                break
        shoot.division_count = count


cdef inline bint has_only_cuts(
    const Attribute* attribute, const Sample* sample, const uint32_t* entries
) noexcept nogil:
    """Say if a list's cuts are all of its column's splits: not so with gaps or many levels."""
    if attribute.seat != NULL:
        return not (attribute.has_gaps and seats_gaps(attribute.seat, sample))
    if attribute.is_sparse:
        return not lists_gaps(attribute, sample, entries)
    return is_sorted(attribute, sample) and not (
        attribute.has_gaps and ranks_as_gap(attribute, entries[sample.count - 1])
    )


cdef bint seats_gaps(const Seat* seat, const Sample* sample) noexcept nogil:
    cdef Py_ssize_t position
    for position in range(sample.count):
        if code_in(seat, sample.rows[position]) == seat.value_count:
            return True
    return False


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


cdef inline void sum_sets(
    Twig twig, RowSet rows, const Sample* sample, Py_ssize_t width
) noexcept nogil:
    """Work out the statistics of every key side, each from those of a smaller one."""
    cdef double* statistics = twig.statistics
    cdef RowSet row, others, earlier = 0
    cdef Py_ssize_t position, index
    for position in range(sample.count - 1):
        row = 1 << FIRST_POSITIONS[rows ^ earlier]
        clear(statistics + row * width, width)
        add_row(sample, position, statistics + row * width)
        others = earlier
        while others:  # goes through the subsets of the earlier rows
            for index in range(width):
                statistics[(others | row) * width + index] = (
                    statistics[others * width + index] + statistics[row * width + index]
                )
            others = (others - 1) & earlier
        earlier |= row


cdef inline int write_division(
    Twig twig, Task* task, const Scan* scan, Division division, RowSet high, Arena tree_arena
) except -1 nogil:
    cdef const Attribute* attribute = &twig.splitter.dataset.attributes[division.column]
    cdef int32_t[2] branches = [0, 1]
    task.split.gain, task.split.low_weight = scan.best.gain, scan.best.low_weight
    if high < division.low:  # the key side, which was scored, is the high one
        task.split.low_weight = scan.whole.total[WEIGHT] - scan.best.low_weight
    task.split.branch_count, task.split.threshold = 2, NAN
    task.split.missing_weight, task.split.missing_branch = 0, STOP
    attach_test(task.node, scan.judge, division.column, attribute.shape, &task.split, tree_arena)
    if attribute.shape == LEVELS:
        return list_levels(task.node.tests, attribute.values, branches, 2, tree_arena)
    mark(twig, task, attribute, division, high)
    return 0


cdef inline void mark(
    Twig twig, const Task* task, const Attribute* attribute, Division division, RowSet high
) noexcept nogil:
    """Have the threshold put between the last row of the low side and the first of the high."""
    cdef const uint32_t* entries = in_full(twig, attribute, list_of(&task.sample, division.column))
    cdef uint8_t last_low = 0, position = position_of(entries[0])
    while not high >> position & 1:
        last_low = position if division.low >> position & 1 else last_low
        entries += 1
        position = position_of(entries[0])
    twig.marker.add(task.node.tests, attribute.source, twig.rows[last_low], twig.rows[position])
