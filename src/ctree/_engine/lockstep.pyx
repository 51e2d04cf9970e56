"""Take blocks of rows down a tree a step at a time.

One row's steps each wait for the last, and end in a branch that no processor can guess. Taken in
turn and without branches, the steps of many rows overlap. After each *round* of steps, the rows
that have come to rest leave.
"""

cimport cython
from libc.math cimport ceil, isnan
from libc.stdint cimport int32_t

from ctree._engine.blocks cimport CACHE_LINE, Copy, touch
from ctree._engine.columns cimport Columns
from ctree._engine.nodes cimport BLEND, row_branch
from ctree._engine.packed cimport LeapTable, first_child_of, node_at, offset_of

cdef enum:
    LONGEST_ROUND = 24  # steps
    LATER_ROUND = 4
    READS_AHEAD = 4  # at each step of all the lanes
    SHORT_ROW = 96  # bytes; the first steps of such rows read steadily enough

ctypedef fused Number:
    float
    double

# What a step is ready for. Being types, they each get their own compiled loop.
cdef enum KnownNumbers:
    KNOWN_NUMBERS

cdef enum NumbersAndGaps:
    NUMBERS_AND_GAPS

cdef enum Anything:
    ANYTHING

ctypedef fused Expected:
    KnownNumbers
    NumbersAndGaps
    Anything


