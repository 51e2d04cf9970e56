from ctree._engine.crew cimport Crew
from ctree._engine.dataset cimport Dataset
from ctree._engine.partition cimport Partition


# Both write what a partition has planned: row numbers and weights, and the open children's lists.
cdef void move_rows(Partition partition, void* spare) noexcept nogil
cdef int move_lists(Partition partition, Dataset dataset, Crew crew) except -1 nogil
