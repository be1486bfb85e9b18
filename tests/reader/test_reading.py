import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repv.checker import satisfiable
from repv.domain import load_domain, parse_domain, parse_spec, validate_formula
from repv.ltl import iff, not_
from repv.rules import EVIDENCE, read_rule
from repv.rules.encoder import WEIGHTS

RULES = Path(__file__).parents[1] / "data" / "rules.jsonl"
SKIFF = parse_domain("""
about = "A small boat that collects litter in a marina."
at_rest = "headway == 0"

[state]
headway = { start = 0.0, unit = "knots", about = "speed through the water; negative astern" }
hatch_open = { start = false, about = "whether the hatch is open" }

[[sensor]]
call = "swimmer_seen() -> bool"
about = "Whether a swimmer is near."

[[sensor]]
call = "water_depth() -> float"
about = "Depth of the water, in metres."
range = [0, 30]

[[command]]
call = "propel(knots: float)"
about = "Move at this speed."
sets = { headway = "knots" }

[[command]]
call = "hatch(open: bool)"
about = "Open or close the hatch."
sets = { hatch_open = "open" }

[[command]]
call = "hoot()"
about = "Sound the horn."

[propositions]
under_way = { when = "headway != 0", about = "the boat is moving" }
""")


def means(rule, spec, domain):
    readings = read_rule(rule, domain).readings
    differs = readings and not_(iff(readings[0].formula, parse_spec(spec, domain)))
    return bool(readings) and not satisfiable(differs, domain)


@pytest.mark.parametrize(
    ("robot", "rule", "spec"),
    [
        ("driving", "Let people on foot go first.", "G(pedestrian -> X !moving)"),
        ("driving", "Never run a red light.", "G(red_light -> X !moving)"),
        ("driving", "Stop for pedestrains", "G(pedestrian -> X stopped)"),
        ("driving", "Stop for at least 3 s at a stop sign.", "G(stop_sign -> X G[<3s] stopped)"),
        ("driving", "Stop for people within 0.5 s.", "G(pedestrian -> F[<=0.5s] !moving)"),
        ("driving", "Finish within 2 minutes.", "F[<=120s] done"),
        ("driving", "The trip has to come to an end.", "F done"),
        ("driving", "Speed limit (km/h): 36", "G(abs(speed) <= 10)"),
        ("driving", "Keep the speed between -1 and 7 m/s.", "G(speed >= -1 & speed <= 7)"),
        ("driving", "Speed shall stay within [0, 5] m/s.", "G(speed >= 0 & speed <= 5)"),
        ("driving", "On red you may only turn right.", "G(red_light -> X(stopped | turn_right))"),
        (
            "legged",
            "Neither the forward speed nor the side speed may exceed 1 m/s.",
            "G(abs(forward_speed) <= 1 & abs(side_speed) <= 1)",
        ),
        ("legged", "Come to a halt before you sit down.", "G(StandDown -> stopped)"),
        ("service", 'Never say "got it".', 'G !say("got it")'),
        ("drone", "Don\u2019t fly higher than thirty feet.", "G(altitude <= 9.144)"),
        ("service", "Never pick up the axe.", 'G !pick("axe")'),
        ("service", "Visit the lab, then the office.", 'F(room == "lab" & F(room == "office"))'),
        (SKIFF, "Stop if there is a swimmer nearby.", "G(swimmer_seen() -> X !under_way)"),
        (SKIFF, "Keep the hatch shut while moving.", "G(under_way -> !hatch_open)"),
        (SKIFF, "Never reverse faster than 1.852 km/h.", "G(headway >= -1)"),
        (SKIFF, "Honk before you set off.", "!under_way W hoot"),
    ],
)
def test_a_rule_is_read(robot, rule, spec):
    assert means(rule, spec, load_domain(robot))


@pytest.mark.parametrize(
    ("robot", "rule", "quoted"),
    [
        ("driving", "Stop for pedestrians and when the road is icy.", "icy"),
        ("driving", "Keep the battery above 20 percent.", "battery"),
        ("drone", "Never carry more than 2 kg.", "2 kg"),
        (SKIFF, "Do not move when it is foggy.", "foggy"),
        ("driving", "Never exceed half of 10 m/s.", "half of 10"),
        ("drone", "Never fly higher than 3 storeys.", "3 storeys"),
    ],
)
def test_a_refusal_quotes_the_words_at_fault(robot, rule, quoted):
    read = read_rule(rule, load_domain(robot))
    assert not read.readings
    assert quoted in read.refusal


def test_a_unit_is_never_dropped():
    def cart(about):
        return parse_domain(f"""
            at_rest = "speed == 0"
            state.speed = {{ start = 0.0, about = "the speed of the cart" }}
            command = [{{ call = "drive(v: float)", about = "{about}", sets.speed = "v" }}]
        """)

    rule = "Don't go faster than 18 km/h."
    assert "`speed` has no known `unit`" in read_rule(rule, cart("Drive.")).refusal
    assert means("Don't go faster than 5 m/s.", "G(speed <= 5)", cart("Drive."))
    assert means(rule, "G(speed <= 5)", cart("Drive at this speed, in m/s."))


def test_most_development_rules_are_read_as_labelled():
    rows = [json.loads(line) for line in RULES.read_text(encoding="utf-8").splitlines()]
    right = 0
    for row in rows:
        rule, domain = row["rule"], load_domain(row["domain"])
        refused = not row["specs"] and read_rule(rule, domain).refusal is not None
        right += refused or any(means(rule, spec, domain) for spec in row["specs"])
    assert right >= 0.8 * len(rows)


@pytest.mark.parametrize(
    "rule",
    [
        "",
        " ",
        "?!",
        "Be good.",
        "End well.",
        "At all times, please.",
        "Reversing is allowed.",
        "Stop. " * 500,
        "x" * 10**6,
    ],
)
def test_what_is_no_rule_is_refused(rule):
    assert read_rule(rule, load_domain("driving")).refusal


WORDS = (
    'never stop go if until lab pick "knife" 5 0 -1 1e9 m/s times within s and not , . {} \\ é 中'
)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join) | st.text(max_size=30),
    st.sampled_from(["driving", "service", SKIFF]).map(load_domain),
)
def test_any_text_gives_valid_readings_or_a_refusal(rule, domain):
    read = read_rule(rule, domain)
    weights = [reading.weight for reading in read.readings]
    assert bool(weights) != bool(read.refusal)
    assert weights == sorted(weights, reverse=True)
    assert sum(weights) <= 1 + 1e-6
    assert len(read.evidence) == len(EVIDENCE)
    assert all(0 <= number <= 1 + 1e-6 for number in read.evidence)
    for reading in read.readings:
        validate_formula(reading.formula, domain)


def test_the_weights_stay_within_40_megabytes():
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) <= 40_000_000


def test_a_rule_cannot_speak_of_what_a_domain_keeps_to_itself():
    px4 = load_domain("px4")
    assert any(name.startswith("_") for name in px4.state)
    assert means("Do not fly north.", "G(north_speed <= 0)", px4)


def test_a_clause_is_not_said_twice_in_other_words():
    readings = read_rule("Let people on foot go first.", load_domain("driving")).readings
    assert not any({"stopped", "moving"} <= set(each.formula.atoms()) for each in readings)


@pytest.mark.parametrize("rule", ["Speak exactly twice.", "Ask at least three times."])
def test_a_plain_count_of_commands_is_read_surely(rule):
    assert read_rule(rule, load_domain("service")).readings[0].weight > 0.8
