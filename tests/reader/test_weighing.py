"""The facts that the grounder and the weighing are given."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repv.domain import load_domain, parse_spec
from repv.rules.clues import spelling
from repv.rules.outline import outline
from repv.rules.shelf import Shelf
from training.reader.agreement import agrees

WORDS = ["door", "gate", "open", "shut", "not", "lorry", "car", "the", "unlocked", "locked", "5"]
TEXTS = st.lists(st.lists(st.sampled_from(WORDS)).map(" ".join).map(spelling), min_size=1)


@settings(derandomize=True, max_examples=40)
@given(TEXTS, TEXTS)
def test_likeness_is_the_same_from_either_side(ours, theirs):
    forth, back = Shelf(theirs).compare(ours), Shelf(ours).compare(theirs)
    assert forth.stem_share == pytest.approx(back.stems_back.T)
    assert forth.trigram_share == pytest.approx(back.trigrams_back.T)
    assert forth.topic_share == pytest.approx(back.topics_back.T)


def test_opposites_and_denials_set_the_upshot():
    said = [*map(spelling, ["gate ajar", "gate shut", "gate not shut", "a lorry"])]
    found = Shelf([spelling("the door is open")]).compare(said)
    assert found.upshot[:3, 0].tolist() == [1, -1, 1]
    assert found.topic_share[[0, 1, 3], 0].tolist() == [1, 1, 0]


def test_rules_of_one_kind_have_one_outline_for_any_robot():
    def lines(robot, spec):
        return outline(parse_spec(spec, load_domain(robot)), load_domain(robot))

    stopping = lines("driving", "G(car -> X !moving)")
    assert stopping == lines("drone", "G(!obstacle | X hovering)")
    assert stopping != lines("driving", "G(car -> X moving)")


@pytest.mark.parametrize(
    ("robot", "reading", "label", "same"),
    [
        ("driving", "G(abs(speed) <= 8.33333333333)", "G(speed <= 8.3333333334)", True),
        ("driving", "G(speed <= 8)", "G(speed <= 8.3333333334)", False),
        ("driving", "G(car -> X !moving)", "G(!car | X stopped)", True),
        ("driving", "G(car -> F stopped)", "G(car -> X stopped)", False),
        ("service", "F(say & X F say)", "F(say & F(!say & F say))", True),
        ("service", "F(say & X F(say & X F say))", "F(say & F(!say & F say))", False),
        ("service", 'G(!pick("Keys") & !pick("key"))', 'G !pick("keys")', True),
    ],
)
def test_a_reading_agrees_with_a_label_but_for_habits(robot, reading, label, same):
    domain = load_domain(robot)
    assert agrees(parse_spec(reading, domain), parse_spec(label, domain), domain) is same
