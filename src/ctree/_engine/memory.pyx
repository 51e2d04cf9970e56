"""Own the engine's raw memory, so that no error or interruption leaks it."""

cimport cython
from libc.stdlib cimport calloc, free, malloc, realloc

from ctree._engine.slabs cimport Slab

import numpy as np

cdef enum:
    HEADER = 16  # holds the link to the previous chunk, and keeps malloc's alignment
    SMALLEST_CHUNK = 4096
    LARGEST_CHUNK = 1 << 20
    TAKEN_PER_SLAB = 16  # a new slab is this small a part of what was taken before it
    SMALLEST_FOR_HUGE_PAGES = 1 << 21


cdef int refuse(size_t size) except -1 with gil:
    raise MemoryError(f"Could not allocate {size:,} more bytes for the tree.")


cdef inline void* checked(void* address, size_t size) except NULL nogil:
    if address == NULL:
        refuse(size)
    return address


cdef void* allocate(size_t size) except NULL nogil:
    return checked(malloc(size or 1), size)


cdef inline void* linked(Arena arena, void** chunk) noexcept nogil:
    chunk[0] = arena.newest_chunk
    arena.newest_chunk = chunk
    return <char*>chunk + HEADER


@cython.final
cdef class Arena:
    """Hands out memory that lives as long as the arena."""

    def __dealloc__(self):
        self.empty()

    cdef void empty(self) noexcept nogil:
        cdef void** chunk
        self.spare_size = self.taken_size = 0
        while self.newest_chunk != NULL:
            chunk = self.newest_chunk
            self.newest_chunk = <void**>chunk[0]
            free(chunk)

    cdef void* reserve(self, size_t size) except NULL nogil:
        return linked(self, <void**>allocate(size + HEADER))

    cdef void* reserve_zeros(self, size_t size) except NULL nogil:
        return linked(self, <void**>checked(calloc(size + HEADER, 1), size))

    cdef void* reserve_large(self, size_t size) except NULL:
        if size < SMALLEST_FOR_HUGE_PAGES:
            return self.reserve(size)
        cdef double[::1] array = np.empty(size // sizeof(double) + 1)
        self.arrays = [array.base, *(self.arrays or ())]
        return &array[0]

    cdef double* doubles(self, size_t count) except NULL nogil:
        return <double*>self.reserve(count * sizeof(double))

    cdef void* take(self, size_t size) except NULL nogil:
        size = (size + 7) & ~<size_t>7
        if size >= self.spare_size:
            refill(self, size)
        self.spare += size
        self.spare_size -= size
        self.taken_size += size
        return self.spare - size

    cdef void allow_slabs(self, size_t size_before):
        self.size_before_slabs, self.slabs = size_before + LARGEST_CHUNK, []

    cdef list give_up_slabs(self):
        slabs, self.slabs, self.spare_size = self.slabs or [], [], 0
        return slabs


cdef int refill(Arena arena, size_t least_size) except -1 nogil:
    if 0 < arena.size_before_slabs <= arena.taken_size:
        return open_slab(arena, least_size + arena.taken_size // TAKEN_PER_SLAB)
    least_size += min(arena.taken_size + SMALLEST_CHUNK, <size_t>LARGEST_CHUNK)
    arena.spare = <char*>arena.reserve(least_size)
    arena.spare_size = least_size
    return 0


cdef int open_slab(Arena arena, size_t size) except -1 with gil:
    cdef Slab slab = Slab(size)
    arena.slabs.append(slab)
    arena.spare, arena.spare_size = slab.start, slab.end - slab.start
    return 0


@cython.final
cdef class Stack:
    """A growing array of structs. It stands in for recursion, so depth costs no C frames."""

    def __cinit__(self, size_t item_size):
        self.item_size = item_size

    def __dealloc__(self):
        free(self.items)

    cdef int _grow(self) except -1 nogil:
        cdef Py_ssize_t capacity = 2 * self.capacity + 16
        cdef size_t size = capacity * self.item_size
        self.items = <char*>checked(realloc(self.items, size), size)
        self.capacity = capacity
        return 0
