"""Trains the grounder's encoder, with its matcher, on robots that are altered for each batch."""

import random
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from repv.rules.clues import stem, stems
from repv.rules.encoder import NEVER, to_text
from repv.rules.entries import Entry, Shape, Subject, entries_of, roots
from repv.rules.grounder import span_flags
from repv.rules.lexicon import Lexicon
from repv.rules.literals import FORMS, Form
from repv.rules.phrases import Span
from repv.rules.views import views
from repv.rules.words import Word, split
from training.reader.corpus import Marked, domain_of
from training.reader.fitting import fit
from training.reader.labels import answers, string_in
from training.reader.networks import Grounder, Matcher
from training.reader.variations import slip

ROBOTS, PHRASES, ENTRIES = 3, 36, 26
_RUN_ON = 12  # words
_FILLERS = {"the", "is", "are", "there", "there's", "a", "an", "it", "it's", "you", "your", "be"}
_PAIRS = """on off, open closed, open shut, raised lowered, up down, locked unlocked, wet dry,
    engaged disengaged, extended retracted, deployed stowed, enabled disabled, active inactive,
    present absent, blocked clear, occupied vacant, loaded unloaded, attached detached, lit dark,
    connected disconnected, armed disarmed, moving stationary, running stopped, clean dirty,
    docked undocked, folded unfolded, latched unlatched, safe unsafe, high low, near far"""
OPPOSITES = defaultdict(list)
for _one, _other in map(str.split, _PAIRS.split(",")):
    OPPOSITES[_one].append(_other)
    OPPOSITES[_other].append(_one)


@dataclass(frozen=True)
class Phrase:
    """With no `answers`, the phrase is foreign. `string` is where the rule gives its string.

    One that is `several` is two phrases run together, and has the answers of both.
    """

    span: Span
    answers: list[tuple[Entry, Form]]
    string: Span | None = None
    several: bool = False


Example = tuple[list[Word], list[Phrase]]
Wording = tuple[str, bool]  # words for a flag, and whether they affirm it


def _example(rule: Marked) -> Example:
    phrases, stems = [], [stem(word.form) for word in rule.words]
    for span, meaning in zip(rule.spans, rule.meanings, strict=True):
        if meaning is None:
            phrases.append(Phrase(span, []))
        elif right := answers(rule.words[slice(*span)], meaning, domain_of(rule.robot)):
            wanted = [stem(word.form) for word in split(string_in(meaning))]
            places = [(at, at + len(wanted)) for at in range(len(stems)) if wanted]
            places = [place for place in places if stems[slice(*place)] == wanted]
            nearest = min(places, key=lambda p: abs(sum(p) - sum(span)), default=None)
            phrases.append(Phrase(span, right, nearest))
    return rule.words, phrases


def _wordings(examples: list[Example]) -> dict[Entry, list[Wording]]:
    """The phrases that could stand for an entry's description."""
    found: dict[Entry, dict[Wording, None]] = defaultdict(dict)
    for words, phrases in examples:
        for phrase in phrases:
            text = " ".join(word.form for word in words[slice(*phrase.span)])
            for entry, form in phrase.answers:
                flag = entry.shape is Shape.FLAG
                usable = flag and (form.positive or entry.subject is not Subject.COMMAND)
                if usable and stems(text):
                    found[entry][text, form.positive] = None
    return {entry: list(wordings) for entry, wordings in found.items()}


def opposite(about: str, rng: random.Random) -> str | None:
    """A description such as "the lid is open" turned into its denial, if it is simple enough."""
    about = re.sub(r"^(whether|true if|true when) ", "", about.split(";")[0].lower().strip(" ."))
    if re.search(r"\b(and|or|no|not|nothing|nobody)\b|[,:]", about):
        return None
    head, _, last = about.rpartition(" ")
    if last in OPPOSITES and head.endswith((" is", " are")):
        return f"{head} {rng.choice(OPPOSITES[last])}"
    denied = re.sub(r"^(there is) an? |^an? ", lambda m: f"{m[1] or ''} no ", about).strip()
    denied = denied if denied != about else re.sub(r" (is|are) ", r" \1 not ", about, count=1)
    return denied if denied != about and not about.startswith("some") else None


