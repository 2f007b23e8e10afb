"""The distance between two rows of bytes. The twin of `matrix/scan.c` and `matrix/scan_avr.c`."""

import numpy as np

from evomatrix.arithmetic.twin import Array, twin, wide


@twin
def distance(a: Array, b: Array) -> int:
    """The squared Euclidean distance. It fits 31 bits, and saying so lets more cells go at once."""
    total = np.int32(0)
    for i in range(len(a)):
        gap = wide(a[i]) - wide(b[i])
        total = np.int32(total + gap * gap)
    return wide(total)
