"""The one table of names that users give their columns, and of the units that they write beside them."""

import re
import unicodedata
from functools import lru_cache

from vibcore.readings.columns import AXES, HEADINGS
from vibcore.units import KG_PER_POUND, M_PER_FOOT, MM_PER_INCH

UNITS: dict[str, dict[str, float]] = {
    "velocity": {"mm/s": 1, "in/s": MM_PER_INCH, "cm/s": 10, "m/s": 1000, "µm/s": 0.001},
    "length": {"m": 1, "ft": M_PER_FOOT, "km": 1000, "yd": 3 * M_PER_FOOT, "cm": 0.01},
    "mass": {"kg": 1, "lb": KG_PER_POUND, "t": 1000, "g": 0.001},
    "frequency": {"Hz": 1},
    "airblast": {"dB": 1, "Pa": 1, "kPa": 1000, "psi": 6894.757, "mbar": 100},
    "diameter": {"mm": 1, "in": MM_PER_INCH, "cm": 10, "m": 1000},
    "density": {"kg/m3": 1, "lb/yd3": KG_PER_POUND / (3 * M_PER_FOOT) ** 3},
    "delay": {"ms": 1, "s": 1000},
}
"""Each unit as a multiple of the stored one. Pressures are multiples of a pascal, and then become decibels."""
SYSTEMS = {
    "metric": {"velocity": "mm/s", "length": "m", "mass": "kg", "airblast": "dB"},
    "us": {"velocity": "in/s", "length": "ft", "mass": "lb", "airblast": "dB"},
}
_ENDINGS = {
    **{"_mm_s": "velocity", "_m": "length", "_kg": "mass", "_hz": "frequency"},
    **{"_db": "airblast", "_mm": "diameter", "_kg_m3": "density", "_ms": "delay"},
}
_SPELLINGS = {
    "mm/s": "mm/?s(ec)?(-1)?|mmps",
    "in/s": "in(ch|ches)?/s(ec)?|ips",
    "cm/s": "cm/?s(ec)?",
    "m/s": "m/s(ec)?",
    "µm/s": "[uμ]m/s(ec)?",
    "m": "m|mtrs?|met(er|re)s?|masl",
    "ft": "(us)?ft(us)?|feet|foot",
    "yd": "yds?|yards?",
    "kg": "(kgs?|kilograms?)(/(d|delay|8ms))?",
    "lb": "(lbs?|pounds?)(/(d|delay|8ms))?",
    "t": "t|tonnes?",
    "in": "in|inch(es)?",
    "dB": "db(l|z|lin|linear)?",
    "ms": "ms|msec",
    "s": "s|sec",
    **{unit: unit.lower() for unit in ("km", "cm", "mm", "g", "Hz", "Pa", "kPa", "psi", "mbar", "kg/m3", "lb/yd3")},
}

_ID = "(id|no|nr|num|number|name|ref|code)"
_MAX = "(max|maximum|peak)?"
_CHARGE = "(charge|explosives?|chg|q|w)?(weight|wt|mass|quantity)?"
_PPV = "(ppv|vel|velocity|particlevelocity|v|peak)"
_HZ = "(dominant|dom|zc|zerocrossing|main|principal|peak)?(freq|frequency|f)"
_BLAST = "(blast|shot|source|impact|collapse)"
_STATION = "(station|stn|seism|seis|seismograph|monitor|monitoring|sensor|geophone|instrument|receiver|point)"
_AXES = ("(radial|rad|longitudinal|long|r|l)", "(transverse|transversal|trans|tran|t)", "(vertical|vert|v)")
_PLACE = {
    "longitude": "(longitude|long|lon|lng)(dd|deg|dms|wgs84)?",
    "latitude": "(latitude|lat)(dd|deg|dms|wgs84)?",
    "easting": "(utm|grid)?(eastings?|east|x|e)(coord|coordinate)?",
    "northing": "(utm|grid)?(northings?|north|y|n)(coord|coordinate)?",
    "elevation_m": "(elevation|elev|altitude|alt|rl|z)",
}
_BARE_CHARGE = "charge(weight|wt|mass)?|q|w|装药量|药量"

