"""Keep the strings that differ enough from the last. The twin of `symbols/select.c`."""

from typing import ClassVar

from evomatrix.arithmetic.kind import Cost, Param, Rule
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import FAR, KNOWN, NONE, UNKNOWN, Array, Result, View, twin, wide
from evomatrix.symbols.coding import Coding
from evomatrix.symbols.distances import hamming, length_of, levenshtein
from evomatrix.symbols.kind import HAMMING, LEVENSHTEIN, StringKind, comparison_cycles
from evomatrix.symbols.landmarks import barycentre_shift, landmarks
from evomatrix.symbols.thresholds import BARYCENTRE, METHODS, RESEMBLANCE, describe

DROP, KEEP = range(2)


@twin
def change(m: View, x: Array, length: int) -> int:
    """From the string that is remembered to `x`."""
    if m.hamming:
        return hamming(m.last, x)
    last_length = length_of(m, m.last)
    if m.levenshtein:
        return levenshtein(m, m.last, last_length, x, length, m.inputs + 1)
    if m.resemblance:
        return landmarks(x, 0, length) - landmarks(m.last, 0, last_length)
    return barycentre_shift(m.last, last_length, x, length)


@twin
def predict(m: View, x: Array) -> Result:
    """Say whether to keep a string. The first is always kept."""
    length = length_of(m, x)
    if length == NONE:
        return NONE, UNKNOWN, FAR
    keep, distance = True, FAR
    if m.started[0]:
        distance, threshold = change(m, x, length), wide(m.threshold[0])
        keep = distance < threshold if m.resemblance else distance > threshold
    if keep or m.previous:
        m.started[0] = 1
        for i in range(m.inputs):
            m.last[i] = x[i] if i < length else 0
    return KEEP if keep else DROP, KNOWN, distance


class Select(StringKind):
    name = "select"
    summary = "keeps the strings that differ enough from the last; the command `select` makes one"
    paper = "Pradel and Hoppenot, for resemblance and barycentre"
    source = "symbols/select.c"
    rule = Rule(predict)
    params: ClassVar = {
        **StringKind.params,
        HAMMING: Param(0, 1, "whether the distance is the number of places that differ"),
        RESEMBLANCE: Param(0, 1, "whether it is the change in the number of landmarks"),
        BARYCENTRE: Param(0, 1, "whether it is the shift of the landmarks' barycentre"),
        "previous": Param(0, 1, "whether dropped strings are compared with too"),
    }
    options: ClassVar = {
        "method": Option(LEVENSHTEIN, "how to measure the change", choices=METHODS),
        "against": Option(
            None,
            "the last string kept, or the previous one; by default, as the method is defined",
            choices=("kept", "previous"),
        ),
        "threshold": Option(
            None, "the change to exceed, in the method's unit", between=(-4e3, 4e3)
        ),
        "share": Option(
            None, "or the share of strings to keep; 0.25 if neither", between=(0.0, 1.0)
        ),
    }

    def fields(self, params: Params) -> list[Field]:
        return [
            Field("threshold", "i4", (), "a string is kept if its distance passes this"),
            Field("last", "u1", ("inputs",), "the string to compare the next with", live=True),
            Field("started", "u1", (), "whether there is one yet", live=True),
        ]

    def unit_names(self, params: Params) -> list[str]:
        return ["drop", "keep"]

    def holds(self, m: View, coding: Coding) -> list[str]:
        return ["any other string", f"the first, and then by {describe(m)}"]

    def measures(self, m: View, cells: Array, results: Array, outputs: Array) -> dict[str, float]:
        return {"share_kept": float((results[:, 0] == KEEP).mean())}

    def accepts(self, params: Params) -> bool:
        return sum(params[method] for method in METHODS) == 1 and params["even"] >= params[HAMMING]

    def is_sound(self, m: View) -> bool:
        """The string that is remembered is one that the model takes."""
        whole = m.last.all() or not (m.started[0] and m.even)
        return bool(m.last.max() <= m.symbols and whole)

    def cost(self, params: Params, frozen: bool) -> Cost:
        division = 12_000 * params[BARYCENTRE]
        return Cost(flash=2000, cycles=comparison_cycles(params) + 60 * params["inputs"] + division)
