"""A fade out, the blank pictures after it and the fade in, taken as one transition."""

from collections.abc import Sequence

from streamseg.events import Transition
from streamseg.shots.criterion import Criterion
from streamseg.shots.distances import RELIT, block_distance, histogram_distance, relighting
from streamseg.shots.sample import CENTRE, Boundary, Sample, mean_change

MAX_FADE_IN_S = 2.0
"""A slower fade is still found, but its extent stops here."""

_VISIBLE_CONTRAST = 4.5
"""Grey levels. Well above blank, so that a picture flickering around that limit fades once."""

_DIP = 0.33
"""A fade has all but hidden a picture that is left with this share of its contrast."""

_OWN_SHOT_S = 1.0
"""Blank pictures that are cut to, and last this long, are a shot."""

_INTERRUPTION_S = 1.0
"""A picture that returns within this time was only hidden by a flash or a dropout."""

_SAME_STRUCTURE, _SAME_COLOURS = 0.38, 0.12
"""Block and histogram distances; a picture within either has returned."""

_JUMP_LEVELS = 40.0
"""The mean change of a cut from black to white is 73 grey levels; that of a fade is far less."""

_PLAIN_PICTURE_LEVELS = 10.0
"""A step this large out of the blank shows something, even if it is a plain colour."""

_PACE_S = 0.12
"""A fade's pace is measured over at least this long, to see past noise and repeated frames."""


def find_dip(samples: Sequence[Sample], first: int) -> Sample | None:
    """The depth of a quick fade among `samples[first:]`, if the last sample has come out of it."""
    last = samples[-1]
    i = min(range(first, len(samples)), key=lambda j: samples[j].contrast)
    dip = samples[i]
    if dip.contrast >= _DIP * last.contrast or i == 0 or dip.blank:
        return None
    shown = max(samples[:i], key=lambda sample: sample.contrast)
    sides = (samples[i - 1], shown), (samples[i + 1], last)
    if dip.contrast >= _DIP * shown.contrast or any(s.blank for s in samples[i - 1 :]):
        return None
    # A brief dull shot has no slope down to it, and a blurred pan no change of brightness.
    sloped = any(1.2 * dip.contrast < near.contrast < 0.85 * far.contrast for near, far in sides)
    level, *ends = (float(s.thumbnail[0][CENTRE].mean()) - 16 for s in (dip, shown, last))
    dark, light = level < 2 * _DIP * min(ends), 219 - level < 2 * _DIP * (219 - max(ends))
    deepest = samples[i - 1].contrast >= dip.contrast
    return dip if deepest and sloped and (dark or light) else None


def ramp_end(blank: Sample, samples: Sequence[Sample]) -> int:
    """The position in `samples`, which lead away from `blank`, of the first one fully shown."""
    levels = [mean_change(blank.thumbnail, sample.thumbnail) for sample in samples]
    times = [abs(sample.offset_s - blank.offset_s) for sample in samples]
    for i, (level, time_s) in enumerate(zip(levels, times, strict=True)):
        ahead = next((j for j in range(i + 1, len(times)) if times[j] - time_s >= _PACE_S), -1)
        # The ramp is over where it rises at under a quarter of its pace so far.
        if (levels[ahead] - level) * time_s <= 0.25 * level * (times[ahead] - time_s):
            return i
    return len(samples) - 1


def _shows(sample: Sample, blank: Sample) -> bool:
    return (
        sample.contrast >= _VISIBLE_CONTRAST
        or mean_change(sample.thumbnail, blank.thumbnail) >= _PLAIN_PICTURE_LEVELS
    )


def _returns(before: Sample, shown: Sequence[Sample]) -> bool:
    """Whether the picture from before a gap is soon there again."""
    soon = [s for s in shown if s.offset_s - before.offset_s < _INTERRUPTION_S]
    if not soon:
        return False
    closest = min(soon, key=lambda s: mean_change(before.thumbnail, s.thumbnail))
    return (
        block_distance(before, closest) < _SAME_STRUCTURE
        or histogram_distance(before, closest) < _SAME_COLOURS
        or relighting(before, closest) > RELIT
    )


class Gap:
    """From the first blank picture until the picture after it is fully shown."""

    def __init__(self, shown: Sequence[Sample], blank: Sample, criterion: Criterion) -> None:
        """`shown` are the pictures that led up to `blank`; none at the start of a video."""
        self._criterion = criterion
        self._first_blank = self._last_blank = self._latest = blank
        self._first_frame = blank.index
        self._cut_to = self._cut_from = True
        self.before: Sample | None = None
        """The last picture before the fade out."""
        self.returned: Sample | None = None
        """The first visible picture after the blank ones, where the next shot starts."""
        if shown and not shown[-1].blank:
            steps_back = ramp_end(blank, shown[::-1])
            before = shown[-1 - steps_back]
            # A night camera's picture drifts in and out of blank with no scene being lost.
            self.before = before if _shows(before, blank) else None
            if steps_back:
                self._first_frame, self._cut_to = shown[-steps_back].index, False

    def hides(self, sample: Sample) -> bool:
        """Take the next sample, and say whether it still shows nothing."""
        previous, self._latest = self._latest, sample
        if sample.blank and sample.step < _JUMP_LEVELS:
            self._last_blank = sample
        elif _shows(sample, previous):
            self.returned = sample
            self._cut_from = previous.blank
            self._last_blank = previous if previous.blank else self._last_blank
        return self.returned is None

    def cut_to_blank(self, now_s: float) -> list[Boundary]:
        """The cut into the blank pictures, once they have lasted long enough to be a shot."""
        blank = self._first_blank
        until_s = self.returned.offset_s if self.returned else now_s
        if not (self.before and self._cut_to and until_s - blank.offset_s >= _OWN_SHOT_S):
            return []
        before, self.before = self.before, None
        return self._cut(before, blank)

    def close(self, shown: Sequence[Sample]) -> tuple[list[Boundary], Sample]:
        """The boundary, if any, and the first picture fully shown. `shown` begins at `returned`."""
        steps = ramp_end(self._last_blank, shown)
        start, after = shown[0], shown[steps]
        if self.before is None:
            # A video's opening fade is no boundary, nor is a fade in from a blank shot.
            lasted = start.offset_s - self._first_blank.offset_s >= _OWN_SHOT_S
            abrupt = self._cut_from and not steps
            return self._cut(self._last_blank, start) if abrupt and lasted else [], after
        if _returns(self.before, shown) or not self._criterion.separates(self.before, after):
            return [], after
        last_frame = max(after.index - 1, start.index)
        confidence = min(0.5 + block_distance(self.before, after), 1.0)
        return [
            Boundary(start, Transition.of("fade", self._first_frame, last_frame, confidence))
        ], after

    def _cut(self, old: Sample, new: Sample) -> list[Boundary]:
        if not self._criterion.separates(old, new):
            return []
        return [Boundary(new, Transition.of("cut", new.index, new.index, 1.0))]
