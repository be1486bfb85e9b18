"""One bound for several quantities."""

from repv.domain import parse_domain
from repv.ltl import atom
from repv.rules.conjoined import share_bounds
from repv.rules.entries import entries_of
from repv.rules.grounder import Meaning
from repv.rules.literals import Mark
from repv.rules.words import split

STAGE = parse_domain("""
about = "A stage with three axes."
at_rest = "a == 0"
state.a = { start = 0.0, unit = "m" }
state.b = { start = 0.0, unit = "m" }
state.c = { start = 0.0, unit = "m" }
command = [{ call = "go(to: float)", about = "Move.", sets = { a = "to", b = "to", c = "to" } }]
""")


def meaning(name, bound=None):
    entry = next(each for each in entries_of(STAGE) if each.term == name)
    return Meaning(atom(bound or name), Mark.BOUND if bound else Mark.QUANTITY, entry, 1.0, None)


def test_only_the_whole_name_is_replaced():
    said = [meaning("b"), meaning("a", "abs(a) <= 2")]
    _, copies = share_bounds(split("b and a under 2"), [(0, 1), (2, 5)], said)
    assert copies == {1: [atom("abs(b) <= 2")]}


def test_each_quantity_of_a_list_gets_the_bound():
    said = [meaning("b"), meaning("c"), meaning("a", "a <= 2")]
    counted, copies = share_bounds(split("b, c and a under 2"), [(0, 1), (2, 3), (4, 7)], said)
    assert copies == {2: [atom("b <= 2"), atom("c <= 2")]}
    assert [each.entry.name for each in counted] == ["a", "a", "a"]


def test_a_quantity_outside_the_list_stays_unbounded():
    said = [meaning("c"), meaning("b"), meaning("a", "a <= 2")]
    counted, copies = share_bounds(split("c if b and a under 2"), [(0, 1), (2, 3), (4, 7)], said)
    assert copies == {2: [atom("b <= 2")]}
    assert [each.entry.name for each in counted] == ["c", "a", "a"]