class Batches:
    def __init__(self, corpus: list[Marked], rng: random.Random) -> None:
        self.rng = rng
        self.examples: dict[str, list[Example]] = defaultdict(list)
        for rule in corpus:
            routine = rule.robot == "service" and all("room" in str(m) for m in rule.meanings)
            # Hundreds of routes name the same seven rooms.
            if not rule.filled and not (routine and len(rule.spans) > 1 and rng.random() < 0.8):
                example = _example(rule)
                self.examples[rule.robot] += [example] * bool(example[1])
        self.wordings = {robot: _wordings(examples) for robot, examples in self.examples.items()}
        self.weights = [len(examples) ** 0.9 for examples in self.examples.values()]

    def draw(self) -> tuple[Lexicon, list[Example]]:
        """Some rules of one robot, which has lost some of its parts and has others reworded."""
        rng = self.rng
        (robot,) = rng.choices(list(self.examples), self.weights)
        domain, examples = domain_of(robot), []
        for example in rng.sample(self.examples[robot], min(PHRASES, len(self.examples[robot]))):
            if sum(len(phrases) for _, phrases in examples) < PHRASES:
                examples.append(example)
        entries = entries_of(domain)
        examples += self._echoes(entries)
        parts = sorted({root for entry in entries for root in roots(entry, domain)})
        lost = {root for root in parts if rng.random() < 0.09 and len(parts) > 7}
        unlisted = {entry.name for entry in entries if rng.random() < 0.04}
        unlisted &= {entry.name for entry in entries if entry.shape is Shape.UNNAMED}
        kept = [
            e for e in entries if not (roots(e, domain) & lost or (e.value and e.name in unlisted))
        ]
        needed = {entry for _, phrases in examples for p in phrases for entry, _ in p.answers}
        kept.sort(key=lambda entry: (entry not in needed, rng.random()))
        kept = [e for at, e in enumerate(kept) if at < ENTRIES or e in needed]
        altered = {e: self._alter(e, self.wordings[robot].get(e, [])) for e in kept}

        def relabel(phrase: Phrase) -> list[Phrase]:
            right = [(entry, form) for entry, form in phrase.answers if entry in altered]
            named = {entry.name for entry, _ in right if entry.value}
            copied = [(e, form) for e, form in right if e.shape is Shape.UNNAMED]
            right = [
                x for x in right if x not in copied or (phrase.string and x[0].name not in named)
            ]
            if copied and not right:
                return []
            right = [
                (altered[e][0], replace(f, positive=f.positive != altered[e][1])) for e, f in right
            ]
            return [replace(phrase, answers=right)]

        kin = {new: roots(old, domain) for old, (new, _) in altered.items()}
        examples = [
            (self._slips(words), self._run_on([x for p in phrases for x in relabel(p)], kin))
            for words, phrases in examples
        ]
        return Lexicon(kin, domain.about), examples

    def _run_on(self, phrases: list[Phrase], kin: dict[Entry, frozenset[str]]) -> list[Phrase]:
        """Adds some neighbours as one phrase, as the tagger may take them."""
        merged = []
        for one, other in pairwise(phrases):
            ours, theirs = ({r for e, _ in p.answers for r in kin[e]} for p in (one, other))
            span, gap = (one.span[0], other.span[1]), other.span[0] - one.span[1]
            apart = ours and theirs and ours.isdisjoint(theirs) and span[1] - span[0] <= _RUN_ON
            if apart and self.rng.random() < 0.9 / (1 + 3 * gap**2):
                merged.append(Phrase(span, one.answers + other.answers, several=True))
        return phrases + merged

    def _slips(self, words: list[Word]) -> list[Word]:
        return [slip(word, self.rng) if self.rng.random() < 0.015 else word for word in words]

    def _echoes(self, entries: tuple[Entry, ...]) -> list[Example]:
        """Phrases that deny a proposition in nearly its own words."""
        echoes = []
        for entry in entries:
            chosen = entry.proposition and self.rng.random() < 0.12
            if chosen and (words := split(opposite(entry.about, self.rng) or "")):
                echoes.append((words, [Phrase((0, len(words)), [(entry, Form("is", False))])]))
        return echoes

    def _alter(self, entry: Entry, wordings: list[Wording]) -> tuple[Entry, bool]:
        """The entry as another author might have written it, and whether its sense is reversed."""
        luck = self.rng.random()
        reversible = entry.shape is Shape.FLAG and entry.subject is not Subject.COMMAND
        if reversible and luck < 0.15 and (about := opposite(entry.about, self.rng)):
            name = [word for word in about.split() if word not in _FILLERS]
            denial = [word for word in name[:-2] if word in ("no", "not")]
            return replace(entry, name=" ".join(denial + name[-2:]), about=about), True
        if 0.15 < luck < 0.6 and len(wordings) > 2:
            # With one description for each entry, the network would learn the entries by heart.
            about, positive = self.rng.choice(wordings)
            if luck < 0.25 and positive:
                return replace(entry, about=about), False
            named = self.rng.choice([text for text, sense in wordings if sense == positive])
            name = [word for word in named.split() if word not in _FILLERS][:4]
            return replace(entry, name=" ".join(name), about=about), not positive
        if luck > 0.95:
            return replace(entry, name=entry.name[:2]), False
        return entry, False


