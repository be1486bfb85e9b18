"""The training rules that share a formula, and whether a new rule is one more of them.

There are two opinions on that: the reader's, and that of the rule's words.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from repv.domain import Domain
from repv.interpret import gist
from repv.interpret.vocabulary import Vocabulary, numbers, sensor_names, touches_on
from repv.ltl import TRUE, Formula, Op
from repv.rules import Reading
from repv.rules.clues import stems

_SURE = 0.9  # the reader seldom slips in a reading with this weight
_AT_ONCE = re.compile(
    r"\b(immediate|instant|at once|(right|straight) ?away|the moment|(no|without) delay|next step)"
)
_FOR_GOOD = re.compile(r"\b(permanent|for good|never\b.*\bagain)")
_ALWAYS = re.compile(r"\b(always|all times|stay|remain|keep|again)")
_MEANWHILE = re.compile(r"\b(while|whilst|as long as|until|till|throughout|(whole|entire) time)\b")


class Member(NamedTuple):
    wording: str
    read_as: Formula | None


@dataclass(frozen=True)
class Family:
    meant: Formula
    members: tuple[Member, ...]
    domain: Domain

    def means(self, rule: str, formula: Formula) -> bool:
        """Whether the reading alone shows that the rule is of this family."""
        if gist.same(formula, self.meant, self.domain):
            return True
        read = filter(None, (member.read_as for member in self.members))
        alike = (form for form in read if gist.same(formula, form, self.domain))
        return any(form in self._forms for form in alike) and not self._asks_otherwise(rule)

    def takes(self, rule: str, reading: Reading) -> bool:
        """Whether the reading is a small slip from this family's, and the rule's words allow it."""
        formula, meant, domain = reading.formula, self.meant, self.domain
        for_good = gist.lasts(formula) and not gist.lasts(meant) and reading.weight > 0.5
        if for_good or self._adds(formula) or self._asks_otherwise(rule):
            return False
        if any(gist.alike(formula, form, domain) for form in (meant, *self._forms)):
            return True
        if self._is_guess(rule, formula):
            return True
        if self._words.strays(rule):
            return False
        if self._words.has_cue(rule):
            return gist.demands_as_much(formula, meant, domain)
        # The family's formula is the stricter here, so to take it in error passes nothing.
        unsure = reading.weight < _SURE or self._words.repeats(rule)
        on_topic = gist.sensors(formula, domain) == gist.sensors(meant, domain)
        return unsure and on_topic and gist.asks_as_much(meant, formula, domain)

    def fits(self, rule: str, readings: Sequence[Reading]) -> bool:
        """Whether the rule's words say what the family's do, no more and no less."""
        return (
            not gist.hinges_on_timing(self.meant, self.domain)  # a bag of words has no order
            and self._words.covers(rule)
            and not self._asks_otherwise(rule)
            and sum(each.weight for each in readings if self._adds(each.formula)) < 0.5
            and (self._words.has_demand(rule) or any(self.takes(rule, each) for each in readings))
        )

    def is_named(self, rule: str) -> bool:
        """Whether the rule names each of the formula's sensors outright."""
        names = sensor_names(self.meant, self.domain)
        return bool(names) and all(stems(name) <= stems(rule) for name in names)

    def may_relax(self, formula: Formula) -> bool:
        """Whether the team might mean the family's formula by a rule that is read as this one."""
        meant, domain = self.meant, self.domain
        own, named = gist.sensors(meant, domain), gist.sensors(formula, domain)
        return (
            0 < len(named) == len(own)
            and named <= gist.with_kin(own, domain)
            and not self._adds(formula)
            and any(not gist.same(meant, form, domain) for form in self._forms)
            and gist.asks_as_much(formula, meant, domain)
        )

    def _is_guess(self, rule: str, formula: Formula) -> bool:
        """Whether the reader took a vague condition for a part of the family's: "nothing in the
        way" for "no car"."""
        own, found = (gist.conditions(each, self.domain) for each in (self.meant, formula))
        demands = bool(found) and gist.demands_as_much(formula, self.meant, self.domain)
        return demands and found <= own and self._words.names_no_sensor(rule)

    def _asks_otherwise(self, rule: str) -> bool:
        insists = any(words.search(rule.lower()) for words in self._insistent)
        return insists or self._words.changes_subject(rule)

    @cached_property
    def _insistent(self) -> list[re.Pattern[str]]:
        """Words for how soon or how long, where the formula leaves that open and no member says."""
        if all(part.op is not Op.EVENTUALLY for part in self.meant.walk()):
            return []
        kinds = [_AT_ONCE, _FOR_GOOD]
        if self.meant.op is Op.ALWAYS:
            kinds.append(_MEANWHILE)
        elif gist.hinges_on_timing(self.meant, self.domain):
            kinds += [_MEANWHILE, _ALWAYS]
        said = "\n".join(member.wording.lower() for member in self.members)
        return [words for words in kinds if not words.search(said)]

    def _adds(self, formula: Formula) -> bool:
        more = len(formula.clauses()) > len(self.meant.clauses())
        return more or not gist.constants(formula) <= gist.constants(self.meant)

    @cached_property
    def _words(self) -> Vocabulary:
        vague = [each.wording for each in self.members if self._is_vague(each)]
        plain = [each.wording for each in self.members if each.wording not in vague]
        return Vocabulary(self.meant, plain, vague, self.domain)

    @cached_property
    def _forms(self) -> list[Formula]:
        """The members' readings, but for guesses and plain errors: another rule may mean those."""
        meant, domain = self.meant, self.domain
        read = [each.read_as for each in self.members if each.read_as and not self._is_vague(each)]
        return [
            form
            for form in dict.fromkeys(read)
            if gist.asks_as_much(form, meant, domain)
            or gist.asks_as_much(meant, form, domain)
            or (read.count(form) > 1 and not gist.sensors(form, domain))
        ]

    def _is_vague(self, member: Member) -> bool:
        wording, read_as = member.wording, member.read_as or TRUE
        found = gist.sensors(read_as, self.domain)
        names = sensor_names(self.meant, self.domain).items()
        if any(found.isdisjoint(each) and not touches_on(wording, name) for name, each in names):
            return True
        return bool(gist.constants(self.meant) - gist.constants(read_as)) and not numbers(wording)
