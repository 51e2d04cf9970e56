"""Work out which branch of a split each row takes, and where among its rows it will be."""

cimport cython
from libc.string cimport memset

from ctree._engine.counting cimport count_known, value_at
from ctree._engine.nodes cimport BLEND, LEVELS, NO_VALUE, branch_of
from ctree._engine.packing cimport Codes, code_at, codes_of
from ctree._engine.panel cimport code_in
from ctree._engine.sample cimport (
    GAP_KEY, Seat, is_exact_key, is_keyed, is_sorted, list_of, position_mask, weight_at,
)
from ctree._engine.sparse cimport code_of, end_of_run, sparse_length


@cython.final
cdef class Partition:
    """The division of one node at a time."""

    def __cinit__(self, Py_ssize_t most_rows, Py_ssize_t most_branches, Py_ssize_t most_values):
        self.arena = Arena()
        self.branch_at = <int32_t*>self.arena.reserve_large(most_rows * sizeof(int32_t))
        self.destinations = <uint32_t*>self.arena.reserve_large(most_rows * sizeof(uint32_t))
        self.drops = self.destinations
        self.is_back = <uint8_t*>self.arena.reserve_large(most_rows)
        self.front_sources = <uint32_t*>self.arena.reserve_large((most_rows + 2) * sizeof(uint32_t))
        self.branches = <Branch*>self.arena.reserve((most_branches + 1) * sizeof(Branch))
        self.branch_of_code = <int32_t*>self.arena.reserve((most_values + 1) * sizeof(int32_t))

    cdef void assign(
        self, const Sample* parent, const Attribute* attribute, const Test* test,
        const Candidate* split, int32_t missing_branch,
    ) noexcept nogil:
        """Apply a test through its column's list, which is nearer in memory than the values."""
        self.parent = parent[0]
        if attribute.seat != NULL:
            compare_seated(self, attribute, test, missing_branch)
        elif attribute.is_sparse and attribute.values == NULL:
            compare_sparse_places(self, list_of(parent, test.column), split.low_count)
        elif attribute.is_sparse:
            compare_sparse_codes(self, attribute, test, missing_branch)
        elif is_sorted(attribute, parent):
            compare_places(
                self, attribute, list_of(parent, test.column), split.low_count, missing_branch
            )
        elif is_keyed(attribute, parent):
            compare_keys(self, attribute, test, split.low_key, missing_branch)
        else:
            compare_codes(self, attribute, test, missing_branch)

    cdef void plan(
        self, Py_ssize_t branch_count, Py_ssize_t first, double negligible_share
    ) noexcept nogil:
        cdef Py_ssize_t size = 0
        self.branch_count, self.front = branch_count, -1
        if not (branch_count == 2 and group_in_two(self)):
            group(self)
        if self.branches[branch_count].count:
            share_out(self, negligible_share)
        self.first = self.last = first
        while self.last < branch_count:
            size += size_of(&self.branches[self.last])
            if size > 2 * self.parent.count:  # the most that a hand's `spare` is sure to hold
                break
            self.last += 1

    cdef void plan_drops(self) noexcept nogil:
        cdef const Branch* back = &self.branches[1 - self.front]
        cdef const int32_t* branch_at = self.branch_at
        cdef uint8_t* is_back = self.is_back
        cdef int32_t front = self.front
        cdef Py_ssize_t position
        note_drops(self.front_sources, back.start, self.drops)
        note_drops(self.back_sources, back.count, self.drops)
        for position in range(self.parent.count):
            is_back[position] = branch_at[position] ^ front

    cdef void plan_copy(self, const Sample* parent, const unsigned char* is_kept) noexcept nogil:
        cdef Py_ssize_t position
        self.parent = parent[0]
        for position in range(parent.count):
            self.branch_at[position] = not is_kept[position]
        self.branch_count, self.first, self.last, self.front = 2, 0, 1, -1
        group(self)


