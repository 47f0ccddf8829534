"""The user's own limits. An id holds the whole limit, so it means the same in any table, site or command."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from vibcore.errors import InputError
from vibcore.limits.limit import Limit, Points, Share, step
from vibcore.units import Units

_NUMBER = r"(?:\d+(?:\.\d+)?|\.\d+)"
_ID = re.compile(
    rf"permit:(?P<level>{_NUMBER}|{_NUMBER}@{_NUMBER}(?:/{_NUMBER}@{_NUMBER})+)(?P<quantity>db|:pvs|:vertical|)"
    rf"(?::(?:(?P<percent>{_NUMBER})%:(?P<months>\d+)months?|(?P<within>\d+)of(?P<blasts>\d+))"
    rf"(?::max(?P<ceiling>{_NUMBER}))?)?"
)
_SUFFIXES = {"ppv_mm_s": "", "pvs_mm_s": ":pvs", "ppv_vertical_mm_s": ":vertical", "airblast_db": "db"}
_FORMS = (
    "write it like permit:6 (mm/s), permit:6:pvs, permit:6:vertical, permit:5@10/15@50 (mm/s@Hz), "
    "permit:6:95%:6months:max12, permit:5:9of10:max10 or permit:120db"
)
LONGEST_ID, LONGEST_MONTHS, LONGEST_RUN = 1000, 120, 100
AIRBLAST_RANGE_DB = (60.0, 194.0)


def permit_id(
    level: float | Sequence[tuple[float, float]], quantity: str = "ppv_mm_s", share: Share | None = None
) -> str:
    """The id of a flat limit, or of a curve through (Hz, mm/s) points.

    >>> permit_id(6, share=Share(95, months=6, ceiling=12)), permit_id([(10, 5), (50, 15)], "pvs_mm_s")
    ('permit:6:95%:6months:max12', 'permit:5@10/15@50:pvs')
    """

    def plain(number: float) -> str:
        return f"{number:.6f}".rstrip("0").rstrip(".")

    curve = "/".join(f"{plain(v)}@{plain(hz)}" for hz, v in level) if isinstance(level, Sequence) else plain(level)
    text = f"permit:{curve}{_SUFFIXES[quantity]}"
    if share and share.blasts:
        text += f":{share.blasts - share.allowed(0):g}of{share.blasts}"
    elif share:
        text += f":{plain(share.percent)}%:{share.months}months"
    return f"{text}:max{plain(share.ceiling)}" if share and math.isfinite(share.ceiling) else text


def read_permit(text: str) -> Limit:
    """The limit that a `permit:` id describes."""
    try:
        parts = _ID.fullmatch(text) if len(text) <= LONGEST_ID else None
        if not parts:
            raise InputError(_FORMS)
        quantity = next(column for column, suffix in _SUFFIXES.items() if suffix == parts["quantity"])
        points = _points(parts["level"])
        low, high = AIRBLAST_RANGE_DB
        if quantity == "airblast_db" and (len(points) > 1 or not low <= points[0][1] <= high):
            raise InputError(f"give airblast as one level, from {low:g} to {high:g} dB")
        share = _share(parts, max(value for _, value in points))
    except InputError as error:
        raise InputError(f"The limit '{text[:80]}' cannot be used: {error}.") from None
    note = "Straight between its points and level beyond them." if len(points) > 1 else ""
    untitled = Limit(text, "", "The site's permit", "", "your own entry", quantity, points, share=share, note=note)
    return replace(untitled, title=untitled.label(Units()))


def _points(level: str) -> Points:
    pairs = [(float(hertz or 0), float(value)) for value, _, hertz in (p.partition("@") for p in level.split("/"))]
    if min(value for _, value in pairs) <= 0 or not all(map(math.isfinite, sum(pairs, ()))):
        raise InputError("give every level as a number above zero")
    if [hertz for hertz, _ in pairs] != sorted(hertz for hertz, _ in pairs):
        raise InputError("list the curve's points by rising frequency")
    points: Points = ()
    for hertz, group in groupby(pairs, key=lambda pair: pair[0]):
        match [value for _, value in group]:
            case [value]:
                points += ((hertz, value),)
            case [before, after]:
                points += step(hertz, before, after, edge_is_before=before < after)
            case _:
                raise InputError(f"give {hertz:g} Hz once, or twice for a step")
    return points


def _share(parts: re.Match[str], highest: float) -> Share | None:
    ceiling = float(parts["ceiling"] or math.inf)
    if ceiling < highest:
        raise InputError("the level that no blast may pass must be at least the limit itself")
    if parts["percent"]:
        percent, months = float(parts["percent"]), int(parts["months"])
        if not (0 < percent < 100 and 0 < months <= LONGEST_MONTHS):
            raise InputError(f"give a share between 0 and 100 %, over 1 to {LONGEST_MONTHS} months")
        return Share(percent, months=months, ceiling=ceiling)
    if parts["blasts"]:
        within, blasts = int(parts["within"]), int(parts["blasts"])
        if not 0 < within < blasts <= LONGEST_RUN:
            raise InputError(f"give fewer blasts than the run holds, as in 9of10, with a run of at most {LONGEST_RUN}")
        return Share(100 * within / blasts, blasts=blasts, ceiling=ceiling)
    return None
