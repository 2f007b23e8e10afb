"""What a kind of model has to say about itself to get every command, format and target."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, ClassVar, NamedTuple, NoReturn

from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import Array, Result, Verb, View
from evomatrix.errors import EvomatrixError

MAX_INPUTS = 2048
MAX_ROWS = 4096
MAX_CLASSES = 1024

#: The name of each label's class, or None where it is free.
Labels = Sequence[str | None]


class Rule(NamedTuple):
    """A kind's twin functions, in the order of `Verb`. `x` holds the scaled inputs."""

    predict: Callable[[View, Array], Result]
    learn: Callable[[View, Array, int], int] | None = None
    observe: Callable[[View, Array], Result] | None = None
    forget: Callable[[View, int], int] | None = None
    add_class: Callable[[View, int], int] | None = None

    @property
    def verbs(self) -> tuple[Verb, ...]:
        return tuple(verb for verb in Verb if self[verb] is not None)

    @property
    def learns(self) -> bool:
        return self.verbs != (Verb.PREDICT,)


class Scaling(Enum):
    """What a rule wants the front end to make of its inputs."""

    SCALED = "scaled"  #: bytes that fill 0 to 255
    STANDARD = "standard"  #: bytes with their mean at 128 and a deviation of about 32
    COUNTS = "counts"  #: as SCALED, but data that is all whole numbers from 0 to 255 is kept
    WEIGHTS = "weights"  #: bytes in proportion to the values, with one step for all inputs
    RAYS = "rays"  #: as SCALED, but data that is never negative keeps its 0, and so its directions
    BITS = "bits"  #: 0 and 1 as they are; any other value is refused
    LEVELS = "levels"  #: bytes from the least value, which is off, to the greatest, which is on
    EVEN = "even"  #: as SCALED, but with one step for all inputs unless that would drown most
    RAW = "raw"  #: the input type's own values, only clamped
    SYMBOLS = "symbols"  #: a string: each symbol's number plus 1, then zeros


class Param(NamedTuple):
    """An integer that is fixed when a model is made: `m.name` in Python, `EVM_NAME` in C."""

    low: int
    high: int
    doc: str


INPUTS = Param(1, MAX_INPUTS, "values in a vector")


@dataclass(frozen=True)
class Task:
    """What is known about the job when a model is planned."""

    inputs: int
    classes: int  #: how many have been named so far
    options: Mapping[str, Any]  #: every option of the kind, with defaults filled in
    top: int  #: the largest value that a scaled input can have
    examples: Array | None = None  #: scaled vectors, without labels: the data's or the table's
    table: list[list[str]] = field(default_factory=list)  #: the cells of a hand-written table
    seed: int = 0
    #: If lessons give a number and no label: the usual one, and how far from it the rest lie.
    target: tuple[int, int] | None = None


class Sizes(NamedTuple):
    """The values of a kind's size knob, such as its rows, that the budgets choose among."""

    least: int
    modest: int  #: the least to choose when the user has set no limit
    most: int

    @classmethod
    def only(cls, size: int) -> "Sizes":
        return cls(size, size, size)


class Cost(NamedTuple):
    """An upper estimate for an ATmega328P, apart from the front end and the initial memory."""

    flash: int
    cycles: int  #: for one prediction


