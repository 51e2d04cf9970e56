"""Numbering the distinct values among rows of bytes, in the order of their first appearance."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

import numpy as np

cdef enum:
    WORD = 8  # bytes
    SPARSE_BITS = 17  # a table of fewer is small enough to be kept nearly empty

cdef extern from * nogil:
    bint likely(bint)  # Cython's own portable hint

cdef uint64_t GOLDEN_RATIO = 0x9E3779B97F4A7C15
cdef uint64_t EVERY_BYTE = 0x0101010101010101
cdef const char* ONES_THEN_ZEROS = b"\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\0"


cdef struct Span:
    const char* start
    size_t length


cdef struct Rows:
    const char* content
    size_t size  # of the content
    size_t width  # of each row, if there are no offsets
    const int64_t* offsets  # of each row's start, and of the last one's end; or NULL
    const uint8_t* known  # 0 for a gap; NULL if there is none


cdef struct Slot:
    uint64_t key
    int32_t code  # -1 if the slot is free
    int32_t first_row


cdef object SLOT = np.dtype([("key", "u8"), ("code", "i4"), ("first_row", "i4")])


def code_records(array):
    """Return the codes of an array of numbers or fixed-width text, and each code's first row."""
    cdef const char[::1] content = np.frombuffer(np.ascontiguousarray(array).data, np.int8)
    return Coder(len(array)).code(rows_of(content, array.itemsize))


def code_texts(const char[::1] content, const int64_t[::1] offsets, const uint8_t[::1] known):
    """Return the codes of UTF-8 texts that lie end to end, as in Arrow, and the distinct texts.

    ``known`` marks the rows that are not gaps, or is None if all are known.
    """
    cdef Py_ssize_t row, count = len(offsets) - 1
    cdef bint is_disordered = False
    for row in range(count):
        is_disordered |= offsets[row + 1] < offsets[row]
    if count < 1 or is_disordered or offsets[0] < 0 or offsets[count] > len(content):
        raise ValueError("The offsets do not describe a column of text.")
    cdef Rows rows = rows_of(content, 0)
    rows.offsets = &offsets[0]
    if known is not None:
        if len(known) != count:
            raise ValueError("There must be one mark for each text.")
        rows.known = &known[0]
    codes, first_rows = Coder(count).code(rows)
    return codes, [
        rows.content[offsets[row]:offsets[row + 1]].decode("utf-8") for row in first_rows.tolist()
    ]


cdef Rows rows_of(const char[::1] content, size_t width):
    cdef Rows rows = Rows(ONES_THEN_ZEROS, len(content), width, NULL, NULL)
    if len(content):
        rows.content = &content[0]
    return rows


@cython.final
cdef class Coder:
    """A hash table of the values found so far."""

    cdef int32_t[::1] codes
    cdef int32_t found
    cdef Slot[::1] slots
    cdef int bits  # of a slot's index

    def __cinit__(self, Py_ssize_t row_count):
        self.codes = np.empty(row_count, np.int32)
        self.clear(8 if row_count < 1000 else 12)

    cdef tuple code(self, Rows rows):
        cdef Py_ssize_t row = 0
        while True:
            with nogil:
                row = self.code_until_crowded(rows, row)
            if row == len(self.codes):
                return self.codes.base, self.first_rows()
            self.grow()

    cdef int clear(self, int bits) except -1:
        self.bits, self.slots = bits, np.full(<size_t>2 << bits, -1, np.int64).view(SLOT)
        return 0

    cdef int grow(self) except -1:
        cdef Slot[::1] old = self.slots
        cdef Py_ssize_t index
        cdef size_t slot
        self.clear(self.bits + 1)
        for index in range(len(old)):
            if old[index].code >= 0:
                slot = first_slot(old[index].key, self.bits)
                while self.slots[slot].code >= 0:
                    slot = next_slot(slot, self.bits)
                self.slots[slot] = old[index]
        return 0

    cdef first_rows(self):
        cdef int32_t[::1] first_rows = np.empty(self.found, np.int32)
        cdef Py_ssize_t slot
        for slot in range(len(self.slots)):
            if self.slots[slot].code >= 0:
                first_rows[self.slots[slot].code] = self.slots[slot].first_row
        return first_rows.base

    cdef Py_ssize_t code_until_crowded(self, Rows rows, Py_ssize_t start) noexcept nogil:
        """Code rows from ``start`` until the table is too full; return the next row."""
        cdef Py_ssize_t row
        cdef Span span
        cdef uint64_t key
        cdef size_t slot
        cdef int bits = self.bits
        cdef Slot* slots = &self.slots[0]
        for row in range(start, self.codes.shape[0]):
            if rows.known != NULL and not rows.known[row]:
                self.codes[row] = -1
                continue
            span = span_of(&rows, row)
            key = short_key(&rows, span) if is_short(&rows, span) else long_key(span)
            slot = first_slot(key, bits)
            while not likely(holds(&slots[slot], key, &rows, span)):
                if slots[slot].code >= 0:
                    slot = next_slot(slot, bits)
                elif self.found >= room_in(bits):
                    return row
                else:
                    slots[slot] = Slot(key, self.found, row)
                    self.found += 1
                    break
            self.codes[row] = slots[slot].code
        return self.codes.shape[0]


