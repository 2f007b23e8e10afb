"""Move what a board has learned to the PC, and back."""

from collections.abc import Iterable
from pathlib import Path

from evomatrix.errors import EvomatrixError
from evomatrix.files import StrPath
from evomatrix.link import backups
from evomatrix.link.device import Where, connect
from evomatrix.link.frames import Op
from evomatrix.link.lockstep import Lockstep, linked_state
from evomatrix.model.model import Model


def pull(model: Model, *, port: Where = None, name: str | None = None) -> Model:
    """A copy of the model that holds what the board has learned."""
    with connect(port) as device:
        return Lockstep(device, model, name).pull()


def push(
    model: Model, *, port: Where = None, name: str | None = None, state: StrPath | None = None
) -> Path:
    """Replace what a board has learned with the model's state, or with a `.state` backup.

    Returns the path of a backup of what the board knew. If the transfer is cut, the board goes
    back to that by itself.
    """
    if model.frozen:
        raise EvomatrixError("A frozen model lives in the board's flash; use `flash` to change it.")
    new = model if state is None else backups.restore(model, state)
    with connect(port) as device:
        device.choose(device.find(model, name))
        attempts = device.attempts()
        while True:
            next(attempts)
            backup = backups.keep(device.chosen, device.hold_and_read(), model)
            if device.begin_trial() and device.replace(linked_state(new)):
                device.save()
                device.tell(Op.RELEASE)
                backups.warn_of_forgetting(backup, new)
                return backup


def back_up(models: Iterable[Model] = (), *, port: Where = None) -> dict[str, Path]:
    """Back up every model on a board that has a state, whatever firmware it is from.

    The paths are by the models' names in the sketch. One that has the shape of any of `models`
    is written as a model file.
    """
    shapes, paths = {model.fingerprint: model for model in models}, {}
    with connect(port) as device:
        for resident in device.residents:
            if resident.state_size:
                device.choose(resident)
                state = device.hold_and_read()
                device.tell(Op.RELEASE)
                model = shapes.get(resident.fingerprint)
                paths[resident.name] = backups.keep(resident, state, model)
    return paths
