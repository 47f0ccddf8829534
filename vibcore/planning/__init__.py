"""The decisions that a forecast supports: how much to fire, where, and where to monitor."""

from vibcore.planning.allowance import Allowance, chance_of_any, largest_size, stand_off
from vibcore.planning.charge_map import ChargeMap, charge_map
from vibcore.planning.monitoring import monitor_next
from vibcore.planning.saved import against_readings, compare_plans, make_plan, plan_shots

__all__ = [
    "Allowance",
    "ChargeMap",
    "against_readings",
    "chance_of_any",
    "charge_map",
    "compare_plans",
    "largest_size",
    "make_plan",
    "monitor_next",
    "plan_shots",
    "stand_off",
]
