cimport cython

from ctree._engine.nodes cimport Node


cdef struct Census:
    Py_ssize_t nodes
    Py_ssize_t tests


@cython.final
cdef class Grown:
    cdef const Node* root
    cdef Census census
    cdef Py_ssize_t value_width
    cdef list features
    cdef str missing
    cdef list arenas  # that hold the nodes, together with these:
    cdef list slabs
    cdef bint reaps  # the slabs are given back one by one, which takes another walk of the tree


# Returns the Tree under a node. `features` holds the feature number of each Test.column.
cdef object flatten(const Node* root, Py_ssize_t value_width, features, missing)
