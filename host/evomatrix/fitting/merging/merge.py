"""Combine what several boards learned into one model of the same size."""

from collections.abc import Sequence

import numpy as np

from evomatrix.arithmetic.identity import FIRST_MINTED, UNTAUGHT
from evomatrix.errors import EvomatrixError, warn
from evomatrix.fitting.merging.kinship import Member, families, free_identity
from evomatrix.fitting.merging.pooling import POOLINGS, Pooling, Table, group
from evomatrix.model.model import Model

Family = list[Member]


def merge(*models: Model, called: Sequence[str] = ()) -> Model:
    """A new model that knows the classes of them all. `called` names the models in errors.

    The first model's classes keep their labels and their names.
    """
    _check(models, called or [f"model {n + 1}" for n in range(len(models))])
    pooling = POOLINGS[models[0].kind.name]
    noted = _noted_names(models)
    members = [_members(model, number, pooling, noted) for number, model in enumerate(models)]
    found = _that_fit(families(members), models)
    merged = models[0].copy()
    merged.trials = []
    labels = _install_classes(merged, found, models)
    merged.names |= {
        identity: name
        for identity, name in noted.items()
        if identity not in merged.identities and name not in merged.names.values()
    }
    tables = [_pooled(family, models) for family in found]
    _install_rows(merged, tables, labels, pooling)
    _blend_regions(merged, models)
    return merged


def _check(models: Sequence[Model], called: Sequence[str]) -> None:
    if len(models) < 2:
        raise EvomatrixError("Merging takes two models or more; give another.")
    first = models[0]
    for model, name in zip(models, called, strict=True):
        if model.fingerprint != first.fingerprint:
            raise EvomatrixError(
                f"{called[0]} and {name} differ in {_difference(first, model)} (fingerprints "
                f"{first.fingerprint:08x} and {model.fingerprint:08x}); "
                "merge only models that grew from the same one."
            )
        if _described(model) != _described(first):
            raise EvomatrixError(
                f"{called[0]} and {name} have inputs with different names or units; "
                "merge only models that grew from the same one."
            )
    if first.kind.name not in POOLINGS:
        raise EvomatrixError(
            f"Models of the kind {first.kind.name} cannot be merged; use {' or '.join(POOLINGS)}."
        )


def _difference(a: Model, b: Model) -> str:
    if a.kind.name != b.kind.name:
        return "kind"
    if a.frozen != b.frozen:
        return "being frozen"
    return "scales" if a.params == b.params else "size or options"


def _described(model: Model) -> list[tuple[str, str]]:
    return [(column.name, column.unit) for column in model.front.sensors.columns]


def _row_fields(model: Model) -> list[str]:
    fields = [member.field for member in model.layout.memory.members if member.size]
    return [field.name for field in fields if field.axes[:1] == ("rows",) and field.name != "label"]


def _rows_of(model: Model, label: int) -> Table:
    rows = (model.view.count > 0) & (model.view.label == label)
    return {name: getattr(model.view, name)[rows] for name in _row_fields(model)}


def _noted_names(models: Sequence[Model]) -> dict[int, str]:
    """The names that `teach` left in the files, for classes that only a board had."""
    return {
        identity: name
        for model in reversed(models)
        for identity, name in model.names.items()
        if identity < FIRST_MINTED and identity not in model.identities
    }


def _members(model: Model, number: int, pooling: Pooling, noted: dict[int, str]) -> list[Member]:
    members = []
    for label, identity in enumerate(model.identities):
        if identity:
            rows, untaught = _rows_of(model, label), bool(model.view.identity[label] >= UNTAUGHT)
            place = pooling.points(rows), pooling.reach(model.view, rows)
            name = model.names.get(identity, noted.get(identity))
            members.append(Member(number, label, identity, untaught, name, *place))
    return members


