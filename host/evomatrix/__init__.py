"""Fixed-point C for microcontrollers that learn as they run, with a bit-exact emulator.

The names below are imported on first use, so that the command line starts quickly.
"""

from importlib import import_module
from typing import Any

from evomatrix.errors import EvomatrixError, EvomatrixWarning
from evomatrix.version import __version__

_HOMES = {
    "AccumulatorClassifier": "estimators",
    "Controller": "evolution.own",
    "Dataset": "data.dataset",
    "EvolutiveClassifier": "estimators",
    "ExpertClassifier": "estimators",
    "MlpClassifier": "estimators",
    "Model": "model.model",
    "ask": "consult",
    "capture": "link.capture",
    "connect": "link.device",
    "convert": "conversion",
    "evaluate": "api.using",
    "evolve": "evolution.run",
    "export": "codegen.export",
    "fit": "api.making",
    "flash": "link.flash",
    "inspect": "api.using",
    "learn": "api.using",
    "load": "model.file",
    "merge": "fitting.merging.merge",
    "monitor": "link.monitor",
    "new": "api.making",
    "observe": "api.using",
    "predict": "api.using",
    "pull": "link.states",
    "push": "link.states",
    "read": "data.read",
    "report": "reporting.page",
    "save": "model.file",
    "select": "api.making",
    "sim": "virtual.sim",
    "stream": "link.vectors",
    "strings": "data.strings",
    "teach": "link.vectors",
    "verify": "targets.verify",
    "verify_board": "link.verify",
}
__all__ = ["EvomatrixError", "EvomatrixWarning", "__version__"]
__all__ += list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evomatrix' has no attribute {name!r}")
    from evomatrix.arguments import public

    found = getattr(import_module(f"evomatrix.{_HOMES[name]}"), name)
    return found if isinstance(found, type) else public(found)


def __dir__() -> list[str]:
    return __all__
