"""The default interpreter: check every likely reading of the rule, and weigh the verdicts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from repv.checker import Checker
from repv.checker.outcome import Verdict
from repv.domain import Domain
from repv.errors import InputError
from repv.interpret.evidence import among_families, gather_evidence
from repv.interpret.interpretation import Interpretation, Interpreter, Question
from repv.interpret.precedents import NO_CONVENTIONS, Conventions, PrecedentReader
from repv.ltl import Formula, show
from repv.rules import Reading, Readings, read_rule
from repv.rules.english import to_english
from repv.rules.explain import Reader
from repv.rules.implication import implies

# A stricter reading with this share of the weight stops a pass, whatever the threshold.
STRICT_SHARE = 0.2
_english = lru_cache(maxsize=1024)(to_english)


class ReadingInterpreter(Interpreter):
    proves = True

    def __init__(
        self,
        reader: Reader = read_rule,
        name: str = "checker",
        conventions: Conventions = NO_CONVENTIONS,
    ) -> None:
        self.name = name
        self._reader = PrecedentReader(reader, conventions)

    def pinned(self, rule: str, domain: Domain) -> Formula | None:
        return self._reader.pinned(rule, domain)

    def interpret(self, questions: Sequence[Question]) -> list[Interpretation]:
        return list(map(self._interpret, questions))

    def _interpret(self, question: Question) -> Interpretation:
        plan, domain = question.plan, question.domain
        if not isinstance(plan, Checker):
            raise InputError("only a chat interpreter takes a plan that is not Python")
        read = self._reader(question.rule, domain)
        if not read.readings:
            return Interpretation(Verdict.UNKNOWN, read.refusal or "the rule has no reading")
        said = _weigh(read, plan, domain)
        if said.evidence and (known := self._reader.formulas(question.rule, domain)):
            evidence = among_families(said.evidence, member=said.formula in known)
            return replace(said, evidence=evidence)
        return said


def _weigh(read: Readings, plan: Checker, domain: Domain) -> Interpretation:
    sides: dict[Verdict, list[Reading]] = {verdict: [] for verdict in Verdict}
    for reading in read.readings:
        sides[plan.check(reading.formula).verdict].append(reading)
    weights = {verdict: sum(each.weight for each in side) for verdict, side in sides.items()}
    # A tie goes against the plan.
    verdict = max((Verdict.VIOLATES, Verdict.UNKNOWN, Verdict.COMPLIES), key=weights.__getitem__)
    shown = sides[verdict][0]
    formula, outcome = shown.formula, plan.check(shown.formula)
    if verdict is Verdict.UNKNOWN:
        return Interpretation(verdict, outcome.reason or "", None, formula, outcome)
    total = sum(weights.values())
    p_complies = (weights[Verdict.COMPLIES] + weights[Verdict.UNKNOWN] / 2) / total
    for rival in sides[Verdict.VIOLATES] if verdict is Verdict.COMPLIES else ():
        likely = rival.weight >= STRICT_SHARE * total
        if likely and implies(rival.formula, formula, domain) is not False:
            reason = (
                f"the plan keeps only the lax reading `{show(formula)}`, and breaks the strict "
                f"one, `{show(rival.formula)}`; pin the one that you mean with `repv read`"
            )
            return Interpretation(Verdict.UNKNOWN, reason, p_complies, formula, outcome)
    english = _english(formula, domain)
    rationale = f"The plan {'keeps' if verdict is Verdict.COMPLIES else 'breaks'} this: {english}"
    evidence = gather_evidence(read, shown, english, plan, weights)
    return Interpretation(verdict, rationale, p_complies, formula, outcome, evidence)
