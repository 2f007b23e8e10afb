"""Commands that make or change a model file."""

from typing import TYPE_CHECKING, Any

import click

import evomatrix
from evomatrix.cli import options
from evomatrix.cli.options import Reader
from evomatrix.cli.output import counted, describe_window, examples_of, note, unlearned
from evomatrix.cli.recordings import cutting_options, listening
from evomatrix.errors import counting

if TYPE_CHECKING:
    from evomatrix.data.dataset import Dataset
    from evomatrix.model.model import Model


def _parse_ranges(_: Any, __: Any, texts: tuple[str, ...]) -> list[tuple[float, float]]:
    def number(text: str) -> float:
        return int(text) if text.strip().lstrip("+-").isdecimal() else float(text)

    ranges = []
    for text in ",".join(texts).split(",") if texts else ():
        try:
            low, high = map(number, text.split(":"))
        except ValueError:
            raise click.BadParameter(f"{text!r} is not LO:HI, such as 0:1023") from None
        ranges.append((low, high))
    return ranges


def save(model: "Model", path: str) -> None:
    evomatrix.save(model, path)
    holds, idle = counted(model), len(unlearned(model))
    if idle and model.noun == "units":
        holds += f" ({idle:,} free)"
    elif idle and model.learned:
        holds += f" ({idle:,} not taught yet)"
    note(f"Wrote {path}: {model.kind.name}, {holds}, {len(model.state):,} B of state.")


front_option = click.option(
    "--front",
    metavar="MODEL",
    callback=lambda _, __, path: path and evomatrix.load(path),
    help="A pca or an mlp, whose features then feed an evolutive matrix.",
)


def save_made(model: "Model", path: str) -> None:
    """Save a new model, and say what window it was given."""
    if window := model.front.window:
        note(describe_window(window.facts, window.channels.rate))
    save(model, path)


@click.command()
@click.option("--like", multiple=True, metavar="DATA", help="Take scales and names from data.")
@click.argument("more_like", nargs=-1, metavar="")
@click.option("--inputs", type=click.IntRange(min=1), help="How many values a vector has.")
@click.option(
    "--range",
    "ranges",
    multiple=True,
    metavar="LO:HI",
    callback=_parse_ranges,
    help="Once for all inputs, or once each. Write 0.0:1.0 for decimals.",
)
@click.option("--table", metavar="FILE", help="A hand-written model, such as a threshold net.")
@options.output_option
@front_option
@cutting_options
@options.recipe_options
@options.reading_options
def new(
    like: tuple[str, ...],
    more_like: tuple[str, ...],
    output: str,
    recipe: dict[str, Any],
    read: Reader,
    **shape: Any,
) -> None:
    """Make an empty learner."""
    if more_like and not like:
        raise click.UsageError(f"Put --like before {more_like[0]}")
    dataset = read(like + more_like, taker=shape["front"] or recipe["kind"]) if like else None
    with listening("Studying the data") as listener:
        model = evomatrix.new(dataset, listener=listener, **shape, **recipe)
    save_made(model, output)


@click.command()
@options.data_argument
@options.output_option
@front_option
@click.option("--frozen", is_flag=True, help="Keep the model in flash; it then cannot learn.")
@cutting_options
@options.recipe_options
@options.worker_options
@options.reading_options
def fit(
    data: tuple[str, ...], output: str, recipe: dict[str, Any], read: Reader, **more: Any
) -> None:
    """Make the best model that the PC can, from a table or from raw recordings."""
    dataset = read(data, taker=more["front"] or recipe["kind"])
    with listening("Fitting") as listener:
        model = evomatrix.fit(dataset, listener=listener, **more, **recipe)
    save_made(model, output)


@click.command()
@options.model_argument
@options.data_argument
@options.other_output_option
@options.untaught_option
@options.reading_options
def learn(
    model_path: str, data: tuple[str, ...], output: str | None, untaught: bool, read: Reader
) -> None:
    """Learn in one pass, with the board's own rule."""
    model = evomatrix.load(model_path)
    dataset = read(data, labelled=not untaught, taker=model)
    rows = _how_much(model, dataset)
    if dataset.is_untaught_for(model.kind):
        strange = (evomatrix.observe(model, dataset).statuses == "unknown").mean()
        unknown = f"; {strange:.1%} were unknown as they came" if model.kind.untaught else ""
        note(f"Learned {rows} untaught{unknown}.")
    elif dataset.labels is None and not dataset.label_doubt:
        before = set(model.labels)
        said = evomatrix.observe(model, dataset)
        strange = (said.statuses == "unknown") | [name not in before for name in said.labels]
        formed = [name for name in model.labels if name and name not in before]
        note(
            f"Learned {rows} untaught; {strange.mean():.1%} fitted no earlier "
            f"class, and {'these formed: ' + ', '.join(formed) if formed else 'none formed'}."
        )
    else:
        far = evomatrix.learn(model, dataset)
        clamped = f", with {counting(far, examples_of(model))} far outside the scales"
        note(f"Learned {rows}{clamped if far else ''}.")
    save(model, output or model_path)


def _how_much(model: "Model", dataset: "Dataset") -> str:
    if not model.front.window or model.front.window.rows:
        return counting(len(dataset), "rows")
    recordings = counting(len(set(dataset.recordings.tolist())), "recordings")
    return f"{counting(len(dataset), 'samples')} in {recordings}"


COMMANDS = [new, fit, learn]
