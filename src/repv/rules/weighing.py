"""Turns the networks' scores into chances that hold for robots which they have never seen.

Each candidate has traits, and so do two outcomes besides: that the domain cannot express the rule,
and that the right reading was not found. The chances are a softmax of weighted sums of the traits.
"""

import json
import math
from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import repeat
from operator import mul

import numpy as np

from repv.domain import Domain
from repv.rules.encoder import WEIGHTS, Array, log_softmax
from repv.rules.lexicon import CLUES
from repv.rules.outline import outline
from repv.rules.phrases import Cut
from repv.rules.proofreading import strange_words
from repv.rules.search import Candidate, Search

TRAIT_WEIGHTS = WEIGHTS / "traits.json"
_CLUES = [f"clue {at}" for at in range(CLUES)]
_FOREIGN_CLUES = [f"foreign {name}" for name in _CLUES]
Traits = Mapping[str, float]


def chances(found: Search, domain: Domain) -> Array:
    """Of each candidate, then of a reading that was not found, and of there being none."""
    weight, outcomes = _weights().get, traits(found, domain)
    sums = [sum(map(mul, map(weight, each, repeat(0.0)), each.values())) for each in outcomes]
    return np.exp(log_softmax(np.array(sums)))


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(TRAIT_WEIGHTS.read_text(encoding="utf-8"))
    return weights


def traits(found: Search, domain: Domain) -> list[Traits]:
    cuts = {cut: _of_cut(cut, found) for cut in found.cuts}
    own = ({**cuts[each.choice.cut], **_of_candidate(each, domain)} for each in found.candidates)
    return [*own, _of_missed(found), _of_foreign(found, cuts[found.cuts[0]]["strange words"])]


def _of_cut(cut: Cut, found: Search) -> Traits:
    return {
        "cut": math.log(cut.chance),
        "mended": cut.mended,
        "single": sum(math.log(1.01 - found.grounded[span].several) for span in cut.spans),
        "strange words": min(len(strange_words(found.words, cut.spans)), 3),
    }


def _of_candidate(candidate: Candidate, domain: Domain) -> Traits:
    formula, meanings = candidate.formula, candidate.choice.meanings
    logs = [math.log(meaning.chance) for meaning in meanings]
    clues = sum((meaning.clues for meaning in meanings), np.zeros(CLUES, np.float32))
    return {
        "meanings": sum(logs),
        "tree": math.log(candidate.fit),
        "sense": math.log(candidate.sense),
        "fullness": math.log(candidate.fullness),
        "amended": candidate.amended,
        "phrases": len(meanings),
        "clauses": len(formula.clauses()),
        **dict(zip(_CLUES, clues.tolist(), strict=True)),
        **Counter(outline(formula, domain)),
    }


def _of_missed(found: Search) -> Traits:
    reached = sum(each.choice.chance * each.fit for each in found.candidates if not each.amended)
    best = max((each.promise for each in found.candidates), default=0)
    return {
        "missed": 1,
        "missed chance": math.log(max(0, 1 - found.foreign - reached) + 0.002),
        "missed best": math.log(best + 0.002),
        "missed words": math.log(len(found.words)),
    }


def _of_foreign(found: Search, strange: float) -> Traits:
    blamed = found.blamed()
    clues = (found.grounded[blamed[0]].clues * found.foreign).tolist() if blamed else ()
    return {
        "foreign": 1,
        "foreign chance": math.log(found.foreign + 1e-4),
        "foreign phrases": len(blamed) * found.foreign,
        "foreign strange words": strange,
        **dict(zip(_FOREIGN_CLUES, clues, strict=False)),
    }
