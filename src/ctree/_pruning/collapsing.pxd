from ctree._engine.nodes cimport LinkedTree


# Makes a leaf of every subtree that gets no more of its training rows right than one would.
# `leaf_errors`, by node number, replaces the leaves' own errors unless it is None.
cdef int collapse(LinkedTree linked, const double[:] leaf_errors) except -1