cdef inline void compare_places(
    Partition partition, const Attribute* attribute, const uint32_t* entries, Py_ssize_t low_count,
    int32_t missing_branch,
) noexcept nogil:
    cdef int32_t* branch_at = partition.branch_at
    cdef uint32_t mask = position_mask(&partition.parent)
    cdef Py_ssize_t index, known = count_known(attribute, &partition.parent, entries)
    for index in range(partition.parent.count):
        branch_at[entries[index] & mask] = index >= low_count if index < known else missing_branch


cdef inline void compare_sparse_places(
    Partition partition, const uint32_t* entries, Py_ssize_t low_count
) noexcept nogil:
    cdef int32_t* branch_at = partition.branch_at
    cdef uint32_t mask = position_mask(&partition.parent)
    cdef Py_ssize_t index
    memset(branch_at, 0, partition.parent.count * sizeof(int32_t))
    for index in range(low_count, sparse_length(entries, partition.parent.count)):
        branch_at[entries[index] & mask] = 1


cdef inline void compare_sparse_codes(
    Partition partition, const Attribute* attribute, const Test* test, int32_t missing_branch
) noexcept nogil:
    cdef const Sample* parent = &partition.parent
    cdef const uint32_t* entries = list_of(parent, test.column)
    cdef int32_t* branch_at = partition.branch_at
    cdef int32_t branch = branch_of(test, attribute.values[attribute.common_code])
    cdef uint32_t mask = position_mask(parent)
    cdef Py_ssize_t index, start, end = 0, length = sparse_length(entries, parent.count)
    for index in range(parent.count):
        branch_at[index] = branch
    while end < length:
        start, end = end, end_of_run(parent, entries, end, length)
        branch = branch_of(test, attribute.values[code_of(parent, entries[start])])
        for index in range(start, end):
            branch_at[entries[index] & mask] = missing_branch if branch == NO_VALUE else branch


cdef inline void compare_codes(
    Partition partition, const Attribute* attribute, const Test* test, int32_t missing_branch
) noexcept nogil:
    cdef Codes codes = codes_of(attribute, &partition.parent)
    cdef int32_t* branch_at = partition.branch_at
    cdef Py_ssize_t position
    map_codes(partition, attribute, test, codes)
    partition.branch_of_code[attribute.value_count] = missing_branch
    for position in range(partition.parent.count):
        branch_at[position] = partition.branch_of_code[code_at(codes, position)]


cdef inline void compare_seated(
    Partition partition, const Attribute* attribute, const Test* test, int32_t missing_branch
) noexcept nogil:
    cdef const uint32_t* rows = partition.parent.rows
    cdef int32_t* branch_at = partition.branch_at
    cdef Seat seat = attribute.seat[0]
    cdef Py_ssize_t code, position
    for code in range(seat.value_count):
        partition.branch_of_code[code] = branch_of(test, attribute.values[code])
    partition.branch_of_code[seat.value_count] = missing_branch
    for position in range(partition.parent.count):
        branch_at[position] = partition.branch_of_code[code_in(&seat, rows[position])]


cdef void compare_keys(
    Partition partition, const Attribute* attribute, const Test* test, uint32_t low_key,
    int32_t missing_branch,
) noexcept nogil:
    """Only a row that shares the last low key may lie on either side, and has its value read."""
    cdef const uint32_t* keys = list_of(&partition.parent, test.column)
    cdef int32_t* branch_at = partition.branch_at
    cdef Py_ssize_t position, count = partition.parent.count
    cdef uint32_t key, sharers = 0
    for position in range(count):
        key = keys[position]
        branch_at[position] = missing_branch if key == GAP_KEY else key > low_key
        sharers += key == low_key
    if sharers == 1 or is_exact_key(attribute, low_key):
        return
    for position in range(count):
        if keys[position] == low_key:
            branch_at[position] = branch_of(test, value_at(attribute, &partition.parent, position))