@cython.final
cdef class Lockstep:
    """One thread's way through a packed tree, for the rows of one table."""

    def __cinit__(self, PackedTree tree, Columns columns, unsigned char[::1] divided):
        self.tree, self.block, self.divided = tree, Block(tree, columns), divided
        self.links = tree.links(self.block.offsets)
        self.first_round = LONGEST_ROUND
        if 0 < tree.mean_depth < LONGEST_ROUND:
            self.first_round = <int>ceil(tree.mean_depth)

    cdef void descend(self, Py_ssize_t first_row, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t row
        self.block.load(first_row, count)
        for row in range(count):
            self.moving[row] = Position(row, 0)
        self.moving_count, self.expects_gaps = count, False
        plan_reading_ahead(self)
        run_round(self, self.first_round)
        self.pace = 0
        while self.moving_count:
            run_round(self, LATER_ROUND)


cdef void plan_reading_ahead(Lockstep lockstep) noexcept nogil:
    """Spread reads of the next block over the first round, unless they would skip cache lines.

    Steps read a row's cells in no order, and the processor fetches ahead only of a steady reader.
    """
    cdef Py_ssize_t stride = lockstep.block.stride
    cdef Py_ssize_t pace = stride * LANES // (READS_AHEAD * lockstep.first_round)
    cdef Py_ssize_t rows_left = lockstep.block.columns.row_count - lockstep.block.first_row
    if lockstep.block.copies != NULL or rows_left <= 2 * BLOCK_ROWS:
        return
    if stride > SHORT_ROW and pace <= CACHE_LINE:
        lockstep.ahead, lockstep.pace = lockstep.block.start + BLOCK_ROWS * stride, pace


cdef void run_round(Lockstep lockstep, int steps) noexcept nogil:
    cdef Py_ssize_t lane, first = 0
    for lane in range(LANES):
        lockstep.moving[lockstep.moving_count + lane] = Position(0, 0)
    lockstep.kept_count = 0
    while first < lockstep.moving_count:
        if not lockstep.tree.is_plain:
            run_lanes(lockstep, first, steps, lockstep.tree.thresholds, ANYTHING)
        elif lockstep.block.is_float32:
            run_plain_lanes(lockstep, first, steps, lockstep.tree.float32_thresholds)
        else:
            run_plain_lanes(lockstep, first, steps, lockstep.tree.thresholds)
        first += LANES
    lockstep.moving_count = lockstep.kept_count


cdef inline void run_plain_lanes(
    Lockstep lockstep, Py_ssize_t first, int steps, Number* thresholds
) noexcept nogil:
    """Take the quicker steps until the block's first gap."""
    if lockstep.expects_gaps or not run_lanes(lockstep, first, steps, thresholds, KNOWN_NUMBERS):
        lockstep.expects_gaps = True
        run_lanes(lockstep, first, steps, thresholds, NUMBERS_AND_GAPS)


cdef inline bint run_lanes(
    Lockstep lockstep, Py_ssize_t first, int steps, Number* thresholds, Expected expected
) noexcept nogil:
    """Move LANES rows on, unless one meets a gap that is not expected. Return whether they did."""
    cdef const Position* positions = lockstep.moving + first
    cdef const char* starts[LANES]
    cdef size_t[LANES] spots
    cdef const char* ahead = lockstep.ahead
    cdef Py_ssize_t lane
    cdef Number step_sum, total = 0  # a sum of the cells is the cheapest way to notice a NaN
    for lane in range(LANES):
        spots[lane] = positions[lane].spot
        starts[lane] = lockstep.block.start + positions[lane].row * lockstep.block.stride
    for _ in range(steps):
        if lockstep.pace:
            for _read in range(READS_AHEAD):
                touch(ahead)
                ahead += lockstep.pace
        step_sum = 0
        for lane in range(LANES):
            step_sum += take_step(lockstep, starts[lane], &spots[lane], thresholds, expected)
        total += step_sum
    if Expected is KnownNumbers and isnan(total):
        return False
    lockstep.ahead = ahead
    settle(lockstep, first, spots, expected)
    return True


cdef inline Number take_step(
    Lockstep lockstep, const char* row, size_t* spot, Number* thresholds, Expected expected
) noexcept nogil:
    """Move a row to its next spot, and return the cell that decided."""
    cdef Link link = lockstep.links[spot[0]]
    cdef const char* cell = row + offset_of(link)
    cdef Number value = (<const Number*>cell)[0]
    cdef uint32_t leap = 0
    cdef LeapTable table
    if Expected is NumbersAndGaps:
        leap = lockstep.tree.gap_leaps[spot[0]] * <uint32_t>(value != value)
    elif Expected is Anything:
        table = lockstep.tree.tables[spot[0]]
        leap = (<uint32_t*>lockstep.tree.leaps.items)[
            table.start + min((<const Copy*>cell).code, table.last_code)
        ]
    spot[0] = first_child_of(link) + <size_t>(value > thresholds[spot[0]]) + leap
    return value


cdef inline void settle(
    Lockstep lockstep, Py_ssize_t first, const size_t* spots, Expected expected
) noexcept nogil:
    """Note where the lanes' rows are, and keep for the next round those that can go further."""
    cdef const Link* links = &lockstep.links[0]
    cdef Py_ssize_t lane, kept = lockstep.kept_count, filled = lockstep.moving_count - first
    cdef size_t spot
    cdef uint32_t row
    for lane in range(LANES):
        if lane == filled:
            break
        row, spot = lockstep.moving[first + lane].row, spots[lane]
        if Expected is not KnownNumbers and spot >= lockstep.tree.count:
            spot = ask_the_node(lockstep, spot, lockstep.block.first_row + row)
        lockstep.ends[row], lockstep.moving[kept] = spot, Position(row, spot)
        kept += first_child_of(links[spot]) != spot
    lockstep.kept_count = kept


cdef size_t ask_the_node(Lockstep lockstep, size_t waiting, Py_ssize_t row) noexcept nogil:
    """Return the child that the full rule gives a waiting row, or else its waiting spot."""
    cdef int32_t branch = row_branch(
        lockstep.tree.linked, node_at(lockstep.tree, waiting), lockstep.block.columns.items, row
    )
    if branch >= 0:
        return lockstep.tree.first_children[waiting - lockstep.tree.count] + branch
    if branch == BLEND:
        lockstep.divided[row] = True
    return waiting
