"""Turns the settings into the two decisions that depend on them."""

import math
from collections.abc import Mapping, Sequence

from streamseg.shots import weights
from streamseg.shots.distances import DISTANCES
from streamseg.shots.links import Link, cut_evidence, stands_out, swaps_colour
from streamseg.shots.sample import Sample
from streamseg.shots.settings import Distance, ShotSettings

_ADAPTIVE: dict[Distance, tuple[float, float]] = {
    "combined": (0.0, 0.0),  # the fitted weights decide
    "frame": (0.02, 1.3),
    "histogram": (0.15, 2.0),
    "block": (0.3, 0.6),
    "edge": (0.15, 1.0),
}
"""The threshold in a still scene, and its rise per unit of distance between the neighbours."""


def probability(evidence: Mapping[str, float], model: Mapping[str, float]) -> float:
    """Logistic regression."""
    odds = model["bias"] + sum(model[name] * value for name, value in evidence.items())
    return (1 + math.tanh(odds / 2)) / 2


class Criterion:
    def __init__(self, settings: ShotSettings) -> None:
        self._distance = DISTANCES[settings.distance]
        self._fixed = settings.threshold is not None
        self._fitted = settings.distance == "combined" and not self._fixed
        self._floor, self._rise = _ADAPTIVE[settings.distance]
        if settings.threshold is not None:
            self._floor, self._rise = settings.threshold, 0.0

    def cut_confidence(self, samples: Sequence[Sample], i: int) -> float:
        """That `samples[i]` begins a shot; a half or more means that it does."""
        if not self._fixed and not stands_out(samples, i):
            return 0.0
        if self._fitted:
            link = Link.at(samples, i)
            if swaps_colour(link):
                return 1.0
            evidence = cut_evidence(link)
            return probability(evidence, weights.CUT) if evidence else 0.0
        distance = self._distance(samples[i - 1], samples[i])
        if distance < self._floor:
            return 0.0
        link = Link.at(samples, i)
        distance = min(distance, self._distance(*link.closest))
        usual = (self._distance(*link.calm) + self._distance(*link.busy)) / 2
        threshold = self._floor + self._rise * usual
        return distance / (distance + threshold)

    def separates(self, before: Sample, after: Sample) -> bool:
        """Whether the two sides of a gradual transition are far enough apart."""
        return self._fitted or self._distance(before, after) >= self._floor
