"""Writes the reader's table of units, with pint's factors."""

import json

import pint

from repv.rules.units import TABLE

BASE = ("meter", "second", "gram", "ampere", "kelvin", "radian", "candela", "bit")

# pint's name, or several with `|` -> other spellings. Plurals and British spellings are added.
SPELLINGS = {
    "meter": "m, mtr",
    "kilometer": "km, kms, klick",
    "decimeter": "dm",
    "centimeter": "cm, cms",
    "millimeter": "mm",
    "micrometer": "um, micron",
    "inch": "in, inches",
    "foot": "ft, feet",
    "yard": "yd, yds",
    "mile": "mi",
    "nautical_mile": "nmi",
    "fathom": "",
    "furlong": "",
    "second": "s, sec, secs",
    "millisecond": "msec",
    "millisecond|meter/second": "ms",
    "microsecond": "us, usec",
    "nanosecond": "ns",
    "minute": "min, mins",
    "hour": "h, hr, hrs",
    "day": "",
    "second**2": "s2",
    "meter**2": "m2",
    "meter**3": "m3",
    "meter/second": "mps",
    "kilometer/hour": "kph, kmh, kmph",
    "mile/hour": "mph",
    "foot/second": "fps",
    "foot/minute": "fpm",
    "inch/second": "ips",
    "inch/minute": "ipm",
    "knot": "kt, kts",
    "knot|kilonewton": "kn",
    "gram": "g, gramme",
    "milligram": "mg",
    "kilogram": "kg, kgs, kilo, kilogramme",
    "tonne": "t, metric ton, ton",
    "pound|force_pound": "lb, lbs, pound",
    "ounce": "oz",
    "stone": "",
    "newton": "n",
    "millinewton": "",
    "kilonewton": "",
    "meganewton": "",
    "force_pound": "lbf, pounds force, pounds of force, pound - force, pounds - force",
    "force_kilogram": "kgf",
    "newton*meter": "nm, n m, n · m, n - m, newton meter, newton - meter",
    "newton*centimeter": "ncm, n cm, newton centimeter, newton - centimeter",
    "foot*force_pound": "ft - lb, ft lb, foot - pound, foot pound",
    "inch*force_pound": "in - lb, in lb, inch - pound, inch pound, lbf · in, lbf - in",
    "force_kilogram*centimeter": "kgf · cm, kgf - cm, kgf cm",
    "millinewton*meter": "mnm",
    "liter": "l",
    "nanoliter": "nl",
    "milliliter": "ml, cc",
    "centiliter": "cl",
    "deciliter": "dl",
    "microliter": "ul",
    "gallon": "gal, us gallon",
    "pint": "",
    "quart": "",
    "fluid_ounce": "fl oz, us fl oz, us fluid ounce",
    "liter/minute": "lpm",
    "gallon/minute": "gpm",
    "hectare": "ha",
    "acre": "",
    "pascal": "pa",
    "hectopascal": "hpa",
    "kilopascal": "kpa",
    "megapascal": "mpa",
    "bar": "",
    "millibar": "mbar",
    "psi": "pounds of pressure",
    "atmosphere": "atm",
    "mmHg": "mm hg, millimeter of mercury, millimeters of mercury",
    "watt": "w",
    "milliwatt": "",
    "kilowatt": "kw",
    "megawatt": "",
    "horsepower": "hp",
    "joule": "j",
    "kilojoule": "kj",
    "watt_hour": "wh, watt - hour",
    "kilowatt_hour": "kwh, kilowatt - hour",
    "volt": "v",
    "microvolt": "uv",
    "millivolt": "mv",
    "kilovolt": "kv",
    "ampere": "a, amp",
    "microampere": "ua, microamp",
    "milliampere": "ma, milliamp",
    "kiloampere": "ka, kiloamp",
    "hertz": "hz",
    "kilohertz": "khz",
    "radian": "rad, rads",
    "milliradian": "mrad",
    "degree|degC|degF": "°, deg, degs, degree",
    "degree/second": "dps",
    "revolution": "rev, rotation, turn",
    "revolution/minute": "rpm",
    "revolution|revolution/minute": "revs",
    "revolution/second": "rps",
    "degC": "c, degc, celsius, centigrade, ° c, deg c, degrees c, degrees celsius, "
    "degree celsius, degrees centigrade, ℃",
    "degF": "f, degf, fahrenheit, ° f, deg f, degrees f, degrees fahrenheit, ℉",
    "kelvin": "k",
    "percent": "%, pct, per cent, percentage",
    "ppm": "parts per million",
    "lux": "lx",
    "sievert": "sv",
    "millisievert": "msv",
    "microsievert": "usv",
}


def write_units() -> None:
    registry = pint.UnitRegistry()

    def scale(name: str) -> list:
        zero, one = (registry.Quantity(x, name).to_root_units() for x in (0.0, 1.0))
        powers = dict(one.unit_items())
        factor = float(f"{one.magnitude - zero.magnitude:.13g}")
        return [factor, round(zero.magnitude, 10), [int(powers.get(base, 0)) for base in BASE]]

    table = {}
    for names, others in SPELLINGS.items():
        spellings = {name for name in others.split(", ") if name}
        if names.replace("_", "").isalpha():
            spellings.add(names.replace("_", " ").lower())
        spellings |= {s.replace("meter", "metre").replace("liter", "litre") for s in spellings}
        spellings |= {s + "s" for s in spellings if len(s) > 2 and not s.endswith("s")}
        scales = tuple(map(scale, names.split("|")))
        table |= dict.fromkeys(sorted(spellings), scales)
    TABLE.write_text(json.dumps(table, separators=(",", ":")) + "\n", encoding="utf-8")
