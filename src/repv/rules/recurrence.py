"""Whether "A only after B" is about the first time alone, or about each time.

`!A W B` asks for nothing once B has held. That suits "climb before you cruise". It does not suit
"take a sample before each dose", and may not suit "lock the lid before heating": a lid can be
unlocked again.
"""

import re
from collections.abc import Sequence

from repv import ltl
from repv.domain import Domain, command_of, state_of
from repv.ltl import Formula, Op
from repv.rules.entries import Shape, Subject
from repv.rules.grounder import Meaning
from repv.rules.literals import effect, negate
from repv.rules.search import Candidate, Choice
from repv.rules.sense import at_start, only_when
from repv.rules.words import Word

_SHARE = 0.3  # of the weight, where both are open: enough to stop a pass, and too little to win
_EACH = re.compile(
    r"\b(before|prior to|ahead of|precedes?) (each|every)\b|\b(each|every)\b.*\bpreceded\b"
    r"|\b((each|every)( single)? time|whenever)\b.*\b(before|prior|first|beforehand)\b"
    r"|\b(before|prior|first|beforehand)\b.*\b(each|every)( single)? time\b"
)
_ALWAYS = re.compile(r"\balways\b")
_ONCE = re.compile(
    r"\b(ever|initial\w*|at least once|(the|your|its|their|you|it) (very )?first|at the start)\b"
    r"|\b(before|until)\b.* first \w|\b(has|have|\w+'ve) (?!to\b|gone|left|cleared)"
)
_STATED = re.compile(r"\b((is|are|be|\w+'s)\b(?! (been|seen|detected|spotted))|gone|left|cleared)")
_SWITCHED = re.compile(r"\b(on|start|going|running)\b")
_BANNED = re.compile(r"\b(no|not|never|\w+n't|cannot|only|must|shall|before)\b")


def recurring(candidate: Candidate, words: Sequence[Word], domain: Domain) -> dict[Formula, float]:
    """The shares of the candidate's weight for its formula, and for that asked each time."""
    formula = candidate.formula
    clauses = formula.clauses()
    waits = [clause for clause in clauses if _is_precondition(clause, domain)]
    said = " ".join(word.form for word in words) if waits else ""
    if not (each := _EACH.search(said)):
        waits = [x for x in waits if _may_recur(x.args[1], said, candidate.choice, words, domain)]
    if not waits:
        return {formula: 1}
    strict = ltl.and_(*clauses, *(_again(clause, domain) for clause in waits))
    return {strict: 1} if each and not clauses[1:] else {formula: 1 - _SHARE, strict: _SHARE}


def _is_precondition(clause: Formula, domain: Domain) -> bool:
    """Whether the robot is to hold back from something until something else, as on no route."""
    if clause.op not in (Op.WEAK_UNTIL, Op.UNTIL) or any(arg.is_temporal() for arg in clause.args):
        return False
    kept, awaited = clause.args
    placed = any('"' in text and state_of(text, domain) for text in awaited.atoms())
    return bool(at_start(kept, domain)) and not placed and "done" not in clause.atoms()


def _may_recur(
    awaited: Formula, said: str, choice: Choice, words: Sequence[Word], domain: Domain
) -> bool:
    return not _ONCE.search(said) and any(
        _is_in_force(meaning, " ".join(word.form for word in words[slice(*span)]), said, domain)
        for span, meaning in zip(choice.cut.spans, choice.meanings, strict=True)
        if not set(meaning.formula.atoms()).isdisjoint(awaited.atoms())
    )


def _is_in_force(meaning: Meaning, phrase: str, said: str, domain: Domain) -> bool:
    """Whether the phrase speaks of a state that has to hold, and not of an event that is past."""
    entry = meaning.entry
    if entry.subject is Subject.WORLD:
        hazard = meaning.formula.op is Op.NOT
        return bool(_STATED.search(phrase) and (hazard or _BANNED.search(said)))
    if entry.subject is Subject.COMMAND:
        switches = entry.shape is Shape.FLAG and effect(meaning.formula, domain)
        return bool(switches or _ALWAYS.search(said))
    if entry.shape is not Shape.FLAG:
        return False
    moves = not state_of(domain.at_rest, domain).isdisjoint(state_of(entry.term, domain))
    switched = _SWITCHED.search(phrase) or not entry.name.endswith("ing")
    return bool(_STATED.search(phrase) or (switched and not moves))


def _again(clause: Formula, domain: Domain) -> Formula:
    """What the later times add to the first."""
    kept, awaited = clause.args
    ready = ltl.and_(*(effect(part, domain) or part for part in awaited.clauses()))
    if not any(command_of(text, domain) for text in ready.atoms()):
        return only_when(kept, ready, domain)
    anew, act = ltl.weak_until(kept, awaited), negate(kept)
    commanded = all(command_of(text, domain) for text in kept.atoms())
    return ltl.always(ltl.implies(act, ltl.next_(anew) if commanded else ltl.weak_until(act, anew)))
