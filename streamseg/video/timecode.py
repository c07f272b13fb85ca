"""SMPTE timecode: the labels by which an editor finds a file's frames."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from streamseg.video.address import Address
from streamseg.video.opening import open_video
from streamseg.video.settings import VideoSettings

RATE_TOLERANCE = 0.02
"""A measured rate within this share of a standard one is that one, as in a phone's recording."""

_NTSC = Fraction(1000, 1001)
_LABEL = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.,])(\d{2,3})")


def standard_rate(fps: float) -> Fraction:
    """The whole or NTSC rate that `fps` stands for; failing that, the next whole one up."""
    whole = max(round(fps), 1)
    rates = [Fraction(whole)]
    if whole % 24 == 0 or whole % 30 == 0:
        rates.append(whole * _NTSC)
    nearest = min(rates, key=lambda rate: abs(rate - fps))
    return nearest if abs(nearest - fps) <= RATE_TOLERANCE * fps else Fraction(math.ceil(fps))


@dataclass(frozen=True, slots=True)
class Timecode:
    rate: Fraction
    drop_frame: bool
    start: int = 0
    """The video's first frame, as a count of frames since midnight."""

    @classmethod
    def parse(cls, label: str, fps: float) -> "Timecode":
        """Without a valid label it starts at zero, and drops frames at the rates that can."""
        rate = standard_rate(fps)
        can_drop = rate.denominator > 1 and round(rate) % 30 == 0
        found = _LABEL.fullmatch(label.strip())
        if not found:
            return cls(rate, can_drop)
        blank = cls(rate, can_drop and found[4] != ":")
        minutes = 60 * int(found[1]) + int(found[2])
        labels = (60 * minutes + int(found[3])) * round(rate) + int(found[5])
        return cls(rate, blank.drop_frame, labels - blank._dropped * (minutes - minutes // 10))

    @property
    def day(self) -> int:
        """The frames in 24 hours, after which the labels repeat."""
        return 24 * 6 * self._ten_minutes

    def label(self, count: int) -> str:
        """The label of the frame that comes `count` frames after midnight."""
        base, dropped = round(self.rate), self._dropped
        tens, within = divmod(count % self.day, self._ten_minutes)
        within += dropped * (max(within - dropped, 0) // (60 * base - dropped))
        seconds, frames = divmod(within, base)
        hours, minutes = divmod(10 * tens + seconds // 60, 60)
        return f"{hours:02}:{minutes:02}:{seconds % 60:02}{';' if dropped else ':'}{frames:02}"

    @property
    def _dropped(self) -> int:
        """Labels skipped at the start of each minute but every tenth: 2 at 29.97, 4 at 59.94."""
        return round(self.rate) // 15 if self.drop_frame else 0

    @property
    def _ten_minutes(self) -> int:
        return 600 * round(self.rate) - 9 * self._dropped


def read_timecode(address: Address, settings: VideoSettings, fps: float) -> Timecode:
    """The file's own. QuickTime tags a stream with it; MXF, DV and Matroska tag the container."""
    if not Path(address.secret).is_file():  # numbered pictures
        return Timecode.parse("", fps)
    container, video = open_video(address, settings)
    with container:
        tags = [video.metadata, container.metadata, *(s.metadata for s in container.streams)]
        labels = (text for tag in tags for key, text in tag.items() if key.lower() == "timecode")
        return Timecode.parse(next(labels, ""), fps)
