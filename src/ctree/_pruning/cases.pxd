# The training rows on their way down a finished tree, rearranged in place.
#
# A node's cases are one range. They are grouped as [branch 0 | branch 1 | ... | divided], and the
# divided ones roll back along the range, joining each branch in turn at that branch's share of
# their weight. So however many branches a row enters, it is held once.

cimport cython
from libc.stdint cimport int32_t, uint16_t, uint32_t

from ctree._engine.columns cimport Columns
from ctree._engine.judging cimport EPSILON
from ctree._engine.memory cimport Arena, Stack
from ctree._engine.nodes cimport Node
from ctree._pruning.narrowing cimport Source


cdef struct Case:
    double weight
    uint32_t row
    uint16_t label
    uint16_t has_gap  # in any column that the tree tests


cdef struct Span:
    Py_ssize_t start
    Py_ssize_t end


cdef struct Group:
    # The cases whose value takes one branch.
    Span span  # until the divided ones roll past, which moves it up by their number
    double weight  # in proportion to which the branch shares in the divided cases


cdef struct Dealing:
    # How far a node has got in handing its cases to its children, the last child first.
    Node* node
    Py_ssize_t first_group  # in `Cases.groups`
    Py_ssize_t branch  # that was lent its cases last
    Py_ssize_t divided_count
    double known_weight  # of all the groups


@cython.final
cdef class Cases:
    cdef Columns columns
    cdef Source* sources  # one for each column
    cdef Case* items
    cdef Case* spare
    cdef int32_t* branches  # of the cases that are being grouped
    cdef int32_t* branch_by_level  # STOP unless a node is routing; a gap follows the last level
    cdef Py_ssize_t level_count
    cdef const double[:] full_weights  # by row; None when all are 1
    cdef Py_ssize_t class_count
    cdef bint has_gaps
    cdef Stack groups  # of all dealings that are under way
    cdef Arena arena

    # Groups a node's cases. It first gets a new leaf, from `arena`, for each level that lacks one.
    cdef int deal(self, Node* node, Span span, Arena arena, Dealing* dealing) except -1 nogil
    # Between these two calls, the returned span holds the cases of child `dealing.branch`.
    cdef Span lend(self, Dealing* dealing) noexcept nogil
    cdef void take_back(self, const Dealing* dealing) noexcept nogil
    # Once every child has given its cases back, moves those of one branch that have no gap to the
    # end. Returns the others.
    cdef Span set_aside(self, const Dealing* dealing, Py_ssize_t branch) noexcept nogil
    # Sets statistics to those of the cases. A divided row counts as its fraction.
    cdef void count(self, Span span, double* statistics) noexcept nogil


cdef inline Group* groups_of(Cases cases, const Dealing* dealing) noexcept nogil:
    return <Group*>cases.groups.items + dealing.first_group


cdef inline Span span_of(Cases cases, const Dealing* dealing) noexcept nogil:
    """Return all the node's cases."""
    cdef const Group* groups = groups_of(cases, dealing)
    cdef Py_ssize_t known_end = groups[dealing.node.child_count - 1].span.end
    return Span(groups.span.start, known_end + dealing.divided_count)


cdef inline double share_of(Cases cases, const Dealing* dealing, Py_ssize_t branch) noexcept nogil:
    """Return a branch's share of the divided cases, or 0 if that is negligible."""
    cdef double share = 1.0 / dealing.node.child_count
    if not dealing.divided_count:
        return 0
    if dealing.known_weight:
        share = groups_of(cases, dealing)[branch].weight / dealing.known_weight
    return share if share > EPSILON else 0


cdef inline void end_dealing(Cases cases, const Dealing* dealing) noexcept nogil:
    cases.groups.count = dealing.first_group
