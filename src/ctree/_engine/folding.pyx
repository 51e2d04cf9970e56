"""Make the root of a fold, and follow the rows that it leaves out."""

from libc.stdint cimport int32_t, uint32_t

from ctree._engine.columns cimport read_cell
from ctree._engine.moving cimport move_lists, move_rows
from ctree._engine.nodes cimport branch_of, route
from ctree._engine.sample cimport TILE_ROWS, inherit_order, tile_count, tile_length

import numpy as np


cdef Sample copy_rows(Dataset dataset, rows, Partition partition, Crew crew, Arena arena) except *:
    """The copy is made as one child of a two-way partition."""
    cdef const unsigned char[::1] is_kept = np.ascontiguousarray(rows).view(np.uint8)
    if len(is_kept) != dataset.row_count or not rows.any():
        raise ValueError("A fold must mark some of the training rows.")
    partition.plan_copy(&dataset.root, &is_kept[0])
    cdef Sample copy = dataset.new_sample(partition.branches[0].count, arena)
    inherit_order(&copy, &dataset.root)
    partition.branches[0].sample = &copy
    with nogil:
        move_rows(partition, crew.hand.spare)
        move_lists(partition, dataset, crew)
    return copy


cdef Guests list_guests(rows, Arena arena) except *:
    cdef const Py_ssize_t[::1] numbers = np.flatnonzero(np.logical_not(rows))
    cdef Py_ssize_t index, count = len(numbers)
    cdef uint32_t* guests = <uint32_t*>arena.reserve(count * sizeof(uint32_t))
    for index in range(count):
        guests[index] = numbers[index]
    return Guests(guests, <int32_t*>arena.reserve(count * sizeof(int32_t)), count)


cdef bint assign_guests(const Test* test, const Column* columns, Guests guests) noexcept nogil:
    cdef Column column = columns[test.column]
    cdef double[TILE_ROWS] values
    cdef Py_ssize_t tile, index, start, length
    cdef bint strands_any = False
    for tile in range(tile_count(guests.count)):
        start, length = tile * TILE_ROWS, tile_length(guests.count, tile)
        for index in range(length):  # in a loop of their own, the cache misses overlap
            values[index] = read_cell(&column, guests.rows[start + index])
        for index in range(length):
            guests.branches[start + index] = branch_of(test, values[index])
            strands_any |= guests.branches[start + index] < 0
    return strands_any


cdef void part_guests(
    const Node* node, const Column* columns, Guests guests, Guests* first, Guests* second
) noexcept nogil:
    cdef Py_ssize_t index, count = 0
    cdef uint32_t row
    cdef int32_t branch, decider
    for index in range(guests.count):
        row, branch = guests.rows[index], guests.branches[index]
        if branch < 0:
            branch = route(node, columns, row, False, &decider)
        guests.rows[index], guests.rows[count] = guests.rows[count], row
        count += branch == 0
    first[0] = Guests(guests.rows, guests.branches, count)
    second[0] = Guests(guests.rows + count, guests.branches + count, guests.count - count)
