"""Commands that make or change a model file."""

from typing import TYPE_CHECKING, Any

import click

import evomatrix
from evomatrix.cli import options
from evomatrix.cli.options import Reader
from evomatrix.cli.output import describe_window, note, print_json, print_table, printable
from evomatrix.cli.recordings import cutting_options, listening
from evomatrix.errors import counting

if TYPE_CHECKING:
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


def counted(model: "Model") -> str:
    if target := model.front.target:
        return f"estimate of the number {printable(target.name)}"
    count = sum(label is not None for label in model.labels)
    return counting(count, model.noun)


def save(model: "Model", path: str) -> None:
    evomatrix.save(model, path)
    free = len(model.labels) - len(model.learned) if model.noun == "units" and model.learned else 0
    holds = counted(model) + (f" ({free:,} free)" if free else "")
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
@click.option("--untaught", is_flag=True, help="Ignore labels, and let classes form unnamed.")
@options.reading_options
def learn(
    model_path: str, data: tuple[str, ...], output: str | None, untaught: bool, read: Reader
) -> None:
    """Learn in one pass, with the board's own rule."""
    model = evomatrix.load(model_path)
    dataset = read(data, labelled=not untaught, taker=model)
    noun = "samples" if model.front.window and not model.front.window.rows else "rows"
    if dataset.is_untaught_for(model.kind):
        strange = (evomatrix.observe(model, dataset).statuses == "unknown").mean()
        unknown = f"; {strange:.1%} were unknown as they came" if model.kind.untaught else ""
        note(f"Learned {len(dataset):,} {noun} untaught{unknown}.")
    elif dataset.labels is None and not dataset.label_doubt:
        before = set(model.labels)
        said = evomatrix.observe(model, dataset)
        strange = (said.statuses == "unknown") | [name not in before for name in said.labels]
        formed = [name for name in model.labels if name and name not in before]
        note(
            f"Learned {len(dataset):,} {noun} untaught; {strange.mean():.1%} fitted no earlier "
            f"class, and {'these formed: ' + ', '.join(formed) if formed else 'none formed'}."
        )
    else:
        far = evomatrix.learn(model, dataset)
        which = "windows" if model.front.window else "of them"
        clamped = f", {far:,} {which} far outside the scales" if far else ""
        note(f"Learned {len(dataset):,} {noun}{clamped}.")
    save(model, output or model_path)


@click.command()
@options.model_argument
@click.option("--rename", nargs=2, multiple=True, metavar="OLD NEW", help="Needs no reflash.")
@click.option("--forget", multiple=True, metavar="NAME", help="Drop a class and its name.")
@options.other_output_option
@options.json_option
def classes(
    model_path: str,
    rename: tuple[tuple[str, str], ...],
    forget: tuple[str, ...],
    output: str | None,
    as_json: bool,
) -> None:
    """List, rename or forget classes."""
    model = evomatrix.load(model_path)
    for name in forget:
        model.forget(name)
    for name, new_name in rename:
        model.rename(name, new_name)
    if rename or forget or output:
        save(model, output or model_path)
    listed = [
        {"label": label, "name": name, "identity": model.identities[label]}
        for label, name in enumerate(model.labels)
        if name is not None
    ]
    if as_json:
        print_json(listed)
    else:
        print_table(["label", "name", "identity"], (list(entry.values()) for entry in listed))


COMMANDS = [new, fit, learn, classes]
