"""Rules over weighted symptoms. The twin of `matrix/expert.c`.

A row is a rule: the sum of the cases that it has taken in, beside their count. A case goes to
the rule that it overlaps most. Overlap is the cosine, so a mild case matches a severe one.
"""

from typing import ClassVar

import numpy as np

from evomatrix.arithmetic.fixed import RANDOM, first_random
from evomatrix.arithmetic.identity import UNTAUGHT
from evomatrix.arithmetic.kind import MAX_CLASSES, MAX_ROWS, Cost, Param, Rule, Scaling, Sizes, Task
from evomatrix.arithmetic.layout import Field, Params
from evomatrix.arithmetic.options import Option
from evomatrix.arithmetic.twin import (
    BAD_LABEL,
    FAR,
    KNOWN,
    NONE,
    OK,
    UNCERTAIN,
    UNKNOWN,
    Array,
    Result,
    View,
    twin,
    wide,
)
from evomatrix.arithmetic.written import Names, WrittenKind
from evomatrix.errors import EvomatrixError
from evomatrix.matrix import classes
from evomatrix.matrix.classes import add_class, adopt, forget
from evomatrix.matrix.expert_table import RuleTable
from evomatrix.matrix.rows import free_row

WHOLE = 1000  # overlaps count thousandths
MAX_CASES = 126  # a rule that holds this many is halved, which keeps its average
MAX_SYMPTOMS = 512  # so that a full rule times a case fits 32 bits
LENGTH_BITS = 10  # of a length's fraction


@twin
def length_of(squares: int) -> int:
    """The square root of a sum of squares, rounded down to LENGTH_BITS of fraction."""
    rest, root, bit = squares << 2 * LENGTH_BITS, 0, 1 << 60
    while bit != 0:
        if rest >= root + bit:
            rest -= root + bit
            root += 2 * bit
        root >>= 1
        bit >>= 2
    return root


@twin
def case_length(x: Array) -> int:
    squares = 0
    for i in range(len(x)):
        squares += wide(x[i]) * wide(x[i])
    return length_of(squares)


@twin
def product(m: View, row: int, x: Array) -> int:
    total = 0
    for i in range(m.inputs):
        total += wide(m.sums[row, i]) * wide(x[i])
    return total


