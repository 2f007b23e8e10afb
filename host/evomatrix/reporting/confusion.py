"""What the model says to the data: how often it is right, and what it takes for what."""

import numpy as np

from evomatrix.arithmetic.twin import Array, Status
from evomatrix.reporting.section import Cell, Line, Section, Table, commonest, percent, some
from evomatrix.reporting.study import Study

MAX_CLASSES_SHOWN = 26
WEAK = 0.8  # a class that is right less often than this is a finding
OFTEN_UNKNOWN = 0.15


def section(study: Study) -> Section | None:
    if study.model.front.target:
        return None
    if study.data is None:
        if study.model.kind.untaught:
            return Section("Answers", ["Give the report data to see what the model says to it."])
        return Section("Confusion", ["Give the report labelled data to see what it gets right."])
    unknown = study.said.statuses == "unknown"
    if study.labelled is None:
        return _unlabelled(study, study.answers, unknown)

    truth, count, confusion = study.truth, len(study.classes), study.confusion
    sizes = confusion.sum(axis=1)
    right = confusion.diagonal() / np.maximum(sizes, 1)
    unknowns = np.bincount(truth[unknown], minlength=count) / np.maximum(sizes, 1)
    own = np.arange(count) < sum(name is not None for name in study.model.labels)

    result, familiar = Section("Confusion", [_summary(study)]), study.familiar
    alarms = unknown[familiar].mean() if familiar.any() else 0
    if familiar.any():
        result.headlines["accuracy"] = percent(study.right[familiar].mean())
        result.headlines["called unknown" if familiar.all() else "false alarms"] = percent(alarms)
    if not familiar.all():
        result.headlines["of new classes caught"] = percent(unknown[~familiar].mean())
    present = np.flatnonzero(sizes)
    worst = present[np.argsort(right[present], kind="stable")]
    shown = np.sort(worst[:MAX_CLASSES_SHOWN])
    answers = confusion[shown, :count].sum(axis=0)
    others = [c for c in np.argsort(-answers, kind="stable") if answers[c] and c not in shown]
    columns = sorted([*shown[own[shown]], *others[:MAX_CLASSES_SHOWN]])
    table: list[Line] = [
        [
            study.tag(study.classes[true]),
            *(_count(confusion[true, c], sizes[true], bad=c != true) for c in columns),
            percent(right[true]) if own[true] else "new",
            percent(unknowns[true]),
        ]
        for true in shown
    ]
    caption = "A line is a true class, and a column is the nearest class that the model found."
    if not familiar.all():
        caption += " For a class that is new to the model, only what it did not catch is counted."
    if len(shown) < len(present):
        caption += f" These are the {len(shown)} weakest of {len(present)} classes."
    header = ["", *(study.classes[c] for c in columns), "right", "unknown"]
    result.blocks.append(Table(header, table, caption, matrix=True))

    if familiar.all() and not any(study.said.labels):
        return result  # it has learned no class, which is a finding of another section

    for true in [c for c in worst if own[c] and right[c] < WEAK][:3]:
        wrong = np.where(np.arange(count) == true, 0, confusion[true, :count])
        rival = f", and is most often taken for “{study.classes[wrong.argmax()]}”"
        result.findings.append(
            f"“{study.classes[true]}” is right {percent(right[true])} of the time"
            f"{rival if wrong.any() else ''}."
        )
    if alarms > OFTEN_UNKNOWN:
        fix = "Make it again with" if study.model.frozen else "Teach it"
        result.findings.append(
            f"{percent(alarms)} of the examples of its own classes are called unknown: this data "
            f"differs from what it learned. {fix} examples taken in these conditions."
        )
    if new := [study.classes[c] for c in present if not own[c]]:
        result.findings.append(
            f"The model has no class {some(new)}. It calls "
            f"{percent(unknown[~familiar].mean())} of those examples unknown."
        )
    return result


def _count(count: int, size: int, bad: bool) -> Cell:
    # The root keeps a few mistakes visible beside a full diagonal.
    return Cell(f"{count:,}" if count else "", shade=float(np.sqrt(count / size)), bad=bad)


def _summary(study: Study) -> str:
    parts, right = [], study.right
    for status in Status:
        chosen = study.said.statuses == status.name.lower()
        if chosen.any():
            parts.append(
                f"{percent(chosen.mean())} {status.name.lower()} "
                f"({percent(right[chosen].mean())} of them right)"
            )
    return (
        f"Of {len(right):,} examples it calls {', '.join(parts)}. "
        "If it learned from these same examples, expect less on new ones."
    )


def _unlabelled(study: Study, said: Array, unknown: Array) -> Section:
    counts = np.bincount(said[~unknown], minlength=len(study.classes))
    most = np.argsort(-counts, kind="stable")[:MAX_CLASSES_SHOWN]
    groups = [(study.tag(study.classes[c]), (said == c) & ~unknown) for c in most if counts[c]]
    labels = None if study.data is None else study.data.labels
    table: list[Line] = []
    for name, chosen in [*groups, (Cell("unknown"), unknown)]:
        table.append([name, f"{chosen.sum():,}", Cell(percent(chosen.mean()), bar=chosen.mean())])
        if labels is not None:
            table[-1].append(commonest(labels[chosen]))
    why = "The data has no labels" if labels is None else "The model takes no labels"
    return Section(
        "Answers",
        [
            f"{why}, so this shows what the model says, right or wrong.",
            Table(["answer", "examples", "share", "commonest label"][: len(table[0])], table),
        ],
        {"called unknown": percent(unknown.mean())},
    )
