"""Keep the nodes that wait to be split, in the order in which they will be."""

cimport cython
from libc.string cimport memmove


@cython.final
cdef class Offshoot:
    """A waiting node that any thread's builder may take over."""

    def __dealloc__(self):
        release(self.task.storage)

    @property
    def row_count(self):
        return self.task.sample.count


@cython.final
cdef class Frontier:
    """The builder's own stack, so that depth costs no C or Python frames."""

    def __cinit__(self, bint is_best_first):
        self.stack = Stack(sizeof(Task))
        self.is_best_first = is_best_first

    def __dealloc__(self):
        while self.stack is not None and self.stack.count:
            release((<Task*>self.stack.pop()).storage)

    cdef Task* at(self, Py_ssize_t index) noexcept nogil:
        return <Task*>self.stack.items + index

    cdef void copy(self, Task* target, const Task* source) noexcept nogil:
        # Told the size, the compiler would use a string instruction that is slow to start.
        memmove(target, source, self.stack.item_size)

    cdef int push(self, const Task* task) except -1 nogil:
        cdef Py_ssize_t place = self.stack.count
        self.stack.push()
        while self.is_best_first and place and precedes(task, self.at((place - 1) // 2)):
            self.copy(self.at(place), self.at((place - 1) // 2))
            place = (place - 1) // 2
        self.copy(self.at(place), task)
        if task.storage != NULL:
            task.storage.users += 1
        return 0

    cdef void pop(self, Task* task) noexcept nogil:
        cdef const Task* last = <Task*>self.stack.pop()
        if not self.is_best_first:
            self.copy(task, last)
            return
        self.copy(task, self.at(0))
        cdef Py_ssize_t place = 0, child = 1, count = self.stack.count
        while child < count:
            child += child + 1 < count and precedes(self.at(child + 1), self.at(child))
            if not precedes(self.at(child), last):
                break
            self.copy(self.at(place), self.at(child))
            place, child = child, 2 * child + 1
        if count:
            self.copy(self.at(place), last)

    cdef list hand_over(self, builder, Offshoot lender):
        """Give up every waiting node. Those without storage of their own are in the lender's."""
        cdef Offshoot subtree
        subtrees = []
        while self.stack.count:
            subtree = Offshoot()
            self.pop(&subtree.task)
            subtree.builder = builder
            subtree.lender = lender if subtree.task.storage == NULL else None
            subtrees.append(subtree)
        return subtrees

    cdef list sizes(self):
        return [self.at(index).sample.count for index in range(self.stack.count)]

    cdef void bring_largest_forward(self) noexcept nogil:
        """Make the task with the most rows the next to pop. Not for best-first order."""
        cdef Task* last = <Task*>self.stack.top()
        cdef Task* largest = last
        cdef Py_ssize_t index
        for index in range(self.stack.count):
            if self.at(index).sample.count > largest.sample.count:
                largest = self.at(index)
        if largest != last:
            last[0], largest[0] = largest[0], last[0]


cdef inline bint precedes(const Task* one, const Task* other) noexcept nogil:
    if one.priority != other.priority:
        return one.priority > other.priority
    return one.serial < other.serial
