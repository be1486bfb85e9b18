"""What is worth saying beside a verdict: that a pass is empty, or that a formula lacks an `X`."""

from collections.abc import Iterator

from repv.checker.assumptions import conjuncts
from repv.checker.outcome import Finding
from repv.checker.product import Product
from repv.domain import Domain, about_world, command_of, state_of
from repv.domain.doubts import unchanging
from repv.ltl import Automaton, Formula, Op, always, implies, next_, show


def _reactions(formula: Formula) -> Iterator[tuple[Formula, Formula]]:
    """The trigger and the demand of each clause `G(trigger -> demand)`."""
    for clause in conjuncts(formula):
        for part in conjuncts(clause.args[0]) if clause.op is Op.ALWAYS else ():
            if part.op is Op.IMPLIES and not part.args[0].is_temporal():
                yield part.args[0], part.args[1]


def never_triggered(formula: Formula, products: list[Product]) -> Iterator[Finding]:
    """`products` are those whose searches proved the formula."""
    for trigger, _ in _reactions(formula):
        tests = [(Automaton(trigger, each.labeller.atoms), each.letters) for each in products]
        if not any(test.step(test.start, letter) for test, letters in tests for letter in letters):
            yield Finding(None, f"this pass says nothing: `{show(trigger)}` holds in no run")


def never_changed(formula: Formula, domain: Domain) -> Iterator[Finding]:
    """Only if the formula speaks of nothing else: a constant may well serve as a limit."""
    atoms = [text for text in formula.atoms() if text != "done"]
    names = sorted(set().union(*(state_of(text, domain) for text in atoms)))
    doubts = list(unchanging(names, domain))
    if len(doubts) == len(names) and not any(command_of(text, domain) for text in atoms):
        yield from (Finding(None, f"this pass says nothing: {doubt}") for doubt in doubts)


def missing_next(formula: Formula, domain: Domain) -> Iterator[Finding]:
    for trigger, demand in _reactions(formula):
        sensed = any(about_world(atom, domain) for atom in trigger.atoms())
        own = not any(about_world(atom, domain) for atom in demand.atoms())
        if sensed and own and not demand.is_temporal():
            meant = show(always(implies(trigger, next_(demand))))
            message = "the formula leaves no step to react in, so no moving plan can keep it"
            yield Finding(None, f"{message}; did you mean `{meant}`?")
