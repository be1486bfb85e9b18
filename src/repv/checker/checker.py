"""A plan, and the verdicts on it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from repv.checker import hints
from repv.checker.analysis import Analysis
from repv.checker.assumptions import bearing_on, independent_groups
from repv.checker.dead_code import dead_code
from repv.checker.labels import loosely_spelt, strings_of
from repv.checker.outcome import Counterexample, Finding, Outcome, PlanAutomaton, Verdict
from repv.checker.product import Product
from repv.checker.redefinitions import redefinitions
from repv.checker.refinement import Answer, find
from repv.checker.satisfiable import require_some_world
from repv.checker.unfolding import unfold
from repv.domain import Domain, sensors_of, state_of
from repv.errors import InputError, Location
from repv.ltl import Formula, TooComplex, not_
from repv.program.program import Program
from repv.program.robot import NOT_AT_REST
from repv.program.signals import Restart
from repv.program.steps import Ending, freeze, shown

T = TypeVar("T")
_MOST_FAULTS = 10


class Checker:
    """Checks one plan, which may be a model's raw reply, against any number of formulas."""

    def __init__(
        self, source: str, domain: Domain, *, entry: str | None = None, path: str = "<plan>"
    ) -> None:
        require_some_world(domain)
        self.domain = domain
        self.program = Program(source, domain, path=path)
        self.code = self.program.text
        self._entry = entry
        self._analyses: list[Analysis] = []
        self._outcomes: dict[Formula, Outcome] = {}
        self._with_analyses(self._require_a_plan)

    def _with_analyses(self, work: Callable[[], T]) -> T:
        """Do the work, again each time that something new is learnt about the plan."""
        while True:
            try:
                if not self._analyses:
                    entries = self.program.entries(self._entry)
                    analyses = [Analysis(self.program, entries[0] if entries else None)]
                    if self.program.entered:
                        analyses += [Analysis(self.program, entry) for entry in entries[1:]]
                    self._analyses = analyses
                result = work()
                self.program.require_current()
                return result
            except Restart:
                self._analyses = []

    def _require_a_plan(self) -> None:
        (analysis, *_), program = self._analyses, self.program
        if program.entered or analysis.first.used_robot:
            return
        if analysis.followed and not any(ending.fault for ending in analysis.endings):
            message = (
                "there is no plan here: nothing uses the robot, and no function is left to call"
            )
            hint = "name the function to check with --entry" if program.functions else None
            raise InputError(message, Location(program.path), hint)

    @property
    def entries(self) -> tuple[str, ...]:
        """The entry functions; none if the top level is the plan."""
        return tuple(each.entry for each in self._analyses if each.entry and self.program.entered)

    @property
    def sensors(self) -> set[str]:
        """The sensors whose values the world chooses, and that some run may read."""
        return {name for analysis in self._analyses for name in analysis.sensors}

    def check(self, formula: Formula) -> Outcome:
        """The verdict. It is `unknown`, not `complies`, if a fault could not be ruled out."""
        outcome = self._outcomes.get(formula)
        if outcome is None:
            outcome = self._with_analyses(lambda: self._spelling_aside(formula))
            faults, doubt = self._faults
            if outcome.verdict is Verdict.COMPLIES and doubt and not faults:
                outcome = Outcome(Verdict.UNKNOWN, reason=doubt)
            self._outcomes[formula] = outcome
        return outcome

    def _spelling_aside(self, formula: Formula) -> Outcome:
        outcome = self._outcome(formula)
        spellings = {loosely_spelt(s): s for s in strings_of(formula.atoms(), self.domain)}
        if outcome.verdict is Verdict.UNKNOWN or not spellings:
            return outcome
        near = {
            text: (line, spellings[loosely_spelt(text)])
            for line, text in self._strings()
            if spellings.get(loosely_spelt(text), text) != text and text.strip()
        }
        if not near or self._outcome(formula, spellings).verdict is outcome.verdict:
            return outcome
        text, (line, meant) = min(near.items(), key=lambda item: item[1])
        reason = (
            f"line {line}: the verdict depends on whether {shown(text)} is the rule's "
            f"{shown(meant)}; spell the two alike"
        )
        return Outcome(Verdict.UNKNOWN, reason=reason)

    def _strings(self) -> Iterator[tuple[int, str]]:
        literals = self.program.survey.literals
        yield from ((line, value) for value, line in literals.items() if type(value) is str)
        for step in {edge.step for each in self._analyses for edge in each.edges if edge.step}:
            pending: list[Any] = [call.args for call in (*step.commands, *dict(step.reads))]
            for value in pending:
                if type(value) is str:
                    yield step.line, value
                elif isinstance(value, tuple):
                    pending.extend(value)

    def _product(self, analysis: Analysis, formula: Formula | None, **options: Any) -> Product:
        sensors: set[str] = set()
        if independent_groups(self.domain):
            atoms = formula.atoms() if formula else ()
            sensors = analysis.sensors.union(*(sensors_of(atom, self.domain) for atom in atoms))
        return Product(self.domain, bearing_on(sensors, self.domain), formula, **options)

    def _find(self, analysis: Analysis, formula: Formula, **options: Any) -> tuple[Answer, Any]:
        try:
            product = self._product(analysis, formula, **options)
        except TooComplex as error:
            return Answer(reason=str(error)), None
        return find(analysis, product), product

    def _outcome(self, formula: Formula, spellings: Mapping[str, str] | None = None) -> Outcome:
        found = [self._find(each, not_(formula), spellings=spellings) for each in self._analyses]
        answers = [answer for answer, _ in found]
        if reason := next((answer.reason for answer in answers if answer.reason), None):
            return Outcome(Verdict.UNKNOWN, reason=reason)
        if all(answer.run for answer in answers):
            warnings = tuple(hints.missing_next(formula, self.domain))
            return Outcome(Verdict.VIOLATES, answers[0].run, warnings=warnings)
        if run := next((answer.run for answer in answers if answer.run), None):
            return Outcome(Verdict.UNKNOWN, reason=self._entries_differ(run, answers))
        warnings = tuple(hints.never_triggered(formula, [product for _, product in found]))
        warnings += tuple(hints.never_changed(formula, self.domain))
        if self._is_idle():
            warnings = (Finding(None, "this pass says nothing: the plan never acts"),)
        return Outcome(Verdict.COMPLIES, warnings=warnings)

    def _entries_differ(self, run: Counterexample, answers: list[Answer]) -> str:
        keeper = self.entries[next(i for i, answer in enumerate(answers) if not answer.run)]
        line = self.program.functions[run.entry or keeper].lineno
        return (
            f"line {line}: nothing calls `{run.entry}`, which breaks the rule, or `{keeper}`, "
            "which keeps it; name the plan's function with --entry"
        )

    def _is_idle(self) -> bool:
        steps = (edge.step for each in self._analyses for edge in each.edges if edge.step)
        calls = self.domain.calls
        return not self._may_act and all(
            calls[c.name].sets for step in steps for c in step.commands
        )

    @cached_property
    def _may_act(self) -> bool:
        """False only if no run changes the robot's state by a command."""
        variables = enumerate(self.domain.state.values())
        start = [
            (index, freeze(variable.start)) for index, variable in variables if not variable.rate
        ]
        moments = (edge.step or edge.ending for each in self._analyses for edge in each.edges)
        states = (moment.state for moment in moments if moment and moment.state)
        return any(state[index] != value for state in states for index, value in start)

    def can_satisfy(self, formula: Formula, *, by_any_entry: bool = False) -> bool | None:
        """Whether some real run satisfies the formula; None if that could not be settled.

        Several entry functions must agree, unless `by_any_entry` makes one enough.
        """
        answers = self._with_analyses(lambda: [self._find(a, formula)[0] for a in self._analyses])
        if (any if by_any_entry else all)(answer.run for answer in answers):
            return True
        return None if any(answer.run or answer.reason for answer in answers) else False

    def automaton(self, formula: Formula) -> PlanAutomaton:
        """The plan in every world, labelled with the formula's atoms."""

        def build() -> PlanAutomaton:
            if len(self._analyses) > 1:
                message = f"the plan has several entry functions: {', '.join(self.entries)}"
                raise InputError(message, Location(self.program.path), "name one with --entry")
            analysis = self._analyses[0]
            answer, product = self._find(analysis, not_(formula))
            if product is None:
                raise InputError(f"the plan has no automaton: {answer.reason}")
            return unfold(analysis, answer, product)

        return self._with_analyses(build)

    @property
    def faults(self) -> tuple[Finding, ...]:
        return self._faults[0]

    @cached_property
    def _faults(self) -> tuple[tuple[Finding, ...], str | None]:
        """The faults that were found, and why there may be others."""
        return self._with_analyses(self._find_faults)

    def _find_faults(self) -> tuple[tuple[Finding, ...], str | None]:
        found: dict[tuple[int, str], Finding] = {}
        doubt = None

        def is_new(ending: Ending) -> bool:
            return ending.fault is not None and _kind(ending) not in found

        for analysis in self._analyses:
            product = None
            while len(found) < _MOST_FAULTS and (
                not analysis.followed or any(map(is_new, analysis.endings))
            ):
                product = product or self._product(analysis, None, ending=is_new)
                answer = find(analysis, product)
                if answer.ending is None or answer.run is None:
                    doubt = doubt or (
                        answer.reason and f"a fault was not ruled out: {answer.reason}"
                    )
                    break
                found[_kind(answer.ending)] = _fault(answer.ending, answer.run, self.domain)
        faults = [*redefinitions(self.program), *found.values()]
        for rule in self.domain.rules:
            outcome = self._spelling_aside(rule.formula)
            doubt = doubt or outcome.reason
            if run := outcome.counterexample:
                line = run.steps[-1].line if run.steps else None
                faults.append(
                    Finding(line, f"the plan breaks a rule of the robot: {rule.about}", run)
                )
        return tuple(sorted(faults, key=lambda fault: fault.line or 0)), doubt

    @cached_property
    def warnings(self) -> tuple[Finding, ...]:
        found = []
        if self._entry and not self.program.entered:
            message = f"the top level uses the robot, so it was checked, and not `{self._entry}`"
            found.append(Finding(None, message))
        if all(analysis.followed for analysis in self._analyses):
            found += dead_code(self.program)
        return tuple(found)


def _kind(ending: Ending) -> tuple[int, str]:
    """Faults of one kind on one line are one fault, whatever their values."""
    return ending.line, (ending.fault or "").partition(":")[0]


def _fault(ending: Ending, run: Counterexample, domain: Domain) -> Finding:
    message = ending.fault or ""
    if message == NOT_AT_REST:
        names = state_of(domain.at_rest, domain)
        changing = (
            step
            for step in reversed(run.steps)
            if step.command and any(step.state[n] != run.final_state[n] for n in names)
        )
        last = next(changing, None)
        if last:
            message += f": `{last.command}` from line {last.line} would stay in force"
    return Finding(ending.line, message, replace(run, blame=None))
