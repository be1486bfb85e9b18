import pytest

from repv.domain import (
    about_world,
    command_of,
    load_domain,
    parse_domain,
    parse_spec,
    sensors_of,
    state_of,
)
from repv.errors import InputError

KILN = parse_domain("""
at_rest = "not heat"
[state]
heat = { start = false }
power = { start = 0.0 }
mode = { start = "idle" }
lit = { start = false }
[[sensor]]
call = "door() -> str"
one_of = ["open", "shut"]
[[sensor]]
call = "leaking() -> bool"
returns = "door() == 'open' and power > 0"
[[command]]
call = "heat(power: float)"
sets = { heat = "power > 0", power = "power", mode = "'firing'", lit = true }
[propositions]
heat = "heat and power > 10"
unsafe = "leaking()"
""")


def test_dependence_goes_through_propositions_and_computed_sensors():
    assert (sensors_of("unsafe", KILN), state_of("unsafe", KILN)) == ({"door"}, {"power"})
    assert not about_world("attitude_limit(5)", load_domain("drone"))
    assert not about_world("done", KILN)


def test_one_word_as_proposition_state_and_command():
    assert state_of("heat", KILN) == {"heat", "power"}
    assert state_of("heat == True", KILN) == {"heat"}
    assert command_of("heat", KILN) is None
    assert command_of("heat(5)", KILN) == (KILN.calls["heat"], (5,))


def test_a_method_goes_by_its_last_name():
    go2 = load_domain("go2")
    assert command_of("Move", go2) == (go2.calls["SportClient.Move"], ())


@pytest.mark.parametrize(
    ("spec", "column", "words"),
    [
        ("G(heat -> X !unsaf)", 14, "did you mean `unsafe`?"),
        ('G(door() != "Open")', 3, "did you mean `open`?"),
        ('G(power != "high")', 3, "is a number"),
        ('G(mode != "Firing")', 3, "did you mean `firing`?"),
        ('G(lit != "true")', 3, "never a string"),
        ('G !heat("9")', 4, "leave out the quotes"),
        ("G !heat(1, 2)", 4, "wrong arguments"),
        ("G !heat(high)", 4, "must be constants"),
        ("G !leaking(3)", 4, "wrong arguments"),
    ],
)
def test_an_atom_without_meaning_is_located(spec, column, words):
    with pytest.raises(InputError) as caught:
        parse_spec(spec, KILN, path="rules.txt", line=7)
    assert str(caught.value).startswith(f"rules.txt:7:{column}:")
    assert words in str(caught.value)
