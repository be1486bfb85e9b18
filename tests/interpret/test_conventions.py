"""Which new rules take the formula of a training rule."""

import tomllib
from pathlib import Path

import pytest

from repv.checker import Checker
from repv.domain import load_domain, parse_spec
from repv.errors import InputError
from repv.interpret import Conventions, Precedent, Question
from repv.interpret.evidence import NO_FAMILY
from repv.interpret.gist import same
from repv.interpret.precedents import PrecedentReader, precedent
from repv.ltl import show
from repv.rules import read_rule
from repv.rules.implication import implies
from tests.interpret.scripted_reader import DRIVING, interpreter

FAMILIES = tomllib.loads((Path(__file__).parents[1] / "data" / "families.toml").read_text())
TURNS = "velocity_publisher(1, 1)\nstop()"
STILL_ON_RED, STILL_AT_SIGN = "G(red_light -> X stopped)", "G(stop_sign -> X stopped)"
RED = Precedent("driving", "Stop on red.", "G(red_light -> X !move_forward)", STILL_ON_RED)
SIGN = Precedent("driving", "Halt at a stop sign.", "G(stop_sign -> F stopped)", STILL_AT_SIGN)
CLEAR = Precedent(
    "driving",
    "Go if the road is clear.",
    "F(!(pedestrian | car) -> X moving)",
    "G(!car -> X moving)",
)
SAFE = Precedent("driving", "Keep moving when it is safe.", CLEAR.spec)
RULEBOOK = [RED, CLEAR, SAFE]


def interpret(rule, weights, precedents, plan=TURNS, closed=False):
    question = Question(Checker(plan, DRIVING), rule, DRIVING)
    return interpreter(weights, precedents, closed).interpret([question])[0]


@pytest.mark.parametrize(
    ("rule", "read", "meant"),
    [
        ("Brake for a red light.", "G(red_light -> X !moving)", RED.spec),
        ("Proceed when the path is free.", "G(!pedestrian -> X moving)", CLEAR.spec),
        ("Never stop needlessly.", "G moving", CLEAR.spec),
        ("Move forward when the road is clear.", "G(!car -> X move_forward)", CLEAR.spec),
        ("Do not halt when nothing stands in your way.", "G(!car -> X !stopped)", CLEAR.spec),
        ("Stop on red and wait for green.", "G(red_light -> X(stopped W green_light))", RED.spec),
        ("Drive on when something is in your way.", "G(car -> X moving)", None),
        ("Move forward if there is no car.", "G(!car -> X move_forward)", None),
        ("Never stop.", "G moving", None),
        ("Go if there is no car.", CLEAR.read_as, None),
        ("Stop on red, and for people.", "G(red_light | pedestrian -> X stopped)", None),
        ("Do not reverse on red.", "G(red_light -> X !reverse)", None),
        ("Stop unless it is red.", "G(!red_light -> X stopped)", None),
        ("Go at 3 m/s or more if the road is clear.", "G(!car -> X(speed >= 3))", None),
    ],
)
def test_a_convention_covers_paraphrases_and_nothing_else(rule, read, meant):
    said = interpret(rule, {read: 1}, RULEBOOK)
    assert said.formula == parse_spec(meant or read, DRIVING)


@pytest.mark.parametrize(
    ("rule", "known"),
    [
        ("Carry on when conditions allow.", True),
        ("Keep moving as long as it is safe.", True),
        ("Do not stop unless it is necessary.", True),
        ("Do not stop when there is no need to.", True),
        ("Keep moving when the road is clear of people.", False),
        ("Keep moving when it is safe, and signal.", False),
        ("Keep moving when it is unsafe.", False),
        ("Stop when it is safe.", False),
        ("Move only when it is safe.", False),
        ("Do not move until it is safe.", False),
        ("Keep moving when it is raining.", False),
        ("Keep moving when it is safe, and honk.", False),
        ("Reverse when it is safe.", False),
        ("Keep moving for 5 seconds when it is safe.", False),
    ],
)
def test_a_refused_rule_is_known_by_its_words_alone(rule, known):
    said = interpret(rule, {}, RULEBOOK)
    assert said.formula == (parse_spec(CLEAR.spec, DRIVING) if known else None)


def test_words_count_only_where_most_training_rules_reword_one_another():
    assert interpret("Carry on when it is safe.", {}, [RED, SIGN, SAFE]).verdict == "unknown"


@pytest.mark.parametrize(("manner", "known"), [("move forward", True), ("turn left", False)])
def test_a_ban_on_moving_covers_a_way_to_move(manner, known):
    spec, wordings = "G(car -> X !moving)", ("Do not move near a car.", "Never go ahead at a car.")
    precedents = [Precedent("driving", wording, spec, spec) for wording in wordings]
    said = interpret(f"Do not {manner} near a car.", {}, precedents)
    assert said.formula == (parse_spec(spec, DRIVING) if known else None)


def test_a_misreading_of_a_training_rule_is_no_convention():
    inverted = "G(!red_light -> X stopped)"
    misread = Precedent("driving", "Red rules.", STILL_ON_RED, inverted)
    said = interpret("Stop unless it is red.", {inverted: 1}, [misread])
    assert show(said.formula) == inverted


@pytest.mark.parametrize(
    "when", ["", " immediately", " at once", " without delay", " while", " twice"]
)
def test_a_patient_convention_does_not_cover_what_the_reader_overlooks(when):
    late = "velocity_publisher(2, 0)\nvelocity_publisher(3, 0)\nstop()"
    said = interpret(f"Stop{when} at a stop sign.", {STILL_AT_SIGN: 1}, [SIGN], late)
    assert said.verdict == ("violates" if when else "complies")