cdef inline Py_ssize_t room_in(int bits) noexcept nogil:
    """Return how many values a table may hold. Each clash costs a wrongly guessed branch."""
    return (<size_t>1 << bits) // (16 if bits < SPARSE_BITS else 2)


cdef inline bint holds(const Slot* slot, uint64_t key, const Rows* rows, Span span) noexcept nogil:
    if slot.key != key or slot.code < 0:
        return False
    return is_short(rows, span) or are_equal(span, span_of(rows, slot.first_row))


cdef inline Span span_of(const Rows* rows, Py_ssize_t row) noexcept nogil:
    if rows.offsets == NULL:
        return Span(rows.content + row * rows.width, rows.width)
    return Span(rows.content + rows.offsets[row], rows.offsets[row + 1] - rows.offsets[row])


cdef inline bint is_short(const Rows* rows, Span span) noexcept nogil:
    """Tell whether a word can hold a span, and its length too where lengths differ."""
    return span.length < WORD or rows.width == WORD


cdef inline uint64_t short_key(const Rows* rows, Span span) noexcept nogil:
    """Return the bytes of a short span, padded with its length. No other span has this key."""
    cdef uint64_t mask = first_bytes(span.length)
    cdef bint has_room = rows.content + rows.size - span.start >= WORD
    cdef uint64_t word = word_at(span.start) if likely(has_room) else last_word(span)
    return (word & mask) | (span.length * EVERY_BYTE & ~mask)


cdef uint64_t last_word(Span span) noexcept nogil:
    cdef uint64_t word = 0
    memcpy(&word, span.start, span.length)
    return word


cdef inline uint64_t long_key(Span span) noexcept nogil:
    """Return a hash whose last byte is no length, so that it differs from every short key."""
    cdef uint64_t mixed = span.length
    cdef size_t done = 0
    while done + WORD < span.length:
        mixed, done = blend(mixed, word_at(span.start + done)), done + WORD
    return blend(mixed, word_at(span.start + span.length - WORD)) | ~first_bytes(WORD - 1)


cdef inline uint64_t blend(uint64_t mixed, uint64_t word) noexcept nogil:
    mixed += word * GOLDEN_RATIO  # the products do not wait for each other
    return mixed << 23 | mixed >> 41


cdef inline bint are_equal(Span span, Span other) noexcept nogil:
    return span.length == other.length and memcmp(span.start, other.start, span.length) == 0


cdef inline uint64_t word_at(const char* address) noexcept nogil:
    cdef uint64_t word
    memcpy(&word, address, WORD)
    return word


cdef inline uint64_t first_bytes(size_t count) noexcept nogil:
    """Return the mask of a word's first bytes in memory, in either byte order."""
    return word_at(ONES_THEN_ZEROS + WORD - count)


cdef inline size_t first_slot(uint64_t key, int bits) noexcept nogil:
    return ((key ^ (key >> 32)) * GOLDEN_RATIO) >> (64 - bits)


cdef inline size_t next_slot(size_t slot, int bits) noexcept nogil:
    return (slot + 1) & ((<size_t>1 << bits) - 1)
