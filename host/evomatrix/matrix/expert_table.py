"""Read the table in which a user writes an expert's rules.

    diagnosis,    noise, heat, treatment
    worn bearing,     3,    1, Replace the bearing.
    overload,          ,    4, Reduce the load.

Any other column is a symptom, unless it holds ids or notes. An empty cell weighs nothing.
"""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from evomatrix.arithmetic.kind import MAX_ROWS
from evomatrix.arithmetic.twin import Array
from evomatrix.arithmetic.written import NOTES, says_total
from evomatrix.errors import EvomatrixError

MAX_RULES = MAX_ROWS // 2  # leaves rows for every diagnosis that may yet be learned
_DIAGNOSIS = ("diagnosis", "diagnoses", "label")
_TREATMENT = ("treatment", "treatments")
_NO_SYMPTOMS = ("", "#", "id", "no", "no.", "rule", "remarks", *NOTES)
_MARKS = {"": 0.0, "-": 0.0, "no": 0.0, "false": 0.0, "x": 1.0, "yes": 1.0, "true": 1.0}


def plain(name: str) -> str:
    """What two spellings of one name share: letter case, `_` and spacing do not count."""
    return " ".join(name.replace("_", " ").casefold().split())


def read_weight(text: str) -> float | None:
    """A symptom's weight as people write it, or None if the text is not one."""
    text = text.strip().casefold()
    try:
        weight = _MARKS[text] if text in _MARKS else float(text.replace(",", "."))
    except ValueError:
        return None
    return weight if 0 <= weight < math.inf else None


@dataclass(frozen=True)
class RuleTable:
    symptoms: list[str]
    diagnoses: list[str]  #: one for each rule; a diagnosis may have several
    weights: Array  #: a row for each rule
    treatments: dict[str, str]  #: by diagnosis

    @property
    def distinct(self) -> list[str]:
        return list(dict.fromkeys(self.diagnoses))

    @property
    def labels(self) -> list[int]:
        numbers = {name: label for label, name in enumerate(self.distinct)}
        return [numbers[name] for name in self.diagnoses]

    @property
    def top(self) -> float:
        """255 steps of a power of ten: of a tenth, unless the weights are too large or too fine."""
        largest, power = self.weights.max(initial=0), -1
        while largest > 255 * 10.0**power:
            power += 1
        while largest <= 25.5 * 10.0**power and (self.weights.round(-power) != self.weights).any():
            power -= 1
        return 255 * 10.0**power

    def check_held(self, cells: Array) -> None:
        """Refuse rules that lose a symptom when their weights become cells."""
        for rule, place in np.argwhere((self.weights > 0) & (cells == 0)):
            raise EvomatrixError(
                f"The weight {self.weights[rule, place]:g} of {self.symptoms[place]} in the rule "
                f"for {self.diagnoses[rule]} is too small beside the largest; raise it, "
                "or narrow --range."
            )

    @classmethod
    def parse(cls, table: list[list[str]]) -> "RuleTable":
        header, rows = _below_titles(table)
        if len(rows) > MAX_RULES:
            raise EvomatrixError(f"There are {len(rows)} rules and the most is {MAX_RULES}.")
        keys = [plain(name) for name in header]
        for key, count in Counter(keys).items():
            if key and count > 1:
                raise EvomatrixError(f"{count} columns are named {key!r}; rename all but one.")
        named = next(keys.index(key) for key in _DIAGNOSIS if key in keys)
        treated = next((keys.index(key) for key in _TREATMENT if key in keys), None)
        places = [
            place
            for place, key in enumerate(keys)
            if key not in _NO_SYMPTOMS and place not in (named, treated)
        ]
        if not places:
            raise EvomatrixError("The rules have no symptom; add a column for each.")

        diagnoses, weights = [], np.zeros((len(rows), len(places)))
        spellings: dict[str, str] = {}
        treatments: dict[str, str] = {}
        for rule, row in enumerate(rows):
            cells = row + [""] * (len(header) - len(row))
            if not cells[named]:
                raise EvomatrixError(f"Rule {rule + 1} has no diagnosis; name one.")
            name = spellings.setdefault(plain(cells[named]), cells[named])
            diagnoses.append(name)
            if len(row) <= places[-1]:
                raise EvomatrixError(
                    f"The line for {name[:40]} has {len(row)} cells and the header {len(header)}; "
                    "give it a cell for every symptom, even an empty one, or remove it."
                )
            if stray := [c for p, c in enumerate(cells) if c and (p >= len(keys) or not keys[p])]:
                raise EvomatrixError(
                    f"The rule for {name} has {stray[0]!r} under no heading; name its column, "
                    "or put quotes round text that has a comma."
                )
            weights[rule] = [_weight(cells[place], name, header[place]) for place in places]
            treatment = "" if treated is None else cells[treated]
            if treatment and treatments.setdefault(name, treatment) != treatment:
                raise EvomatrixError(
                    f"The rules for {name} give two treatments; keep one, or rename a diagnosis."
                )
        return cls([header[place] for place in places], diagnoses, weights, treatments)


def _below_titles(table: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """The header and the rules, without a spreadsheet's line of totals."""
    for at, row in enumerate(table):
        if sum(map(bool, row)) > 1 and any(plain(cell) in _DIAGNOSIS for cell in row):
            rules = [rule for rule in table[at + 1 :] if any(rule)]
            totalled = rules and says_total(next(filter(None, rules[-1])))
            return row, rules[:-1] if totalled else rules
    raise EvomatrixError("A table of rules needs the header 'diagnosis,<each symptom>,treatment'.")


def _weight(text: str, diagnosis: str, symptom: str) -> float:
    if (weight := read_weight(text)) is None:
        raise EvomatrixError(
            f"The rule for {diagnosis} has {text[:40]!r} for {symptom}; "
            "write a weight of 0 or more, or leave the cell empty."
        )
    return weight