@twin
def overlap(m: View, row: int, x: Array, length: int) -> int:
    """The cosine. A case without symptoms matches a rule without any, such as "healthy"."""
    total = product(m, row, x)
    if total == 0:
        return WHOLE if length == 0 and m.length[row] == 0 else 0
    lengths = wide(m.length[row]) * length
    return min(((total * WHOLE << 2 * LENGTH_BITS) + lengths // 2) // lengths, WHOLE)


@twin
def best_rule(m: View, x: Array, only: int) -> tuple[int, int, int]:
    """The first rule that overlaps most, its overlap, and the most of any other diagnosis.

    Unless `only` is NONE, just that diagnosis's rules compete.
    """
    length = case_length(x)
    best, most, rival = NONE, -WHOLE, -WHOLE
    for row in range(m.rows):
        if m.count[row] == 0 or (only != NONE and m.label[row] != only):
            continue
        found = overlap(m, row, x, length)
        other = best != NONE and m.label[row] != m.label[best]
        if found > most:
            if other:
                rival = most
            best, most = row, found
        elif other:
            rival = max(rival, found)
    return best, most, rival


@twin
def diagnose(m: View, x: Array) -> tuple[int, Result]:
    """The winning rule and the verdict. The outputs become each symptom's share of the score."""
    row, most, rival = best_rule(m, x, NONE)
    total = 0 if row == NONE else product(m, row, x)
    for i in range(m.inputs):
        part = 0 if total == 0 else wide(m.sums[row, i]) * wide(x[i])
        m.outputs[i] = 0 if part == 0 else (100 * part + total // 2) // total
    if row == NONE:
        return row, (NONE, UNKNOWN, FAR)
    status = UNKNOWN if most < m.cutoff else UNCERTAIN if most - rival <= m.margin else KNOWN
    return row, (wide(m.label[row]), status, WHOLE - most)


@twin
def add_case(m: View, row: int, x: Array) -> None:
    halve = 1 if m.count[row] == MAX_CASES else 0
    m.count[row] = (wide(m.count[row]) >> halve) + 1
    squares = 0
    for i in range(m.inputs):
        total = (wide(m.sums[row, i]) >> halve) + wide(x[i])
        m.sums[row, i] = total
        squares += total * total
    m.length[row] = length_of(squares)


@twin
def found_rule(m: View, x: Array, label: int) -> None:
    """Make x a new rule. There is a row for each diagnosis, unless a cut save left one twice."""
    row = free_row(m)
    if row != NONE:
        m.label[row] = label
        for i in range(m.inputs):
            m.sums[row, i] = 0
        add_case(m, row, x)


@twin
def predict(m: View, x: Array) -> Result:
    return diagnose(m, x)[1]


@twin
def learn(m: View, x: Array, label: int) -> int:
    if not 0 <= label < m.classes:
        return BAD_LABEL
    adopt(m, x, label)
    row = best_rule(m, x, label)[0]
    if row == NONE:
        found_rule(m, x, label)
    else:
        add_case(m, row, x)
    return OK


@twin
def observe(m: View, x: Array) -> Result:
    row, result = diagnose(m, x)
    if result[1] == KNOWN:
        add_case(m, row, x)
    elif result[1] == UNKNOWN:
        label = add_class(m, 0)
        if label != NONE:
            adopt(m, x, label)
            m.identity[label] |= UNTAUGHT
            found_rule(m, x, label)
    return result


class Expert(classes.ClassKind, WrittenKind):
    name = "expert"
    summary = "rules over weighted symptoms, each with a diagnosis and a treatment; see `ask`"
    source = "matrix/expert.c"
    rule = Rule(predict, learn, observe, forget, add_class)
    scaling = Scaling.WEIGHTS
    params: ClassVar = {
        "inputs": Param(1, MAX_SYMPTOMS, "symptoms"),
        "rows": Param(1, MAX_ROWS, "rules that the matrix can hold"),
        **classes.PARAMS,
        "cutoff": Param(1, WHOLE, "the least overlap that is known, in thousandths"),
        "margin": Param(0, WHOLE // 2, "a rival that overlaps this nearly makes it uncertain"),
    }
    options: ClassVar = {
        "cutoff": Option(0.7, "the least overlap at which it answers", between=(0.001, 1.0)),
        "margin": Option(0.05, "it asks if a rival overlaps this nearly", between=(0.0, 0.5)),
        "classes": Option(None, "the most diagnoses it can ever hold", between=(1, MAX_CLASSES)),
    }

    def fields(self, params: Params) -> list[Field]:
        return [
            RANDOM,
            Field("length", "u4", ("rows",), "the length of each rule's sums, in 1024ths"),
            Field("sums", "u2", ("rows", "inputs"), "the sum of each rule's cases"),
            Field("count", "u1", ("rows",), "cases in a rule; 0 marks a free row"),
            *classes.fields(params),
            Field("outputs", "i2", ("inputs",), "each symptom's percent of the score", live=True),
        ]

    def output_names(self, inputs: list[str]) -> list[str]:
        return [f"{symptom} %" for symptom in inputs]

    def names(self, table: list[list[str]]) -> Names:
        rules = RuleTable.parse(table)
        return Names(rules.symptoms, rules.distinct, [], rules.weights, rules.treatments)

    def usual_range(self, table: list[list[str]]) -> tuple[float, float]:
        return 0.0, RuleTable.parse(table).top

    def sizes(self, task: Task) -> Sizes:
        if task.inputs > MAX_SYMPTOMS:
            raise EvomatrixError(
                f"An expert takes at most {MAX_SYMPTOMS} symptoms, not {task.inputs}; drop some."
            )
        return classes.sizes(task, modest=16, most=64)

    def plan(self, task: Task, size: int) -> dict[str, int]:
        written = task.examples if task.table else None
        second_rules = 0 if written is None else len(written) - task.classes
        return {
            "inputs": task.inputs,
            "rows": size + second_rules,
            "classes": size,
            "cutoff": round(task.options["cutoff"] * WHOLE),
            "margin": round(task.options["margin"] * WHOLE),
        }

    def start(self, m: View, task: Task) -> None:
        m.random[0] = first_random(task.seed)
        if task.table and task.examples is not None and task.classes <= m.classes:
            rules = RuleTable.parse(task.table)
            rules.check_held(task.examples)
            sums, written = task.examples.astype(np.int64), len(task.examples)
            m.sums[:written], m.count[:written], m.label[:written] = sums, 1, rules.labels
            m.length[:written] = _lengths(sums)

    def is_sound(self, m: View) -> bool:
        used = m.count > 0
        sums, cases = m.sums[used].astype(np.int64), m.count[used, None].astype(np.int64)
        return bool(
            np.all(cases <= MAX_CASES)
            and np.all(sums <= cases * 255)
            and m.length[used].tolist() == _lengths(sums)
            and m.random[0] != 0
            and classes.classes_are_sound(m)
        )

    def cost(self, params: Params, frozen: bool) -> Cost:
        return Cost(
            flash=2400 if frozen else 3800,
            cycles=params["rows"] * (65 * params["inputs"] + 1900) + 750 * params["inputs"] + 4000,
        )


def _lengths(sums: Array) -> list[int]:
    return [length_of(squares) for squares in (sums**2).sum(axis=1).tolist()]
