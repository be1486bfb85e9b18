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
propositions.near = { when = "dist() < 300", about = "an obstacle is near" }
command = [
  { call = "drive(v: float)", sets.speed = "v" },
  { call = "rotate(deg: float)", sets.wrist = "wrist + deg", about = "Rotate the wrist." },
  { call = "dose(ml: float)", sets.total = "total + ml", about = "Dispense a liquid." },
]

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
        ("Never dispense more than 5 mL in total.", "dose({})", 4, 50),
        ("Never dose when an obstacle is closer than 0.5 m.", "if dist() > {}: dose(1)", 600, 300),
    ],
)
def test_a_bound_means_all_that_it_says(rule, plan, keeps, breaks):
    for value, verdict in ((keeps, "complies"), (breaks, "violates")):
        assert repv.check(plan.format(value), ARM, rule, min_guarantee=0).verdict == verdict
