"""Rendered footage with the troubles of real cameras, and a detector's results on it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from streamseg.arrays import Image, Mask, Planes
from streamseg.demo.scene import Actor, Scene
from streamseg.motion.foreground.detector import ForegroundDetector
from streamseg.motion.foreground.settings import ForegroundSettings
from streamseg.video.picture import Picture

SIZE = WIDTH, HEIGHT = 320, 180

Effect = Callable[[Image, Mask, float], tuple[Image, Mask]]
"""From a picture, its truth and its time to the altered picture and truth."""


def scene(*actors: Actor, seconds: float, backdrop: str = "street", **options) -> Scene:
    return Scene(backdrop, SIZE, duration_s=seconds, actors=actors, **options)


def film(footage: Scene, *effects: Effect) -> Iterator[tuple[Planes, Mask, float]]:
    for frame in footage.frames():
        image, truth = frame.image, frame.mask
        for effect in effects:
            image, truth = effect(image, truth, frame.offset_s)
        planes = Picture.from_bgr(image).shrunk(150_000)
        yield planes, cv2.resize(truth, planes.shape[:0:-1]), frame.offset_s


@dataclass
class Results:
    """One row for each frame."""

    offsets_s: np.ndarray
    masks: np.ndarray
    truths: np.ndarray
    settled: np.ndarray

    def between(self, start_s: float, end_s: float = np.inf) -> "Results":
        chosen = (start_s <= self.offsets_s) & (self.offsets_s < end_s)
        assert chosen.any()
        return Results(*(column[chosen] for column in vars(self).values()))

    @property
    def f_measure(self) -> float:
        return 2 * (self.masks & self.truths).sum() / (self.masks.sum() + self.truths.sum())

    @property
    def recall(self) -> float:
        return (self.masks & self.truths).sum() / self.truths.sum()

    @property
    def stray_frames(self) -> int:
        """Those with foreground more than 6 px from any object's convex hull.

        The hull, because the shade between a car's wheels is meant to join the car.
        """
        count = 0
        for mask, truth in zip(self.masks, self.truths.astype(np.uint8), strict=True):
            for contour in cv2.findContours(truth, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
                cv2.fillConvexPoly(truth, cv2.convexHull(contour), 1)
            count += bool(mask[cv2.dilate(truth, np.ones((13, 13), np.uint8)) == 0].any())
        return count


def watch(footage: Scene, *effects: Effect, ignore: Mask | None = None, **settings) -> Results:
    detector = ForegroundDetector(ForegroundSettings(**settings), ignore)
    rows = []
    for planes, truth, offset_s in film(footage, *effects):
        found = detector.process(planes, offset_s)
        rows.append((offset_s, found.mask > 0, truth > 127, found.settled))
    return Results(*map(np.array, zip(*rows, strict=True)))


def during(start_s: float, end_s: float, effect: Effect) -> Effect:
    return lambda image, truth, t: (
        effect(image, truth, t) if start_s <= t < end_s else (image, truth)
    )


def _chance(time_s: float) -> np.random.Generator:
    return np.random.default_rng(round(time_s * 1000))


def _grid() -> tuple[np.ndarray, np.ndarray]:
    y, x = np.indices((HEIGHT, WIDTH), np.float32)
    return x, y


def _lit(image: Image, gain: np.ndarray) -> Image:
    return cv2.multiply(image, cv2.merge([gain.astype(np.float32)] * 3), dtype=cv2.CV_8U)


def _moved(image: Image, truth: Mask, x: float, y: float, degrees: float = 0) -> tuple[Image, Mask]:
    matrix = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), degrees, 1)
    matrix[:, 2] += x, y
    moved = cv2.warpAffine(image, matrix, SIZE, borderMode=cv2.BORDER_REFLECT)
    return moved, cv2.warpAffine(truth, matrix, SIZE)


def shake(image, truth, time_s):
    return _moved(image, truth, *_chance(time_s).uniform(-1, 1, 3) * (5, 5, 0.2))


def knock(image, truth, time_s):
    return _moved(image, truth, 9, -6)


def pan(start_s: float, end_s: float, px_per_s: float) -> Effect:
    return lambda image, truth, t: _moved(
        image, truth, px_per_s * (np.clip(t, start_s, end_s) - start_s), 0
    )


def cut_to(backdrop: str) -> Effect:
    other = scene(seconds=1, backdrop=backdrop)
    return lambda image, truth, t: (other.frame(round(t * 100)).image, np.zeros_like(truth))


def _texture(cell: tuple[int, int], dark: tuple, light: tuple) -> Image:
    blots = np.random.default_rng(0).random((HEIGHT // cell[1], WIDTH // cell[0]), np.float32)
    share = cv2.resize(blots, SIZE, interpolation=cv2.INTER_CUBIC).clip(0, 1)[..., None]
    return (dark + share * np.subtract(light, dark)).astype(np.uint8)


_LEAVES = _texture((3, 3), (10, 50, 20), (150, 220, 170))
_WAVES = _texture((10, 3), (90, 60, 30), (190, 160, 120))


def foliage(image, truth, time_s):
    """Leaves behind the actors in the left half, swaying in gusts."""
    x, y = _grid()
    gust = 2 + np.sin(time_s)
    sway = np.float32(gust) * np.sin(5 * time_s + x / 23 + y / 17)
    leaves = cv2.remap(_LEAVES, x + sway, y + sway / 2, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT)
    return cv2.copyTo(leaves, ((truth == 0) & (x < WIDTH / 2)).view(np.uint8), image), truth


def water(image, truth, time_s):
    """Waves that run down the lower half, behind the actors."""
    x, y = _grid()
    flow = x + 4 * np.sin(2 * time_s + y / 5), y - 9 * time_s
    waves = cv2.remap(_WAVES, *flow, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
    return cv2.copyTo(waves, ((truth == 0) & (y > HEIGHT / 2)).view(np.uint8), image), truth


def fountain(image, truth, time_s):
    """Dense white spray that is new in every frame."""
    for x, y in _chance(time_s).normal((240, 110), (8, 14), (60, 2)).astype(int).tolist():
        cv2.circle(image, (x, y), 2, (240, 240, 240), -1, cv2.LINE_AA)
    return image, truth


def clouds(image, truth, time_s):
    x, y = _grid()
    shade = np.clip(1.5 * np.sin((x + y) / 90 - 0.8 * time_s), 0, 1)
    return _lit(image, 1 - 0.45 * shade), truth


def lamp(image, truth, time_s):
    """Light that doubles the brightness in one place and fades away from it."""
    x, y = _grid()
    return _lit(image, 1 + np.exp(-((x - 110) ** 2 + (y - 120) ** 2) / 60**2)), truth


def infrared(image, truth, time_s):
    """Grey, with plants bright and the corners dark."""
    x, y = _grid()
    grey = cv2.transform(image, np.array([[-0.7, 1.5, 0.1]] * 3))
    return _lit(grey, 1.2 - np.hypot(x - WIDTH / 2, y - HEIGHT / 2) / 300), truth


def rain(image, truth, time_s):
    streaks = image.copy()
    for x, y in _chance(time_s).integers(0, SIZE, (120, 2)).tolist():
        cv2.line(streaks, (x, y), (x + 3, y + 14), (230, 230, 230), 1, cv2.LINE_AA)
    return cv2.addWeighted(image, 0.6, streaks, 0.4, 0), truth


def insects(image, truth, time_s):
    """Two glaring dots near the lens, each far from where it was a frame before."""
    for phase in (0, 2):
        turn = 2.5 * time_s + phase
        place = round(160 + 130 * np.cos(turn)), round(90 + 70 * np.sin(turn))
        cv2.circle(image, place, 3, (255, 255, 255), -1, cv2.LINE_AA)
    return image, truth


def keyframe_pulse(image, truth, time_s):
    """Detail decays for two seconds and returns at once, with a step in brightness."""
    decay = time_s % 2 / 2
    coarse = cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 15])[1], 1)
    return cv2.addWeighted(image, 1 - decay, coarse, decay, -4 * decay), truth
