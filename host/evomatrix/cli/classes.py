"""The command that lists and changes a model's classes."""

import click

import evomatrix
from evomatrix.cli import options
from evomatrix.cli.making import save
from evomatrix.cli.output import note, print_json, print_table, unlearned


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
    identities, idle = model.identities, unlearned(model)
    named = {label: name for label, name in enumerate(model.labels) if name is not None}
    if as_json:
        print_json(
            [
                {"label": n, "name": name, "identity": identities[n], "empty": n in idle}
                for n, name in named.items()
            ]
        )
        return
    free = idle if model.noun == "units" else set()
    print_table(
        ["label", "name", "identity", ""],
        (
            [n, name, identities[n], "not taught yet" * (n in idle)]
            for n, name in named.items()
            if n not in free
        ),
    )
    if free:
        note(f"Free units are not listed: {len(free):,} of {len(named):,}.")
    if elsewhere := sorted(model.names[who] for who in model.names.keys() - set(identities)):
        note(f"Only a board has learned {', '.join(map(repr, elsewhere))}; `pull` its state.")


COMMANDS = [classes]
