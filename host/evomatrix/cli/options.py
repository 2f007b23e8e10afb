"""Arguments and options that several commands share."""

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import click

import evomatrix
from evomatrix.cli.output import note

if TYPE_CHECKING:
    from evomatrix.data.dataset import Dataset
    from evomatrix.model.model import Model

Command = Callable[..., Any]


class Reader(Protocol):
    def __call__(
        self, paths: Sequence[str], labelled: bool = True, taker: "Model | str | None" = None
    ) -> "Dataset":
        """A command that has no use for labels says so, and then hears nothing about them.

        `taker` is the model or the kind that the data is for, which may take strings.
        """


def _model_to_write(_: Any, __: Any, path: str | None) -> str | None:
    """Refuse a slip of `-o` now, and not after a long fit."""
    from evomatrix.files import refuse_to_replace
    from evomatrix.model.file import MAGIC

    if path is not None:
        refuse_to_replace(path, MAGIC, "a model file")
    return path


_output = functools.partial(
    click.option, "-o", "--output", type=click.Path(dir_okay=False), callback=_model_to_write
)

model_argument = click.argument("model_path", metavar="MODEL")
data_argument = click.argument("data", nargs=-1, required=True)
optional_data_argument = click.argument("data", nargs=-1)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
output_option = _output(required=True, help="The model file to write.")
other_output_option = _output(help="Write here, and leave MODEL as it is.")
board_option = click.option("--board", help="A name from `evomatrix boards`, or a .toml file.")
port_option = click.option("--port", help="By default EVOMATRIX_PORT, or the one board on USB.")
name_option = click.option("--name", help="Needed only if the sketch has the model twice.")
untaught_option = click.option(
    "--untaught", is_flag=True, help="Ignore labels, and let classes form unnamed."
)


def with_options(command: Command, options: Sequence[Callable[[Command], Command]]) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def worker_options(command: Command) -> Command:
    """Give a command the keywords `jobs` and `scheduler`."""
    count = click.IntRange(min=1)
    return with_options(
        command,
        [
            click.option("--jobs", type=count, metavar="N", help="Cores to use; all by default."),
            click.option("--scheduler", metavar="ADDRESS", help="Search on this dask cluster."),
        ],
    )


def reading_options(command: Command, charset: str = "--encoding") -> Command:
    """Give a command `read`, which turns paths into a dataset as these options say.

    What was skipped or inferred is printed once the command has worked, so that a refusal stays
    one sentence. `charset` is the flag for the text's encoding.
    """
    columns: dict[str, Any] = {"multiple": True, "metavar": "COLUMNS"}
    marks = {"point": ".", "comma": ",", ".": ".", ",": ","}
    flags: dict[str, dict[str, Any]] = {
        "--label": {"metavar": "COLUMN", "help": "The column that holds the labels."},
        "--as": {"metavar": "CLASS", "help": "Give every row this label."},
        "--label-from": {
            "type": click.Choice(["file", "prefix", "folder", "none"]),
            "help": "Label rows by their file's name, that less its number, or their folder's.",
        },
        "--columns": {**columns, "help": "The features: names, numbers, 2-4 or 'ch*'."},
        "--ignore": {**columns, "help": "Columns to leave out."},
        "--rate": {"type": float, "metavar": "HZ", "help": "Samples a second."},
        "--axes": {"type": int, "metavar": "N", "help": "A line is a window of N axes."},
        "--decimal": {
            "metavar": "[point|comma]",
            "callback": lambda _, __, word: marks.get(word, word),
            "help": "The decimal mark, where 1,234 could be read both ways.",
        },
        charset: {"metavar": "NAME", "help": "For text that is not Unicode or Western."},
        "--skip-bad": {"is_flag": True, "help": "Skip and report a table's bad rows."},
        "--coding": {
            "type": click.Choice(["direct", "exclusive"]),
            "help": "The data is strings: code each symbol as its bits, or one-hot.",
        },
        "--alphabet": {"metavar": "SYMBOLS", "help": "In order; or hex, digits, binary or dna."},
        "--length": {"type": int, "metavar": "N", "help": "The longest string to allow for."},
    }
    keywords = {flag: flag[2:].replace("-", "_") for flag in flags}
    keywords |= {"--as": "label_as", charset: "encoding"}

    @functools.wraps(command)
    def with_reader(**others: Any) -> Any:
        chosen = {keyword: others.pop(keyword) for keyword in keywords.values()}
        notes: list[str] = []

        def read(
            paths: Sequence[str], labelled: bool = True, taker: "Model | str | None" = None
        ) -> "Dataset":
            from evomatrix.data.read import coding_of
            from evomatrix.model.kinds import find_kind

            taking = find_kind(taker) if isinstance(taker, str) else taker
            coding = {"coding": chosen["coding"] or coding_of(taking)}
            unlabelled = {} if labelled else {"label_from": "none"}
            dataset: Dataset = evomatrix.read(*paths, **chosen | unlabelled | coding)
            dataset = dataset.as_taken_by(taking)
            notes.extend(_worth_saying(dataset, taker))
            return dataset

        result = command(read=read, **others)
        for sentence in dict.fromkeys(notes):
            note(sentence)
        return result

    return with_options(
        with_reader, [click.option(f, keywords[f], **how) for f, how in flags.items()]
    )


def _worth_saying(dataset: "Dataset", taker: "Model | str | None") -> list[str]:
    """The notes on reading, less the guesses that a model has borne out."""
    from evomatrix.data.dataset import NO_LABEL_COLUMN

    notes = list(dataset.notes)
    if isinstance(taker, evomatrix.Model):
        if taker.front.sensors.named and dataset.named:
            notes = [sentence for sentence in notes if sentence not in dataset.choices]
        if dataset.labels_guessed and set(dataset.classes) <= set(taker.labels):
            notes = [sentence for sentence in notes if not sentence.startswith(NO_LABEL_COLUMN)]
    return notes


def budget_options(command: Command) -> Command:
    """Give a command the keywords `board`, `ram`, `flash` and `cycles`."""
    budget = click.IntRange(min=1)
    return with_options(
        command,
        [
            board_option,
            click.option("--ram", type=budget, metavar="BYTES", help="For the whole state."),
            click.option("--flash", type=budget, metavar="BYTES", help="For code and constants."),
            click.option("--cycles", type=budget, metavar="N", help="For a prediction."),
        ],
    )


def recipe_options(command: Command) -> Command:
    """Give a command `recipe`: the keywords for `evomatrix.new` or `evomatrix.fit`."""

    @functools.wraps(command)
    def with_recipe(settings: Sequence[str], **others: Any) -> Any:
        recipe = {
            key: others.pop(key) for key in ("kind", "board", "ram", "flash", "cycles", "seed")
        }
        if bad := [setting for setting in settings if "=" not in setting]:
            raise click.UsageError(f"--set takes NAME=VALUE, not {bad[0]!r}")
        recipe["options"] = dict(setting.split("=", 1) for setting in settings)
        return command(recipe=recipe, **others)

    return with_options(
        with_recipe,
        [
            click.option("--kind", help="From `evomatrix kinds`; evolutive, or routed if frozen."),
            budget_options,
            click.option("--seed", default=0, help="The same seed gives the same model."),
            click.option(
                "--set", "settings", multiple=True, metavar="NAME=VALUE", help="A kind's option."
            ),
        ],
    )
