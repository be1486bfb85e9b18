"""Lists what a rule can speak of in a domain, each with the words that the domain has for it."""

import ast
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

from repv.domain import (
    Call,
    Domain,
    Kind,
    about_world,
    is_bookkeeping,
    parse_expression,
    sensors_of,
    state_of,
)
from repv.rules.clues import stems
from repv.rules.descriptions import directions, full_scale, is_signed, mentioned, unit_of, without
from repv.rules.units import Unit, ratio

OPEN = "{}"


class Subject(IntEnum):
    WORLD = 0
    STATE = 1
    COMMAND = 2


class Shape(IntEnum):
    FLAG = 0  # true or false
    NUMBER = 1  # to be compared with a number
    NUMBERED = 2  # true or false once it is given a number: `obstacle_within(2)`
    NAMED = 3  # true or false, with one of the strings that the domain mentions
    UNNAMED = 4  # true or false once it is given a string from the rule


@dataclass(frozen=True, slots=True)
class Entry:
    """`term` is an expression, with `OPEN` where a string or a number from the rule is to go."""

    term: str
    subject: Subject
    shape: Shape
    name: str
    about: str
    value: str = ""
    unit: Unit = ()
    proposition: bool = False
    signed: bool = False
    # A quantity with a sign has two more entries, each for one direction: 1 and -1.
    side: int = 0
    # A command that only passes its argument on to the state. Rules mostly mean that state.
    setter: bool = False
    # The least and the greatest value, as far as the domain says.
    low: float = -math.inf
    top: float = math.inf
    # The parameter by which a sensor's quantities are numbered: "zone" for `temperature(zone)`.
    index: str = ""

    @property
    def text(self) -> str:
        return f"{self.name} {self.value}: {self.about}"

    def filled(self, value: str) -> str:
        """The term with this string, in the place of its own if it has one."""
        if self.index:
            return self.term.replace(OPEN, value or "0")
        old, new = (json.dumps(x, ensure_ascii=False) for x in (self.value, value or self.value))
        return self.term.replace(old if self.value else OPEN, new)


@lru_cache(maxsize=256)
def entries_of(domain: Domain) -> tuple[Entry, ...]:
    values = _known_values(domain)
    entries = [*_state_entries(domain, values)]
    for name, call in domain.by_short_name.items():
        flags = [e for e in entries if e.shape is Shape.FLAG and e.name in call.sets]
        if len(call.sets) == len(flags) == 1 and [p.type for p in call.parameters] == ["bool"]:
            # To speak of a switch is to speak of what it switches.
            (flag,) = flags
            entries[entries.index(flag)] = _with_words(flag, name.replace("_", " "))
        else:
            entries += _call_entries(name, call, domain, values)
    for proposition in domain.propositions.values():
        subject = Subject.WORLD if about_world(proposition.name, domain) else Subject.STATE
        name = proposition.name
        entry = Entry(name, subject, Shape.FLAG, name, proposition.about, proposition=True)
        # A proposition that only renames a flag takes its place, and its words if they add any.
        when = ast.unparse(parse_expression(proposition.when))
        for alias in [each for each in entries if each.term == when]:
            entries.remove(alias)
            entry = _with_words(entry, alias.about)
        entries.append(entry)
    entries = [entry for entry in entries if not is_bookkeeping(entry.name)]
    return (*entries, *(side for entry in entries for side in _sides(entry, domain)))


def _with_words(entry: Entry, words: str) -> Entry:
    adds = stems(words) - stems(f"{entry.text} whether true set switch")
    return replace(entry, about=f"{entry.about}; {words}") if adds else entry


@lru_cache(maxsize=16384)
def roots(entry: Entry, domain: Domain) -> frozenset[str]:
    """The variables, sensors and commands without which the domain would lack this entry."""
    if entry.subject is Subject.COMMAND:
        return frozenset(domain.by_short_name[entry.name].sets or [entry.name])
    term = entry.term.replace(OPEN, "1" if entry.index or entry.shape is Shape.NUMBERED else '"x"')
    return sensors_of(term, domain) | state_of(term, domain)


def _sides(entry: Entry, domain: Domain) -> Iterator[Entry]:
    if entry.shape is not Shape.NUMBER:
        return
    words = directions(entry.about)
    for proposition in domain.propositions.values():
        when = ast.unparse(parse_expression(proposition.when))
        if found := re.fullmatch(rf"{re.escape(entry.term)} (> 0|< 0|<=? -[\d.]+)", when):
            words[1 if found[1] == "> 0" else -1] += [proposition.name, proposition.about]
    if words[-1]:
        for side, said in words.items():
            yield replace(entry, about=", ".join(said) or entry.about, side=side, signed=True)


def _state_entries(domain: Domain, values: dict[str, list[str]]) -> Iterator[Entry]:
    for name, variable in domain.state.items():
        entry = Entry(name, Subject.STATE, Shape.FLAG, name, variable.about)
        if isinstance(variable.start, bool):
            if name not in domain.propositions:
                yield entry
        elif isinstance(variable.start, int | float):
            unit = unit_of(variable.unit, name, entry.about) or _unit_when_set(name, domain)
            signed = is_signed(entry.about)
            scale = full_scale(variable.unit or "") or full_scale(entry.about)
            top = _top_when_set(name, domain) or scale
            yield replace(entry, shape=Shape.NUMBER, unit=unit, signed=signed, top=top or math.inf)
        else:
            yield from _with_strings(replace(entry, term=f"{name} == {OPEN}"), values[name])


