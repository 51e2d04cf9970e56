# A large tree's nodes would take as much memory as its arrays. So they are kept in *slabs*, each of
# which goes back to the system once all that it holds has been copied. Memory that is given to
# `free` would mostly stay with the process.

cimport cython


@cython.final
cdef class Slab:
    cdef object mapping
    cdef char* start
    cdef char* end
    cdef size_t used_size


@cython.final
cdef class Reaper:
    cdef list slabs
    cdef Slab latest

    # Notes that a piece of memory is no longer needed. One that is in no slab is left alone.
    cdef int give_back(self, const void* address, size_t size) except -1
