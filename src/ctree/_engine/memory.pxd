# Memory that can be had without the GIL, and that is given back when its owner dies.
# Every function raises MemoryError instead of returning NULL.

cimport cython


cdef void* allocate(size_t size) except NULL nogil


@cython.final
cdef class Arena:
    cdef void** newest_chunk  # each chunk starts with the address of the one before
    cdef char* spare
    cdef size_t spare_size
    cdef size_t taken_size
    cdef list arrays
    cdef size_t size_before_slabs  # `take` turns to them once it has given out this, unless it is 0
    cdef list slabs

    # An allocation of its own, so that a sanitizer sees its ends.
    cdef void* reserve(self, size_t size) except NULL nogil
    cdef void* reserve_zeros(self, size_t size) except NULL nogil
    cdef double* doubles(self, size_t count) except NULL nogil
    # For what is as long as the table and read at random: NumPy asks the system for huge pages.
    cdef void* reserve_large(self, size_t size) except NULL
    # A piece of a shared allocation, for many small things.
    cdef void* take(self, size_t size) except NULL nogil
    cdef void allow_slabs(self, size_t size_before)
    cdef list give_up_slabs(self)
    cdef void empty(self) noexcept nogil


@cython.final
cdef class Stack:
    cdef char* items
    cdef size_t item_size
    cdef Py_ssize_t count
    cdef Py_ssize_t capacity

    cdef int _grow(self) except -1 nogil

    cdef inline void* push(self) except NULL nogil:
        """Return room for an item. Addresses of items hold until the next push."""
        if self.count == self.capacity:
            self._grow()
        self.count += 1
        return self.top()

    cdef inline void* pop(self) noexcept nogil:
        self.count -= 1
        return self.items + self.count * self.item_size

    cdef inline void* top(self) noexcept nogil:
        return self.items + (self.count - 1) * self.item_size
