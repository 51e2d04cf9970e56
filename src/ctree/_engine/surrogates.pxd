cimport cython
from libc.stdint cimport int32_t

from ctree._engine.counting cimport Counter
from ctree._engine.dataset cimport Dataset
from ctree._engine.memory cimport Arena
from ctree._engine.nodes cimport Node
from ctree._engine.sample cimport Sample
from ctree._engine.watch cimport Watch


@cython.final
cdef class SurrogateFinder:
    cdef Dataset dataset
    cdef Counter counter
    cdef Watch watch
    cdef Arena arena
    cdef double* weights

    # The node's rows with their branch for a label. Those without a branch weigh nothing.
    cdef Sample votes
    cdef double* total  # the statistics of the votes
    cdef double* side_weights
    cdef double tolerance

    # Adds the node's surrogates to its tests, and with them replaces each NO_VALUE in branch_at.
    cdef int complete(
        self, Node* node, const Sample* sample, int32_t* branch_at, Arena tree_arena
    ) except -1 nogil
