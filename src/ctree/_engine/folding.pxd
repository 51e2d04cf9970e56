# A *fold* is grown on some of a dataset's rows, to be tried on the others. Those, its *guests*, go
# down the tree as it grows, to show which nodes need surrogates. Most need none.

from ctree._engine.columns cimport Column
from ctree._engine.crew cimport Crew
from ctree._engine.dataset cimport Dataset
from ctree._engine.frontier cimport Guests
from ctree._engine.memory cimport Arena
from ctree._engine.nodes cimport Node, Test
from ctree._engine.partition cimport Partition
from ctree._engine.sample cimport Sample


# Returns a copy of the rows that a mask marks, with their lists.
cdef Sample copy_rows(Dataset dataset, rows, Partition partition, Crew crew, Arena arena) except *
# Returns the rows that a mask does not mark.
cdef Guests list_guests(rows, Arena arena) except *
# The steps at a split. The first fills `guests.branches`, and says if any guest was left without.
cdef bint assign_guests(const Test* test, const Column* columns, Guests guests) noexcept nogil
cdef void part_guests(
    const Node* node, const Column* columns, Guests guests, Guests* first, Guests* second
) noexcept nogil
