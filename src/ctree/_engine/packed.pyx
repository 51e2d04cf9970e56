"""Pack a linked tree for taking many rows through it side by side."""

cimport cython
from libc.float cimport FLT_MAX
from libc.math cimport INFINITY, isinf, nextafterf

from ctree._engine.memory cimport Arena
from ctree._engine.nodes cimport LEVELS, ORDER, STOP, THRESHOLD, Test, branch_of

import numpy as np

cdef enum:
    LEVELS_ALWAYS_TABLED = 128
    ENTRIES_PER_LISTED_LEVEL = 4
    SHARED_TABLES = 2  # for the thresholds that send their gaps to the first or the second child
    MOST_LEAPS = 1 << 30


@cython.final
cdef class PackedTree:
    """The splits of a linked tree, whose arena holds the arrays."""

    def __cinit__(self, LinkedTree linked):
        cdef size_t spot
        self.linked, self.count = linked, linked.count
        reserve_arrays(self, linked.arena, 2 * self.count)
        self.leaps = Stack(sizeof(uint32_t))
        for gap_leap in range(SHARED_TABLES):
            add_table(self, gap_leap, 0)
        for spot in range(2 * self.count):  # each leads back to itself, until it is given a split
            self.first_children[spot], self.columns[spot] = spot, 0
            self.thresholds[spot] = self.float32_thresholds[spot] = INFINITY
            self.gap_leaps[spot], self.tables[spot] = 0, LeapTable(INFINITY, 0, NUMBER)
        pack_families(self)

    cdef object links(self, list offsets):
        if offsets == self.last_offsets:  # or a few rows would pay for the whole of a large tree
            return self.last_links
        cdef const uint32_t[::1] by_column = np.array(offsets, np.uint32)
        cdef Link[::1] links = np.empty(2 * self.count, np.uint64)
        cdef size_t spot
        for spot in range(2 * self.count):
            links[spot] = <Link>self.first_children[spot] << 32 | by_column[self.columns[spot]]
        self.last_offsets, self.last_links = offsets, links.base
        return links.base


cdef int reserve_arrays(PackedTree packed, Arena arena, size_t spots) except -1:
    cdef size_t columns = len(packed.linked.features)
    packed.demands = <Demand*>arena.reserve_zeros(columns * sizeof(Demand))
    packed.uses = <double*>arena.reserve_zeros(columns * sizeof(double))
    packed.numbers = <uint32_t*>arena.reserve_large(spots * sizeof(uint32_t))
    packed.first_children = <uint32_t*>arena.reserve_large(spots * sizeof(uint32_t))
    packed.columns = <uint32_t*>arena.reserve_large(spots * sizeof(uint32_t))
    packed.thresholds = <double*>arena.reserve_large(spots * sizeof(double))
    packed.float32_thresholds = <float*>arena.reserve_large(spots * sizeof(float))
    packed.gap_leaps = <uint32_t*>arena.reserve_large(spots * sizeof(uint32_t))
    packed.tables = <LeapTable*>arena.reserve_large(spots * sizeof(LeapTable))
    return 0


cdef int pack_families(PackedTree packed) except -1:
    cdef LinkedTree linked = packed.linked
    cdef Stack unpacked = Stack(sizeof(uint32_t))
    cdef uint32_t spot, taken = 1
    cdef Py_ssize_t branch
    cdef const Node* node
    packed.numbers[0] = (<uint32_t*>unpacked.push())[0] = 0
    while unpacked.count:
        spot = (<uint32_t*>unpacked.pop())[0]
        packed.numbers[packed.count + spot] = packed.numbers[spot]
        node = node_at(packed, spot)
        if not node.child_count:
            continue
        packed.first_children[spot] = taken
        packed.mean_depth += node.weight / linked.nodes.weight
        packed.uses[node.tests.column] += node.weight / linked.nodes.weight
        pack_split(packed, spot, node)
        for branch in reversed(range(node.child_count)):
            packed.numbers[taken + branch] = linked.numbers[node.children + branch - linked.nodes]
            (<uint32_t*>unpacked.push())[0] = taken + branch
        taken += node.child_count
    return 0


cdef int pack_split(PackedTree packed, size_t spot, const Node* node) except -1:
    cdef const Test* test = node.tests
    cdef int32_t gap_branch = node.missing_branch if node.test_count == 1 else STOP
    cdef uint32_t gap_leap = leap_to(packed, spot, gap_branch)
    packed.columns[spot], packed.gap_leaps[spot] = test.column, gap_leap
    if test.shape != THRESHOLD or test.reversed:
        return pack_levels(packed, spot, test)
    packed.thresholds[spot] = packed.tables[spot].threshold = test.threshold
    packed.float32_thresholds[spot] = rounded_down(test.threshold)
    if gap_leap < SHARED_TABLES:
        packed.tables[spot].start = FIRST_LEVEL * gap_leap
    else:
        packed.tables[spot].start = add_table(packed, gap_leap, 0)
    return 0


cdef int pack_levels(PackedTree packed, size_t spot, const Test* test) except -1:
    cdef uint32_t level, level_count = tabled_levels(test) if packed.leaps.count < MOST_LEAPS else 0
    cdef bint is_flag = branch_of(test, 0) == 0 and branch_of(test, 1) == 1
    packed.demands[test.column] = max(packed.demands[test.column], FLAGS if is_flag else ANY_LEVELS)
    packed.thresholds[spot] = packed.float32_thresholds[spot] = 0.5  # read only for FLAGS
    packed.tables[spot].last_code = NUMBER + level_count
    packed.tables[spot].start = add_table(
        packed, packed.gap_leaps[spot], leap_to(packed, spot, STOP)
    )
    for level in range(level_count):
        (<uint32_t*>packed.leaps.push())[0] = leap_to(packed, spot, branch_of(test, level))
    return 0


cdef Py_ssize_t add_table(PackedTree packed, uint32_t gap_leap, uint32_t number_leap) except -1:
    """Begin a table of leaps, and return where it starts."""
    (<uint32_t*>packed.leaps.push())[0] = gap_leap
    (<uint32_t*>packed.leaps.push())[0] = number_leap
    return packed.leaps.count - FIRST_LEVEL


cdef inline uint32_t leap_to(PackedTree packed, size_t spot, int32_t branch) noexcept:
    """Return the leap to a spot's child, or for a negative branch to its waiting spot."""
    return <size_t>branch if branch >= 0 else packed.count + spot - packed.first_children[spot]


cdef uint32_t tabled_levels(const Test* test) noexcept:
    """Count the levels up to the first that fares as all higher ones do; 0 if too few are used."""
    cdef double highest = test.threshold if test.shape == ORDER else -1
    if test.shape == LEVELS:
        highest = test.listings[test.listing_count - 1].level
    if 0 <= highest < LEVELS_ALWAYS_TABLED + ENTRIES_PER_LISTED_LEVEL * <double>test.listing_count:
        return <uint32_t>highest + 2
    return 0


cdef float rounded_down(double threshold) noexcept:
    """Return the highest float32 that is not above the threshold: no other lies between them."""
    if isinf(threshold):
        return <float>threshold
    cdef float nearest = <float>min(max(threshold, -FLT_MAX), FLT_MAX)
    return nextafterf(nearest, -INFINITY) if nearest > threshold else nearest
