"""Fits the weights of the traits, on rules that the networks were not trained on."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import torch

from repv.domain import load_domain, parse_spec
from repv.rules.encoder import NEVER
from repv.rules.proofreading import correct
from repv.rules.search import search
from repv.rules.weighing import TRAIT_WEIGHTS, Traits, traits
from repv.rules.words import split
from training.reader.agreement import agrees
from training.verifier.cases import Rule, corpus_rules, round_rules
from training.verifier.splits import STUDIED

# The weights are held near these, which take the networks at their word, and the others near 0.
_PRIOR = dict.fromkeys(("cut", "meanings", "tree", "sense", "fullness"), 1.0)
_PRIOR |= {"missed": -0.5, "missed chance": 1.0, "foreign chance": 1.0}
_RIDGE, _LEAST_RULES = 1.0, 8


class Example(NamedTuple):
    outcomes: list[Traits]
    right: list[bool]


def _examples(rules: Iterable[Rule]) -> Iterator[Example]:
    for rule in rules:
        domain = load_domain(rule.domain)
        found = search(rule.text, correct(split(rule.text), domain), domain)
        labels = [parse_spec(spec, domain) for spec in rule.specs]
        right = [any(agrees(c.formula, x, domain) for x in labels) for c in found.candidates]
        others = [bool(labels) and not any(right), not labels]
        yield Example(traits(found, domain), right + others)


def _fit(examples: list[Example]) -> dict[str, float]:
    counts = Counter(name for each in examples for name in set().union(*each.outcomes))
    names = sorted(name for name, count in counts.items() if count >= _LEAST_RULES)
    outcomes = [outcome for each in examples for outcome in each.outcomes]
    table = torch.stack([torch.tensor([float(o.get(n, 0)) for n in names]) for o in outcomes])
    sizes = [len(each.right) for each in examples]

    def padded(values: torch.Tensor) -> torch.Tensor:
        return torch.nn.utils.rnn.pad_sequence(values.split(sizes), True, NEVER)

    cells = padded(torch.arange(len(outcomes))).clamp(min=0)
    present = padded(torch.zeros(len(outcomes)))
    right = padded(NEVER * ~torch.tensor([x for each in examples for x in each.right]))
    prior = torch.tensor([_PRIOR.get(name, 0.0) for name in names])
    weights = prior.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        chances = ((table @ weights)[cells] + present).log_softmax(1)
        total = _RIDGE * (weights - prior).square().sum() - (chances + right).logsumexp(1).sum()
        total.backward()
        return total

    optimizer.step(loss)
    return {name: round(weight, 3) for name, weight in zip(names, weights.tolist(), strict=True)}


def train_weighing() -> None:
    # The corpus was written to be hard, so only some of it is taken.
    rules = [*corpus_rules()[::2], *(rule for folder in STUDIED for rule in round_rules(folder))]
    weights = _fit([*_examples(rules)])
    TRAIT_WEIGHTS.write_text(json.dumps(weights, indent=0) + "\n", encoding="utf-8")
