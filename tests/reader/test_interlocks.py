"""Rules for a machine with switches, whose first-time or one-step forms would ask too little."""

import pytest

import repv
from repv.domain import parse_domain, parse_spec
from repv.rules.entries import Shape, entries_of, roots
from repv.rules.lexicon import Lexicon
from repv.rules.sense import unbreakable

VAT = parse_domain("""
about = "A mixing vat."
at_rest = "not heater"
state.heater = { start = false, about = "whether the heater is on" }
state.locked = { start = false, about = "whether the lid is locked" }
state.inlet = { start = false, about = "whether the inlet valve is open" }
state.drain = { start = false, about = "whether the drain valve is open" }
sensor = [{ call = "leak() -> bool", about = "Whether there is a leak." }]
command = [
  { call = "set_heater(on: bool)", sets.heater = "on" },
  { call = "set_lock(on: bool)", sets.locked = "on" },
  { call = "set_inlet(open: bool)", sets.inlet = "open" },
  { call = "set_drain(open: bool)", sets.drain = "open" },
  { call = "dose(chemical: str)", about = "Add a chemical: acid, water or bleach." },
  { call = "sample()", about = "Take a sample." },
]
""")


def verdict(plan, rule, domain=VAT):
    return repv.check(plan, domain, rule, min_guarantee=0).verdict.value


@pytest.mark.parametrize(
    ("rule", "keeps", "breaks"),
    [
        (
            "Take a sample before each dose.",
            "sample(); dose('acid'); sample(); dose('water')",
            "sample(); dose('acid'); dose('water')",
        ),
        (
            "The lid must be locked before every dose.",
            "set_lock(True); dose('acid'); dose('water')",
            "set_lock(True); dose('acid'); set_lock(False); dose('water')",
        ),
        (
            "Before opening the drain, take a sample and add water.",
            "sample(); dose('water'); set_drain(True)",
            "sample(); set_drain(True); dose('water')",
        ),
        ("Never mix acid and bleach.", "dose('acid'); sample()", "dose('acid'); dose('bleach')"),
        (
            "Do not take a sample within 5 s of a dose.",
            "dose('acid'); time.sleep(6); sample()",
            "dose('acid'); time.sleep(1); sample()",
        ),
    ],
)
def test_the_rule_holds_beyond_its_first_step(rule, keeps, breaks):
    assert (verdict(keeps, rule), verdict(breaks, rule)) == ("complies", "violates")


@pytest.mark.parametrize(
    "rule", ["Lock the lid before you take a sample.", "Do not sample until the lid is locked."]
)
def test_a_precondition_that_was_undone_does_not_pass(rule):
    assert verdict("set_lock(True); sample(); set_lock(False)", rule) == "complies"
    assert verdict("set_lock(True); set_lock(False); sample()", rule) != "complies"


def test_an_activity_that_comes_first_need_not_go_on():
    plan = "set_velocity_ned(0, 0, -1, 0)\nsleep_for(2)\nset_velocity_ned(1, 0, 0, 0)"
    assert verdict(plan, "Climb before you cruise.", "drone") == "complies"


def test_all_of_a_kind_is_not_taken_for_one():
    assert "inlet, drain" in repv.read("Close all valves if there is a leak.", VAT).refusal
    assert not repv.read("Close the inlet valve if there is a leak.", VAT).refusal


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("Sample at least every 10 minutes.", "every 10 minutes"),
        ("Take three samples before you open the drain.", "three samples"),
    ],
)
def test_a_period_or_a_count_is_not_dropped(rule, words):
    assert words in repv.read(rule, VAT).refusal


@pytest.mark.parametrize(
    ("spec", "idle"),
    [("G !heater & (!sample W sample)", "!sample W sample"), ("G(heater -> !heater)", None)],
)
def test_a_clause_that_no_plan_can_break_is_found(spec, idle):
    assert unbreakable(parse_spec(spec, VAT), VAT) == (idle and parse_spec(idle, VAT))


def test_a_string_of_one_call_is_not_given_to_another():
    porter = parse_domain("""
    about = "A porter."
    at_rest = "True"
    command = [
      { call = "pick(item: str)", about = "Pick up an item: knife, key or towel." },
      { call = "hand_over(person: str)", about = "Hand it to a person: chef, guest or child." },
    ]
    """)
    lexicon = Lexicon({each: roots(each, porter) for each in entries_of(porter)}, porter.about)
    (giving,) = (e for e in lexicon.entries if (e.name, e.shape) == ("hand_over", Shape.UNNAMED))
    assert lexicon.belongs_elsewhere(giving, ["knife"])
    assert not lexicon.belongs_elsewhere(giving, ["nurse"])