cdef inline void map_codes(
    Partition partition, const Attribute* attribute, const Test* test, Codes codes
) noexcept nogil:
    """Note the branch of at least the codes present, in time bounded by the node's rows."""
    cdef Py_ssize_t index, code
    cdef bint maps_all = attribute.value_count <= partition.parent.count
    if test.shape == LEVELS:
        for index in range(test.listing_count):
            partition.branch_of_code[test.listings[index].level] = test.listings[index].branch
        return
    for index in range(min(attribute.value_count, partition.parent.count)):
        code = index if maps_all else <Py_ssize_t>code_at(codes, index)
        partition.branch_of_code[code] = branch_of(test, attribute.values[code])


cdef inline bint group_in_two(Partition partition) noexcept nogil:
    """Do what `group` does, with its counters in registers. Give up if any row is divided."""
    cdef const int32_t* branch_at = partition.branch_at
    cdef uint32_t position, count = partition.parent.count, high_count = 0
    cdef int32_t all_bits = 0
    for position in range(count):
        high_count += branch_at[position]
        all_bits |= branch_at[position]
    if all_bits < 0:
        return False
    # The larger stays in front, so that fewer entries are copied back, and often none.
    cdef int32_t front = 2 * <size_t>high_count > count
    cdef uint32_t front_count = max(high_count, count - high_count)
    partition.front = front
    set_branch(&partition.branches[front], 0, front_count)
    set_branch(&partition.branches[1 - front], front_count, count - front_count)
    set_branch(&partition.branches[2], count, 0)
    list_sources(partition, front_count)
    return True


cdef inline void list_sources(Partition partition, Py_ssize_t front_count) noexcept nogil:
    """Write each position to both sides and advance only its own, leaving no branch to guess."""
    cdef const int32_t* branch_at = partition.branch_at
    cdef uint32_t* fronts = partition.front_sources
    cdef uint32_t* backs = fronts + front_count + 1
    cdef Py_ssize_t position, back_count = 0, front = partition.front
    for position in range(partition.parent.count):
        fronts[position - back_count] = backs[back_count] = position
        back_count += branch_at[position] ^ front
    partition.back_sources = backs


cdef inline void note_drops(
    const uint32_t* sources, uint32_t count, uint32_t* drops
) noexcept nogil:
    cdef uint32_t index
    for index in range(count):
        drops[sources[index]] = sources[index] - index


cdef inline void set_branch(Branch* branch, Py_ssize_t start, Py_ssize_t count) noexcept nogil:
    branch.start, branch.count, branch.divided_count, branch.share = start, count, 0, 0
    branch.is_open = True


cdef inline Branch* group_of(Partition partition, Py_ssize_t position) noexcept nogil:
    cdef int32_t branch = partition.branch_at[position]
    return &partition.branches[partition.branch_count if branch == BLEND else branch]


cdef void group(Partition partition) noexcept nogil:
    """Count each branch's rows, and give every row its destination."""
    cdef Py_ssize_t index, position, start = 0
    cdef Branch* branch
    for index in range(partition.branch_count + 1):
        set_branch(&partition.branches[index], 0, 0)
    for position in range(partition.parent.count):
        branch = group_of(partition, position)
        partition.destinations[position] = branch.count
        branch.count += 1
    for index in range(partition.branch_count + 1):
        partition.branches[index].start = start
        start += partition.branches[index].count
    for position in range(partition.parent.count):
        partition.destinations[position] += group_of(partition, position).start


cdef void share_out(Partition partition, double negligible_share) noexcept nogil:
    """Give each branch the divided rows, by its share of the other rows' weight."""
    cdef Py_ssize_t index, position
    cdef double known_weight = 0
    cdef Branch* branch
    for position in range(partition.parent.count):
        group_of(partition, position).share += weight_at(&partition.parent, position)
    for index in range(partition.branch_count):
        known_weight += partition.branches[index].share
    for index in range(partition.branch_count):
        branch = &partition.branches[index]
        branch.share /= known_weight
        if branch.share > negligible_share:
            branch.divided_count = partition.branches[partition.branch_count].count
