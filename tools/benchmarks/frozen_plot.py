"""Draw accuracy against cycles on an ATmega328P, with a panel for each table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from evomatrix.reporting.figures import ACCENT, FAULT, INK, MUTED, new_figure, page_style

COLUMNS = 3
#: Cycles and accuracy that are quoted, and not measured in the run.
AIFES = {"pendigits": [(150e3, 97.5)], "satimage": [(224e3, 90.5)], "segment": [(145e3, 97.7)]}
TARGETS = {
    "pendigits": [(650, 95.5), (10e3, 97.8)],
    "satimage": [(1300, 89.8), (10e3, 90.8)],
    "segment": [(330, 96.8), (10e3, 97.7)],
}
QUOTED = {"AIfES in 8 to 9 KB, quoted": AIFES, "target": TARGETS}
#: By how a model's title starts.
LOOKS: dict[str, dict[str, Any]] = {
    "evomatrix, --cycles": {"marker": "o", "color": ACCENT, "zorder": 3},
    "evomatrix, tree, unknown off": {"marker": "o", "color": ACCENT, "mfc": "none", "ls": ""},
    "target": {"marker": "+", "color": INK, "ls": "", "ms": 9, "zorder": 4},
    "emlearn, one tree": {"marker": "^", "color": FAULT, "mfc": "none", "ls": ""},
    "emlearn, forest in 4 KB": {"marker": "^", "color": FAULT, "ls": ""},
    "emlearn, forest in 32 KB": {"marker": "s", "color": FAULT, "ls": ""},
    "AIfES in 8 to 9 KB, quoted": {"marker": "D", "color": MUTED, "ls": ""},
}


def draw(rows: Sequence[dict[str, Any]], path: Path) -> None:
    tables = list(dict.fromkeys(row["table"] for row in rows))
    lines = -(-len(tables) // COLUMNS)
    with page_style():
        figure = new_figure(2.1 * lines + 0.8)
        for place, table in enumerate(tables, start=1):
            axes = figure.add_subplot(lines, COLUMNS, place, title=table, xscale="log")
            for title, look in LOOKS.items():
                points = QUOTED.get(title, {}).get(table) or [
                    (row["cycles"], row["accuracy %"])
                    for row in rows
                    if row["table"] == table and row["model"].startswith(title)
                ]
                axes.plot(*zip(*points, strict=True), **look)
            axes.set(xlim=(10, 400e3), ymargin=0.12)
            axes.minorticks_off()
            axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
            axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
            axes.grid()
        keys = [Line2D([], [], label=title, **look) for title, look in LOOKS.items()]
        figure.legend(handles=keys, loc="outside upper center", ncols=4)
        figure.supxlabel("cycles for a prediction")
        figure.supylabel("accuracy, %")
        figure.savefig(path, metadata={"Date": None})
