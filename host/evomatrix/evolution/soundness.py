"""Whether a search can go on from a checkpoint's state. The compiled training checks no bounds."""

from evomatrix.arithmetic.twin import Array
from evomatrix.evolution.life import Member, Nursery
from evomatrix.evolution.search import State, first_state
from evomatrix.evolution.tribes import Tribe


def is_sound(state: State, nursery: Nursery) -> bool:
    founded = first_state(nursery).tribes
    if not (state.best and state.front and state.history and len(state.tribes) == len(founded)):
        return False
    members = [state.best, *state.front, *(m for tribe in state.tribes for m in tribe.members)]
    return all(
        tribe.members
        and _is_mask(tribe.inputs, founded[0].inputs)
        and _is_mask(tribe.windows, founded[0].windows)
        for tribe in state.tribes
    ) and all(_is_viable(member, founded[0], nursery) for member in members)


def _is_viable(member: Member, founder: Tribe, nursery: Nursery) -> bool:
    site = nursery.site
    return (
        nursery.encoding.accepts(member.genome, site)
        and site.holds(member.net)
        and site.holds(member.heritage)
        and _is_mask(member.windows, founder.windows)
        and min(member.costs) > 0
    )


def _is_mask(mask: Array | None, like: Array | None) -> bool:
    if mask is None or like is None:
        return mask is like
    return mask.dtype == bool and mask.shape == like.shape and bool(mask.any())
