"""Talk to an expert: symptoms in, a diagnosis out, and a question back when it is unsure."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

import evomatrix
from evomatrix.cli import options, stdin
from evomatrix.cli.output import note, printable
from evomatrix.errors import EvomatrixError

if TYPE_CHECKING:
    from evomatrix.consult import Answer, Case, Consultation
    from evomatrix.model.model import Model

RIVALS_SHOWN = 3


@click.command()
@options.model_argument
@click.argument("words", nargs=-1, metavar="[SYMPTOM[=WEIGHT]]...")
@click.option("--diagnosis", metavar="NAME", help="The right answer, which it learns unasked.")
@click.option("--treatment", default="", metavar="TEXT", help="For that diagnosis.")
@click.option("--no-learn", is_flag=True, help="Only answer: ask nothing and change nothing.")
@options.other_output_option
@options.json_option
def ask(
    model_path: str,
    words: tuple[str, ...],
    diagnosis: str | None,
    treatment: str,
    no_learn: bool,
    output: str | None,
    as_json: bool,
) -> None:
    """Diagnose symptoms with an expert, which asks when unsure and learns.

    Without symptoms, each line of standard input is a case. Answers are read from there too.
    """
    from evomatrix.consult import symptoms_of

    model = evomatrix.load(model_path)
    symptoms = symptoms_of(model)
    if diagnosis is not None and not words:
        raise click.UsageError("Give the symptoms that --diagnosis explains")

    def question(said: "Consultation") -> "Answer | None":
        if not as_json:
            _print(said)
        return _question(model)

    for case in [words] if words else _typed_cases(symptoms):
        try:
            said = evomatrix.ask(
                model,
                _parse(case, symptoms),
                diagnosis=diagnosis,
                treatment=treatment,
                when_unsure=question,
                learn=not no_learn,
            )
        except EvomatrixError as error:
            if words or not stdin.is_typed():
                raise
            note(f"Error: {error}")
            continue
        if said.learned or output:
            evomatrix.save(model, output or model_path)
        if as_json:
            click.echo(json.dumps(asdict(said)))
        elif said.status == "known" or diagnosis is not None or no_learn or model.frozen:
            _print(said)
        if said.learned:
            note(f"Added the case to {printable(said.learned)} in {output or model_path}.")


def _typed_cases(symptoms: list[str]) -> Iterator[list[str]]:
    end = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
    note(f"Symptoms: {printable(', '.join(symptoms))}.")
    while (line := stdin.answer(f"Case, as name=weight, name, ... ({end} ends): ")) is not None:
        if line:
            yield [line]


def _parse(words: Sequence[str], symptoms: list[str]) -> "Case":
    """Commas, semicolons and spaces part symptoms, except inside a name that the model has."""
    from evomatrix.matrix.expert_table import plain, read_weight

    known = {plain(name) for name in symptoms}

    def split(text: str, separators: Sequence[str]) -> list[str]:
        name, _, weight = text.partition("=")
        if not separators or (plain(name) in known and read_weight(weight) is not None):
            return [text.strip()]
        parts = [part for part in re.split(separators[0], text) if part.strip()]
        return [item for part in parts for item in split(part, separators[1:])]

    # A comma between digits may be a decimal one, so it is the last to be tried.
    separators = (r";|,(?!\d)", r"(?<![=\s])\s+(?![=\s])")
    items = [item for word in words for item in split(word, separators)]
    if not any(plain(item) in known for item in items):
        numbers = items[0].split(",") if len(items) == 1 else items
        if numbers and all(re.fullmatch(r"\d+[.,]?\d*|\.\d+", number) for number in numbers):
            return [float(number.replace(",", ".")) for number in numbers]
    case: dict[str, float | str] = {}
    for item in items:
        name, equals, weight = (item, "", "") if plain(item) in known else item.partition("=")
        if name in case:
            raise EvomatrixError(f"{name} is given twice; give it once.")
        case[name] = weight.strip() if equals else 1
    return case


def _question(model: "Model") -> "Answer | None":
    from evomatrix.consult import spelling

    if not (answer := stdin.answer("What is the diagnosis? (Enter skips) ")):
        note("Nothing was learned; --diagnosis NAME answers from a script.")
        return None
    name = spelling(model, answer)
    if name in model.labels:
        return name, ""
    return name, stdin.answer(f"What is the treatment for {printable(name)}? ") or ""


def _print(said: "Consultation") -> None:
    lines = {"Unsure": "no rule shares a symptom with this case"}
    if said.diagnosis is not None:
        guess = f"{said.diagnosis} (overlap {said.overlap:.2f})"
        rivals = [rival for rival in said.candidates[1 : RIVALS_SHOWN + 1] if rival.overlap]
        doubt = "no rule fits well" if said.status == "unknown" else "two diagnoses fit alike"
        lines = (
            {"Diagnosis": guess, "Treatment": said.treatment or ""}
            if said.status == "known"
            else {"Unsure": doubt, "Closest": guess}
        )
        lines |= {
            "Decided by": ", ".join(f"{name} {share}%" for name, share in said.symptoms.items()),
            "Absent": ", ".join(said.absent),
            "Unexplained": ", ".join(said.unexplained),
            "Next": ", ".join(f"{rival.diagnosis} ({rival.overlap:.2f})" for rival in rivals),
        }
    for title, text in lines.items():
        if text:
            click.echo(f"{title + ':':13}{printable(text)}")


COMMANDS = [ask]
