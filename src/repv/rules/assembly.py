"""Builds the formula that a tree stands for, given a meaning for each of its phrases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise, permutations, product, starmap

from repv import ltl
from repv.domain import Domain, about_world, command_of, state_of
from repv.ltl import Formula, Op, Window
from repv.rules.literals import comparison, effect, negate, nothing_like
from repv.rules.numerals import Number
from repv.rules.tree import COUNTED, OFFSETS, TIMED, Act, Leaf, Node, Use
from repv.rules.units import seconds

MAX_COUNT = 20
_DONE = ltl.atom("done")
_HOLDING = (Op.ALWAYS, Op.UNTIL, Op.WEAK_UNTIL)
_AWAITING = (Act.EVENTUALLY, Act.UNTIL, Act.WEAK_UNTIL)
_PROPOSITIONAL = (Op.ATOM, Op.NOT, Op.AND, Op.OR, Op.IMPLIES)


class Senseless(Exception):
    """The tree does not suit its phrases: it counts by a number that is no count, say."""


@dataclass(frozen=True, slots=True)
class Assembly:
    """`meanings` and `numbers` go by slot, as do the `copies` of a bound for other quantities.

    The `results` are the commands that are judged by the state which they leave.
    """

    meanings: Mapping[int, Formula]
    numbers: Mapping[int, Number]
    domain: Domain
    copies: Mapping[int, Sequence[Formula]] = field(default_factory=dict)
    results: frozenset[str] = frozenset()

    def build(self, tree: Node | Leaf) -> Formula:
        if isinstance(tree, Leaf):
            if tree.use == Use.SKIP:
                return ltl.TRUE
            said = self.meanings[tree.slot], *self.copies.get(tree.slot, ())
            formula = ltl.and_(*map(negate, said) if tree.use in (Use.NOT, Use.NEXT_NOT) else said)
            return ltl.next_(formula) if tree.use >= Use.NEXT_IS else formula
        if tree.act in COUNTED:
            return self._counted(tree)
        if tree.act in TIMED:
            return self._timed(tree)
        match tree.args[-1] if tree.act in _AWAITING else None:
            case Node(Act.AND, goals) if self._take_turns([*map(self.build, goals)]):
                return ltl.and_(*(self.build(Node(tree.act, (*tree.args[:-1], x))) for x in goals))
        args = [self.build(arg) for arg in tree.args]
        match tree.act:
            case Act.RULE:
                return ltl.and_(*dict.fromkeys(args))
            case Act.AND if _one_at_a_time(args):
                return ltl.or_(*args)
            case Act.AND if all(arg.op is Op.NEXT for arg in args):
                return ltl.next_(ltl.and_(*dict.fromkeys(arg.args[0] for arg in args)))
            case Act.AND:
                return ltl.and_(*dict.fromkeys(args))
            case Act.OR:
                return ltl.or_(*dict.fromkeys(args))
            case Act.ALWAYS:
                clause = self._clause(tree.args[0], args[0])
                if apart := self._never_both(clause):
                    return apart
                clause = clause if clause.op is Op.OR else self._lasting(clause)
                return ltl.and_(*map(ltl.always, self._by_cause(clause)))
            case Act.EVENTUALLY if args[0].op is Op.AND and (each := _at_each_place(args[0])):
                return ltl.and_(*map(ltl.eventually, each))
            case Act.UNTIL | Act.WEAK_UNTIL:
                args[0] = self._lasting(args[0])
            case Act.ONLY:
                if (idle := nothing_like(args[0], self.domain)) is None:
                    raise Senseless
                return ltl.or_(idle, args[0])
            case Act.SEQUENCE if len(set(args)) == 1:  # "go there, leave, and go there again"
                return self._at_least(len(args), args[0])
            case Act.SEQUENCE:
                return _sequence(args)
            case Act.ORDER | Act.STRICT:
                turns = (ltl.until(negate(later), sooner) for sooner, later in pairwise(args))
                once = starmap(self._once_before, pairwise(args)) if tree.act is Act.STRICT else ()
                return ltl.and_(*turns, ltl.eventually(args[-1]), *once)
            case Act.DONE | Act.NOT_DONE:
                return _DONE if tree.act is Act.DONE else ltl.not_(_DONE)
        return Formula(Op[tree.act.name], tuple(args))

    def _clause(self, tree: Node | Leaf, formula: Formula) -> Formula:
        """What must always hold, as a condition and a consequence where it has both."""
        if isinstance(tree, Leaf) or tree.act is not Act.OR:
            return formula
        parts = [self.build(arg) for arg in tree.args]
        now = [part for part in parts if _is_now(part)]
        later = [part for part in parts if not _is_now(part)]
        if not later:
            now, later = self._split_invariant(tree, parts)
        if not now or not later:
            return ltl.not_(negate(formula)) if now else formula
        condition = ltl.and_(*dict.fromkeys(map(negate, now)))
        if not (given := self._commands(condition)):
            later = [self._lasting(part) for part in later]
        elif any(part.op in _HOLDING and given & self._commands(part.args[0]) for part in later):
            later = [ltl.next_(part) for part in later]  # "having picked, do not pick again"
        later = list(dict.fromkeys(later))
        consequence = ltl.or_(*later)
        if all(part.op is Op.NEXT for part in later):
            consequence = ltl.next_(ltl.or_(*(part.args[0] for part in later)))
        return ltl.implies(self._unless_done(condition, consequence), consequence)

    def _never_both(self, clause: Formula) -> Formula | None:
        """No step has two commands, so "never mix A and B" is about their states, or the run."""
        both = clause.args[0].args if clause.op is Op.NOT and clause.args[0].op is Op.AND else ()
        if not self._are_other_commands(both):
            return None
        states = [state for part in both if (state := effect(part, self.domain))]
        if len(states) == len(both) == len(self._commands(clause)):
            return ltl.always(ltl.not_(ltl.and_(*states)))
        return ltl.or_(*(ltl.always(ltl.not_(part)) for part in both))

    def _take_turns(self, goals: Sequence[Formula]) -> bool:
        return _one_at_a_time(goals) or self._are_other_commands(goals)

    def _are_other_commands(self, parts: Sequence[Formula]) -> bool:
        """Whether no step can have two of them. `pour` and `pour("acid")` do come together."""
        texts = [part.text for part in parts if part.text and self._is_command(part)]
        apart = not any(b.startswith(f"{a}(") or a == b for a, b in permutations(texts, 2))
        return apart and len(texts) == len(parts) > 1

    def _by_cause(self, clause: Formula) -> list[Formula]:
        """The robot answers the world a step later, and its own state at once."""
        match clause:
            case Formula(Op.IMPLIES, (Formula(Op.OR, causes), Formula(Op.NEXT, (state,)) as later)):
                sensed = [cause for cause in causes if self._senses(cause)]
                own = [cause for cause in causes if cause not in sensed]
                if sensed and own and _is_now(state) and not self._commands(clause):
                    return [ltl.implies(ltl.or_(*own), state), ltl.implies(ltl.or_(*sensed), later)]
        if not _is_now(clause) or "done" in clause.atoms() or not self._senses(clause):
            return [clause]
        return [self._reaction(options) for options in _conjuncts(clause)]

    def _reaction(self, options: Sequence[Formula]) -> Formula:
        sensed = [option for option in options if self._senses(option)]
        own = ltl.or_(*(option for option in options if option not in sensed))
        if not sensed or len(sensed) == len(options):
            return ltl.or_(*options)
        condition = ltl.and_(*map(negate, sensed))
        return ltl.implies(self._unless_done(condition, own), ltl.next_(own))

    def _unless_done(self, condition: Formula, consequence: Formula) -> Formula:
        """A finished run keeps its last world, but can give no more commands."""
        sensed = self._senses(condition) and "done" not in condition.atoms()
        if sensed and self._demands_command(consequence):
            return ltl.and_(condition, ltl.not_(_DONE))
        return condition

    def _senses(self, formula: Formula) -> bool:
        return any(about_world(text, self.domain) for text in formula.atoms())

    def _lasting(self, formula: Formula) -> Formula:
        """Put for a demanded command the state that it sets: a shut door needs no shutting."""
        if formula.op in (Op.AND, Op.OR, Op.NEXT, Op.ALWAYS):
            return replace(formula, args=tuple(map(self._lasting, formula.args)))
        return effect(formula, self.domain) or formula

    def _split_invariant(
        self, tree: Node, parts: Sequence[Formula]
    ) -> tuple[list[Formula], list[Formula]]:
        """Of alternatives with no time in them, those that are conditions and the others."""
        banned = [part for part in parts if self._bans_command(part)]
        others = [part for part in parts if part not in banned]
        if banned and others and any(self._hides(ban, others) for ban in banned):
            return others, [ltl.next_(ban) for ban in banned]
        if ltl.not_(_DONE) in parts:
            return [ltl.not_(_DONE)], [part for part in parts if part != ltl.not_(_DONE)]
        denied = [isinstance(arg, Leaf) and arg.use == Use.NOT for arg in tree.args]
        conditions = [part for part, no in zip(parts, denied, strict=True) if no]
        return conditions, [part for part in parts if part not in conditions]

    def _hides(self, ban: Formula, others: Sequence[Formula]) -> bool:
        """Whether the others have to be judged before the banned command, as it answers the world
        or changes the state that they are about."""
        atoms = [text for other in others for text in other.atoms()]
        if "done" in atoms or any(map(self._commands, others)):
            return False
        calls = (self.domain.calls[name] for name in self._commands(ban) - self.results)
        changed = {name for call in calls for name in call.sets}
        return any(about_world(t, self.domain) or changed & state_of(t, self.domain) for t in atoms)

    def _commands(self, formula: Formula) -> set[str]:
        found = (command_of(text, self.domain) for text in formula.atoms())
        return {command[0].name for command in found if command}

    def _is_command(self, formula: Formula) -> bool:
        return _is_now(formula) and all(command_of(text, self.domain) for text in formula.atoms())

    def _bans_command(self, formula: Formula) -> bool:
        return self._is_command(formula) and not self._demands_command(formula)

    def _demands_command(self, formula: Formula) -> bool:
        if formula.op is Op.ATOM:
            return command_of(formula.text, self.domain) is not None
        if formula.op in (Op.NOT, Op.WEAK_UNTIL):
            return False
        return (all if formula.op is Op.OR else any)(map(self._demands_command, formula.args))

    def _counted(self, tree: Node) -> Formula:
        amount, what = tree.args[0], self.build(tree.args[1])
        if isinstance(amount, Node):
            count = 1.0 if amount.act is Act.ONE else 2.0
        else:
            number = self.numbers[amount.slot]
            count = -1 if number.unit else number.value + OFFSETS[amount.use]
        if count % 1 or not 0 <= count <= MAX_COUNT:
            raise Senseless
        least = self._at_least(int(count), what)
        most = ltl.not_(self._at_least(int(count) + 1, what)) if count else ltl.always(negate(what))
        return {Act.AT_LEAST: least, Act.AT_MOST: most}.get(tree.act, ltl.and_(least, most))

    def _at_least(self, count: int, what: Formula) -> Formula:
        """Each command counts. A state counts again once it has been left."""
        if not count:
            return ltl.TRUE
        if not self._is_command(what):
            return _sequence([what, *[negate(what), what] * (count - 1)])
        formula = ltl.eventually(what)
        for _ in range(count - 1):
            formula = ltl.eventually(ltl.and_(what, ltl.next_(formula)))
        return formula

    def _once_before(self, sooner: Formula, later: Formula) -> Formula:
        away = ltl.until(negate(sooner), later)
        leaves = ltl.next_(away) if self._is_command(sooner) else ltl.until(sooner, away)
        return ltl.until(negate(sooner), ltl.and_(sooner, leaves))

    def _timed(self, tree: Node) -> Formula:
        amount, what = tree.args
        assert isinstance(amount, Leaf)
        number = self.numbers[amount.slot]
        time = seconds(number.value, number.unit)
        if time is None or time <= 0:
            raise Senseless
        window = Window(time, inclusive=tree.act in (Act.WITHIN, Act.THROUGH))
        wanted = self.build(what)
        # Nearly any step is one without a given command, so a deadline for that asks for nothing.
        deadline = tree.act in (Act.WITHIN, Act.SOONER) and not self._bans_command(wanted)
        return (ltl.eventually if deadline else ltl.always)(wanted, window)


def _is_now(formula: Formula) -> bool:
    return all(part.op in _PROPOSITIONAL for part in formula.walk())


def _one_at_a_time(parts: Sequence[Formula]) -> bool:
    """Whether they are different values of one thing, as in "the lab and the office"."""
    sides = [comparison(part.text) if part.text else None for part in parts]
    named = {side and side[1] == "==" and side[0] for side in sides}
    return len(named) == 1 and all(named) and len(set(parts)) == len(parts) > 1


def _at_each_place(task: Formula) -> list[Formula]:
    """One task for each place, as in "vacuum the kitchen and the hall"."""
    places = [part for part in task.args if '== "' in part.text]
    deed = [part for part in task.args if part not in places]
    return [ltl.and_(*deed, place) for place in places] if _one_at_a_time(places) else []


def _conjuncts(formula: Formula) -> list[tuple[Formula, ...]]:
    """A formula with no time in it, as lists of alternatives that must each hold."""
    match formula:
        case Formula(Op.IMPLIES, (condition, consequence)):
            return _conjuncts(ltl.or_(negate(condition), consequence))
        case Formula(Op.NOT, (Formula(Op.AND | Op.OR) as inner,)):
            return _conjuncts(negate(inner))
        case Formula(Op.AND, parts):
            return [options for part in parts for options in _conjuncts(part)]
        case Formula(Op.OR, parts):
            return [tuple(chain(*each)) for each in product(*map(_conjuncts, parts))]
    return [(formula,)]


def _sequence(stops: Sequence[Formula]) -> Formula:
    formula = ltl.TRUE
    for stop in reversed(stops):
        formula = ltl.eventually(ltl.and_(stop, formula))
    return formula
