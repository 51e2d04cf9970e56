"""Hand a node's rows and lists down to its children, keeping every sorted list sorted."""

from libc.stdint cimport UINT16_MAX, UINT32_MAX, uint8_t, uint32_t
from libc.string cimport memcpy

from ctree._engine.crew cimport Hand, Errand, carry_out
from ctree._engine.nodes cimport BLEND
from ctree._engine.partition cimport Branch, size_of
from ctree._engine.sample cimport (
    Attribute, has_ranks, is_sorted, list_of, position_mask, ranks_differ,
)
from ctree._engine.sparse cimport end_sparse, sparse_length

ctypedef fused Item:
    uint32_t
    double

cdef double LEAST_WEIGHT = 1e-300  # however often a row is divided, it must not come to weigh 0


cdef struct Move:
    void* partition
    const Attribute* attributes
    const Py_ssize_t* columns


cdef void move_rows(Partition partition, void* spare) noexcept nogil:
    cdef Py_ssize_t index
    if partition.front >= 0:
        halve(partition, partition.parent.rows, <uint32_t*>spare)
    else:
        scatter(partition, partition.parent.rows, <uint32_t*>spare)
        for index in range(partition.first, partition.last):
            deliver(partition, index, <uint32_t*>spare, partition.branches[index].sample.rows)
    if partition.parent.weights != NULL:
        move_weights(partition, <double*>spare)


cdef void move_weights(Partition partition, double* spare) noexcept nogil:
    cdef Py_ssize_t index, position
    cdef Branch* branch
    if partition.front >= 0:
        halve(partition, partition.parent.weights, spare)
        return
    scatter(partition, partition.parent.weights, spare)
    for index in range(partition.first, partition.last):
        branch = &partition.branches[index]
        deliver(partition, index, spare, branch.sample.weights)
        for position in range(branch.count, size_of(branch)):
            branch.sample.weights[position] = max(
                branch.sample.weights[position] * branch.share, LEAST_WEIGHT
            )


cdef int move_lists(Partition partition, Dataset dataset, Crew crew) except -1 nogil:
    cdef Move move = Move(<void*>partition, dataset.attributes, dataset.listed)
    if partition.front >= 0 and (
        dataset.has_sparse or dataset.most_variety >= partition.parent.least_sorted
    ):
        partition.plan_drops()
    return carry_out(crew, Errand(move_column, &move, dataset.listed_count, partition.parent.count))


cdef inline int move_column(void* owner, Hand hand, Py_ssize_t index) except -1 nogil:
    cdef const Move* move = <Move*>owner
    cdef Py_ssize_t column = move.columns[index]
    move_list(<Partition>move.partition, &move.attributes[column], column, <uint32_t*>hand.spare)
    return 0


cdef inline void move_list(
    Partition partition, const Attribute* attribute, Py_ssize_t column, uint32_t* spare
) noexcept nogil:
    cdef uint32_t* entries = list_of(&partition.parent, column)
    cdef Py_ssize_t count = partition.parent.count
    if not (attribute.is_sparse or is_sorted(attribute, &partition.parent)):
        if attribute.packing.host == column:
            move_by_position(partition, column, spare)
    elif partition.front < 0:
        deal_entries(partition, column, attribute.is_sparse, spare)
    elif attribute.is_sparse:
        halve_sparse(partition, entries, spare)
    elif not has_ranks(&partition.parent):  # given constant masks, the loop is shorter
        halve_entries(partition, entries, count, UINT32_MAX, spare)
    elif ranks_differ(entries[0], entries[count - 1]):
        halve_entries(partition, entries, count, UINT16_MAX, spare)
    else:
        halve_one_value(partition, entries)


cdef inline void move_by_position(
    Partition partition, Py_ssize_t column, uint32_t* spare
) noexcept nogil:
    cdef Py_ssize_t index
    if partition.front >= 0:
        halve(partition, list_of(&partition.parent, column), spare)
        return
    scatter(partition, list_of(&partition.parent, column), spare)
    for index in range(partition.first, partition.last):
        if partition.branches[index].is_open:
            deliver(partition, index, spare, list_of(partition.branches[index].sample, column))


cdef inline void scatter(Partition partition, const Item* items, Item* grouped) noexcept nogil:
    cdef const uint32_t* destinations = partition.destinations
    cdef Py_ssize_t position
    for position in range(partition.parent.count):
        grouped[destinations[position]] = items[position]


