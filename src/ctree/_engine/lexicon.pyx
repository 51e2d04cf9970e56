"""Give each distinct number a slot: small whole ones by arithmetic, and others by hashing."""

from libc.math cimport isnan


cdef int open_lexicon(Lexicon* lexicon, Py_ssize_t most_values, Arena arena) except -1 nogil:
    lexicon.most_values, lexicon.bits, lexicon.hashed_count = most_values, 2, 0
    while (1 << lexicon.bits) < 4 * most_values:
        lexicon.bits += 1
    lexicon.slot_count = 1 + (2 << lexicon.bits)
    lexicon.is_taken = <uint8_t*>arena.reserve_zeros(lexicon.slot_count)
    lexicon.hashed = arena.doubles(1 << lexicon.bits)
    return 0


cdef bint enter(
    Lexicon* lexicon, const double* values, Py_ssize_t count, uint32_t* slots
) noexcept nogil:
    cdef uint8_t* is_taken = lexicon.is_taken
    cdef Py_ssize_t index
    # Once a column has needed the hash table, its values are seldom all whole.
    if not lexicon.hashed_count and place_whole(lexicon, values, count, slots):
        for index in range(count):
            is_taken[slots[index]] = True
        return True
    for index in range(count):
        if isnan(values[index]):
            slots[index] = GAP_SLOT
        elif not place_whole(lexicon, values + index, 1, slots + index):
            slots[index] = place_hashed(lexicon, values[index])
            if lexicon.hashed_count > lexicon.most_values:
                return False
        is_taken[slots[index]] = True
    return True


cdef inline double lowest_whole(const Lexicon* lexicon) noexcept nogil:
    return -(1 << lexicon.bits) // 4


cdef inline bint place_whole(
    const Lexicon* lexicon, const double* values, Py_ssize_t count, uint32_t* slots
) noexcept nogil:
    """Say if all are in the whole numbers' range. With no branch, several are done at a time."""
    cdef double lowest = lowest_whole(lexicon)
    cdef uint64_t place, places = 0, remainders = 0
    cdef Py_ssize_t index
    for index in range(count):
        place = rounded_place(values[index], lowest)
        slots[index] = <uint32_t>place + 1
        places |= place
        remainders |= remainder_of(values[index], lowest)
    return not (places >> lexicon.bits or remainders)


cdef inline uint32_t place_hashed(Lexicon* lexicon, double value) noexcept nogil:
    cdef uint64_t bits = bits_of(value), first = 1 + (1 << lexicon.bits)
    cdef uint64_t place = (bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15ULL >> (64 - lexicon.bits)
    while lexicon.is_taken[first + place]:
        if lexicon.hashed[place] == value:
            return first + place
        place = (place + 1) & ((1 << lexicon.bits) - 1)
    lexicon.hashed[place] = value
    lexicon.hashed_count += 1
    return first + place


cdef Py_ssize_t list_values(const Lexicon* lexicon, Found* found) noexcept nogil:
    cdef Py_ssize_t place, count = 0, whole_count = 1 << lexicon.bits
    for place in range(whole_count * (2 if lexicon.hashed_count else 1)):
        if not lexicon.is_taken[place + 1]:
            continue
        found[count] = Found(lowest_whole(lexicon) + place, place + 1)
        if place >= whole_count:
            found[count].value = lexicon.hashed[place - whole_count]
        count += 1
        if count > lexicon.most_values:
            break
    return count
