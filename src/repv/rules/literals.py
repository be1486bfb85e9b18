"""The ways in which a phrase can use an entry of the domain, and the formula for each."""

import ast
import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache

from repv.domain import (
    Domain,
    command_of,
    is_bookkeeping,
    parse_expression,
    parse_spec,
    state_of,
)
from repv.ltl import Formula, Op, and_, atom, not_, or_
from repv.rules.clues import OPPOSITE_SIGN
from repv.rules.entries import OPEN, Entry, Shape, Subject
from repv.rules.numerals import Number
from repv.rules.units import Unit, convert, named, ratio

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_WHOLES = (1, 255, 1023, 4095, 65535)
_atom = lru_cache(maxsize=1024)(atom)


class Measure(IntEnum):
    """What a number is compared with: "reverse faster than 2" bounds the negated speed."""

    PLAIN = 0
    NEGATED = 1
    MAGNITUDE = 2


@dataclass(frozen=True, slots=True)
class Form:
    """`test` is "is", "bare" (a quantity alone), a sign such as "> 0", or one of `BOUNDS`."""

    test: str
    positive: bool = True
    measure: Measure = Measure.PLAIN


SIGN_TESTS = ("> 0", "< 0", "!= 0")
RANGES = ("between", "outside")
BOUNDS = (*OPPOSITE_SIGN, *RANGES)
# The grounder's outputs are in this order.
FORMS = (
    *(Form(test, positive) for test in ("is", *SIGN_TESTS) for positive in (True, False)),
    Form("bare"),
    *(Form(test, measure=measure) for test in BOUNDS for measure in Measure),
)


class Mark(IntEnum):
    """What the composer is told about a stretch of the rule."""

    NONE = 0
    WORLD = 1
    STATE = 2
    COMMAND = 3
    BOUND = 4
    STRING = 5
    QUANTITY = 6
    NUMBER = 7


def mark_of(entry: Entry, form: Form) -> Mark:
    if form.test == "bare":
        return Mark.QUANTITY
    if entry.subject is not Subject.STATE:
        return Mark[entry.subject.name]
    if form.test in BOUNDS:
        return Mark.BOUND
    return Mark.STRING if entry.shape in (Shape.NAMED, Shape.UNNAMED) else Mark.STATE


def amounts(numbers: tuple[Number, ...], entry: Entry) -> list[float] | None:
    """The first two numbers in the entry's unit, or None if they measure something else."""
    values = []
    for number in numbers[:2]:
        unit = number.unit or numbers[0].unit  # "5 to 10 m"
        if number.fraction and entry.unit == named("%"):
            unit = ratio()
        if not unit and convert(1, number.implied, entry.unit) is not None:
            unit = number.implied
        value = convert(number.value, unit, entry.unit) if unit and entry.unit else number.value
        if share := _share_of_scale(number, unit, entry):
            value = round(share * entry.top, 10)
        if value is None:
            break
        values.append(value)
    return values if values or not numbers else None


def _share_of_scale(number: Number, unit: Unit, entry: Entry) -> float | None:
    """Where the number is a share of the whole: "half full", or 50% of a level from 0 to 255."""
    if number.fraction and not unit and number.value < 1 < entry.top < math.inf:
        return number.value
    percent = unit == named("%") and not entry.unit and entry.top in _WHOLES
    bare = not unit and entry.top == 1 and 10 <= number.value <= 100 and entry.unit in ((), ratio())
    return number.value / 100 if percent or bare else None


@lru_cache(maxsize=256)
def _allowed(shape: Shape, side: int, usable: int, measured: int) -> bytes:
    def fits(form: Form) -> bool:
        if (form.test == "is") == (shape is Shape.NUMBER):
            return False
        if side and form.test != ("> 0" if side > 0 else "< 0"):
            measure = Measure.PLAIN if side > 0 else Measure.NEGATED
            if form.test not in BOUNDS or form.measure is not measure:
                return False
        needs = (form.test in BOUNDS or shape is Shape.NUMBERED) + (form.test in RANGES)
        return measured <= needs <= usable

    return bytes(map(fits, FORMS))


def allowed_forms(entry: Entry, numbers: tuple[Number, ...]) -> bytes:
    """For each of `FORMS`, 1 if it fits. No measure, and no end of a range, may go unused."""
    measured = sum(bool(n.of_range or (n.sure and n.unit and n.value)) for n in numbers)
    numeric = entry.shape in (Shape.NUMBER, Shape.NUMBERED)
    usable = len(amounts(numbers, entry) or ()) if numeric else 0
    return _allowed(entry.shape, entry.side, usable, measured)


