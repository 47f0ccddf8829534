"""What the page and the report say of a collapse."""

from collections.abc import Sequence

from vibcore.assessment import LIKE_SCALE, times_text
from vibcore.demolition.hertz import Impact
from vibcore.demolition.options import Option
from vibcore.demolition.toppling import Fall, Tower
from vibcore.models import Forecast, Model
from vibcore.models.forecast import LONGEST_LEAP
from vibcore.planning.allowance import rounded_down
from vibcore.scenario import TOGETHER_S
from vibcore.units import Units, figure

COMBINING = (
    f"Impacts with no more than {TOGETHER_S:g} s between them are added together, so that they never give less than "
    "one piece of their total mass would. Of impacts further apart, the strongest counts."
)
CHECKED = "The collapse models have been checked on simulated data only."


def heavy_unit(units: Units) -> tuple[str, float]:
    """The unit in which structures are weighed, and its kilograms."""
    return ("US tons", units.stored("mass_kg", 2000)) if units.system == "us" else ("t", 1000.0)


def mass_text(mass_kg: float, units: Units) -> str:
    """
    >>> mass_text(3e6, Units()), mass_text(6.5, Units()), mass_text(907184.74, Units("us"))
    ('3,000 t', '6.5 kg', '1,000 US tons')
    """
    symbol, kilograms = heavy_unit(units)
    return f"{figure(mass_kg / kilograms)} {symbol}" if mass_kg >= kilograms else units.text("mass_kg", mass_kg)


def fall_text(fall: Fall, units: Units) -> str:
    if isinstance(fall, Tower):
        return (
            f"A structure of {mass_text(fall.mass_kg, units)}, {units.text('height_m', fall.height_m)} tall, toppled "
            f"towards {fall.bearing:g}° in {fall.segments} segments"
        )
    mass = mass_text(sum(piece.size() for piece in fall), units)
    height = units.text("height_m", max(piece.size("drop_height_m") for piece in fall))
    if len(fall) == 1:
        return f"One piece of {mass}, falling {height}"
    return f"{len(fall)} pieces of {mass} in all, falling up to {height}"


def option_text(option: Option, fall: Fall, units: Units) -> tuple[str, str, str]:
    """A title, the size, and what limits it. The size is rounded down, so that the figure shown is safe to use."""
    allowance, whole = option.allowance, isinstance(fall, Tower)
    if allowance.column == "mass_kg":
        title = "Heaviest structure" if whole else "Heaviest piece"
        symbol, size = heavy_unit(units)
        text = f"{figure(rounded_down(allowance.size / size, 3))} {symbol}"
        text = text if allowance.size >= size else allowance.text(units)
    else:
        title, text = "Greatest height" if whole else "Greatest drop", allowance.text(units)
    if allowance.limited_by:
        why = f"Limited by {allowance.limited_by}."
    elif option.fall == fall:
        why = "Its whole height may be felled."
    else:
        why = "The readings cannot vouch for more." if option.fall else "Nothing this large has been measured."
    if whole and option.fall and option.fall != fall and allowance.column != "mass_kg":
        why += " Take the top down first."
    return title, text if option.fall else "None" if allowance.limited_by else "Unknown", why


def struck_text(names: Sequence[str]) -> str:
    """Of the receptors in a tower's way."""
    if not names:
        return ""
    who = f"{names[0]} and {len(names) - 1:,} more lie" if len(names) > 1 else f"{names[0]} lies"
    return f"{who} in the path of the fall, where vibration is not the only danger."


def unfounded(forecast: Forecast) -> bool:
    """Whether the forecast can carry no pass, and so no chance of exceeding or limit line either."""
    return bool(forecast.screening or forecast.leap.max(initial=0) > LONGEST_LEAP)


def scale_text(model: Model, forecast: Forecast) -> str:
    """How far the forecast reaches beyond its readings, and what follows from that."""
    if not len(model.readings):
        if model.screening:
            return "An unverified screening estimate, from a published collapse formula. It never gives a pass."
        return "The forecast rests on your own site constants, with no reading to check them."
    if (leap := float(forecast.leap.max(initial=0))) <= 1:
        return "This collapse has no more energy than the largest that was measured."
    stated = f"This collapse has {times_text(leap)} the energy of the largest fall measured"
    if leap > LONGEST_LEAP:
        return (
            f"{stated}, so the figures follow the physical law as a rough guide only. A pass needs records of a fall "
            f"with at least 1/{LONGEST_LEAP:g} of its energy."
        )
    band = " and the limits of the lowest frequency band apply" if leap > LIKE_SCALE else ""
    return f"{stated}, so the bound is widened{band}."


def impact_text(ground: str, chosen: Impact, on_concrete: Impact) -> str:
    share = chosen.force_n / on_concrete.force_n
    if share == 1:
        return "On bare concrete the force is near its greatest. Choose a cushion to see it fall."
    return f"{ground}: the peak force is {figure(float(f'{100 * share:.2g}'))} % of that on bare concrete."
