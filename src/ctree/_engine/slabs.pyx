"""Take memory straight from the system, and give it back as soon as none of it is needed."""

cimport cython

import mmap
from contextlib import suppress

cdef enum:
    HUGE_PAGE = 1 << 21


@cython.final
cdef class Slab:
    """Memory that lives as long as this object does: whole huge pages, and at least one."""

    def __cinit__(self, size_t least_size):
        cdef size_t size = (least_size // HUGE_PAGE + 1) * HUGE_PAGE
        try:
            self.mapping = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
        except OSError as error:
            raise MemoryError(f"Could not allocate {size:,} more bytes for the tree.") from error
        with suppress(AttributeError, OSError):  # only Linux takes the advice, and not always
            self.mapping.madvise(mmap.MADV_HUGEPAGE)
        cdef char[::1] view = self.mapping
        self.start, self.end = &view[0], &view[0] + size


@cython.final
cdef class Reaper:
    """Lets go of slabs as they fall out of use."""

    def __cinit__(self, list slabs not None):
        self.slabs = slabs


cdef Slab find_slab(list slabs, const void* address):
    cdef Slab slab
    for slab in slabs:
        if holds(slab, address):
            return slab
    return None
