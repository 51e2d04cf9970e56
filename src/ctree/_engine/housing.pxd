# Where the children's samples are kept.
#
# A split usually makes all of a node's children at once, each in a part of the node's own memory.
# When rows are divided among the branches, the children are together longer than their parent, and
# with many branches far longer. They are then made in *batches* of at most twice the parent's rows:
# the parent goes back on the frontier with `next_branch` set, and each child gets memory of its
# own, except that the largest of the last batch inherits the parent's.

from ctree._engine.frontier cimport Storage, Task
from ctree._engine.memory cimport allocate
from ctree._engine.partition cimport Branch, Partition, size_of
from ctree._engine.sample cimport Sample, inherit_order, lay_out, sample_size, take_part


cdef inline Py_ssize_t house(
    Partition partition, Task* children, Py_ssize_t column_count
) except -1 nogil:
    """Give a batch of children their memory, and return the branch that is to be split last.

    With divided rows that is the largest, by when its siblings' memory is free again.
    """
    cdef Branch* branches = partition.branches
    cdef bint divides_rows = branches[partition.branch_count].count > 0
    cdef Py_ssize_t branch, count
    cdef Py_ssize_t final = largest_branch(partition) if divides_rows else partition.last - 1
    for branch in range(partition.first, partition.last):
        count, branches[branch].sample = size_of(&branches[branch]), &children[branch].sample
        if not divides_rows:
            take_part(&children[branch].sample, &partition.parent, branches[branch].start, count)
        elif branch == final and partition.last == partition.branch_count:
            take_part(&children[branch].sample, &partition.parent, 0, count)
        else:
            house_apart(&children[branch], &partition.parent, count, column_count)
    return final


cdef inline Py_ssize_t largest_branch(Partition partition) noexcept nogil:
    cdef Py_ssize_t branch, largest = partition.first
    for branch in range(partition.first, partition.last):
        if size_of(&partition.branches[branch]) > size_of(&partition.branches[largest]):
            largest = branch
    return largest


cdef inline int house_apart(
    Task* child, const Sample* parent, Py_ssize_t count, Py_ssize_t column_count
) except -1 nogil:
    cdef bint is_regression = parent.labels == NULL
    child.storage = <Storage*>allocate(
        sizeof(Storage) + sample_size(count, column_count, True, is_regression)
    )
    child.storage.users = 1
    child.sample = lay_out(child.storage + 1, count, column_count, True, is_regression)
    inherit_order(&child.sample, parent)
    return 0
