"""The one type that passes from a reader to the analysis."""

from dataclasses import dataclass, replace
from datetime import datetime

from streamseg.arrays import Image, Planes
from streamseg.run import Moment
from streamseg.settings import Polygon
from streamseg.video.picture import Picture
from streamseg.video.settings import VideoSettings

_DEFAULT_PIXELS: int = VideoSettings.model_fields["analysis_pixels"].default


@dataclass(slots=True)
class Frame:
    index: int
    """From 0, in display order. An overloaded camera worker leaves gaps."""
    offset_s: float
    """Since the first frame; always increasing."""
    duration_s: float
    """How long the frame is expected to show."""
    picture: Picture
    time: datetime | None = None
    """UTC, where the source has a date."""
    analysis_pixels: int = _DEFAULT_PIXELS
    _planes: Planes | None = None

    @classmethod
    def from_bgr(
        cls, image: Image, *, index: int, fps: float, time: datetime | None = None
    ) -> "Frame":
        """Wrap frame number `index` of a constant-rate video that something else decoded."""
        return cls(index, index / fps, 1 / fps, Picture.from_bgr(image), time)

    def hiding(self, areas: tuple[Polygon, ...]) -> "Frame":
        return replace(self, picture=replace(self.picture, hidden=areas), _planes=None)

    @property
    def moment(self) -> Moment:
        return Moment(self.index, self.offset_s, self.time)

    @property
    def planes(self) -> Planes:
        """The small picture that every stage analyses: made on first use, and never changed."""
        if self._planes is None:
            self._planes = self.picture.shrunk(self.analysis_pixels)
        return self._planes
