"""Attributes. A plan reaches its own objects and plain data, and nothing of the interpreter."""

import enum
import re
import types
from collections.abc import Callable
from functools import partial
from typing import Any

from repv.program import limits, operators
from repv.program.classes import NATIVE, SLOTS, is_plans, record_of
from repv.program.clock import Instant
from repv.program.exceptions import LINE, TRACEBACK
from repv.program.iteration import AnyOrder, drain
from repv.program.journal import Journal, sampled
from repv.program.numbers import Number
from repv.program.objects import Function, Generator, Internal, running
from repv.program.signals import UNRELATED, Gap, too_large
from repv.program.tally import Tally
from repv.program.text import SomeText, Text

_DUNDERS = frozenset(
    f"__{name}__"
    for name in (
        *("module",),
        *("name", "qualname", "doc", "init", "post_init", "new", "call", "members", "cause"),
        *("enter", "exit", "aenter", "aexit", "iter", "next", "aiter", "anext", "init_subclass"),
        *("str", "repr", "eq", "lt", "hash", "len", "getitem", "setitem", "contains"),
    )
)
_OF_THE_LIBRARY = re.compile(r"_abc|_(?!value_|name_)[a-z_]*[a-z]_$|\$")
_OPEN_KINDS = NATIVE | {types.MappingProxyType}
_STAND_INS = (Number, Instant, Text, Journal, Tally)
_OWN = (Function, types.MethodType)
_NAMING = (NameError, AttributeError, ImportError)
_UNBOUNDED = ("to_bytes", "encode", "translate")
_NUMBER_METHODS = frozenset({"is_integer", "bit_length", "as_integer_ratio", "conjugate", "imag"})


def get_attribute(owner: Any, name: str) -> Any:
    kind = type(owner)
    if name == "__class__":
        return type_of(owner)
    if issubclass(kind, Internal):
        return owner.attribute(name)
    if kind is Number or kind is Instant or kind is Text:
        return _of_stand_in(owner, name)
    cls = owner if isinstance(owner, type) else kind
    if kind is types.MethodType and type(owner.__func__) is Function and name != "__call__":
        if name in ("__self__", "__func__") and not owner.__func__.code.hidden:
            return getattr(owner, name)
        return get_attribute(owner.__func__, name)
    if name[0] == "_":
        if name == "__setattr__" and (owner is object or kind is super):
            return _set_directly if owner is object else partial(_set_directly, owner.__self__)
        if (
            name == "__dict__"
            and is_plans(kind)
            and not issubclass(kind, enum.Enum | BaseException)
        ):
            return owner.__dict__
        if name == "__traceback__" and issubclass(kind, BaseException):
            return TRACEBACK if LINE in vars(owner) else None
        if name[-2:] == "__" and type(getattr(owner if kind is super else cls, name, None)) in _OWN:
            method = getattr(owner, name)
            if type(getattr(method, "__func__", method)) is Function:
                return method
        if name not in _DUNDERS if name[:2] == "__" else _OF_THE_LIBRARY.match(name):
            raise Gap(f"the attribute `{name}` is not modelled")
    if not (is_plans(cls) or cls in _OPEN_KINDS or issubclass(cls, BaseException)):
        is_field = cls.__module__ == "dataclasses" and name in ("name", "default", "type")
        may_exist = kind is types.FunctionType or hasattr(owner, name)  # it may model a class
        if not is_field and name != "__name__" and may_exist:
            raise Gap(f"the attribute `{name}` of a {cls.__name__} is not modelled")
    if name in ("name", "obj", "msg") and issubclass(kind, _NAMING) and not is_plans(kind):
        raise Gap(f"the attribute `{name}` of a {kind.__name__} is not modelled")
    value = getattr(owner, name)
    if name in _UNBOUNDED and not is_plans(cls):
        raise Gap(f"`{name}` is not modelled")
    if name in _GUARDED and type(value) in (types.BuiltinMethodType, types.MethodDescriptorType):
        home = dict if name == "get" else set if name == "pop" else str
        if issubclass(owner.__self_class__ if kind is super else cls, home):
            receiver = getattr(value, "__self__", None)
            return _GUARDED[name] if receiver is None else partial(_GUARDED[name], receiver)
    return value


def _of_stand_in(owner: Any, name: str) -> Any:
    if name[0] != "_" and type(owner) is Text:
        return partial(_text_method, owner, name) if hasattr("", name) else getattr("", name)
    if type(owner) is Number:
        for kind in (str, list):
            if hasattr(kind, name) and name[0] != "_":
                owner.used_as(kind.__name__)
        owner.used_as("object")
    if name[0] == "_" or name in _NUMBER_METHODS:
        raise Gap(f"the attribute `{name}` of an unknown value is not modelled")
    return owner if name == "real" else getattr(owner.__class__(), name)


