"""Take blocks of rows down a tree a step at a time.

One row's steps each wait for the last, and end in a branch that no processor can guess. Taken in
turn and without branches, the steps of many rows overlap. After each *round* of steps, the rows
that have come to rest leave.
"""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport int32_t, int64_t, uint8_t

from ctree._engine.blocks cimport code_at
from ctree._engine.columns cimport CACHE_LINE, FLOAT32, FLOAT64, INT32, INT64, Cell, preload, touch
from ctree._engine.nodes cimport BLEND, row_branch
from ctree._engine.packed cimport LeapTable, first_child_of, node_at, offset_of
from ctree._engine.window cimport Window

cdef enum:
    LONGEST_ROUND = 24  # steps
    SHORTEST_LATER_ROUND = 4
    LATER_ROUNDS_PER_MEAN_DEPTH = 5
    ROWS_AHEAD = 2 * LANES
    READS_AHEAD = 4  # at each step of all the lanes
    SHORT_ROW = 96  # bytes; the first steps of such rows read steadily enough
    BYTES_PER_STEP = 128  # as many as can be read in order while one stray read is waited for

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

    def __cinit__(self, PackedTree tree, Window window):
        self.tree, self.block = tree, Block(tree, window)
        self.links = tree.links(self.block.offsets)
        self.first_round = LONGEST_ROUND
        if 1 <= tree.mean_depth < LONGEST_ROUND:
            self.first_round = <int>(tree.mean_depth + 0.99)  # up, but not for a rounding error
        self.later_round = SHORTEST_LATER_ROUND
        if tree.mean_depth > SHORTEST_LATER_ROUND * LATER_ROUNDS_PER_MEAN_DEPTH:
            self.later_round = <int>min(
                tree.mean_depth / LATER_ROUNDS_PER_MEAN_DEPTH, <double>LONGEST_ROUND
            )

    cdef void descend(
        self, Py_ssize_t first_row, Py_ssize_t count, unsigned char* divided
    ) noexcept nogil:
        cdef Py_ssize_t row
        self.block.load(first_row, count)
        for row in range(count):
            self.moving[row] = Position(row, 0)
        self.moving_count, self.expects_gaps, self.divided = count, False, divided
        if not self.block.is_scattered:
            fetch_long_rows(self)
        run_round(self, self.first_round)
        self.pace = 0
        while self.moving_count:
            run_round(self, self.later_round)


cdef void fetch_long_rows(Lockstep lockstep) noexcept nogil:
    """See that rows come from memory in order, unless most of their lines are not needed.

    Steps read a row's cells in no order, and the processor fetches ahead only of a steady reader.
    So the first round also reads through the rows to come, if it has steps enough.
    """
    cdef Py_ssize_t stride = lockstep.block.stride, steps = lockstep.first_round
    cdef Py_ssize_t pace = stride * LANES // (READS_AHEAD * steps)
    cdef Py_ssize_t rows_left = lockstep.block.columns.row_count - lockstep.block.first_row
    if lockstep.block.copies != NULL or not SHORT_ROW < stride <= BYTES_PER_STEP * steps:
        return
    if pace > CACHE_LINE:
        preload(lockstep.block.start, (lockstep.block.count - 1) * stride)
    elif rows_left > BLOCK_ROWS + ROWS_AHEAD:
        lockstep.ahead, lockstep.pace = lockstep.block.start + ROWS_AHEAD * stride, pace


cdef void run_round(Lockstep lockstep, int steps) noexcept nogil:
    """Give every moving row some steps. Spare lanes take the block's first row, to no effect."""
    cdef const char* start = lockstep.block.start
    cdef Py_ssize_t lane, first = 0
    for lane in range(LANES):
        lockstep.moving[lockstep.moving_count + lane] = Position(0, 0)
    lockstep.kept_count = 0
    while first < lockstep.moving_count:
        if not lockstep.block.is_plain:
            run_lanes(lockstep, first, steps, <const double*>start, ANYTHING)
        elif lockstep.block.cell_type == FLOAT32:
            run_float_lanes(lockstep, first, steps, <const float*>start)
        elif lockstep.block.cell_type == FLOAT64:
            run_float_lanes(lockstep, first, steps, <const double*>start)
        elif lockstep.block.cell_type == INT32:
            run_lanes(lockstep, first, steps, <const int32_t*>start, KNOWN_NUMBERS)
        elif lockstep.block.cell_type == INT64:
            run_lanes(lockstep, first, steps, <const int64_t*>start, KNOWN_NUMBERS)
        else:
            run_lanes(lockstep, first, steps, <const uint8_t*>start, KNOWN_NUMBERS)
        first += LANES
    lockstep.moving_count = lockstep.kept_count


