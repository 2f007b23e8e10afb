"""The command line. A command imports what it needs when it runs, so that `--help` is quick."""

import atexit
import gc
import logging
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from evomatrix.cli.output import note, settle_encodings
from evomatrix.errors import EvomatrixError, EvomatrixWarning
from evomatrix.version import __version__

#: Each of these modules has a list `COMMANDS`. Help shows them in this order.
_MODULES = (
    "demo",
    "making",
    "classes",
    "evolve",
    "merge",
    "using",
    "ask",
    "select",
    "report",
    "firmware",
    "boards",
    "link",
    "monitor",
    "about",
)


class _Mistake(click.ClickException):
    exit_code = 2


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


class _Commands(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # Looking for garbage among the libraries' own objects took a third of a short command.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        if sys.stderr.isatty():
            logger = logging.getLogger("evomatrix")
            logger.setLevel(logging.INFO)
            logger.addHandler(_Notes())
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        settle_encodings()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("always", EvomatrixWarning)
                warnings.showwarning = lambda message, *_, **__: note(str(message))
                return super().invoke(ctx)
        except EvomatrixError as error:
            raise _Mistake(str(error)) from error
        except KeyboardInterrupt:
            note("Stopped.")
            raise click.exceptions.Exit(130) from None  # 1 would say that a check had failed
        except MemoryError:
            raise _Mistake("This PC has too little memory for that; give it less data.") from None
        except click.UsageError as error:
            where = error.ctx.command_path if error.ctx else "evomatrix"
            raise _Mistake(
                f"{error.format_message().rstrip('.')}; see `{where} --help`."
            ) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="evomatrix")
def main() -> None:
    """Fixed-point C for boards that learn as they run. Start with `evomatrix demo`."""


for _module in _MODULES:
    for _command in import_module(f"{__name__}.{_module}").COMMANDS:
        main.add_command(_command)
