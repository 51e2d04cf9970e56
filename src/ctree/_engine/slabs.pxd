# A large tree's nodes would take as much memory as its arrays. So they are kept in *slabs*, each of
# which goes back to the system once all that it holds has been copied. Memory that is given to
# `free` would mostly stay with the process.

cimport cython


@cython.final
cdef class Slab:
    cdef object mapping
    cdef char* start
    cdef char* end
    cdef Py_ssize_t claims


@cython.final
cdef class Reaper:
    cdef list slabs
    cdef Slab latest

    # Adds to the claims on the slab that holds an address, if any does, and lets it go at zero.
    cdef int claim(self, const void* address, int change) except -1