cdef inline void run_float_lanes(
    Lockstep lockstep, Py_ssize_t first, int steps, const Cell* start
) noexcept nogil:
    """Take the quicker steps until the block's first gap."""
    if lockstep.expects_gaps or not run_lanes(lockstep, first, steps, start, KNOWN_NUMBERS):
        lockstep.expects_gaps = True
        run_lanes(lockstep, first, steps, start, NUMBERS_AND_GAPS)


cdef inline bint run_lanes(
    Lockstep lockstep, Py_ssize_t first, int steps, const Cell* start, Expected expected
) noexcept nogil:
    """Move LANES rows on, unless one meets a gap that is not expected. Return whether they did."""
    cdef const Position* positions = lockstep.moving + first
    cdef const Cell* rows[LANES]
    cdef size_t[LANES] spots
    cdef const char* ahead = lockstep.ahead
    cdef Py_ssize_t lane
    cdef Cell step_sum, total = 0  # a sum of the cells is the cheapest way to notice a NaN
    for lane in range(LANES):
        spots[lane] = positions[lane].spot
        rows[lane] = <const Cell*>(<const char*>start + positions[lane].row * lockstep.block.stride)
    for _ in range(steps):
        if lockstep.pace:
            for _read in range(READS_AHEAD):
                touch(ahead)
                ahead += lockstep.pace
        step_sum = 0
        for lane in range(LANES):
            step_sum += take_step(lockstep, rows[lane], &spots[lane], expected)
        total += step_sum
    if Expected is KnownNumbers and isnan(<double>total):
        return False
    lockstep.ahead = ahead
    settle(lockstep, first, spots, expected)
    return True


cdef inline Cell take_step(
    Lockstep lockstep, const Cell* row, size_t* spot, Expected expected
) noexcept nogil:
    """Move a row to its next spot. Return the cell that decided, or 0 if it cannot be NaN."""
    cdef Link link = lockstep.links[spot[0]]
    cdef const char* cell = <const char*>row + offset_of(link)
    cdef Cell value = (<const Cell*>cell)[0]
    cdef uint32_t leap = 0
    cdef size_t is_above
    cdef LeapTable table
    if Expected is NumbersAndGaps and Cell in cython.floating:
        leap = lockstep.tree.gap_leaps[spot[0]] * <uint32_t>(value != value)
    elif Expected is Anything:
        table = lockstep.tree.tables[spot[0]]
        leap = (<uint32_t*>lockstep.tree.leaps.items)[
            table.start + min(code_at(cell), table.last_code)
        ]
    if Expected is Anything:
        is_above = <double>value > table.threshold
    elif Cell is float:
        is_above = value > lockstep.tree.float32_thresholds[spot[0]]
    else:
        is_above = <double>value > lockstep.tree.thresholds[spot[0]]
    spot[0] = first_child_of(link) + is_above + leap
    return value if Cell in cython.floating else 0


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
            spot = ask_the_node(lockstep, spot, row)
        lockstep.ends[row], lockstep.moving[kept] = spot, Position(row, spot)
        kept += first_child_of(links[spot]) != spot
    lockstep.kept_count = kept


cdef size_t ask_the_node(Lockstep lockstep, size_t waiting, Py_ssize_t row) noexcept nogil:
    """Return the child that the full rule gives a waiting row, or else its waiting spot."""
    cdef int32_t branch = row_branch(
        lockstep.tree.linked,
        node_at(lockstep.tree, waiting),
        lockstep.block.columns.items,
        lockstep.block.first_row + row,
    )
    if branch >= 0:
        return lockstep.tree.first_children[waiting - lockstep.tree.count] + branch
    if branch == BLEND:
        lockstep.divided[row] = True
    return waiting
