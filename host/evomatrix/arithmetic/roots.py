"""Roots, logarithms and ratios of whole numbers. The twin of `arithmetic/roots.c`."""

from evomatrix.arithmetic.twin import twin

OCTAVE = 256  # what a doubling adds to a logarithm
WHOLE = 16384  # a ratio of one


@twin
def square_root(value: int) -> int:
    """Rounded down, and to 16 significant bits."""
    shift = 0
    while value >> 32:
        value >>= 2
        shift += 1
    root, bit = 0, 1 << 30
    while bit:
        if value >= root + bit:
            value -= root + bit
            root += 2 * bit
        root >>= 1
        bit >>= 2
    return root << shift


@twin
def logarithm(value: int) -> int:
    """256 log2(value), within 4, for 32 bits. That of 0 is that of 1."""
    octaves = 31
    value = max(value, 1)
    while value < 1 << 31:
        value <<= 1
        octaves -= 1
    part = value >> 23 & 255
    return octaves * OCTAVE + part + ((part * (256 - part) >> 8) * 89 + 128 >> 8)


@twin
def ratio(part: int, whole: int) -> int:
    """part / whole in 16,384ths, and at most one. Nothing of nothing is 0."""
    part = min(part, whole)
    while whole >> 18:
        part >>= 1
        whole >>= 1
    return part * WHOLE // max(whole, 1)
