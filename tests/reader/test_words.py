import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repv.domain import load_domain
from repv.rules.clues import side_of_range
from repv.rules.descriptions import directions, mentioned, unit_of
from repv.rules.entries import entries_of
from repv.rules.intervals import numbers_in
from repv.rules.literals import amounts
from repv.rules.strings import full_names
from repv.rules.typography import plainly
from repv.rules.units import convert, read_unit
from repv.rules.words import split


def number_in(text):
    return next(word.number for word in split(text) if word.number)


@pytest.mark.parametrize(
    ("text", "unit", "value"),
    [
        ("18 km/h", "m / s", 5),
        ("fifteen miles an hour", "m / s", 6.7056),
        ("one and a half metres", "cm", 150),
        ("a metre and a half per second", "m / s", 1.5),
        ("half a metre a second", "m / s", 0.5),
        ("three quarters of a litre", "ml", 750),
        ("a hundred and twenty-five feet", "m", 38.1),
        ("zero point five rad/s", "rad / s", 0.5),
        ("180 degrees per second", "rpm", 30),
        ("0,5 m/s²", "cm / s2", 50),
        ("1,500 W", "kw", 1.5),
        ("1½ ft", "inch", 18),
        ("\u22124 °C", "fahrenheit", 24.8),
        ("minus 4 degrees", "celsius", -4),
        ("1 minute 30 seconds", "s", 90),
        ("2 bar", "kpa", 200),
        ("twelve (12) miles per hour", "m / s", 5.36448),
        ("8k rpm", "rpm", 8000),
        ("500 revs", "rpm", 500),
        ("0.6 litres of water a second", "litres / minute", 36),
        ("half a dozen metres", "m", 6),
        ("a quarter of an hour's charge", "minutes", 15),
        ("the first minute", "s", 60),
        ("30'", "m", 9.144),
        ("5\u2019 3\u201d", "inch", 63),
        ("2''", "mm", 50.8),
        ("1 500 m", "km", 1.5),
        ("1'000 ft", "m", 304.8),
        ("300 K", "celsius", 26.85),
        ("five more kilometres", "m", 5000),
        ("**20** km/h", "m / s", 5.5555556),
        ("3 `ft`", "inch", 36),
        ("10 m.p.h.", "m / s", 4.4704),
        ("3 ft./s", "m / s", 0.9144),
        ("32 deg. F", "kelvin", 273.15),
        ("18 degrees below zero", "celsius", -18),
        ("\u201115 °C", "celsius", -15),
        ("1:30 min", "s", 90),
        ("1 minute 30", "s", 90),
        ("5 foot 6 high", "inch", 66),
        ("4 in when moving", "mm", 101.6),
        ("500 mW", "w", 0.5),
        ("2 MW", "kw", 2000),
        ("500 µs", "s", 0.0005),
        ("3 or more seconds", "ms", 3000),
        ("2 hours and 15 minutes", "minutes", 135),
        ("1m20", "cm", 120),
        ("1h30", "minutes", 90),
        ("pi/4 rad/s", "degrees / s", 45),
        ("3π/2 radians", "degrees", 270),
        ("2 * pi rad", "degrees", 360),
        ("half pi rad", "degrees", 90),
    ],
)
def test_a_measure_is_converted(text, unit, value):
    number = number_in(text)
    target, _ = read_unit(unit.split(), 0)
    assert convert(number.value, number.unit, target) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("between 2 and 5 m", [2, 5]),
        ("[-1, 7] m", [-1, 7]),
        ("5 ± 1 m", [4, 6]),
        ("5 m +/- 10%", [4.5, 5.5]),
        ("within 20 cm of 1.5 m", [1.3, 1.7]),
        ("20 °C, give or take 9 °F", [15, 25]),
        ("0 <= height < 5", [0, 5]),
        ("5 m at 2 m/s", []),
    ],
)
def test_the_ends_of_a_range_are_found(text, ends):
    found = [number.value for number in numbers_in(split(text)) if number.of_range]
    assert sorted(found) == pytest.approx(ends)


@pytest.mark.parametrize(
    "text", ["Speed limit (km/h): 36", "Speed, in km/h, is 36 at most", "5 km/h back and 36 ahead"]
)
def test_a_bare_number_takes_the_unit_that_the_rule_gives_elsewhere(text):
    numbers = tuple(word.number for word in split(text) if word.number)
    speed, turn_rate = (e for e in entries_of(load_domain("driving")) if e.unit and not e.side)
    assert amounts(numbers[-1:], speed) == [10]
    assert amounts(numbers[-1:], turn_rate) == [36]


