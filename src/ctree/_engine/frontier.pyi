class Offshoot:
    row_count: int