def _loss(networks: nn.ModuleDict, lexicon: Lexicon, examples: list[Example]) -> tuple[Tensor, ...]:
    examples = [example for example in examples if example[1]]
    rules = [to_text([word.form for word in words]) for words, _ in examples]
    phrases = [(at, words, p) for at, (words, found) in enumerate(examples) for p in found]
    alone = [to_text([word.form for word in words[slice(*p.span)]]) for _, words, p in phrases]
    states, index, mask = networks["grounder"].encode([*alone, *rules, *lexicon.texts])

    def texts(numbers: list[int]) -> tuple[Tensor, Tensor]:
        longest = int(mask[numbers].sum(1).max())
        return nn.functional.embedding(index[numbers, :longest], states), mask[numbers, :longest]

    context = texts([len(alone) + at for at, _, _ in phrases])
    inside = np.concatenate(
        [span_flags(rules[at], [p.span], context[1].shape[1]) for at, _, p in phrases]
    )
    clues, allowed = lexicon.compare([(words, p.span) for _, words, p in phrases])
    scores, edges, several = networks["matcher"](
        views(*texts(list(range(len(alone))))),
        views(*texts(list(range(len(alone) + len(rules), len(mask))))),
        *context,
        torch.from_numpy(inside),
        torch.from_numpy(lexicon.kin),
        torch.from_numpy(clues),
        torch.from_numpy(allowed),
    )
    right = np.full(scores.shape, NEVER, np.float32)
    numbers = {entry: at for at, entry in enumerate(lexicon.entries)}
    edges, strings = edges.log_softmax(1), torch.zeros(())
    for row, (at, _, phrase) in enumerate(phrases):
        cells = [numbers[e] * len(FORMS) + FORMS.index(form) for e, form in phrase.answers]
        right[row, cells or -1] = 0
        if phrase.string:
            first, last = (
                rules[at].starts[word] for word in (phrase.string[0], phrase.string[1] - 1)
            )
            strings = strings - edges[row, first, 0] - edges[row, last, 1]
    chosen = (scores + torch.from_numpy(right)).logsumexp(1)
    merged = torch.tensor([float(phrase.several) for _, _, phrase in phrases])
    counts = nn.functional.binary_cross_entropy_with_logits(several, merged, reduction="sum")
    return -chosen.clamp(min=-20).sum() / PHRASES, 0.3 * strings / PHRASES, counts / PHRASES


def new_grounder() -> nn.ModuleDict:
    return nn.ModuleDict({"grounder": Grounder(), "matcher": Matcher()})


def train_grounder(
    networks: nn.ModuleDict, corpus: list[Marked], steps: int, seed: int = 0
) -> None:
    batches = Batches(corpus, random.Random(seed))

    def losses() -> dict[str, Tensor]:
        parts = zip(*(_loss(networks, *batches.draw()) for _ in range(ROBOTS)), strict=True)
        names = "meanings", "strings", "several"
        return {name: sum(part) / ROBOTS for name, part in zip(names, parts, strict=True)}

    fit(networks, losses, steps, rate=2e-4)
