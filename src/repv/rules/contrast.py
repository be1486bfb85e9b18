"""How formulas bear on each other: a run that tells two apart, and rules that contradict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from repv.checker import satisfiable, witness
from repv.domain import Domain, about_world
from repv.ltl import Formula, Op, TooComplex, always, and_, atom, eventually, not_
from repv.rules.clauses import clause
from repv.rules.english import describe_moment

# Rules are compared in pairs, which past this many would take longer than the check itself.
MAX_COMPARED = 40


@dataclass(frozen=True, slots=True)
class Contrast:
    """A run, a step a sentence, that keeps one of two formulas and breaks the other.

    After its last step it returns to `steps[loop]`.
    """

    steps: tuple[str, ...]
    loop: int
    keeps_first: bool


@dataclass(frozen=True, slots=True)
class Conflict:
    """The indices of rules that cannot all be kept: in any world, or else `when` this happens."""

    rules: tuple[int, ...]
    when: str | None = None


def contrast(first: Formula, second: Formula, domain: Domain) -> Contrast | None:
    """None if no such run is found: then they mean the same, or differ only in time bounds."""
    found = []
    for keeps_first, kept, broken in ((True, first, second), (False, second, first)):
        try:
            lasso = witness(and_(kept, not_(broken)), domain)
        except TooComplex:
            continue
        if lasso:
            found.append((*lasso, keeps_first))
    if not found:
        return None
    prefix, cycle, keeps_first = min(found, key=lambda run: len(run[0]) + len(run[1]))
    atoms = and_(first, second).atoms()
    steps = tuple(
        "; ".join(clause(each, domain, holds=each in step) for each in atoms)
        for step in (*prefix, *cycle)
    )
    return Contrast(steps, len(prefix), keeps_first)


def conflicts(formulas: Sequence[Formula], domain: Domain) -> list[Conflict]:
    """A least set of rules that no run keeps or, failing that, the pairs that can clash."""
    if not _possible(domain, *formulas):
        needed = list(range(len(formulas)))
        for index in range(len(formulas)):
            others = [each for each in needed if each != index]
            if not _possible(domain, *(formulas[each] for each in others)):
                needed = others
        return [Conflict(tuple(needed))]
    pairs = combinations(enumerate(formulas[:MAX_COMPARED]), 2)
    clashes = ((i, j, _clash(one, other, domain)) for (i, one), (j, other) in pairs)
    return [Conflict((i, j), describe_moment(when, domain)) for i, j, when in clashes if when]


def _clash(one: Formula, other: Formula, domain: Domain) -> Formula | None:
    """Something that the world may do, to which each rule has an answer but both have none."""
    ones, others = list(_triggers(one, domain)), list(_triggers(other, domain))
    for moment in (*ones, *others, *(and_(a, b) for a in ones for b in others if a != b)):
        happens = eventually(and_(moment, always(not_(atom("done")))))
        if not _possible(domain, one, other, happens) and all(
            _possible(domain, rule, happens) for rule in (one, other)
        ):
            return moment
    return None


def _triggers(formula: Formula, domain: Domain) -> Iterator[Formula]:
    """The conditions, about the world alone, of the parts of the form `G(condition -> ...)`."""
    for part in formula.clauses():
        if part.op is Op.ALWAYS and part.args[0].op is Op.IMPLIES:
            condition = part.args[0].args[0]
            atoms = condition.atoms()
            if not condition.is_temporal() and all(about_world(each, domain) for each in atoms):
                yield condition


def _possible(domain: Domain, *formulas: Formula) -> bool:
    """In doubt, yes: only a contradiction that is certain is reported."""
    try:
        return satisfiable(and_(*formulas), domain)
    except TooComplex:
        return True
