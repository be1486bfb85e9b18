"""The shape of a rule, as a tree over its phrases, and the grammar by which one is written out.

Negations are pushed down to the leaves and operands stand in the order of the sentence, so that
most rules have one tree however a logician would bracket them.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from repv.rules.literals import Mark


class Act(IntEnum):
    """The composer's fixed actions. The others each point at a slot: see `Leaf.action`."""

    RULE = 0  # the root: a conjunction of clauses
    CLOSE = 1
    AND = 2
    OR = 3
    SEQUENCE = 4  # a, and later b, and later c
    ORDER = 5  # the same, and none of them before its turn
    NEXT = 6
    ALWAYS = 7
    EVENTUALLY = 8
    UNTIL = 9
    WEAK_UNTIL = 10
    AT_LEAST = 11
    AT_MOST = 12
    EXACTLY = 13
    WITHIN = 14  # F[<=t]
    SOONER = 15  # F[<t]
    THROUGH = 16  # G[<=t]
    FOR = 17  # G[<t]
    DONE = 18
    NOT_DONE = 19
    ONE = 20
    TWO = 21
    # Short for what most trees have, since each action takes a run of the network.
    WHENEVER = 22  # ALWAYS, then OR
    END = 23  # CLOSE, until the tree is whole
    STRICT = 24  # ORDER, and none of them again before the next
    ONLY = 25  # this, or nothing of its kind


class Use(IntEnum):
    """How a leaf uses its phrase."""

    IS = 0
    NOT = 1
    NEXT_IS = 2
    NEXT_NOT = 3
    SKIP = 4  # the phrase repeats another, or is only a remark


# A leaf that points at a number adds `OFFSETS[use]` to it: "fewer than 3" is at most 2.
OFFSETS = (0, -1, 1)
LISTS = frozenset({Act.RULE, Act.AND, Act.OR, Act.SEQUENCE, Act.ORDER, Act.STRICT})
COUNTED = frozenset({Act.AT_LEAST, Act.AT_MOST, Act.EXACTLY})
TIMED = frozenset({Act.WITHIN, Act.SOONER, Act.THROUGH, Act.FOR})
_ARITY = dict.fromkeys((Act.NEXT, Act.ALWAYS, Act.EVENTUALLY, Act.ONLY), 1)
_ARITY |= dict.fromkeys((Act.UNTIL, Act.WEAK_UNTIL, *COUNTED, *TIMED), 2)
_OPERANDS = set(Act) - {Act.RULE, Act.CLOSE, Act.END, Act.ONE, Act.TWO}


class Slot(NamedTuple):
    """Words `start` to `end` of the rule: a phrase, or a number that stands outside any."""

    start: int
    end: int
    mark: Mark


class Leaf(NamedTuple):
    slot: int
    use: int

    @property
    def action(self) -> int:
        return len(Act) + self.slot * len(Use) + self.use


class Node(NamedTuple):
    act: Act
    args: tuple["Node | Leaf", ...] = ()


def leaves(tree: Node | Leaf) -> Iterator[Leaf]:
    if isinstance(tree, Leaf):
        yield tree
    else:
        for arg in tree.args:
            yield from leaves(arg)


class Draft(NamedTuple):
    """A tree that is being written in prefix order. `open` is the path of unfinished nodes."""

    open: tuple[Node, ...] = (Node(Act.RULE),)
    used: frozenset[int] = frozenset()
    last: int = Act.RULE
    tree: Node | None = None

    def then(self, action: int) -> "Draft":
        if action == Act.WHENEVER:
            return self.then(Act.ALWAYS).then(Act.OR)
        if action == Act.END:
            return self if self.tree else self.then(Act.CLOSE).then(Act.END)
        path, used = self.open, self.used
        part: Node | Leaf
        if action >= len(Act):
            part = Leaf(*divmod(action - len(Act), len(Use)))
            used |= {part.slot}
        elif action == Act.CLOSE:
            path, part = path[:-1], path[-1]
            if not path:
                return Draft((), used, action, part)
        else:
            part = Node(Act(action))
            if part.act in LISTS or part.act in _ARITY:
                return Draft((*path, part), used, action)
        while True:
            path, part = path[:-1], Node(path[-1].act, (*path[-1].args, part))
            if len(part.args) != _ARITY.get(part.act):
                return Draft((*path, part), used, action)

    def waiting(self, slots: Sequence[Slot]) -> list[int]:
        """The phrases that the tree has yet to account for."""
        phrases = (at for at, slot in enumerate(slots) if slot.mark < Mark.QUANTITY)
        return [at for at in phrases if at not in self.used]

    def allows(self, action: int, slots: Sequence[Slot]) -> bool:
        if action == Act.END:
            if self.tree or not self.allows(Act.CLOSE, slots):
                return bool(self.tree)
            return self.then(Act.CLOSE).allows(Act.END, slots)
        parent = self.open[-1]
        wants_number = not parent.args and (parent.act in COUNTED or parent.act in TIMED)
        if action >= len(Act):
            slot, use = divmod(action - len(Act), len(Use))
            if wants_number:
                offsets = len(OFFSETS) if parent.act in COUNTED else 1
                return slots[slot].mark is Mark.NUMBER and use < offsets
            if use == Use.SKIP and (parent.act is not Act.RULE or not parent.args):
                return False
            return slots[slot].mark < Mark.QUANTITY and not (use == Use.SKIP and slot in self.used)
        if wants_number:
            return parent.act in COUNTED and action in (Act.ONE, Act.TWO)
        if action != Act.CLOSE:
            return action in _OPERANDS
        if parent.act is Act.RULE:
            return bool(parent.args) and not self.waiting(slots)
        return parent.act in LISTS and len(parent.args) > 1
