"""A formula with its names taken out, so that it can be compared with rules for any robot."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

from repv.domain import Domain, about_world, command_of
from repv.ltl import Formula, Op
from repv.rules.literals import comparison, effect
from repv.rules.sense import at_start

_DUAL = {Op.AND: Op.OR, Op.OR: Op.AND, Op.ALWAYS: Op.EVENTUALLY, Op.EVENTUALLY: Op.ALWAYS}
_DEPTH, _PAIRED = 4, 4


def outline(formula: Formula, domain: Domain) -> list[str]:
    """Each condition, such as `G|X state at rest`, and each two that are in one clause."""
    clauses = formula.clauses()
    return [line for clause in clauses for line in _of_clause(clause, domain)]


@lru_cache(maxsize=4096)
def _of_clause(clause: Formula, domain: Domain) -> list[str]:
    lines = sorted(set(_conditions(clause, domain, "", positive=True)))
    return [*lines, *map(" + ".join, combinations(lines[:_PAIRED], 2))]


def _conditions(part: Formula, domain: Domain, path: str, *, positive: bool) -> Iterator[str]:
    if part.op is Op.ATOM:
        yield f"{path[:_DEPTH]} {_kind(part, domain, positive=positive)}"
    op: Op = Op.OR if part.op is Op.IMPLIES else part.op
    op = op if positive else _DUAL.get(op, op)
    for at, arg in enumerate(part.args):
        flips = part.op is Op.NOT or (part.op is Op.IMPLIES and not at)
        step = "" if op is Op.NOT or path.endswith(op.value) else op.value
        if op in (Op.UNTIL, Op.WEAK_UNTIL):
            step = step if at else "K"  # what is kept meanwhile
        yield from _conditions(arg, domain, path + step, positive=positive != flips)


def _kind(atom: Formula, domain: Domain, *, positive: bool) -> str:
    sign = "" if positive else "no "
    if atom.text == "done":
        return f"{sign}end"
    sides = comparison(atom.text)
    if about_world(atom.text, domain):
        return "measure" if sides else f"{sign}sensor"
    if command_of(atom.text, domain):
        state = effect(atom, domain)
        return f"{sign}command" + (f" to {_start(state, domain, positive=True)}" if state else "")
    number = sides and sides[2] != "0" and sides[2][-1].isdigit()
    what = "string" if '"' in atom.text else "bound" if number else "state"
    return f"{what} {_start(atom, domain, positive=positive)}"


def _start(state: Formula, domain: Domain, *, positive: bool) -> str:
    return "as at first" if at_start(state, domain) == positive else "changed"