class Kind(ABC):
    """One rule: this class, its twin functions, and `firmware_templates/runtime/<source>`.

    A new kind needs only the abstract methods. The others have defaults that suit most.
    """

    name: ClassVar[str]
    summary: ClassVar[str]
    paper: ClassVar[str] = ""  #: who described the rule, and when
    source: ClassVar[str]
    #: A template that `source` includes as unrolled.h. Such a rule's C clamps its own inputs.
    unrolled: ClassVar[str | None] = None
    rule: ClassVar[Rule]
    params: ClassVar[Mapping[str, Param]]
    options: ClassVar[Mapping[str, Option]] = {}
    scaling: ClassVar[Scaling] = Scaling.SCALED
    #: What the C header says of `observe`, for a kind that learns only untaught.
    observing: ClassVar[str] = "Returns what a prediction would, then learns from x."
    recalls: ClassVar[bool] = False  #: whether the outputs are the inputs, repaired
    #: Whether it is meant to learn mostly from data without labels, and its classes from a few.
    few_labels: ClassVar[bool] = False
    passes: ClassVar[int] = 1  #: over the data, when `fit` uses the kind's own rule
    #: Flags that a lesson's label may carry, by name. Data writes them as in `wrong:cat`.
    verdicts: ClassVar[Mapping[str, int]] = {}

    @property
    def untaught(self) -> bool:
        """Whether the rule learns, but never from labels."""
        return self.rule.observe is not None and self.rule.learn is None

    # Making a model.

    def choose(self, given: Mapping[str, object]) -> dict[str, Any]:
        """Check the user's options and fill in the rest."""
        chosen = {name: option.default for name, option in self.options.items()}
        for name, value in given.items():
            key = name.replace("-", "_")
            if key not in self.options:
                raise EvomatrixError(
                    f"The kind {self.name} has no option {name!r}; "
                    f"it has {', '.join(self.options) or 'none'}."
                )
            chosen[key] = self.options[key].parse(key, value)
        return chosen

    @abstractmethod
    def sizes(self, task: Task) -> Sizes:
        """How small and how large a model for this task can be."""

    @abstractmethod
    def plan(self, task: Task, size: int) -> dict[str, int]:
        """The value of each of `params` at one size."""

    @abstractmethod
    def fields(self, params: Params) -> list[Field]:
        """The members of the state. One named `outputs` is reported with each prediction."""

    @abstractmethod
    def start(self, m: View, task: Task) -> None:
        """Turn a zeroed state into a new model's."""

    def tune(self, m: View, task: Task, rehearse: Callable[[], View]) -> None:  # noqa: B027
        """Settle by trial what `start` could not. `rehearse` has a copy observe the examples."""

    def steps_to_settle(self, m: View) -> int:
        """How many more vectors a rule with a schedule needs. `fit` makes passes until then."""
        return 0

    # What a model needs of a board.

    @abstractmethod
    def cost(self, params: Params, frozen: bool) -> Cost:
        """What the budgets for flash and cycles are checked against."""

    def scratch(self, params: Params) -> int:
        """Bytes of arrays that the rule keeps on the stack, besides the scaled inputs."""
        return 0

    def rows_a_step(self, params: Params) -> int:
        """The most rows whose vectors one step rewrites. A journal has room for them all."""
        return 2

    def bulk(self, params: Params, classes: int) -> tuple[int, str]:
        """What besides its inputs makes a model large, counted, for a message on its size."""
        units = len(self.unit_names(params))
        return (units, "units") if units else (classes, "classes")

    # Checking a model that comes from outside.

    def accepts(self, params: Params) -> bool:
        """Whether parameters from outside, each within its range, also agree with one another."""
        return True

    def largest_cell(self, params: Params) -> int:
        """The largest scaled input for which the rule's arithmetic is safe."""
        return 255

    @abstractmethod
    def is_sound(self, m: View) -> bool:
        """Whether the rule can run on a state from outside and stay within its arrays.

        A board asks `evm_is_sound` the same of whatever part of the state it holds in RAM.
        """

    def agrees_with(self, m: View, scales: Array) -> bool:
        """For a kind whose state repeats facts of the front end's scales: whether it is right."""
        return True

    # Telling the user about a model.

    def output_names(self, inputs: list[str]) -> list[str]:
        """What the `outputs` are called, where they follow from the inputs."""
        return []

    def unit_names(self, params: Params) -> list[str]:
        """What the labels are called, for a kind whose label is a unit's number and no class."""
        return []

    def verdict(self, label: str) -> tuple[str, int]:
        """The class that a label in the data names, and the flag of its verdict or 0."""
        word, _, name = label.partition(":")
        flag = self.verdicts.get(word.strip().lower(), 0) if name.strip() else 0
        return name.strip() if flag else label, flag

    def learned(self, m: View) -> Array | None:
        """The labels that lessons or vectors stand behind, or None if the state cannot tell."""
        return None

    def measures(self, m: View, cells: Array, results: Array, outputs: Array) -> dict[str, float]:
        """Figures for `eval` besides accuracy, from scaled vectors and what each gave."""
        return {}

    def remarks(self, m: View, labels: Labels, frozen: bool) -> list[str]:
        """Sentences on what the user should know of a state, such as that it is full."""
        return []


class FittedKind(Kind):
    """A kind whose shape follows from the data, so that only `fit` can make one."""

    def sizes(self, task: Task) -> NoReturn:
        raise self.needs_fitting()

    def plan(self, task: Task, size: int) -> NoReturn:
        raise self.needs_fitting()

    def start(self, m: View, task: Task) -> NoReturn:
        raise self.needs_fitting()

    def needs_fitting(self) -> EvomatrixError:
        return EvomatrixError(f"A {self.name} model cannot start empty; make it with `fit`.")
