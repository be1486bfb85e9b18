"""Iterators that a snapshot can save."""

import math
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator, MappingView
from functools import partial
from gc import get_referents
from itertools import islice
from operator import index, is_
from types import MethodType
from typing import Any, NoReturn

from repv.program import limits
from repv.program.numbers import Number
from repv.program.objects import ABSENT, EXHAUSTED, Function, Generator, Internal, Style, running
from repv.program.signals import Gap, too_large
from repv.program.steps import Draw
from repv.program.text import Text

COUNTER = "<for"  # how the name of a loop's counter begins
LENGTH = f"{COUNTER} each in"  # and that of a log's length
_LARGEST_SET = 7
_MAPPINGS: tuple[dict[Any, Any], ...] = ({}, OrderedDict())
VIEWS: dict[type, Any] = {
    type(view): part
    for each in _MAPPINGS
    for view, part in ((each.keys(), 0), (each.values(), 1), (each.items(), slice(None)))
}


class Cursor(Internal):
    """An iterator whose state is its `__dict__`."""

    def take(self) -> Any:
        raise NotImplementedError

    def attribute(self, name: str) -> Any:
        return partial(next, self) if name == "__next__" else super().attribute(name)

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        machine = running.machine
        machine.spend(1)
        item = self.take()
        if item is EXHAUSTED:
            raise StopIteration
        return item


class Items(Cursor):
    def __init__(self, items: Any) -> None:
        self.items = items
        self.index = 0

    def take(self) -> Any:
        if self.index >= len(self.items):
            self.items = ()
            return EXHAUSTED
        self.index += 1
        return self.items[self.index - 1]


class _Backwards(Items):
    def __init__(self, items: Any) -> None:
        self.items = items
        self.index = len(items)

    def take(self) -> Any:
        if not 0 < self.index <= len(self.items):
            self.index = 0
            return EXHAUSTED
        self.index -= 1
        return self.items[self.index]


class _Entries(Items):
    """Goes through a container that must keep its size meanwhile."""

    def __init__(self, source: Any, part: int | slice | None, step: int = 1) -> None:
        super().__init__(list(source)[::step])
        self.source = source
        self.part = part
        self.step = step

    def take(self) -> Any:
        source, items = self.source, self.items
        if items and len(source) != len(items):
            raise RuntimeError(f"{type(source).__name__} changed size during iteration")
        if items and len(items) < 100 and not all(map(is_, source, items[:: self.step])):
            raise Gap("a container is rearranged while a loop goes through it")
        key = super().take()
        if key is EXHAUSTED or not self.part:
            return key
        return (key, self.source[key])[self.part]


class AnyOrder(Cursor):
    """A set's order depends on the Python process and on the set's past, so each order is tried."""

    def __init__(self, source: Any) -> None:
        if len(source) > _LARGEST_SET:
            raise Gap("the order of a large set is not fixed: sort it, or use a list")
        self.source = source
        self.left = tuple(sorted(source, key=_stable_order))
        self.size = str(len(source))

    def take(self) -> Any:
        if str(len(self.source)) != self.size:
            raise RuntimeError("Set changed size during iteration")
        if not self.left:
            return EXHAUSTED
        machine = running.machine
        at = machine.robot.draw(Draw(machine.line(), "the order of a set"), range(len(self.left)))
        item, self.left = self.left[at], self.left[:at] + self.left[at + 1 :]
        return item


