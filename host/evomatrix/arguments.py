"""Hold the arguments of the Python API to their annotations, so that a slip gets one sentence."""

import inspect
import math
import reprlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, wraps
from numbers import Integral, Real
from os import PathLike
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin

import numpy as np

from evomatrix.errors import EvomatrixError

_Function = TypeVar("_Function", bound=Callable[..., Any])

#: For each annotation: what it is called, and the types that will do.
_PLAIN: dict[object, tuple[str, Any]] = {
    NoneType: ("", NoneType),
    bool: ("True or False", Integral | np.bool_),
    int: ("a whole number", Integral),
    float: ("a number", Real | np.bool_),
    str: ("a string", str | PathLike),
    PathLike: ("a path", PathLike),
    Callable: ("a function", Callable),
    Mapping: ("a dict", Mapping),
}


class WrongArgument(EvomatrixError, TypeError):
    """Python's own complaint would be a TypeError, so this is one too."""


def checked(function: _Function) -> _Function:
    """A function or a class that first checks its arguments.

    None stands for False or a default, a whole float for an int, and an iterator or one string
    for a list.
    """
    signature = inspect.signature(function)
    takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())

    @wraps(function, updated=())
    def call(*arguments: Any, **keywords: Any) -> Any:
        if not takes_any and (strange := keywords.keys() - signature.parameters.keys()):
            raise WrongArgument(f"There is no argument `{min(strange)}`; check its spelling.")
        bound = signature.bind(*arguments, **keywords)
        for name, value in bound.arguments.items():
            parameter = signature.parameters[name]
            if parameter.kind is parameter.VAR_POSITIONAL:
                for each in value:
                    _taken(f"One of `{name}`", each, parameter.annotation)
            elif value is None and parameter.default is not parameter.empty:
                bound.arguments[name] = False if parameter.annotation is bool else parameter.default
            elif parameter.kind is not parameter.VAR_KEYWORD:
                bound.arguments[name] = _taken(f"`{name}`", value, parameter.annotation)
        return function(*bound.args, **bound.kwargs)

    return cast(_Function, call)


@cache
def public(function: _Function) -> _Function:
    """A function as the package gives it out, which is also where pickle will look for it."""
    given = checked(function)
    given.__module__ = __package__
    return given


def _taken(name: str, value: Any, annotation: Any) -> Any:
    if int in _choices(annotation) and isinstance(value, Real) and value % 1 == 0:
        return math.floor(value)
    if _fits(value, annotation):
        return value
    if isinstance(value, str | Iterator):
        listed = [value] if isinstance(value, str) else list(value)
        if _fits(listed, annotation):
            return listed
    shown = " ".join(reprlib.repr(value).split())
    raise WrongArgument(f"{name} cannot be {shown}; give {_wording(annotation)}.")


def _choices(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _fits(value: Any, annotation: Any) -> bool:
    """Whatever is not known here fits. Data is such, and its readers have their own messages."""
    if len(choices := _choices(annotation)) > 1:
        return any(_fits(value, choice) for choice in choices)
    origin, parts = get_origin(annotation) or annotation, get_args(annotation)
    if origin in _PLAIN:
        return isinstance(value, _PLAIN[origin][1])
    if origin in (Sequence, Iterable, tuple):
        if isinstance(value, str) or not np.iterable(value):
            return False
        if not isinstance(value, Collection):  # to look into an iterator would use it up
            return origin is Iterable
        if origin is tuple:
            return len(value) == len(parts) and all(map(_fits, value, parts))
        return all(_fits(item, parts[0]) for item in value)
    if not getattr(origin, "__module__", "").startswith(f"{__package__}."):
        return True
    if getattr(origin, "_is_protocol", False):
        return all(hasattr(value, name) for name in vars(origin) if not name.startswith("_"))
    return isinstance(value, origin)


def _wording(annotation: Any) -> str:
    if len(choices := _choices(annotation)) > 1:
        return " or ".join(filter(None, map(_wording, choices)))
    origin, parts = get_origin(annotation) or annotation, get_args(annotation)
    if origin in _PLAIN:
        return _PLAIN[origin][0]
    if origin is tuple:
        return f"({', '.join(map(_wording, parts))})"
    if origin in (Sequence, Iterable):
        return f"a list in which each is {_wording(parts[0])}"
    return f"a {origin.__name__}"
