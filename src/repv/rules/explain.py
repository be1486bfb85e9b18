"""How a rule is read, for a person to confirm."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import starmap

from repv.domain import Domain, load_domain
from repv.errors import InputError
from repv.files import StrPath
from repv.ltl import Formula, show
from repv.rules import read_rule
from repv.rules.contrast import Contrast, contrast
from repv.rules.english import to_english
from repv.rules.implication import means_same
from repv.rules.reading import Reading, Readings
from repv.rules.rulefile import Rule, make_rule

Reader = Callable[[str, Domain], Readings]
_MOST_RIVALS = 3
_LEAST_RIVAL_WEIGHT = 0.01


@dataclass(frozen=True, slots=True)
class Candidate:
    """One meaning. A rival's `contrast` tells it from the best one, which is the first there."""

    formula: str
    english: str
    weight: float
    contrast: Contrast | None = None


@dataclass(frozen=True, slots=True)
class Explanation:
    """The meanings of a rule, best first, or why it has none. True if it has one."""

    rule: str
    readings: tuple[Candidate, ...]
    refusal: str | None = None

    def __bool__(self) -> bool:
        return bool(self.readings)


def read(
    rule: str, domain: StrPath | Domain, *, model: str | None = None, server: str | None = None
) -> Explanation:
    """What an English rule means for this robot. With `model`, a chat model proposes meanings."""
    robot = load_domain(domain)
    return explain(make_rule(robot, text=rule), robot, open_reader(model, server))


def open_reader(model: str | None, server: str | None) -> Reader:
    if model is None:
        if server:
            raise InputError("no chat model is named", hint="add --model NAME")
        return read_rule
    from repv.models import open_chat
    from repv.rules.chat import ChatReader

    return ChatReader(open_chat(model, server=server))


def explain(rule: Rule, domain: Domain, reader: Reader) -> Explanation:
    """A rule that has a formula is not read again."""
    if rule.formula:
        found = Readings(str(rule), (Reading(rule.formula, 1.0),))
    else:
        found = reader(str(rule), domain)
    readings = _distinct(found.readings, domain)
    candidates = [
        Candidate(
            show(each.formula),
            to_english(each.formula, domain),
            each.weight,
            contrast(readings[0].formula, each.formula, domain) if rank else None,
        )
        for rank, each in enumerate(readings[: 1 + _MOST_RIVALS])
        if not rank or each.weight >= _LEAST_RIVAL_WEIGHT
    ]
    return Explanation(str(rule), tuple(candidates), found.refusal)


def _distinct(readings: Sequence[Reading], domain: Domain) -> list[Reading]:
    """Formulas that mean the same are no rivals: the likeliest of them gets all their weight."""
    weights: dict[Formula, float] = {}
    for each in readings:
        same = next((x for x in weights if means_same(x, each.formula, domain)), each.formula)
        weights[same] = weights.get(same, 0) + each.weight
    return sorted(starmap(Reading, weights.items()), key=lambda reading: -reading.weight)