cdef inline void deliver(
    Partition partition, Py_ssize_t index, const Item* grouped, Item* child
) noexcept nogil:
    cdef const Branch* branch = &partition.branches[index]
    memcpy(child, grouped + branch.start, branch.count * sizeof(Item))
    if branch.divided_count:
        grouped += partition.branches[partition.branch_count].start
        memcpy(child + branch.count, grouped, branch.divided_count * sizeof(Item))


cdef inline void halve(Partition partition, Item* items, Item* spare) noexcept nogil:
    """Move items by position, in place. Those of the front only ever move forwards."""
    cdef const uint32_t* fronts = partition.front_sources
    cdef const uint32_t* backs = partition.back_sources
    cdef const Branch* back = &partition.branches[1 - partition.front]
    cdef Py_ssize_t index, middle = back.start, back_count = back.count if back.is_open else 0
    for index in range(back_count):
        spare[index] = items[backs[index]]
    if partition.branches[partition.front].is_open:
        for index in range(middle):
            items[index] = items[fronts[index]]
    memcpy(items + middle, spare, back_count * sizeof(Item))


cdef inline void halve_sparse(
    Partition partition, uint32_t* entries, uint32_t* spare
) noexcept nogil:
    cdef const Branch* back = &partition.branches[1 - partition.front]
    cdef Py_ssize_t length = sparse_length(entries, partition.parent.count), back_length = 0
    if length:
        back_length = halve_entries(
            partition, entries, length, position_mask(&partition.parent), spare
        )
    end_sparse(entries, length - back_length, back.start)
    end_sparse(entries + back.start, back_length, back.count)


cdef inline Py_ssize_t halve_entries(
    Partition partition, uint32_t* entries, Py_ssize_t count, uint32_t mask, uint32_t* spare
) noexcept nogil:
    """Renumber entries, move the back's to its list, and return how many those are.

    Each is written to both sides and only its own advances, so there is no branch to guess.
    """
    cdef const Branch* back = &partition.branches[1 - partition.front]
    cdef const uint8_t* is_back = partition.is_back
    cdef const uint32_t* drops = partition.drops
    cdef uint32_t entry, position
    cdef bint keeps_back = back.is_open
    cdef Py_ssize_t index, step, back_count = 0
    for index in range(count):
        position = entries[index] & mask
        entry, step = entries[index] - drops[position], is_back[position]
        entries[index - back_count] = entry
        if keeps_back:
            spare[back_count] = entry
        back_count += step
    if keeps_back:
        memcpy(entries + back.start, spare, back_count * sizeof(uint32_t))
    return back_count


cdef inline void halve_one_value(Partition partition, uint32_t* entries) noexcept nogil:
    """Any order sorts a list of one value, so each child's just counts its positions."""
    cdef uint32_t index, middle = partition.branches[1 - partition.front].start
    cdef uint32_t rank = entries[0] & ~<uint32_t>UINT16_MAX
    for index in range(<uint32_t>partition.parent.count):
        entries[index] = rank | (index if index < middle else index - middle)


cdef void deal_entries(
    Partition partition, Py_ssize_t column, bint is_sparse, void* spare
) noexcept nogil:
    """Deal a sorted or sparse list out to any number of children, a divided row to each of them."""
    cdef const uint32_t* entries = list_of(&partition.parent, column)
    cdef const Branch* branches = partition.branches
    cdef Py_ssize_t index, branch, first = partition.first, last = partition.last
    cdef Py_ssize_t length, count = partition.parent.count
    cdef uint32_t** cursors = <uint32_t**>spare
    cdef uint32_t* dealt = <uint32_t*>(cursors + partition.branch_count)
    cdef uint32_t position, destination, divided_start = branches[partition.branch_count].start
    for branch in range(first, last):
        cursors[branch] = dealt
        dealt += size_of(&branches[branch])
    for index in range(sparse_length(entries, count) if is_sparse else count):
        position = entries[index] & position_mask(&partition.parent)
        branch = partition.branch_at[position]
        destination = entries[index] - position + partition.destinations[position]
        if first <= branch < last:
            append(&cursors[branch], destination - branches[branch].start)
        elif branch == BLEND:
            for branch in range(first, last):
                if branches[branch].divided_count:
                    append(&cursors[branch], destination - divided_start + branches[branch].count)
    dealt = <uint32_t*>(cursors + partition.branch_count)
    for branch in range(first, last):
        length, count = cursors[branch] - dealt, size_of(&branches[branch])
        memcpy(list_of(branches[branch].sample, column), dealt, length * sizeof(uint32_t))
        end_sparse(list_of(branches[branch].sample, column), length, count)
        dealt += count


cdef inline void append(uint32_t** cursor, uint32_t entry) noexcept nogil:
    cursor[0][0] = entry
    cursor[0] += 1