# Patterns for a header without its unit, case, spaces or punctuation. Where two headers fit a column, the earlier
# pattern wins.
_ALIASES: list[tuple[str, str]] = [
    ("charge_kg", f"mic|mcpd|cpd|qmax|{_MAX}{_CHARGE}(per)?(delay|8ms)|{_MAX}inst(antaneous)?charge|(最大)?单?段药量"),
    ("charge_kg", "(max|maximum)charge(weight|wt|mass)?"),
    ("charge_kg", _BARE_CHARGE),
    ("total_charge_kg", "total(charge|explosives?)(weight|mass)?|chargetotal|explosives?(weight|mass|used)?|总药量"),
    ("mass_kg", "(falling|drop|hammer|collapse|impact)?mass|(drop|hammer|falling)weight"),
    ("drop_height_m", "(drop|fall|falling)height|drop|heightof(drop|fall)"),
    ("distance_m", f"({_STATION}|slant|radial|actual)?(distance|dist)((to|from)({_BLAST}|{_STATION}))?|爆心距|距离"),
    ("distance_m", "horizontal(distance|dist)|range|d|r"),
    ("ppv_mm_s", f"(measured|recorded|observed|actual)?{_MAX}(ppv|particlevelocity)(mon|monitored|measured|max)?"),
    ("ppv_mm_s", f"{_MAX}(ground)?(vibration|velocity)(level)?|vmax|(峰值)?振速"),
    ("pvs_mm_s", f"pvs|vs|pvsum|{_MAX}(vectorsum|resultant){_PPV}?|ppv(sum|resultant|vectorsum)"),
    ("frequency_hz", f"{_HZ}|主频|频率"),
    *((f"ppv_{axis}_mm_s", f"{it}{_MAX}{_PPV}?|{_MAX}{_PPV}?{it}") for axis, it in zip(AXES, _AXES, strict=True)),
    *((f"frequency_{axis}_hz", f"{it}{_HZ}|{_HZ}{it}") for axis, it in zip(AXES, _AXES, strict=True)),
    ("airblast_db", f"{_MAX}(airblast|(air)?overpressure|aop|soundprea?ssure(level)?|noise|micl?(peak|pspl)?|pspl)"),
    ("trigger_mm_s", "(vibration|geo|ppv)?trigger(level)?"),
    ("blast_id", f"(blast|shot|round|test){_ID}?|炮次"),
    ("station", f"{_STATION}(point|station|location)?{_ID}?|测点"),
    ("station", f"location{_ID}?"),
    ("station", "(unit)?serial(no|number)?"),
    ("time", f"({_BLAST}|event|firing)?(date(and)?time|timestamp)|fired(at)?"),
    ("time", f"({_BLAST}|event|firing|trigger)?time(of{_BLAST}|ofday)?|时间"),
    ("date", f"({_BLAST}|event|firing)?date(of{_BLAST}|fired)?|日期"),
    *(
        (f"{owner}_{part}", f"{who}{what}|{what}{who}")
        for owner, who in (("blast", _BLAST), ("station", _STATION), ("local", "(local|mine)(grid)?"))
        for part, what in _PLACE.items()
    ),
    *_PLACE.items(),
    ("hole_count", "(no|num|number)?(of)?holes|holes?(count|nos)"),
    ("hole_depth_m", "(av|avg|average)?(hole)?depth"),
    ("hole_diameter_mm", "(hole)?(diameter|dia)"),
    ("stemming_m", "stemming(length|height)?"),
    ("powder_factor_kg_m3", "powderfactor|pf|specificcharge"),
    ("calibration_date", "(last)?(calibration|calibrated|cal)(date|on)?"),
    ("name", "name|(receptor|house|building|structure|property)(name)?|名称"),
    ("name", f"address|label|title|(receptor|house|building)?{_ID}"),
    ("limit", "(vibration|ppv)?limit(id)?"),
    ("limit_mm_s", "(vibration|ppv|permit)?limit"),
    ("airblast_limit", "airblastlimit"),
    ("geometry", "geometry|geom|wkt"),
    ("time_ms", "(firing|fire|initiation|nominal)?(time|delay|delaytime)"),
    ("hole_charge_kg", f"(hole)?({_BARE_CHARGE}|explosives?)(perhole)?"),
    # Every public name, and every heading of the product's own tables, stands for its column.
    *(
        (column, re.sub(r"[\W_]", "", words.lower()))
        for column, heading in HEADINGS.items()
        for words in (heading, re.sub(f"({'|'.join(_ENDINGS)})$", "", column))
    ),
]
BARE_CHARGE_RANK = _ALIASES.index(("charge_kg", _BARE_CHARGE))


_TITLES = {
    "time": "Time, or date and time",
    "limit": "Limit, by its id",
    "limit_mm_s": "Limit, as a PPV",
    "time_ms": "Firing time",
    "hole_charge_kg": "Charge in the hole",
    "geometry": "Shape (WKT)",
}


def title_of(column: str) -> str:
    """A public column in a reader's words."""
    plainly = column.removesuffix("_m").replace("_", " ").capitalize()
    return _TITLES.get(column) or HEADINGS.get(column, plainly)


def quantity_of(column: str) -> str:
    """The key of `UNITS` that a public column is measured in, or ""."""
    return next((quantity for ending, quantity in _ENDINGS.items() if column.endswith(ending)), "")


@lru_cache(maxsize=4096)
def unit_named(text: str) -> str:
    """The unit that this text spells, or "".

    >>> unit_named("(kg/D)"), unit_named("mm_s"), unit_named("dB(L)"), unit_named("Nos")
    ('kg', 'mm/s', 'dB', '')
    """
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-").strip(" ()[]")
    text = re.sub(r"[\s.()\[\]^·]", "", re.sub(r"_|\sper\s|(?<=[mn])\s(?=s$)", "/", text))
    return next((unit for unit, pattern in _SPELLINGS.items() if re.fullmatch(pattern, text)), "")


@lru_cache(maxsize=4096)
def meanings(header: str) -> tuple[dict[str, int], str]:
    """The columns that a header may stand for, each with its pattern's rank, and the unit that it states.

    A bracket that holds no known unit is given as the unit, so that it is asked about and not passed over.

    >>> columns, unit = meanings("Seis. Dist. (ft)")
    >>> list(columns), unit
    (['distance_m'], 'ft')
    """
    text = unicodedata.normalize("NFKC", header[:120]).strip()
    cuts = [match.start() for match in re.finditer(r"[\s_/,(\[]", text)]
    splits = [(text[:cut], unit) for cut in cuts if (unit := unit_named(text[cut + 1 :]))]
    splits.append((text, ""))
    if bracket := re.fullmatch(r"(.+?)[(\[]([^(\[]*)[)\]]\W*", text):
        splits.append((bracket[1], bracket[2].strip()))
    for words, unit in splits:
        for spelling in (words, re.sub(r"[(\[].*?[)\]]|\sin\s*$", "", words)):
            squashed = re.sub(r"[\W_]", "", spelling.casefold())
            found = {c: rank for rank, (c, pattern) in reversed(list(enumerate(_ALIASES))) if _fits(pattern, squashed)}
            if found:
                return dict(sorted(found.items(), key=lambda item: item[1])), unit
    return {}, splits[0][1]


def _fits(pattern: str, words: str) -> bool:
    return bool(words and re.fullmatch(pattern, words))
