"""Bounds, for a domain that says little about itself."""

import pytest

import repv
from repv.domain import parse_domain

ARM = parse_domain("""
about = "A dosing arm on a cart."
at_rest = "True"
state.speed = { start = 0, unit = "m/s", about = "speed" }
state.wrist = { start = 0, unit = "deg", about = "wrist angle" }
state.total = { start = 0, unit = "mL", about = "total volume dispensed" }
state.valve = { start = 0, about = "valve opening, 0 to 1" }
propositions.near = { when = "dist() < 300", about = "an obstacle is near" }
command = [
  { call = "drive(v: float)", sets.speed = "v" },
  { call = "rotate(deg: float)", sets.wrist = "wrist + deg", about = "Rotate the wrist." },
  { call = "dose(ml: float)", sets.total = "total + ml", about = "Dispense a liquid." },
  { call = "open_valve(to: float)", sets.valve = "to" },
  { call = "beep()" },
]

[[sensor]]
call = "joint_temp(joint: int) -> float"
range = [0, 120]
unit = "°C"
about = "Temperature of a joint."

[[sensor]]
call = "dust() -> str"
one_of = ["low", "moderate", "high"]
about = "The level of dust."

[[sensor]]
call = "dist() -> float"
range = [0, 2000]
unit = "mm"
about = "Distance to the nearest obstacle."
""")


@pytest.mark.parametrize(
    ("rule", "plan", "keeps", "breaks"),
    [
        ("Never go faster than 2 m/s.", "drive({})", -1, -20),
        ("Keep the wrist angle within ±90°.", "rotate({})", -80, -170),
        ("Keep the wrist angle within 30°.", "rotate({})", -20, -40),
        ("Keep the valve under 50%.", "open_valve({})", 0.4, 0.6),
        ("Never dispense more than 5 mL in total.", "dose({})", 4, 50),
        ("Never dose when an obstacle is closer than 0.5 m.", "if dist() > {}: dose(1)", 600, 300),
    ],
)
def test_a_bound_means_all_that_it_says(rule, plan, keeps, breaks):
    for value, verdict in ((keeps, "complies"), (breaks, "violates")):
        assert repv.check(plan.format(value), ARM, rule, min_guarantee=0).verdict == verdict


@pytest.mark.parametrize(
    ("rule", "condition"),
    [
        ("Beep if the distance is not between 20 and 50 mm.", "dist() < 20 | dist() > 50"),
        ("Beep if the distance is between 2 cm and 1 m.", "dist() >= 20 & dist() <= 1000"),
    ],
)
def test_a_range_keeps_its_side_and_both_its_ends(rule, condition):
    assert condition in repv.read(rule, ARM).readings[0].formula


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("Beep twice when an obstacle is near.", "twice"),
        ("Never drive for more than 10 s in total.", "in total"),
        ("Beep if the dust is moderate or worse.", "name each one"),
        ("Beep if the distance is above 9000.", "from 0 to 2000"),
        ("Keep the total volume under 3 gtt.", "standard unit"),
    ],
)
def test_what_a_formula_would_lose_is_refused(rule, cause):
    assert cause in repv.read(rule, ARM).refusal


def test_a_sensor_takes_its_index_from_the_rule():
    read = repv.read("Beep if the temperature of joint 3 exceeds 80 °C.", ARM)
    assert "joint_temp(3) > 80" in read.readings[0].formula
    assert not repv.read("Beep if joint 2 or 3 is above 70 °C.", ARM)