def literal(entry: Entry, form: Form, numbers: tuple[Number, ...], string: str = "") -> Formula:
    """The formula for an allowed form. `string` goes where the entry's term is open."""
    values = amounts(numbers, entry) or []
    if entry.shape is Shape.NUMBERED:
        entry = replace(entry, term=entry.term.replace(OPEN, repr(values[0])))
    term = entry.filled(string)
    if form.test not in BOUNDS:
        plain = _atom(f"{term} {form.test}" if form.test in SIGN_TESTS else term)
        return plain if form.positive else negate(plain)

    def compare(sign: str, value: float) -> Formula:
        if form.measure is Measure.MAGNITUDE:
            return _atom(f"abs({term}) {sign} {abs(value)!r}")
        if form.measure is Measure.NEGATED:
            return _atom(f"{term} {_MIRRORED[sign]} {-abs(value) or 0!r}")
        return _atom(f"{term} {sign} {value!r}")

    if form.test not in RANGES:
        return compare(form.test, values[0])
    low, high = sorted(zip(values, (n.excluded for n in numbers), strict=False))
    between = and_(
        compare(">" if low[1] else ">=", low[0]), compare("<" if high[1] else "<=", high[0])
    )
    return between if form.test == "between" else negate(between)


@lru_cache(maxsize=1024)
def comparison(text: str) -> tuple[str, str, str] | None:
    """The left side, sign and right side of an atom that is a single comparison."""
    match ast.parse(text, mode="eval").body:
        case ast.Compare(left, [op], [right]) if type(op) in _SIGNS:
            return ast.unparse(left), _SIGNS[type(op)], ast.unparse(right)
    return None


@lru_cache(maxsize=1024)
def negate(formula: Formula) -> Formula:
    """The negation as a person would write it: `speed <= 5` rather than `!(speed > 5)`."""
    if formula.op in (Op.AND, Op.OR):
        return (or_ if formula.op is Op.AND else and_)(*map(negate, formula.args))
    if formula.op is Op.ATOM and (sides := comparison(formula.text)):
        return _atom(f"{sides[0]} {OPPOSITE_SIGN[sides[1]]} {sides[2]}")
    return not_(formula)


@lru_cache(maxsize=1024)
def effect(formula: Formula, domain: Domain) -> Formula | None:
    """If the formula is a command that does no more than set a known state, that state."""
    command = command_of(formula.text, domain) if formula.op is Op.ATOM else None
    if command is None:
        return None
    call, arguments = command
    given = {parameter.name: x for parameter, x in zip(call.parameters, arguments, strict=False)}
    hidden = any(is_bookkeeping(name) for name in call.sets)
    if not call.sets or hidden or not given.keys() <= set(call.sets.values()):
        return None
    parts = []
    for name, expression in call.sets.items():
        match parse_expression(expression):
            case ast.Constant(bool(value)):
                parts.append(atom(name) if value else not_(atom(name)))
            case ast.Constant(value):
                parts.append(atom(f"{name} == {value!r}"))
            case ast.Name(parameter) if parameter in given:
                parts.append(atom(f"{name} == {given[parameter]!r}"))
            case _:
                return None
    return and_(*parts)


def nothing_like(formula: Formula, domain: Domain) -> Formula | None:
    """That the robot does nothing of this kind, which "only" leaves it free to do."""
    kinds = {_nothing_like(text, domain) for text in formula.atoms()}
    return kinds.pop() if len(kinds) == 1 else None


def _nothing_like(text: str, domain: Domain) -> Formula | None:
    if command_of(text, domain):
        name, given, _ = text.partition("(")
        return not_(atom(name)) if given else None
    name, _, value = comparison(text) or ("", "", "")
    if name in domain.state and value.startswith("'"):
        return atom(f"{name} == {domain.state[name].start!r}")
    own, rest = state_of(text, domain), state_of(domain.at_rest, domain)
    setters = [call.sets for call in domain.calls.values() if not own.isdisjoint(call.sets)]
    # A motion is part of being at rest, or is only ever set along with such a part.
    if own.isdisjoint(rest) and (not setters or any(map(rest.isdisjoint, setters))):
        return None
    named = (name for name, each in domain.propositions.items() if each.when == domain.at_rest)
    return parse_spec(next(named, domain.at_rest), domain)
