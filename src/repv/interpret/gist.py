"""What a formula asks for, leaving aside how soon. Rules that reword one another mostly share that.

Only a reaction to the world has such a gist. In any other rule the timing is the point: "climb,
then descend" is not "descend, then climb", nor is "stand up some day" "always stand".
"""

import ast
from collections.abc import Iterator
from functools import lru_cache

from repv import ltl
from repv.checker.assumptions import bearing_on
from repv.domain import Domain, about_world, parse_expression, sensors_of, state_of
from repv.ltl import FALSE, TRUE, Formula, Op
from repv.rules.implication import implies, means_same

_TIMELESS = (Op.NOT, Op.AND, Op.OR, Op.IMPLIES)


def same(first: Formula, second: Formula, domain: Domain) -> bool:
    return subjects(first, domain) == subjects(second, domain) and means_same(first, second, domain)


def alike(first: Formula, second: Formula, domain: Domain) -> bool:
    """Whether they have the same gist."""
    if with_kin(sensors(first, domain), domain) != with_kin(sensors(second, domain), domain):
        return False
    return asks_as_much(first, second, domain) and asks_as_much(second, first, domain)


def asks_as_much(strict: Formula, lax: Formula, domain: Domain) -> bool:
    """Whether one implies the other, but for how soon a reaction comes."""
    if not _always_implies(_gist(strict), _gist(lax), domain):
        return False
    simple = max(_demands(strict, domain), _demands(lax, domain)) == 1
    reaction = simple and (_reacts(strict, domain) or _reacts(lax, domain))
    return reaction or _always_implies(strict, lax, domain)


def demands_as_much(strict: Formula, lax: Formula, domain: Domain) -> bool:
    """The same for what they demand of the robot, in whichever world each demands most."""
    if hinges_on_timing(lax, domain):
        return asks_as_much(strict, lax, domain)
    return _always_implies(_demand(_gist(strict), domain), _demand(_gist(lax), domain), domain)


def hinges_on_timing(formula: Formula, domain: Domain) -> bool:
    """Whether it is neither a reaction nor something that simply holds throughout."""
    throughout = formula.op is Op.ALWAYS and _is_timeless(formula.args[0])
    return not (throughout or _reacts(formula, domain))


def _reacts(formula: Formula, domain: Domain) -> bool:
    return bool(sensors(formula, domain)) and _demands(formula, domain) == 1


def _demands(formula: Formula, domain: Domain) -> int:
    """How many of its parts speak of the robot, each perhaps at another time."""
    if _is_timeless(formula):
        return any(not about_world(text, domain) for text in formula.atoms())
    return sum(_demands(arg, domain) for arg in formula.args)


def _is_timeless(formula: Formula) -> bool:
    return all(part.op in _TIMELESS for part in formula.walk() if part.args)


def _always_implies(strict: Formula, lax: Formula, domain: Domain) -> bool:
    # A robot's first state is given, so the two are compared in the next.
    return bool(implies(ltl.next_(strict), ltl.next_(lax), domain))


def _gist(formula: Formula) -> Formula:
    args = tuple(map(_gist, formula.args))
    match formula.op:
        case Op.NEXT | Op.EVENTUALLY | Op.ALWAYS | Op.RELEASE:
            return args[-1]
        case Op.UNTIL | Op.WEAK_UNTIL:
            return ltl.or_(*args)
        case Op.IMPLIES:
            return ltl.or_(ltl.not_(args[0]), args[1])
    return Formula(formula.op, args, formula.text)


def _demand(gist: Formula, domain: Domain, helps: bool = True) -> Formula:
    if gist.op is Op.ATOM:
        return gist if not about_world(gist.text, domain) else FALSE if helps else TRUE
    helps ^= gist.op is Op.NOT
    return Formula(gist.op, tuple(_demand(arg, domain, helps) for arg in gist.args))


def literals(formula: Formula, helps: bool = True) -> Iterator[tuple[str, bool]]:
    """Each atom, and whether its being true helps to keep the formula."""
    if formula.op is Op.ATOM:
        yield formula.text, helps
    for at, arg in enumerate(formula.args):
        flips = formula.op is Op.NOT or (formula.op is Op.IMPLIES and at == 0)
        yield from literals(arg, helps != flips)


def conditions(formula: Formula, domain: Domain) -> frozenset[tuple[str, bool]]:
    """The same for each of its sensors."""
    signed = literals(formula)
    return frozenset((name, helps) for text, helps in signed for name in sensors_of(text, domain))


def lasts(formula: Formula) -> bool:
    """Whether something, once called for, is to hold for good."""
    inner = (part for arg in formula.args for part in arg.walk())
    return formula.op is Op.ALWAYS and any(part.op is Op.ALWAYS for part in inner)


def constants(formula: Formula) -> frozenset[object]:
    """Its strings, time limits and numbers, but for zero: `speed > 0` only says "moving"."""
    nodes = (node for text in formula.atoms() for node in ast.walk(parse_expression(text)))
    values = {node.value for node in nodes if isinstance(node, ast.Constant) and node.value}
    return frozenset({*values, *(part.window for part in formula.walk() if part.window)})


def sensors(formula: Formula, domain: Domain) -> frozenset[str]:
    return frozenset(name for text in formula.atoms() for name in sensors_of(text, domain))


def with_kin(names: frozenset[str], domain: Domain) -> frozenset[str]:
    """These sensors, and those that the world ties to them, as a green light is to a red one."""
    return names | bearing_on(names, domain).sensors


@lru_cache(maxsize=16384)
def subjects(formula: Formula, domain: Domain) -> frozenset[str]:
    """What a formula is about. Comparing this first saves most searches."""
    return sensors(formula, domain).union(*(state_of(text, domain) for text in formula.atoms()))