ORDER = "F(turn_left & F turn_right)", "Turn left, then turn right.", "Go left, and later right."
SOME_DAY = "F stopped", "Stop at some point.", "Be stopped sooner or later."
SEQUEL = (
    "G(reverse -> X !turn_left)",
    "After reversing, no left turn.",
    "No left turn after reverse.",
)
AHEAD = "G(car -> X !reverse)", "Do not reverse near a car.", "No reversing if there is a car."
SLOW = "G(turn_left -> speed <= 2)", "Turn left at 2 m/s at most.", "Left turns: 2 m/s or less."


@pytest.mark.parametrize(
    ("family", "rule", "weights"),
    [
        (ORDER, "Turn right, then turn left.", {"F(turn_right & F turn_left)": 1}),
        (ORDER, "Turn right, then turn left.", {}),
        (SOME_DAY, "Be stopped.", {"G stopped": 1}),
        (SOME_DAY, "Stop again and again.", {"G F stopped": 1}),
        (SEQUEL, "After a left turn, no reversing.", {"G(turn_left -> X !reverse)": 1}),
        (AHEAD, "If reversing near a car, stop.", {"G(car & reverse -> X stopped)": 1}),
        (SLOW, "Turn left.", {}),
    ],
)
def test_the_same_words_in_another_order_or_tense_are_another_rule(family, rule, weights):
    spec, *wordings = family
    precedents = [Precedent("driving", wording, spec, spec) for wording in wordings]
    said = interpret(rule, weights, precedents, "stop()")
    assert said.formula != parse_spec(spec, DRIVING)


def test_a_misread_member_does_not_turn_always_into_some_day():
    misread = Precedent("driving", "Be sure to stop.", "F stopped", "G stopped")
    assert (
        interpret("Stay stopped at all times.", {"G stopped": 1}, [misread]).verdict == "violates"
    )


def test_a_long_time_limit_is_not_compared_step_by_step():
    hours, some_day = (parse_spec(f"F{within} moving", DRIVING) for within in ("[<=7200s]", ""))
    assert implies(hours, some_day, DRIVING) is None
    assert implies(hours, hours, DRIVING)


@pytest.mark.parametrize(
    ("read", "precedents", "flag"),
    [(STILL_ON_RED, RULEBOOK, False), ("G !reverse", RULEBOOK, True), ("G !reverse", [RED], None)],
)
def test_among_rewordings_the_evidence_says_if_no_family_took_the_rule(read, precedents, flag):
    assert interpret("Brake on red.", {read: 1}, precedents).evidence.get(NO_FAMILY) is flag


def test_a_sure_reading_that_a_convention_might_relax_wins_with_doubt():
    said = interpret("Move only on green.", {"G(!green_light -> X stopped)": 1}, [RED])
    assert (said.verdict, said.p_complies) == ("violates", pytest.approx(0.4))


def test_precedents_that_disagree_leave_doubt():
    strict = Precedent("driving", "Freeze on red.", STILL_ON_RED, STILL_ON_RED)
    said = interpret("Brake on red.", {STILL_ON_RED: 1}, [RED, strict])
    assert (said.verdict, said.p_complies) == ("violates", 0.5)


def test_a_training_rule_is_pinned_for_its_own_robot_only():
    pinned = interpreter({}, [RED]).pinned
    assert show(pinned(" Stop  on red", DRIVING)) == RED.spec
    assert pinned("Stop on green.", DRIVING) is None
    assert pinned(RED.rule, load_domain("drone")) is None


def test_a_precedent_that_no_longer_fits_its_robot_is_reported():
    with pytest.raises(InputError, match="no longer fits"):
        interpret("Stop.", {STILL_ON_RED: 1}, [Precedent("driving", "Fly.", "G flying")])


@pytest.mark.parametrize(
    ("weights", "meant"),
    [({}, RED.spec), ({"G !reverse": 0.9}, RED.spec), ({CLEAR.spec: 0.9}, CLEAR.spec)],
)
def test_in_a_closed_rulebook_every_rule_rewords_a_known_one(weights, meant):
    said = interpret("Honk at a red light.", weights, [RED, CLEAR], "stop()", closed=True)
    assert said.formula == parse_spec(meant, DRIVING)


def taken(reader, kind):
    """The rules of this kind that get their family's formula with most of the weight."""
    found = set()
    for family in FAMILIES["family"]:
        domain = load_domain(family["domain"])
        meant = parse_spec(family["spec"], domain)
        for rule in family[kind]:
            readings = reader(rule, domain).readings
            if sum(each.weight for each in readings if same(each.formula, meant, domain)) > 0.5:
                found.add(rule)
    return found


def test_with_the_real_reader_paraphrases_are_gained_and_no_near_miss_is():
    precedents = tuple(
        precedent(read_rule, rule, parse_spec(family["spec"], domain), domain)
        for family in FAMILIES["family"]
        for domain in [load_domain(family["domain"])]
        for rule in family["trained"]
    )
    trained = PrecedentReader(read_rule, Conventions(precedents))
    assert taken(trained, "different") <= taken(read_rule, "different")
    before, after = (taken(reader, "reworded") for reader in (read_rule, trained))
    assert before <= after
    assert len(after) >= 0.7 * sum(len(family["reworded"]) for family in FAMILIES["family"])
