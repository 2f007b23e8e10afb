"""A model as the user sees it: an emulator that takes their units, and has names for classes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from evomatrix.arithmetic.identity import FIRST_MINTED, UNTAUGHT, identity_for
from evomatrix.arithmetic.kind import FittedKind, Kind
from evomatrix.arithmetic.layout import Params
from evomatrix.arithmetic.twin import CLAMPED, NONE, Array, Status, Verb
from evomatrix.errors import EvomatrixError
from evomatrix.model.emulator import Emulator
from evomatrix.model.lineage import Lineage
from evomatrix.model.names import as_labels, check_name, check_treatment, told_apart
from evomatrix.model.steps import Steps, Trace
from evomatrix.model.trials import Trial
from evomatrix.signals.columns import FrontEnd
from evomatrix.symbols.coding import as_strings
from evomatrix.symbols.kind import StringKind

_STATUS_NAMES = np.array([status.name.lower() for status in Status], object)


@dataclass(frozen=True)
class Predictions:
    """What a model said, one entry for each vector."""

    #: The nearest class's name, or None while the model is empty; or the number, if it gives one.
    labels: Array
    statuses: Array  #: "known", "uncertain" or "unknown"
    distances: Array
    outputs: dict[str, Array]  #: further values by name, for the kinds that have them


class Model(Emulator):
    """Make one with `evomatrix.new`, `evomatrix.fit` or `evomatrix.load`.

    Vectors are given in the user's own units, or as strings, one or many. A model with a window
    takes the vectors that the window makes; `evomatrix.predict` and its kin take recordings.
    """

    def __init__(
        self,
        kind: Kind,
        params: Params,
        front: FrontEnd,
        *,
        frozen: bool = False,
        names: Mapping[int, str] | None = None,
        treatments: Mapping[int, str] | None = None,
        output_names: Sequence[str] = (),
        content: bytes | None = None,
        trials: Sequence[Trial] = (),
        lineage: Lineage | None = None,
        label_column: str | None = None,
    ) -> None:
        super().__init__(kind, params, front, frozen, content)
        #: Class names by identity.
        self.names = dict(names or {})
        #: What to do about a class, by identity.
        self.treatments = dict(treatments or {})
        self.output_names = told_apart(output_names)
        #: The designs that `fit` chose this one from, if it had a choice.
        self.trials = list(trials)
        #: The search that found it, if `evolve` did.
        self.lineage = lineage
        #: The column of the user's files that its labels came from, if one did.
        self.label_column = label_column

    def copy(self, *, frozen: bool | None = None) -> "Model":
        return Model(
            self.kind,
            self.params,
            self.front,
            frozen=self.frozen if frozen is None else frozen,
            names=self.names,
            treatments=self.treatments,
            output_names=self.output_names,
            content=self.buffer.tobytes(),
            trials=self.trials,
            lineage=self.lineage,
            label_column=self.label_column,
        )

    def __repr__(self) -> str:
        return f"<{self.kind.name} model: {len(self.labels)} classes, {len(self.state)} bytes>"

    @property
    def identities(self) -> list[int]:
        return super().identities or sorted(self.names)

    @property
    def labels(self) -> list[str | None]:
        """Class names in the order that C numbers them. A free label among them is None."""
        labels = [self.name_of(identity) if identity else None for identity in self.identities]
        while labels and labels[-1] is None:
            labels.pop()
        return labels

    @property
    def learned(self) -> set[int] | None:
        """The identities that lessons or vectors stand behind, or None if the state cannot tell."""
        labels, identities = self.kind.learned(self.view), self.identities
        return None if labels is None else {identities[label] for label in labels.tolist()}

    @property
    def meanings(self) -> list[str]:
        """What each label stands for, in a kind that compares strings."""
        kind, coding = self.kind, self.front.coding
        return kind.holds(self.view, coding) if isinstance(kind, StringKind) and coding else []

    @property
    def remarks(self) -> list[str]:
        """Sentences on what the user should know of it, such as that it is full."""
        return self.kind.remarks(self.view, self.labels, self.frozen)

    def name_of(self, identity: int) -> str:
        return self.names.get(identity, f"unnamed-{identity:04x}")

    def steps(self, verb: Verb, values: ArrayLike, arguments: Array | int = 0) -> Steps:
        """One step for each vector."""
        self.require(verb)
        if (coding := self.front.coding) and (strings := as_strings(values)):
            return Steps.of(verb, coding.encode(strings), arguments)
        try:
            rows = np.atleast_2d(np.asarray(values, np.float64))
        except (TypeError, ValueError) as error:
            raise EvomatrixError(f"The vectors must be equal rows of numbers: {error}.") from error
        return Steps.of(verb, self.front.to_inputs(rows), arguments)

    @property
    def noun(self) -> str:
        """What its labels name, in the plural."""
        return "units" if self.kind.unit_names(self.params) else "classes"

    def require(self, verb: Verb) -> None:
        if verb not in self.verbs and self.front.target and not self.frozen:
            raise EvomatrixError(
                f"This model learns a number, {self.front.target.name}, and has no classes; "
                "give it lessons with that as their --label."
            )
        if verb not in self.verbs:
            by_choice = verb in self.kind.rule.verbs or (
                isinstance(self.kind, FittedKind) and not self.kind.untaught
            )
            fix = "fit it again without --frozen" if by_choice else "use another kind"
            if self.lineage:
                fix = "evolve it again on all the data, or use `fit`"
            what = "frozen model" if by_choice else f"{self.kind.name} model"
            action = verb.name.lower().replace("_", " ")
            if verb is Verb.OBSERVE:  # a word of the C and of Python, but of no command
                action = "learn untaught" if Verb.LEARN in self.verbs else "learn"
            raise EvomatrixError(f"This {what} cannot {action}; {fix}.")

    def predict(self, values: ArrayLike) -> Predictions:
        return self.read(self.run(self.steps(Verb.PREDICT, values)))

    def observe(self, values: ArrayLike) -> Predictions:
        """Learn untaught: recognise each vector, then accumulate it."""
        return self.read(self.run(self.steps(Verb.OBSERVE, values)))

    def read(self, trace: Trace) -> Predictions:
        """Put names to the results of predictions."""
        seen, places = np.unique(trace.identities % UNTAUGHT, return_inverse=True)
        names = np.array([self.name_of(who) if who else None for who in seen.tolist()], object)
        _, status, distance = trace.results.T
        outputs = dict(zip(self.output_names, trace.outputs.T, strict=True))
        labels = self.front.target.values(distance) if self.front.target else names[places]
        return Predictions(labels, _STATUS_NAMES[status], distance, outputs)

    def learn(self, values: ArrayLike, labels: ArrayLike) -> int:
        """Teach vectors in order, with one label each or one for all. New names become classes.

        Returns how many vectors were far outside the scales. On an error nothing is learned.
        """
        with self.transaction():
            lessons = self.lessons(values, labels)
            return int(np.count_nonzero(self.run(lessons).results[:, 1] == CLAMPED))

    def lessons(self, values: ArrayLike, labels: ArrayLike) -> Steps:
        """The steps that teach vectors. Classes that are new are added to the model now."""
        steps = self.steps(Verb.LEARN, values)
        names = [str(name) for name in as_labels(labels).ravel()]
        if len(names) not in (1, len(steps)):
            raise EvomatrixError(
                f"There are {len(steps)} vectors and {len(names)} labels; give one label each."
            )
        steps.arguments[:] = self.arguments(names, self.add_classes(self.classes_in(names)))
        return steps

    def classes_in(self, labels: Iterable[str]) -> list[str]:
        """The classes that lessons with these labels speak of."""
        names = (self.kind.verdict(label)[0] for label in dict.fromkeys(labels))
        return [] if self.front.target else list(dict.fromkeys(names))

    def arguments(self, labels: Sequence[str] | Array, numbers: Mapping[str, int]) -> Array:
        """What the C takes for each lesson's label, given the number of each class."""
        if self.front.target:
            return self.front.target.arguments(labels)
        verdicts = {label: self.kind.verdict(label) for label in dict.fromkeys(labels)}
        codes = {label: numbers[name] | flag for label, (name, flag) in verdicts.items()}
        return np.array([codes[label] for label in labels], np.int32)

    def add_classes(self, names: Iterable[str]) -> dict[str, int]:
        """Make sure that each name is a class, and return the label of every class."""
        wanted, present = dict.fromkeys(names), set(self.labels)
        for name in wanted:
            if name in present:
                continue
            check_name(name)
            self.require(Verb.ADD_CLASS)
            # The name may be on record for a class that only a board, or only the file, has.
            known = (i for i, other in self.names.items() if other == name and i < FIRST_MINTED)
            identity = next(known, None) or identity_for(name, {*self.identities, *self.names})
            if self._call(Verb.ADD_CLASS, identity) == NONE:
                raise self._no_room(name)
            self.names[identity] = name
        numbers = {name: label for label, name in enumerate(self.labels) if name is not None}
        if evicted := [name for name in wanted if name not in numbers]:
            raise self._no_room(evicted[0])
        return numbers

    def forget(self, name: str) -> None:
        """Drop a class with its name. The other classes keep their labels."""
        self.require(Verb.FORGET)
        label = self.label_of(name)
        identity = self.identities[label]
        self.treatments.pop(identity, None)
        self._call(Verb.FORGET, label)
        if units := self.kind.unit_names(self.params):
            self.names[identity] = units[label]
        else:
            self.names.pop(identity, None)
            self.view.identity[label] = 0

    def rename(self, name: str, new_name: str) -> None:
        """Name or rename a class. One that was found untaught then counts as taught."""
        check_name(new_name)
        label = self.label_of(name)
        if new_name != name and new_name in self.labels:
            raise EvomatrixError(f"There is a class {new_name!r} already; choose another name.")
        self.names[self.identities[label]] = new_name
        if hasattr(self.view, "identity"):
            self.view.identity[label] %= UNTAUGHT

    def treatment(self, name: str) -> str | None:
        """What to do about a class, if that has been said."""
        return self.treatments.get(self.identities[self.label_of(name)])

    def set_treatment(self, name: str, treatment: str) -> None:
        """Say what to do about a class. Like its name, this is no part of the state."""
        check_treatment(treatment)
        self.treatments[self.identities[self.label_of(name)]] = treatment

    def label_of(self, name: str) -> int:
        if name not in self.labels:
            if name in self.names.values():
                raise EvomatrixError(f"Only a board has learned {name!r}; `pull` its state first.")
            known = ", ".join(repr(label) for label in self.labels if label is not None)
            raise EvomatrixError(f"There is no class {name!r}; the model has {known or 'none'}.")
        return self.labels.index(name)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Undo every change made inside the block if it raises."""
        before = self.buffer.copy(), dict(self.names), dict(self.treatments)
        try:
            yield
        except BaseException:
            self.buffer[:], self.names, self.treatments = before
            raise

    def _call(self, verb: Verb, argument: int) -> int:
        nothing = np.zeros((1, len(self.front.columns)))
        return int(self.run(Steps.of(verb, nothing, argument)).results[0, 0])

    def _no_room(self, name: str) -> EvomatrixError:
        return EvomatrixError(
            f"The model holds at most {len(self.identities)} classes, so {name!r} does not fit; "
            "forget one, or make a model with a larger --ram or --set classes=N."
        )
