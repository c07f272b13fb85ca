"""One followed object: where it is, how it moves and what it looks like."""

import math

from streamseg.arrays import Size
from streamseg.motion.blobs import Blob
from streamseg.motion.smoothing import rate
from streamseg.motion.template import new_template

VELOCITY_S = 0.35
"""Time constant of the velocity: about one stride, so that swinging limbs average out."""

SIZE_S = 0.25
"""Time constant of the size, while the blob agrees with it."""

DOUBTED_SIZE_S = 0.8
"""The same while it does not: the object is probably half hidden, or touching another."""

SIZE_TOLERANCE = 0.25
"""How far a blob's side may be from the track's and agree, as a share of the longer side."""

YOUNG_S = 0.5
"""Until this age the size is not yet known, and follows the blob."""


class Track:
    """Lengths are pixels of the mask; `x` and `y` are the centre."""

    def __init__(self, blob: Blob, offset_s: float) -> None:
        self.x, self.y = blob.centre
        self.width, self.height = float(blob.width), float(blob.height)
        self.outline = self.width, self.height
        """Its size when it was last in one piece."""
        self.area = blob.area
        self.vx = self.vy = 0.0
        self.first_box = blob
        self.born_s = self.seen_s = offset_s
        self.sightings = 1
        self.template = new_template()
        self.confirmed = False
        self.alone = True
        """At the last sighting it shared its blob with no other track."""
        self.whole = False
        """It was also clear of the picture's edge, and of its usual size."""
        self.reshaped = False
        """It has just split or merged, so its old size says nothing."""
        self.kin: Track | None = None
        """The track beside which it appeared, until the two part."""
        self.shared_s = 0.0
        """For how long it has not been alone."""

    @property
    def box(self) -> Blob:
        x, y, across, down = self.x, self.y, self.width / 2, self.height / 2
        return Blob(x - across, y - down, x + across, y + down, self.area)

    @property
    def place(self) -> tuple[float, float, float, float]:
        return self.x, self.y, self.width, self.height

    @property
    def size(self) -> float:
        return math.sqrt(self.width * self.height)

    def predict(self, step_s: float) -> None:
        self.x += self.vx * step_s
        self.y += self.vy * step_s

    def absorb(self, part: "Track") -> None:
        whole = self.box.joined(part.box)
        self.x, self.y = whole.centre
        self.width, self.height, self.area = whole.width, whole.height, whole.area
        self.outline = self.width, self.height

    def see_alone(self, blob: Blob, offset_s: float, picture: Size) -> None:
        step_s = offset_s - self.seen_s
        at_edge = min(blob.left, blob.top, picture[0] - blob.right, picture[1] - blob.bottom) <= 0
        follow = at_edge or self.reshaped or offset_s - self.born_s < YOUNG_S
        slack = math.inf if follow else SIZE_TOLERANCE * max(self.width, self.height)
        x, width, fits_across = _fit(self.x, self.width, blob.left, blob.right, slack, step_s)
        y, height, fits_down = _fit(self.y, self.height, blob.top, blob.bottom, slack, step_s)
        if blob.pieces > 1:  # pieces that drift apart must not take the box with them
            width, height = min(width, self.outline[0]), min(height, self.outline[1])
        else:
            self.outline = width, height
        self.width, self.height = width, height
        self.area += (blob.area - self.area) * (1 if follow else rate(step_s, DOUBTED_SIZE_S))
        self.alone, self.whole = True, fits_across and fits_down and not at_edge
        self.shared_s = 0.0
        self._move(x, y, offset_s, 0.0 if self.reshaped else 1.0)
        self.reshaped = False

    def see_shared(self, x: float, y: float, offset_s: float, trust: float) -> None:
        self.alone = self.whole = False
        self.shared_s += offset_s - self.seen_s
        self._move(x, y, offset_s, trust)

    def _move(self, x: float, y: float, offset_s: float, trust: float) -> None:
        step_s = offset_s - self.seen_s
        gain = trust * max(rate(step_s, VELOCITY_S), self.alone / self.sightings) / step_s
        self.vx += (x - self.x) * gain
        self.vy += (y - self.y) * gain
        self.x, self.y, self.seen_s = x, y, offset_s
        self.sightings += 1


def _fit(
    centre: float, length: float, low: float, high: float, slack: float, step_s: float
) -> tuple[float, float, bool]:
    """Along one axis: the new centre and length, and whether the blob's length agreed."""
    measured = high - low
    if slack == math.inf:
        return (low + high) / 2, float(measured), True
    if abs(measured - length) <= slack:
        return (low + high) / 2, length + (measured - length) * rate(step_s, SIZE_S), True
    # One edge is wrong. Believe the one that is nearer to where it was expected.
    low_is_right = abs(low - (centre - length / 2)) < abs(high - (centre + length / 2))
    length += (measured - length) * rate(step_s, DOUBTED_SIZE_S)
    return low + length / 2 if low_is_right else high - length / 2, length, False