def _that_fit(found: list[Family], models: Sequence[Model]) -> list[Family]:
    """If there are too many classes, leave out the least seen of those that nobody taught."""
    most = len(models[0].identities)
    if len(found) <= most:
        return found
    spare = [f for f in found if all(m.untaught and m.name is None for m in f)]
    if len(found) - len(spare) > most:
        raise EvomatrixError(
            f"The models have {len(found) - len(spare)} taught classes between them and one holds "
            f"{most}; give classes that are the same one name, or forget some, with `classes`."
        )
    spare.sort(key=lambda family: int(_pooled(family, models)["count"].sum()))
    left_out = {family[0] for family in spare[: len(found) - most]}
    warn(f"Left out the {len(left_out)} least seen untaught classes, as a model holds {most}.")
    return [family for family in found if family[0] not in left_out]


def _install_classes(merged: Model, found: list[Family], models: Sequence[Model]) -> list[int]:
    """Give each family a label, an identity, a name and a treatment. Returns the labels."""
    kept = {family[0].label for family in found if family[0].model == 0}
    free = (label for label in range(len(merged.identities)) if label not in kept)
    labels = [family[0].label if family[0].model == 0 else next(free) for family in found]
    merged.view.identity[:], merged.names, merged.treatments = 0, {}, {}
    taken: set[int] = set()
    reserved = {family[0].identity for family in found}
    for family, label, name in zip(found, labels, _names(found), strict=True):
        identity = family[0].identity
        if identity in taken:
            identity = free_identity(identity, name, taken | reserved)
        taken.add(identity)
        merged.view.identity[label] = identity + UNTAUGHT * all(m.untaught for m in family)
        if name is not None:
            merged.names[identity] = name
        for member in reversed(family):
            if treatment := models[member.model].treatments.get(member.identity):
                merged.treatments[identity] = treatment
    return labels


def _names(found: list[Family]) -> list[str | None]:
    """Each family's first name. If that is another's too, the later one goes without."""
    named = [(m.model, number, m.name) for number, f in enumerate(found) for m in f if m.name]
    names: dict[int, str] = {}
    for _, number, name in sorted(named):
        if number not in names and name not in names.values():
            names[number] = name
    for model, number, name in named:
        if names.get(number) != name:
            now = repr(names[number]) if number in names else "unnamed, as another has that name"
            warn(f"The class that model {model + 1} calls {name!r} is now {now}.")
    return [names.get(number) for number in range(len(found))]


def _joined(tables: Sequence[Table]) -> Table:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}


def _pooled(family: Family, models: Sequence[Model]) -> Table:
    """A class's rows from every model. One that several inherited unchanged counts once."""
    rows = _joined([_rows_of(models[member.model], member.label) for member in family])
    firsts: dict[bytes, int] = {}
    for row in range(len(rows["count"])):
        firsts.setdefault(b"".join(field[row].tobytes() for field in rows.values()), row)
    return {name: field[list(firsts.values())] for name, field in rows.items()}


def _install_rows(merged: Model, tables: list[Table], labels: list[int], pooling: Pooling) -> None:
    if not tables:
        return
    m, rows = merged.view, _joined(tables)
    owners = np.repeat(labels, [len(table["count"]) for table in tables])
    room = pooling.room(m, len(set(owners.tolist())))
    groups = group(pooling.points(rows), rows["count"], owners, room)
    for name in (*rows, "label"):
        getattr(m, name)[:] = 0
    # Where each class has one row, some rules need the row's number to be its label.
    by_label = len(groups) == len(set(owners.tolist()))
    for place, members in enumerate(groups):
        row = owners[members[0]] if by_label else place
        m.label[row] = owners[members[0]]
        for name, field in rows.items():
            getattr(m, name)[row] = field[members[0]]
        if len(members) > 1:
            pooling.fuse(m, row, {name: field[members] for name, field in rows.items()})


def _blend_regions(merged: Model, models: Sequence[Model]) -> None:
    """Average what the regions share, by how much each model has learned."""
    weights = [int(model.view.count.sum()) for model in models]
    for name in ("slack", "usual"):
        if hasattr(merged.view, name) and any(weights):
            values = [int(getattr(model.view, name)[0]) for model in models]
            getattr(merged.view, name)[0] = round(np.average(values, weights=weights))
