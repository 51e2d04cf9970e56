# The nodes that wait to be split.

cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.stdlib cimport free

from ctree._engine.judging cimport Candidate
from ctree._engine.memory cimport Stack
from ctree._engine.nodes cimport Node
from ctree._engine.sample cimport Sample


cdef struct Storage:
    # The head of an allocation that holds a sample. A sample's parts share it.
    Py_ssize_t users


cdef struct Guests:
    # The rows that reach a node of a fold but are not in its sample; see folding.pxd.
    uint32_t* rows
    int32_t* branches  # scratch
    Py_ssize_t count


cdef struct Task:
    Node* node
    Sample sample
    Guests guests  # only if the builder has any
    int32_t* record  # only if there is a panel; see tallying.pxd
    bint is_counted  # the record holds the node's counts
    Storage* storage  # NULL if the sample's memory is another's to free
    double[2] moments  # the sum and sum of squares of the sample's centred targets
    Py_ssize_t depth
    uint64_t seed
    Candidate split  # its test is node.tests[0]
    bint sifts_poorly  # the last search here, or else at the parent, ruled few columns out
    Py_ssize_t next_branch  # the children before it are made

    double priority
    Py_ssize_t serial  # the earlier goes first among equal priorities


cdef inline void release(Storage* storage) noexcept nogil:
    if storage != NULL:
        storage.users -= 1
        if storage.users == 0:
            free(storage)


@cython.final
cdef class Offshoot:
    cdef Task task  # one user of its storage, which is released only under the GIL
    cdef object builder  # whose arena holds the task's node
    cdef Offshoot lender  # whose storage holds the sample, if that is another's


@cython.final
cdef class Frontier:
    cdef Stack stack
    cdef bint is_best_first  # a heap by priority, or else last in, first out

    # A waiting task is one user of its storage; `pop` hands that use to the caller.
    cdef int push(self, const Task* task) except -1 nogil
    cdef void pop(self, Task* task) noexcept nogil
    cdef Task* at(self, Py_ssize_t index) noexcept nogil
    cdef void copy(self, Task* target, const Task* source) noexcept nogil
    cdef list hand_over(self, builder, Offshoot lender)
    cdef list sizes(self)
    cdef void bring_largest_forward(self) noexcept nogil
