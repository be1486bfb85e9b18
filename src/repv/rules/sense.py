"""How likely it is, whatever the words, that anyone would mean a formula as a rule.

People do not write rules that the robot breaks before it has moved, that it cannot break, or that
it has no hand in. That settles many a doubt about a sign or a negation.
"""

import math
from functools import lru_cache
from itertools import combinations, permutations

from repv import ltl
from repv.checker import Labeller, satisfiable
from repv.checker.labels import any_state
from repv.domain import Domain, about_world, command_of, sensors_of, state_of
from repv.ltl import Formula, Op
from repv.program.signals import Gap
from repv.program.steps import freeze
from repv.rules.literals import effect, negate

ABSURD = 0.04
_IDLE = 0.2  # kept before the robot has done anything, or only if it never does
_ODD = 0.6  # a reaction or an ending that is not the robot's state at the start


def plausibility(formula: Formula, domain: Domain) -> float:
    """A factor of at most 1 for the formula's weight."""
    clauses = formula.clauses()
    factor = math.prod(_of_clause(clause, domain) for clause in clauses)
    limits = [
        each.args[0] for each in clauses if each.op is Op.ALWAYS and _is_literal(each.args[0])
    ]
    if any(_makes_idle(*pair, domain) for pair in permutations(limits, 2)):
        factor *= _IDLE
    return max(factor, ABSURD**2)


def unbreakable(formula: Formula, domain: Domain) -> Formula | None:
    """A clause that every plan keeps, and that therefore stands for something misread."""
    clauses = formula.clauses()
    return next((x for x in clauses if _has_kin(x, domain) and _is_valid(x, domain)), None)


def amended(formula: Formula, domain: Domain) -> Formula:
    """What may be meant where a clause, taken at its word, asks for nothing."""
    clauses = formula.clauses()
    return ltl.and_(*(_amended(clause, domain) for clause in clauses))


def _amended(clause: Formula, domain: Domain) -> Formula:
    match clause:
        # "Stop before you unlock" is about each time, if the robot starts at rest.
        case Formula(Op.WEAK_UNTIL | Op.UNTIL, (kept, awaited)) if not kept.is_temporal():
            ready = effect(awaited, domain) or awaited
            if at_start(ready, domain) and not ready.is_temporal():
                return only_when(kept, ready, domain)
        # "From a hover, do not dash off": the two cannot hold together, so one follows the other.
        case Formula(Op.ALWAYS, (Formula(Op.NOT, (Formula(Op.AND, (first, second)),)),)):
            if _has_kin(clause, domain) and _is_empty(clause, domain):
                return ltl.always(ltl.implies(first, ltl.next_(negate(second))))
        case Formula(Op.ALWAYS, (Formula(Op.IMPLIES, (first, second)),)):
            if not second.is_temporal() and _has_kin(clause, domain) and _is_empty(clause, domain):
                return ltl.always(ltl.implies(first, ltl.next_(second)))
    return clause


def only_when(kept: Formula, ready: Formula, domain: Domain) -> Formula:
    """That the robot never begins to break `kept` unless `ready` holds."""
    acts = all(command_of(text, domain) for text in kept.atoms())
    before = negate(ready) if acts else ltl.and_(negate(ready), kept)
    return ltl.always(ltl.implies(before, ltl.next_(kept)))


def _is_literal(formula: Formula) -> bool:
    return (formula.args[0] if formula.op is Op.NOT else formula).op is Op.ATOM


def _makes_idle(tight: Formula, loose: Formula, domain: Domain) -> bool:
    """Whether one of two different limits on the robot's state leaves nothing for the other."""
    ours, theirs = (state_of(next(iter(each.atoms())), domain) for each in (tight, loose))
    if ours.isdisjoint(theirs) or equivalent(tight, loose, domain):
        return False
    return equivalent(ltl.and_(tight, loose), tight, domain)


