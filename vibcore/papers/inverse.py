"""The WNMF paper's inverse uses, beside the planner's answers: the charge for a PPV, and the reach of a PPV."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from vibcore.arrays import Floats
from vibcore.errors import InputError
from vibcore.limits import get_limit, permit_id
from vibcore.models import Model
from vibcore.models.published import FEWEST_ROWS, MOST_ROWS_TO_CHOOSE_ON, Data, guarded, parameters, wnmf_learner
from vibcore.papers.fill import fill, range_columns
from vibcore.planning import stand_off
from vibcore.planning.allowance import allowed_sizes
from vibcore.scenario import Shot, forecast_at, opening_shots, typical_shot
from vibcore.site import Site

_MOVE_WITH_DISTANCE = ("rise_m", "station_latitude", "station_longitude")


@dataclass(frozen=True)
class Answers:
    """WNMF's are its best guesses. The planner's hold with the site's confidence, so only they may be acted on."""

    ppv_mm_s: float
    distance_m: float
    size_column: str
    size: float
    """The charge or mass whose reach is given."""
    wnmf_size: float
    planner_size: float
    wnmf_reach_m: float
    planner_reach_m: float
    chance_at_wnmf_size: float
    """That the level is exceeded if WNMF's size is used, by the deciding model."""
    filled_size: list[float]
    filled_reach_m: list[float]
    """The same two questions put to the gap filler: its estimate, low and high."""


def answers(
    model: Model, site: Site, shot: Shot, where: pd.DataFrame | float, ppv_mm_s: float, seed: int = 0
) -> Answers:
    """`where` is one row of the receptors or, as for a site without positions, a distance in metres."""
    data = Data.of(model, "ppv_mm_s", positions=True).sample(MOST_ROWS_TO_CHOOSE_ON, seed)
    if len(data) < FEWEST_ROWS or not 0 < ppv_mm_s < np.inf:
        raise InputError(f"The inverse uses need {FEWEST_ROWS} measured readings or more, and a PPV above 0.")
    if isinstance(where, pd.DataFrame) and shot.longitude == shot.latitude == 0:
        raise InputError(f"The site holds no position for the {model.source.name}, so give a distance, not a receptor.")
    if not isinstance(where, pd.DataFrame) and not 0 < where < np.inf:
        raise InputError("The distance must be above 0.")
    sizes = {column: shot.size(column) for column in model.source.columns}
    if isinstance(where, pd.DataFrame):
        forecast = forecast_at(model, site, [shot], where)
    else:
        forecast = model.predict(pd.DataFrame({**sizes, "distance_m": [where]}))
    given = parameters(model.source, forecast.paths, forecast.paths.log_size) | {"ppv_mm_s": np.array([ppv_mm_s])}
    column, limit = model.source.columns[0], get_limit(permit_id(ppv_mm_s))
    size, distance_m = _completed(data, column, given, seed), float(given["distance_m"][0])
    allowed, _ = allowed_sizes(forecast, [[limit]], site.settings.confidence, sizes[column], column)
    outward = {name: value for name, value in given.items() if name not in _MOVE_WITH_DISTANCE}
    row = sizes | {"distance_m": distance_m, "ppv_mm_s": ppv_mm_s}
    return Answers(
        ppv_mm_s,
        distance_m,
        column,
        sizes[column],
        size,
        float(allowed[0]),
        _completed(data, "distance_m", outward, seed),
        stand_off(model, site, shot, limit),
        float(forecast.scaled(size / sizes[column]).ppv.chance_above(ppv_mm_s)[0]),
        _filled(data, column, row, seed),
        _filled(data, "distance_m", row, seed),
    )


def _completed(data: Data, column: str, given: dict[str, Floats], seed: int) -> float:
    """The same method with another column hidden, and PPV among the parameters."""
    table = pd.DataFrame(data.matrix, columns=["ppv_mm_s", *data.columns])
    others = [name for name in table.columns if name != column and np.isfinite(given.get(name, np.nan)).all()]
    swapped = Data(table[others].to_numpy(), table[column].to_numpy(), data.blasts, tuple(others))
    predict = wnmf_learner(swapped, seed)(swapped)
    return float(guarded(predict(np.column_stack([given[name] for name in others])), swapped.y)[0])


def _filled(data: Data, column: str, row: dict[str, float], seed: int) -> list[float]:
    table = pd.DataFrame(data.matrix, columns=["ppv_mm_s", *data.columns])[list(row)]
    table.loc[len(table)] = pd.Series(row | {column: np.nan})
    return fill(table, seed).table.iloc[-1].reindex([column, *range_columns(column)]).astype(float).tolist()


def opening_question(site: Site) -> tuple[Shot, float, float]:
    """The site's own shot, and its readings' median distance and PPV. Without positions, the shot may be anywhere."""
    used = site.readings[site.readings["excluded"] == ""]
    shot = replace((opening_shots(site) or [typical_shot(site, 0, 0)])[0], holes=())
    return shot, float(used["distance_m"].median()), float(used["ppv_mm_s"].median())