def _text_method(text: Text, name: str, /, *args: Any, **named: Any) -> Any:
    if text.known is not None:
        return get_attribute(text.known, name)(*args, **named)
    if Text not in map(type, (*args, *named.values())) and name not in ("index", "rindex"):
        of_nothing = get_attribute("", name)(*args, **named)  # raises if the arguments are wrong
        if name in ("split", "rsplit", "splitlines"):
            return Journal.of_words(max(len(of_nothing), text.has_a_word()))
    return text.method(name, bare=not (args or named))


def type_of(value: Any) -> type:
    kind: type = value.__class__ if type(value) in _STAND_INS else type(value)
    if type(value) is Number:
        value.used_as("object")
    if issubclass(kind, Internal):
        raise Gap("the type of this value is not modelled")
    return kind


def special_method(owner: Any, name: str) -> Any:
    try:
        return get_attribute(owner, name)
    except AttributeError:
        kind = owner.__class__.__name__
        raise TypeError(f"'{kind}' object does not support the context manager protocol") from None


def _check_settable(owner: Any, name: str) -> None:
    """Raise unless a snapshot would save the attribute."""
    kind = type(owner)
    if name[:2] == "__" and name not in ("__doc__", "__name__"):
        raise Gap(f"setting `{name}` is not modelled")
    if isinstance(owner, type):
        record = record_of(owner)
        allowed = name in record.watched if record else is_plans(owner)
    elif kind is Function:
        own = owner.scope or not owner.code.hidden
        allowed = bool(own) and name in running.machine.program.set_outside
    elif issubclass(kind, enum.Enum):
        allowed = is_plans(kind) and record_of(kind) is None
    elif issubclass(kind, Internal):
        allowed = name in getattr(owner, "__dict__", ()) and hasattr(kind, "frozen")
    else:
        allowed = is_plans(kind) or kind is types.SimpleNamespace or issubclass(kind, BaseException)
        closed = kind in NATIVE and not (kind.__dictoffset__ or hasattr(kind, name))
        if _outside_slots(kind, name) if allowed else closed:
            raise AttributeError(f"'{kind.__name__}' object has no attribute '{name}'")
    if not allowed:
        raise Gap(f"setting `{name}` on this object is not modelled")


def _outside_slots(kind: type, name: str) -> bool:
    if not hasattr(kind, SLOTS) or hasattr(kind, name):
        return False
    slots = [vars(cls).get(SLOTS) for cls in kind.__mro__ if is_plans(cls) or cls.__dictoffset__]
    return all(names is not None and name not in names for names in slots)


def set_attribute(owner: Any, name: str, value: Any) -> None:
    if getattr(type(owner), "ignores_settings", False) and isinstance(owner, Internal):
        return
    _check_settable(owner, name)
    setattr(owner, name, value)


def _set_directly(owner: Any, name: str, value: Any) -> None:
    _check_settable(owner, name)
    object.__setattr__(owner, name, value)


def delete_attribute(owner: Any, name: str) -> None:
    _check_settable(owner, name)
    delattr(owner, name)


def _format(template: str, /, *args: Any, **named: Any) -> Any:
    if re.search(r"\{[^{}]*(\._|\{|\d{6}|(\.[^{}.]*){3})", template.replace("{{", "")):
        raise Gap("such a format string is not modelled")
    return operators.text_of(str.format, template, *args, **named)


def _join(separator: str, items: Any) -> Any:
    if type(items) is Generator:  # as a list, it can be saved and summarised
        machine = running.machine
        return machine.start(machine.prelude("consume"), (partial(_join, separator), items), {})
    if type(items) is Journal:
        _join(separator, sampled(items))
        return operators.text_of(repr, items)
    unordered = isinstance(items, set | frozenset)
    parts = list(items) if unordered else drain(items)
    spaced = [piece for part in parts for piece in (separator, part)][1:]
    if not all(isinstance(part, str) for part in parts):
        raise TypeError("sequence item: expected str instance")
    if unordered and len(parts) > 1:
        return Text(running.machine.chooser, SomeText(UNRELATED))
    return operators.concatenate(spaced)


def _replace(text: str, old: Any, new: Any, count: int = -1) -> str:
    if type(new) is str and (str.count(text, old) * len(new)) > limits.ITEMS:
        too_large()
    return str.replace(text, old, new, count)


def _padding(name: str) -> Callable[..., str]:
    def pad(text: str, width: Any = 8, *rest: Any) -> str:
        if (
            isinstance(width, int)
            and width * (len(text) if name == "expandtabs" else 1) > limits.ITEMS
        ):
            too_large()
        return getattr(str, name)(text, width, *rest)  # type: ignore[no-any-return]

    return pad


def _pop_any(items: set[Any]) -> Any:
    if not items:
        raise KeyError("pop from an empty set")
    item = next(AnyOrder(frozenset(items)))
    items.remove(item)
    return item


_GUARDED: dict[str, Callable[..., Any]] = {
    "format": _format,
    "format_map": lambda template, named: _format(template, **named),
    "join": _join,
    "replace": _replace,
    "get": operators.lookup,
    "pop": _pop_any,
    **{name: _padding(name) for name in ("center", "ljust", "rjust", "zfill", "expandtabs")},
}
