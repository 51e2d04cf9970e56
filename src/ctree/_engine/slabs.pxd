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
    cdef Slab latest  # that was claimed, or None


cdef Slab find_slab(list slabs, const void* address)


cdef inline bint holds(Slab slab, const void* address) noexcept:
    return <size_t>slab.start <= <size_t>address < <size_t>slab.end


cdef inline int claim(Reaper reaper, const void* address, int change) except -1:
    """Add to the claims on the slab that holds an address, if any does, and let it go at zero."""
    if reaper.latest is None or not holds(reaper.latest, address):
        reaper.latest = find_slab(reaper.slabs, address)
        if reaper.latest is None:
            return 0
    reaper.latest.claims += change
    if not reaper.latest.claims:
        reaper.slabs.remove(reaper.latest)
        reaper.latest = None
    return 0
