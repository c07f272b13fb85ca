"""Moving averages that behave the same at any frame rate."""

import math


def rate(step_s: float, time_constant_s: float) -> float:
    """The weight of a new sample that comes `step_s` after the last."""
    return -math.expm1(-step_s / time_constant_s)
