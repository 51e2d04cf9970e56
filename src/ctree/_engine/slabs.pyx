"""Take memory straight from the system, and give it back as soon as none of it is needed."""

cimport cython

import mmap


@cython.final
cdef class Slab:
    """Memory that lives as long as this object does."""

    def __cinit__(self, size_t size):
        try:
            self.mapping = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
        except OSError as error:
            raise MemoryError(f"Could not allocate {size:,} more bytes for the tree.") from error
        cdef char[::1] view = self.mapping
        self.start, self.end = &view[0], &view[0] + size


@cython.final
cdef class Reaper:
    """Lets go of slabs as they fall out of use."""

    def __cinit__(self, list slabs not None):
        self.slabs = slabs

    cdef int claim(self, const void* address, int change) except -1:
        if self.latest is None or not holds(self.latest, address):
            self.latest = find_slab(self.slabs, address)
            if self.latest is None:
                return 0
        self.latest.claims += change
        if not self.latest.claims:
            self.slabs.remove(self.latest)
            self.latest = None
        return 0


cdef inline bint holds(Slab slab, const void* address) noexcept:
    return <size_t>slab.start <= <size_t>address < <size_t>slab.end


cdef Slab find_slab(list slabs, const void* address):
    cdef Slab slab
    for slab in slabs:
        if holds(slab, address):
            return slab
    return None
