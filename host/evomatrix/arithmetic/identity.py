"""Class identities, which say who a class is whatever its label or its name.

0 marks a free label. Identities below FIRST_MINTED are chosen, by the PC from a name or by
the user's code. A chip mints the rest. The top bit is a flag and no part of the identity.
"""

import zlib
from collections.abc import Container

from evomatrix.arithmetic.twin import NONE, Array, View, twin, wide

FIRST_MINTED = 0x1000
UNTAUGHT = 0x8000


def identity_for(name: str, taken: Container[int]) -> int:
    """The identity that a name gets in any model, unless another class has it already."""
    identity = zlib.crc32(name.encode()) % (FIRST_MINTED - 1) + 1
    while identity in taken:
        identity = identity % (FIRST_MINTED - 1) + 1
    return identity


@twin
def find_class(m: View, identity: int) -> int:
    """The first label that has an identity, or NONE. The identity 0 finds a free label."""
    for label in range(m.classes):
        if m.identity[label] % UNTAUGHT == identity:
            return label
    return NONE


@twin
def mint(m: View, x: Array) -> int:
    """A fresh identity. It depends on x, because boards flashed alike draw the same numbers."""
    identity = wide(m.random[0]) % UNTAUGHT
    for i in range(len(x)):
        identity = identity * 149 % UNTAUGHT + wide(x[i])
    while True:
        identity = (identity + 12345) % UNTAUGHT
        if identity >= FIRST_MINTED and find_class(m, identity) == NONE:
            return identity


def identities_are_sound(m: View) -> bool:
    """Whether no two labels have one identity, and no free label has the flag."""
    taken = m.identity[m.identity != 0] % UNTAUGHT
    return bool(taken.all()) and len(set(taken.tolist())) == len(taken)
