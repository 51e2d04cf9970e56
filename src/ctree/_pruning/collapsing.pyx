"""C4.5's first step after growth: undo the splits that put no training row right."""

cimport cython

from ctree._engine.nodes cimport Node, make_leaf

cdef double SLACK = 0.001


@cython.boundscheck(True)
cdef int collapse(LinkedTree linked, const double[:] leaf_errors) except -1:
    cdef double* subtree_errors = linked.arena.doubles(linked.count)
    cdef Py_ssize_t place, index
    cdef double errors, heaviest
    cdef Node* node
    for place in reversed(range(linked.count)):
        node, heaviest = &linked.nodes[place], 0
        for index in range(linked.value_width):
            heaviest = max(heaviest, node.value[index])
        errors = node.weight - heaviest
        if leaf_errors is None:
            subtree_errors[place] = 0 if node.child_count else errors
        else:
            subtree_errors[place] = leaf_errors[linked.numbers[place]]
        for index in range(node.child_count):
            subtree_errors[place] += subtree_errors[node.children + index - linked.nodes]
        if subtree_errors[place] >= errors - SLACK:
            make_leaf(node)
    return 0