@lru_cache(maxsize=4096)
def _of_clause(clause: Formula, domain: Domain) -> float:
    first = at_start(clause, domain)
    if first is False or all(about_world(text, domain) for text in clause.atoms()):
        return ABSURD
    # A command lasts one step, so nobody asks for one at every step.
    held = (part.args[0].text for part in clause.walk() if part.op is Op.ALWAYS)
    if any(text and command_of(text, domain) for text in held):
        return ABSURD
    if _has_kin(clause, domain) and _is_empty(clause, domain):
        return ABSURD
    match clause:
        case Formula(Op.ALWAYS, (kept,)) if _is_rest(kept, domain):
            return _IDLE
        case Formula(Op.ALWAYS, (Formula(Op.IMPLIES, (condition, consequence)),)):
            # "Once it has sat down, it stays down" is about the act, if the robot starts seated.
            lasting = any(part.op is Op.ALWAYS and not part.window for part in consequence.walk())
            if lasting and at_start(condition, domain):
                return ABSURD
            if consequence.window and set(consequence.atoms()) == {"done"}:
                return _IDLE if about_world(next(iter(condition.atoms())), domain) else 1
            if consequence.op is Op.NEXT or condition.text == "done":
                wanted = consequence.args[0] if consequence.op is Op.NEXT else consequence
                commands = [text for text in wanted.atoms() if command_of(text, domain)]
                if at_start(wanted, domain) is False:
                    return ABSURD if commands and condition.text == "done" else _ODD
    # "Come back to the start" is kept at once, but it is what people say.
    return _IDLE if first and '"' not in "".join(clause.atoms()) else 1


def _is_rest(formula: Formula, domain: Domain) -> bool:
    """Whether a single condition says that the robot is wholly at rest."""
    literal = formula.args[0] if formula.op is Op.NOT else formula
    named = literal.text in domain.propositions and not about_world(literal.text, domain)
    return named and equivalent(formula, Formula(Op.ATOM, text=domain.at_rest), domain)


def at_start(formula: Formula, domain: Domain) -> bool | None:
    """Whether the robot's first state settles the formula, and how."""
    if formula.op is Op.ATOM:
        return _atom_at_start(formula.text, domain)
    parts = [at_start(arg, domain) for arg in formula.args]
    if formula.op in (Op.NOT, Op.IMPLIES) and parts[0] is not None:
        parts[0] = not parts[0]
    match formula.op:
        case Op.NOT:
            return parts[0]
        case Op.AND:
            return False if False in parts else all(parts) or None
        case Op.OR | Op.IMPLIES:
            return any(parts) or (None if None in parts else False)
        case Op.ALWAYS:
            return False if parts[0] is False else None
        case Op.EVENTUALLY:
            return parts[0] or None
        case Op.UNTIL | Op.WEAK_UNTIL:
            return parts[1] or (False if parts == [False, False] else None)
    return None


@lru_cache(maxsize=4096)
def _atom_at_start(text: str, domain: Domain) -> bool | None:
    if about_world(text, domain):
        return None
    start = tuple(freeze(variable.start) for variable in domain.state.values())
    try:
        return bool(Labeller(domain, [text]).positions((), start)[0].letter)
    except Gap:
        return None


@lru_cache(maxsize=4096)
def equivalent(one: Formula, other: Formula, domain: Domain) -> bool:
    """Whether two conditions with no time and no command in them always agree."""
    atoms = ltl.and_(one, other).atoms()
    try:
        positions = Labeller(domain, atoms).positions((), any_state(domain))
    except Gap:
        return False
    letters = ({text for bit, text in enumerate(atoms) if p.letter >> bit & 1} for p in positions)
    return all(ltl.holds(ltl.iff(one, other), [], [frozenset(letter)]) for letter in letters)


def _has_kin(clause: Formula, domain: Domain) -> bool:
    """Whether a short clause speaks twice of one thing. Only then can it be empty."""
    atoms = [part.text for part in clause.walk() if part.op is Op.ATOM]
    sources = [{text} | sensors_of(text, domain) | state_of(text, domain) for text in atoms]
    simple = len(atoms) <= 4 and not any(part.window for part in clause.walk())
    route = clause.op is not Op.ALWAYS and '"' in atoms[0]
    return simple and not route and any(a & b for a, b in combinations(sources, 2))


@lru_cache(maxsize=4096)
def _is_empty(clause: Formula, domain: Domain) -> bool:
    """Whether nothing can break the clause, or its condition rules out its consequence."""
    match clause:
        case Formula(Op.ALWAYS, (Formula(Op.IMPLIES, both),)):
            if not satisfiable(ltl.eventually(ltl.and_(*both)), domain):
                return True
    return _is_valid(clause, domain)


@lru_cache(maxsize=4096)
def _is_valid(clause: Formula, domain: Domain) -> bool:
    return not satisfiable(ltl.not_(clause), domain)
