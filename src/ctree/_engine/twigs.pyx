"""Search the smallest nodes by the ways of dividing their rows, and not column by column."""

cimport cython
from libc.math cimport INFINITY, NAN

from ctree._engine.attaching cimport attach_test, list_levels
from ctree._engine.dividing cimport (
    has_only_cuts, in_full, is_new, key_side, list_divisions, most_divisions, position_of,
    start_shoot,
)
from ctree._engine.impurity cimport CLASSES, TARGET_WIDTH, WEIGHT, clear
from ctree._engine.nodes cimport LEVELS, STOP
from ctree._engine.panel cimport cut_count_of
from ctree._engine.sample cimport Attribute, add_row, list_of, weight_at
from ctree._engine.scanning cimport Scan, begin, try_side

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
        list_divisions(self, sample, shoot)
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