def test_measures_of_different_things_do_not_convert():
    assert convert(5, number_in("5 kg").unit, number_in("1 m").unit) is None
    assert convert(5, number_in("5 degrees").unit, number_in("1 %").unit) is None


def test_a_dash_between_numbers_is_no_minus():
    assert [word.number.value for word in split("5-10 m") if word.number] == [5, 10]


def test_in_before_a_word_is_no_inch():
    assert not number_in("3 in the lab").unit


@pytest.mark.parametrize(
    ("text", "value"), [("under 2k", 2000), ("within +/-90", 90), ("over-39", 39)]
)
def test_marks_beside_a_number(text, value):
    assert number_in(text).value == value


def test_a_closing_quote_is_no_unit():
    assert number_in('go to "bay 2"').unit == number_in("to 'bay 2' and stop").unit == ()


NUMERALS = ["pi", "'", "a", "half", "one", "1", "/", "-", "and", "of", "m", "point", "0", "½"]


@settings(derandomize=True)
@given(st.text() | st.lists(st.sampled_from(NUMERALS)).map(" ".join))
def test_words_are_in_order_and_never_overlap(text):
    edges = [edge for word in split(text) for edge in (word.start, word.end)]
    assert edges == sorted(edges)


@settings(derandomize=True)
@given(st.text("*`[]$'\"-., 12m.ph"))
def test_typesetting_is_taken_out_in_place(text):
    assert len(plainly(text)) == len(text)


def test_a_description_gives_its_unit():
    assert unit_of(None, "gap", "Distance to the wall, in centimetres.") == number_in("1 cm").unit
    assert unit_of(None, "load_kg", "The load.") == number_in("1 kg").unit
    assert unit_of(None, "people", "How many people there are") == ()


@pytest.mark.parametrize(
    ("declared", "about", "one"),
    [
        (None, "Altitude in hundreds of feet", "100 ft"),
        (None, "Time in tenths of a second", "0.1 s"),
        (None, "Distance, in units of 0.5 m.", "50 cm"),
        (None, "Pressure (x100 kPa)", "1 bar"),
        (None, "Rope paid out, in 10 cm units", "0.1 m"),
        (None, "Heat in tenths of degrees Celsius", "0.1 celsius"),
        ("0.1 m", "Gap", "10 cm"),
        ("thousands of pounds", "Load", "1000 lb"),
    ],
)
def test_a_unit_may_be_a_multiple_of_another(declared, about, one):
    number = number_in(one)
    assert convert(number.value, number.unit, unit_of(declared, "x", about)) == pytest.approx(1)


@pytest.mark.parametrize("about", ["a", "Position on axis C", "Water depth under the feet"])
def test_a_word_that_only_looks_like_a_unit_is_none(about):
    assert unit_of(None, "x", about) == ()


@pytest.mark.parametrize(
    ("text", "listed", "meant"),
    [
        ("to lab 2.", "lab", "lab 2"),
        ("to lab B", "lab", "lab B"),
        ("to Bob\u2019s office", "office", "Bob's office"),
        ("shelf B1", "B12", "B1"),
        ("to the lab 2 times", "lab", "lab"),
        ("to bay 1", "bay_1", "bay_1"),
    ],
)
def test_a_name_does_not_snap_to_a_listed_one(text, listed, meant):
    assert full_names(text, split(text), listed)[0][0] == (meant,)


@pytest.mark.parametrize(
    ("phrase", "side"),
    [
        ("the outside temperature is between 5 and 9", "between"),
        ("the outside temperature isn't between 5 and 9", "outside"),
        ("the level leaves the range between 5 and 9", "outside"),
        ("the level is not outside 5 to 9", "between"),
        ("the no load current is between 5 and 9", None),
        ("an outside temperature of 5 to 9", None),
    ],
)
def test_the_words_just_before_a_range_give_its_side(phrase, side):
    assert side_of_range(split(phrase)) == side


def test_a_description_gives_its_strings():
    assert mentioned("Adds an ingredient: oil, rice or salt.") == ["oil", "rice", "salt"]
    assert mentioned("Set down a beacon, a probe or a flag.") == ["beacon", "probe", "flag"]
    assert mentioned("Go to this room, slowly.") == []


def test_a_description_gives_both_directions():
    assert directions("turn rate; positive to the left")[-1] == ["to the right"]
    assert directions("water in the tank")[-1] == []