def _unit_when_set(name: str, domain: Domain) -> Unit:
    """The unit of a command whose only argument becomes the variable's value."""
    for call in domain.calls.values():
        given = [parameter.name for parameter in call.parameters]
        if given == [call.sets.get(name)] and (unit := unit_of(None, given[0], call.about)):
            return unit
    return ()


def _top_when_set(name: str, domain: Domain) -> float | None:
    """The most that commands allow for the arguments which become the variable's value."""
    given = ((call.sets.get(name), p) for call in domain.calls.values() for p in call.parameters)
    return max((p.range[1] for value, p in given if value == p.name and p.range), default=None)


def _call_entries(
    name: str, call: Call, domain: Domain, values: dict[str, list[str]]
) -> Iterator[Entry]:
    needed = [parameter for parameter in call.parameters if parameter.default is None]
    first = call.parameters[0].type if call.parameters else None
    if call.kind is Kind.COMMAND:
        entry = Entry(name, Subject.COMMAND, Shape.FLAG, name, call.about)
        entry = replace(entry, setter=any(p.name in call.sets.values() for p in call.parameters))
        given = replace(entry, term=f"{name}({OPEN})")
        if name not in domain.state and name not in domain.propositions:
            yield replace(entry, about=without(call.about, values[name]))
        if _is_text(first):
            yield from _with_strings(given, values[name])
        elif first in ("int", "float") and not call.sets:
            yield replace(given, shape=Shape.NUMBERED, unit=unit_of(None, name, entry.about))
    elif call.kind is Kind.SENSOR and len(needed) <= 1 and call.returns not in domain.state:
        subject = Subject.WORLD if call.returns is None else Subject.STATE
        entry = Entry(f"{name}({OPEN if needed else ''})", subject, Shape.FLAG, name, call.about)
        if call.result_type in ("int", "float") or call.range:
            unit = unit_of(call.unit, name, entry.about) or (
                ratio() if call.range == (0, 1) else ()
            )
            signed = call.range[0] < 0 if call.range else is_signed(entry.about)
            low, top = call.range or (entry.low, entry.top)
            entry = replace(entry, shape=Shape.NUMBER, unit=unit, signed=signed, low=low, top=top)
        elif _is_text(call.result_type) and not needed:
            named = _with_strings(replace(entry, term=f"{name}() == {OPEN}"), values[name])
            yield from (e for e in named if e.value or not call.one_of)
            return
        elif call.result_type != "bool":
            return
        if not needed:
            yield entry
        elif _is_text(first):
            yield from _with_strings(entry, values[name])
        elif entry.shape is Shape.NUMBER and first == "int":
            yield replace(entry, index=needed[0].name)
        elif entry.shape is Shape.FLAG and subject is Subject.WORLD:
            yield replace(entry, shape=Shape.NUMBERED, unit=unit_of(None, name, entry.about))


def _is_text(annotation: str | None) -> bool:
    return annotation is not None and annotation.startswith(("str", "Literal['", 'Literal["'))


def _with_strings(entry: Entry, values: list[str]) -> Iterator[Entry]:
    """One entry for each known string, and one for any other."""
    number = entry.shape is Shape.NUMBER
    entry = replace(entry, about=without(entry.about, values))
    yield replace(entry, shape=Shape.NUMBER if number else Shape.UNNAMED)
    shape = Shape.NUMBER if number else Shape.NAMED
    for value in values:
        yield replace(entry, term=entry.filled(value), shape=shape, value=value)


def _known_values(domain: Domain) -> dict[str, list[str]]:
    """The strings that the file mentions for each state variable and call."""
    found: dict[str, list[str]] = defaultdict(list)
    for name, variable in domain.state.items():
        if isinstance(variable.start, str):
            found[name] += [variable.start, *mentioned(variable.about)]
    for proposition in domain.propositions.values():
        for node in ast.walk(parse_expression(proposition.when)):
            match node:
                case ast.Compare(left=ast.Name(name) | ast.Call(func=ast.Name(name), args=[])):
                    found[name] += _strings(ast.unparse(node))
                case ast.Call(func=ast.Name(name)):
                    found[name] += _strings(ast.unparse(node))
    links = []
    for name, call in domain.by_short_name.items():
        first = call.parameters[0] if call.parameters else None
        if call.kind is Kind.SENSOR and call.one_of:
            found[name] += _strings(call.one_of)
        elif first and _is_text(first.type):
            found[name] += _strings(first.type or "") or mentioned(call.about)
        for target, expression in call.sets.items():
            found[target] += _strings(expression)
            if first and expression == first.name:
                links.append((name, target))
        if call.returns and (call.result_type or "").startswith("list"):
            for other in domain.state:
                if stems(other) & (stems(name) - {"get"}):
                    found[other] += _strings(call.returns)
    for name, target in links * 2:
        found[name] = found[target] = found[target] + found[name]
    return defaultdict(list, {k: [*dict.fromkeys(filter(None, v))] for k, v in found.items()})


def _strings(expression: str) -> list[str]:
    nodes = ast.walk(ast.parse(expression.strip(), mode="eval"))
    return [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
