"""Writes rules about routes from the grammar in `grammar/`, which FORMAT.md describes."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from training.reader.corpus import HERE, Marked, parse_line

ROBOT, _VARIABLE = "service", "room"
_LONGEST = 75  # words
_CHOICE, _PART = re.compile(r"\{([^{}]*)\}"), re.compile(r"<([\w+-]+)(?: (\w+))?>")
_GUARD = re.compile(r"(?:(\d)(\+?): )?(.*)")
_NUMBERS = "zero one two three four five six seven".split()  # noqa: SIM905
_ORDINALS = "zeroth first second third fourth fifth sixth seventh".split()  # noqa: SIM905
_TIMES = {1: "once", 2: "twice", 3: "thrice"}
_SLICES = {"first": slice(1), "second": slice(1, 2), "last": slice(-1, None), "two": slice(2)}
_SLICES |= {"rest": slice(1, None), "beyond": slice(2, None), "init": slice(-1)}
_SLICES |= {"back": slice(None, None, -1), None: slice(None)}


@cache
def _grammar() -> dict[tuple[str, int], list[str]]:
    """The wordings of each part, for each number of places."""
    parts, name = defaultdict(list), ""
    for path in sorted((HERE / "grammar").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("@"):
                name = line[1:]
            elif line and not line.startswith("#"):
                least, more, wording = _GUARD.fullmatch(line).groups()
                for count in range(int(least or 1), 6 if more or not least else int(least) + 1):
                    parts[name, count].append("" if wording == "-" else wording)
    return dict(parts)


class _Writer:
    """One rule. Like a person, it tends to say a thing the same way each time."""

    def __init__(self, rng: random.Random) -> None:
        self.rng, self.habits = rng, defaultdict(rng.random)
        self.steadiness = rng.choice([0.3, 0.8, 1, 1])
        names = _grammar()["names", 1]
        size = rng.choices([1, 2, 3, 4, 5], [18, 40, 16, 13, 13])[0]
        self.route = rng.sample(names[:6] if rng.random() < 0.5 else names, size)
        self.count, self.spelt = rng.randint(1, 5), rng.random() < 0.6

    def write(self, name: str, places: list[str]) -> str:
        if (name, len(places)) not in _grammar():
            return self._word(name, places)
        steady = self.rng.random() < self.steadiness
        rng = random.Random(self.habits[name]) if steady else self.rng
        wording = rng.choice(_grammar()[name, len(places)])
        while _CHOICE.search(wording):
            wording = _CHOICE.sub(lambda found: rng.choice(found[1].split("|")), wording)
        return _PART.sub(lambda part: self.write(part[1], self._some(places, part[2])), wording)

    def _some(self, places: list[str], which: str | None) -> list[str]:
        return self.rng.sample(places, len(places)) if which == "mixed" else places[_SLICES[which]]

    def _word(self, name: str, places: list[str]) -> str:
        turn, there = self.route.index(places[0]) + 1, f'{_VARIABLE} == "{places[0]}"'
        words = {"place": f"[{places[0]}|{there}]", "is": f"({there})", "value": str(self.count)}
        words |= {"nth": _ORDINALS[turn], "no": str(turn), "count": _NUMBERS[len(places)]}
        words |= {"nth-count": _ORDINALS[self.count], "nth+1": _ORDINALS[self.count + 1]}
        for offset in ("", "+1", "-1"):
            count = self.count + int(offset or 0)
            words[f"n{offset}"] = number = _NUMBERS[count] if self.spelt else str(count)
            words[f"times{offset}"] = _TIMES.get(count, f"{number} times")
        return words[name]


def _tidy(line: str) -> str:
    line = re.sub(r" +(?=[,.;:])|,(?= *[,.;])", "", " ".join(line.split()))
    line = re.sub(r"\b(one|1)((?: \w+)? (?:time|visit|trip|stop|occasion))s\b", r"\1\2", line)
    return re.sub(r"(ORDER|STRICT)\((.*)\)$", r"\1{\2}", line)


def write_routes(seed: int = 0) -> Iterator[Marked]:
    """Without end."""
    rng = random.Random(seed)
    while True:
        writer = _Writer(rng)
        rule = parse_line(ROBOT, _tidy(writer.write("route", writer.route)))
        if len(rule.words) <= _LONGEST:
            yield replace(rule, filled=True)
