"""Makes new rules from the written ones: other phrases, longer lists, two in one, and slips."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from repv.rules.composer import lay_slots
from repv.rules.literals import Mark
from repv.rules.tree import Act, Leaf, Node, Slot, Use, leaves
from repv.rules.words import Word, split
from training.reader.shapes import Shaped, in_order

JOINTS = [*[".", ", and"] * 4, ";", ";", "and", ". Also,", ", but", "; and", ". And", ", and also"]
JOINTS += [". In addition,", ", plus", ". Furthermore,", ". Oh, and", ". Second,"]
OPENINGS = ["Please", "Rule:", "Remember:", "For safety,", "Robot,", "Important:", "ok so", "Hey,"]
OPENINGS += ["Note that", "Whatever happens,", "Safety rule 3:", "Look,", "As a rule,", "R12."]
OPENINGS += ["1.", "2)", "7.", "4.2"]
ENDINGS = [
    ", please.",
    ", okay?",
    ", thanks",
    "!",
    ". No exceptions.",
    ", for safety.",
    ", got it?",
]
ENDINGS += [", it's dangerous.", ". This is mandatory.", ", because it is unsafe.", " (policy)."]
_CONDITIONS = {"if", "when", "while", "whenever", "unless", "until", "once", "provided"}
_TOWARDS = {"for", "to", "at", "near", "around", "of", "into", "past", "through"}
_DENIALS = {"no", "not", "without"}
_ROUTES = 0.24  # the share of rules that come from the grammar
_ROBOT = {Mark.BOUND: Mark.STATE, Mark.STRING: Mark.STATE}


@dataclass(eq=False)
class Part:
    """A phrase, a free number, or (with no mark) one other word."""

    words: list[Word]
    mark: Mark | None = None


@dataclass
class Loose:
    """A rule whose leaves point at parts, not at numbered slots, so that it can be edited."""

    parts: list[Part]
    tree: Node | None


def _map(tree: Node | Leaf, change: Callable[[Leaf], Node | Leaf]) -> Node | Leaf:
    if isinstance(tree, Leaf):
        return change(tree)
    return Node(tree.act, tuple(_map(arg, change) for arg in tree.args))


def _plain(text: str) -> list[Part]:
    return [Part([word]) for word in split(text)]


def loosen(rule: Shaped) -> Loose:
    slots = [Part(rule.words[slot.start : slot.end], slot.mark) for slot in rule.slots]
    starts = {slot.start: part for slot, part in zip(rule.slots, slots, strict=True)}
    parts, at = [], 0
    while at < len(rule.words):
        parts.append(starts.get(at) or Part([rule.words[at]]))
        at += len(parts[-1].words)
    return Loose(parts, rule.tree and _map(rule.tree, lambda x: Leaf(slots[x.slot], x.use)))


def tighten(rule: Loose) -> Shaped:
    words, starts, phrases = [], {}, []
    for part in rule.parts:
        starts[part] = len(words)
        words += part.words
        if part.mark not in (None, Mark.NUMBER):
            phrases.append(((starts[part], len(words)), part.mark))
    slots = lay_slots(words, phrases)
    if rule.tree is None:
        return Shaped(words, slots, None)
    numbers = {slot.start: at for at, slot in enumerate(slots)}
    tree = _map(rule.tree, lambda leaf: Leaf(numbers[starts[leaf.slot]], leaf.use))
    return Shaped(words, slots, in_order(_flatten(tree), slots))


def _flatten(tree: Node | Leaf) -> Node | Leaf:
    if isinstance(tree, Leaf):
        return tree
    args = [_flatten(arg) for arg in tree.args]
    if tree.act is Act.ALWAYS and isinstance(args[0], Node) and args[0].act is Act.AND:
        return Node(Act.AND, tuple(Node(Act.ALWAYS, (arg,)) for arg in args[0].args))
    merged = {Act.RULE: Act.AND, Act.AND: Act.AND, Act.OR: Act.OR}.get(tree.act)
    nested = (a.args if isinstance(a, Node) and a.act is merged else (a,) for a in args)
    return Node(tree.act, tuple(arg for group in nested for arg in group))


def _roles(tree: Node | Leaf, path: tuple = ()) -> Iterator[tuple[Part, tuple]]:
    if isinstance(tree, Leaf):
        yield tree.slot, (*path, tree.use)
    else:
        for arg in tree.args:
            yield from _roles(arg, (*path, tree.act))


def _settings(rule: Loose) -> Iterator[tuple[Part, tuple]]:
    """Each phrase, with a key that it shares with the phrases that could take its place.

    Phrases that touch are left out, as others in their place might read as one: "fly" "too high".
    """
    roles = dict(_roles(rule.tree)) if rule.tree else {}
    forms = ["", *("_" if part.mark is not None else part.words[0].form for part in rule.parts), ""]
    for at, part in enumerate(rule.parts):
        before, after = forms[at], forms[at + 2]
        if part.mark not in (None, Mark.NUMBER) and "_" not in (before, after):
            near = before if before.isalpha() or "'" in before else (before, after)
            yield part, (_ROBOT.get(part.mark, part.mark), roles.get(part), near)


def slip(word: Word, rng: random.Random) -> Word:
    """The word with a typing mistake."""
    form = word.form
    if word.number or len(form) < 4:
        return word
    at = rng.randrange(1, len(form) - 1)
    head, tail = form[:at], form[at + 1 :]
    slips = [head + tail, head + tail[0] + form[at] + tail[1:], head + form[at] * 2 + tail]
    return replace(word, form=rng.choice([*slips, head + rng.choice("aeiou") + tail]))


def recut(rule: Shaped, rng: random.Random) -> Shaped:
    """The same words, with some denials moved into their phrases or out, as the tagger may do."""
    forms, slots, flipped = [word.form for word in rule.words], list(rule.slots), set()
    for at, (start, end, mark) in enumerate(rule.slots):
        if mark >= Mark.QUANTITY or rng.random() > 0.25:
            continue
        free = start and not any(slot.start < start <= slot.end for slot in rule.slots)
        inner = start + 1 < end and not rule.words[start + 1].number
        if forms[start] in _DENIALS and inner and forms[start + 1] not in ("one", "longer"):
            slots[at] = Slot(start + 1, end, mark)
        elif free and forms[start - 1] in _DENIALS - {"not"}:
            slots[at] = Slot(start - 1, end, mark)
        else:
            continue
        flipped.add(at)

    def flip(leaf: Leaf) -> Leaf:
        return Leaf(leaf.slot, leaf.use ^ (leaf.slot in flipped and leaf.use != Use.SKIP))

    return Shaped(rule.words, slots, rule.tree and _map(rule.tree, flip))


class Varier:
    def __init__(self, rules: list[Shaped], routes: Iterator[Shaped], rng: random.Random) -> None:
        self.rng = rng
        self.rules, self.routes = rules, routes
        self.donors = defaultdict(list)
        self.foreign = []
        for rule in map(loosen, rules):
            for part, key in _settings(rule):
                self.donors[key].append(part)
                self.foreign += [part] * (part.mark is Mark.NONE)
        self.short = [rule for rule in rules if rule.tree and len(rule.words) <= 16]

    def draw(self) -> Shaped:
        rule = self._vary()
        phrases = [part for part, _ in _settings(rule)]
        if phrases and self.rng.random() < 0.05:
            self.rng.choice(phrases).words = self.rng.choice(self.foreign).words
        return tighten(rule)

    def _vary(self) -> Loose:
        rng = self.rng
        count = rng.choices([1, 2, 3], [87, 12, 1])[0]
        pool = self.short if count > 1 else self.rules
        rule, *others = (self._refill(rng.choice(pool)) for _ in range(count))
        if rng.random() < _ROUTES:
            rule, others = self._refill(next(self.routes), 0.08), others[: rng.random() < 0.3]
        for other in others:
            rule = self._join(rule, other)
        if rng.random() < 0.06:
            rule.parts = _plain(rng.choice(OPENINGS)) + rule.parts
        if rng.random() < 0.3:
            ending = rng.choice(ENDINGS) if rng.random() < 0.25 else rng.choice(["", "."])
            rule.parts = _unstopped(rule.parts) + _plain(ending)
        if rng.random() < 0.08:
            rule.parts = [part for part in rule.parts if part.mark or part.words[0].form != ","]
        if rng.random() < 0.12:
            for part in rule.parts:
                part.words = [slip(w, rng) if rng.random() < 0.1 else w for w in part.words]
                part.words = [replace(w, form=w.form.replace("n't", "nt")) for w in part.words]
        return rule

    def _refill(self, written: Shaped, share: float = 0.25) -> Loose:
        rng, rule = self.rng, loosen(written)
        settings = [(part, key) for part, key in _settings(rule) if key in self.donors]
        if skipped := [x.slot for x in leaves(rule.tree or Node(Act.RULE)) if x.use == Use.SKIP]:
            self._rename(rule, skipped, dict(settings))
            return rule
        for part, key in settings:
            if rng.random() < share and part.mark is not Mark.QUANTITY:
                donor = rng.choice(self.donors[key])
                part.words, part.mark = donor.words, donor.mark
        if rule.tree and 0 < len(settings) <= 3 and rng.random() < 0.15:
            self._lengthen(rule, *rng.choice(settings))
        return rule

    def _rename(self, rule: Loose, skipped: list[Part], keys: dict[Part, tuple]) -> None:
        """Where a phrase is skipped because it repeats another, the two change together."""
        mentions = defaultdict(list)
        for part in (part for part in rule.parts if part.mark is not None):
            mentions[tuple(word.form for word in part.words)].append(part)
        if any(group == [part] for group in mentions.values() for part in skipped):
            return
        for group in list(mentions.values()):
            if group[1:] and keys.keys() >= set(group) and self.rng.random() < 0.6:
                donors = (self.rng.choice(self.donors[keys[part]]) for part in group)
                donor = min(donors, key=lambda part: len(part.words))
                if (forms := tuple(word.form for word in donor.words)) not in mentions:
                    mentions[forms] = group
                    for part in group:
                        part.words, part.mark = donor.words, donor.mark

    def _lengthen(self, rule: Loose, part: Part, key: tuple) -> None:
        """Put "a or b", "a, b or c" or "a and b" for a phrase that stands in no list yet."""
        rng, (_, role, near) = self.rng, key
        plain = {Act.RULE, Act.ALWAYS, Act.OR, Act.NEXT, Act.WEAK_UNTIL}
        listed = any(p.mark is None and p.words[0].form in ("and", "or", "nor") for p in rule.parts)
        if role is None or listed or not plain.issuperset(role[:-1]):
            return
        positive = role[-1] in (Use.IS, Use.NEXT_IS)
        word = rng.choice(["and", "or"]) if positive or near in _CONDITIONS else "or"
        act = Act.AND if (word == "and") == positive else Act.OR
        if not positive and near in _TOWARDS and part.mark is Mark.WORLD:
            word = rng.choice(["and", "and", "or"])  # "stop for cats and dogs" is about either
        more = [replace(rng.choice(self.donors[key])) for _ in range(rng.choice([1, 1, 1, 2]))]
        at = rule.parts.index(part) + 1
        for added in reversed(more):
            rule.parts[at:at] = [*_plain(word if added is more[-1] else ","), added]

        def widen(leaf: Leaf) -> Node | Leaf:
            items = tuple(Leaf(item, leaf.use) for item in (part, *more))
            return Node(act, items) if leaf.slot is part else leaf

        rule.tree = _map(rule.tree, widen)

    def _join(self, first: Loose, second: Loose) -> Loose:
        parts = _unstopped(first.parts) + _plain(self.rng.choice(JOINTS)) + second.parts
        whole = first.tree and second.tree
        return Loose(parts, whole and Node(Act.RULE, first.tree.args + second.tree.args))


def _unstopped(parts: list[Part]) -> list[Part]:
    return parts[:-1] if parts[-1].mark is None and parts[-1].words[0].form in ".!" else parts
