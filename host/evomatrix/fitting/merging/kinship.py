"""Which classes of several models are the same class. Their labels never come into it."""

from collections.abc import Sequence
from dataclasses import dataclass

from evomatrix.arithmetic.identity import FIRST_MINTED, UNTAUGHT, identity_for
from evomatrix.arithmetic.twin import Array

BUMPS = 8  # how far a name's identity may have moved on, past those that were taken


@dataclass(frozen=True, eq=False)
class Member:
    """A class as one model has it."""

    model: int
    label: int
    identity: int
    untaught: bool
    name: str | None
    points: Array  #: its rows
    reach: Array  #: the squared distance out to which each of them knows


def families(models: Sequence[Sequence[Member]]) -> list[list[Member]]:
    """Group classes, at most one from each model: first by identity, and the rest by name."""
    found: list[list[Member]] = []
    for members in models:
        by_name = {m.name: family for family in found[::-1] for m in family if m.name is not None}
        by_identity: dict[int, list[tuple[Member, list[Member]]]] = {}
        for family in found:
            for member in family:
                by_identity.setdefault(member.identity, []).append((member, family))
        strangers = [
            member
            for member in members
            if not any(
                _related(member, other) and _join(member, family)
                for other, family in by_identity.get(member.identity, [])
            )
        ]
        for member in strangers:
            if member.name is None or not _join(member, by_name.get(member.name)):
                found.append([member])
    return found


def _join(member: Member, family: list[Member] | None) -> bool:
    if family is None or family[-1].model == member.model:
        return False
    family.append(member)
    return True


def _related(a: Member, b: Member) -> bool:
    """Whether two classes share their identity by descent or by choice, and not by chance."""
    if a.identity >= FIRST_MINTED:
        return not len(a.points) or not len(b.points) or _touches(a, b) or _touches(b, a)
    if a.name is None or b.name is None:
        return True
    # Two names that both lead to this identity have collided. Otherwise one is a renaming.
    leads = (0 <= a.identity - identity_for(name, ()) <= BUMPS for name in (a.name, b.name))
    return a.name == b.name or not all(leads)


def _touches(a: Member, b: Member) -> bool:
    return any((((b.points - point) ** 2).sum(axis=1) <= b.reach).any() for point in a.points)


def free_identity(wanted: int, name: str | None, taken: set[int]) -> int:
    """The identity that a class has, or another of the same sort if that one is taken."""
    if wanted in taken and wanted < FIRST_MINTED and name is not None:
        return identity_for(name, taken)
    while wanted in taken:
        wanted = max((wanted + 1) % UNTAUGHT, FIRST_MINTED)
    return wanted