def _is_ascending(items: Any) -> bool:
    """CPython keeps a whole number in the slot of that number, if its table is large enough."""
    slots = max(8, len(items) * 5 // 3)
    return all(type(item) in (int, float) and 0 <= hash(item) < slots for item in items)


def _stable_order(item: Any, depth: int = 3) -> str:
    """The same in each run, which Python's order is not for objects that are hashed by address."""
    if type(item) in (str, int, float, bool):
        return repr(item)
    if type(item) is Function:
        return item.name
    fields = object.__getattribute__(item, "__dict__") if type(item).__dictoffset__ else {}
    if type(fields.get("_name_")) is str:
        return str(fields["_name_"])
    parts = item if type(item) is tuple else () if isinstance(item, type) else fields.values()
    inner = [_stable_order(part, depth - 1) for part in islice(parts, 10)] if depth else []
    return f"{type(item).__name__}({','.join(inner)})"


class Span(Internal):
    """A `range` that is too long to hand to Python's own functions, or whose ends are unknown."""

    __slots__ = ("start", "step", "stop")

    def __init__(self, start: Any, stop: Any, step: int) -> None:
        self.start, self.stop, self.step = start, stop, step

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return range

    def attribute(self, name: str) -> Any:
        return getattr(self, name) if name in self.__slots__ else self.__iter__()

    def length(self) -> Any:
        return max(0, -((self.start - self.stop) // self.step))

    def backwards(self) -> "Span":
        return Span(
            self.start + (self.length() - 1) * self.step, self.start - self.step, -self.step
        )

    def __bool__(self) -> bool:
        return bool(self.length())

    def __iter__(self) -> Iterator[int]:
        start, stop = (
            end.exact("a range") if type(end) is Number else end for end in (self.start, self.stop)
        )
        if (stop - start) // self.step > limits.ITEMS:
            too_large()
        return iter(range(start, stop, self.step))

    def __eq__(self, other: object) -> NoReturn:
        raise Gap("comparing such a range is not modelled")


class Counting(Cursor):
    """Its `at` goes by `name` when it is widened."""

    def __init__(self, span: range | Span, name: str) -> None:
        self.at, self.stop, self.step = span.start, span.stop, span.step
        self.name = name

    def take(self) -> Any:
        at = self.at
        if not (at < self.stop if self.step > 0 else at > self.stop):
            return EXHAUSTED
        self.at = at + self.step
        return at


def counting_from(start: Any) -> Any:
    """The numbers of `enumerate`, which are then widened as a loop's counter is."""
    return iterate(Span(start if type(start) is Number else index(start), math.inf, 1))


def iterate(items: Any) -> Any:
    """`iter`, which gives a `Cursor` or a `Generator`."""
    kind = type(items)
    if kind is list or kind is tuple or kind is str:
        return Items(items)
    if kind is Generator or issubclass(kind, Cursor):
        return items
    if kind is range or kind is Span:
        return Counting(items, f"{COUNTER} {running.machine.line()}>")
    if kind is Text:
        return Items(items.exact())
    if kind in VIEWS:
        return _Entries(source_of(items), VIEWS[kind])
    machine = running.machine
    if isinstance(method := getattr(kind, "__iter__", ABSENT), Function):
        iterator = method(items)
        if isinstance(getattr(type(iterator), "__next__", None), Function):
            return machine.prelude("each_of")(iterator)
        if not isinstance(iterator, Generator | Cursor):
            raise TypeError(f"iter() returned non-iterator of type '{type(iterator).__name__}'")
        return iterator
    if method is ABSENT and isinstance(getattr(kind, "__getitem__", None), Function):
        return machine.prelude("items_of")(items)
    if hasattr(kind, "cursor") and issubclass(kind, Internal):
        return items.cursor()
    if issubclass(kind, set | frozenset) and not _is_ascending(items):
        return AnyOrder(items)
    if issubclass(kind, dict | set | deque):
        return _Entries(items, None)
    return Items(items if issubclass(kind, list | tuple) else listed(items))


def in_reverse(items: Any) -> Any:
    """`reversed`, which sees what is changed meanwhile."""
    kind = type(items)
    if kind in VIEWS:
        return _Entries(source_of(items), VIEWS[kind], -1)
    if issubclass(kind, dict | deque):
        return _Entries(items, None, -1)
    return _Backwards(items) if issubclass(kind, list) else reversed(items)


def iterate_in_loop(items: Any, line: int, counts: bool, awaited: bool) -> Any:
    """A short range is followed exactly, as that is cheaper than finding out that it matters."""
    if type(items) is range and len(items) <= (8 if counts else 2):
        return Items(items)
    if awaited and isinstance(method := getattr(type(items), "__aiter__", None), Function):
        items = method(items)
        if type(items) is not Generator:
            return running.machine.prelude("each_awaited")(items)
    elif type(items) is Generator:
        if items.frame and awaited != items.frame.code.awaited:
            raise TypeError(f"this generator needs {'`for`' if awaited else '`async for`'}")
    elif awaited:
        raise TypeError(f"`async for` cannot go through a {items.__class__.__name__}")
    return iterate(items)


def makes_generator(function: Any) -> bool:
    function = function.__func__ if type(function) is MethodType else function
    return type(function) is Function and function.code.style is Style.GENERATOR


def source_of(view: MappingView) -> Any:
    return get_referents(view)[0]


def result_of(iterator: Any) -> Any:
    return iterator.result if type(iterator) is Generator else None


def listed(items: Iterable[Any]) -> list[Any]:
    taken = list(islice(items, limits.ITEMS + 1))
    if len(taken) > limits.ITEMS:
        too_large()
    running.machine.spend(len(taken) // 10)
    return taken


def drain(items: Any) -> list[Any]:
    return listed(iterate(items) if isinstance(items, set | frozenset) else items)


def unpack(value: Any, count: int, star: int | None) -> Any:
    if star is None:
        if type(value) is tuple and len(value) == count:
            return value
        items = list(islice(iterate(value), count + 1))
        if len(items) > count:
            raise ValueError(f"too many values to unpack (expected {count})")
    elif issubclass(type(value), Internal) and hasattr(type(value), "around_star"):
        return value.around_star(star, count - star - 1)
    else:
        items = drain(value)
        end = len(items) - (count - star - 1)
        if end >= star:
            items[star:end] = [items[star:end]]
    if len(items) < count:
        raise ValueError(f"not enough values to unpack (expected {count}, got {len(items)})")
    return items
