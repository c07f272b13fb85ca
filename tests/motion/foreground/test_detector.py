"""What the detector promises, whichever model it runs."""

import math
import tracemalloc

import numpy as np
import pytest

from streamseg.demo.scene import crossing
from streamseg.motion.foreground.average import MEMORY_S
from streamseg.motion.foreground.detector import ForegroundDetector
from streamseg.motion.foreground.settings import ForegroundSettings
from tests.motion.foreground import footage
from tests.motion.foreground.footage import film, scene, watch

WALK = scene(crossing("red-coat", 0.5, 2, y=0.92, height=0.35), seconds=2.5, shadows=False)


@pytest.fixture(params=["adaptive", "average"])
def settings(request):
    return ForegroundSettings(model=request.param)


def flat(luma, height=40, width=60):
    planes = np.full((3, height, width), 128, np.uint8)
    planes[0] = luma
    return planes


def test_finds_a_walker(settings):
    assert watch(WALK, model=settings.model).f_measure > 0.85


def test_shares_no_array_with_its_caller(settings):
    careful, careless = ForegroundDetector(settings), ForegroundDetector(settings)
    for planes, _, offset_s in film(WALK, footage.during(1, 2, footage.shake)):
        copy = planes.copy()
        expected, found = careful.process(planes, offset_s), careless.process(copy, offset_s)
        assert np.array_equal(copy, planes)
        assert np.array_equal(found.mask, expected.mask)
        assert set(np.unique(found.mask)) <= {0, 255}
        copy[:] = found.mask[:] = careless.background[:] = 77


def test_the_background_is_the_scene_without_the_walker(settings):
    detector = ForegroundDetector(settings)
    frames = list(film(WALK))
    for planes, _, offset_s in frames[:16]:
        detector.process(planes, offset_s)
    (empty, _, _), (_, walker, _) = frames[0], frames[15]
    assert np.abs(detector.background.astype(int) - empty)[:, walker > 0].mean() < 5


@pytest.mark.parametrize("fps", [1, 7, 60])
def test_the_average_forgets_by_the_clock(fps):
    detector = ForegroundDetector(ForegroundSettings(model="average"))
    detector.process(flat(100), 0)
    for index in range(1, 3 * fps + 1):
        detector.process(flat(120), index / fps)
    assert (detector.background[0] == round(120 - 20 * math.exp(-3 / MEMORY_S))).all()


def test_sensitivity_decides_on_a_faint_object(settings):
    def found(sensitivity):
        detector = ForegroundDetector(settings.model_copy(update={"sensitivity": sensitivity}))
        planes = flat(60, 120, 160)
        detector.process(planes, 0)
        planes[0, 40:70, 40:60] += 18
        return detector.process(planes, 0.2).mask.any()

    assert found(1)
    assert not found(0)


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (2, 2), (3, 50), (51, 3), (37, 53)])
def test_tiny_and_odd_sizes(settings, shape):
    chance = np.random.default_rng(0)
    detector = ForegroundDetector(settings)
    for index in range(30):
        if index % 10 == 0:
            planes = chance.integers(0, 256, (3, *shape), np.uint8)
        mask = detector.process(np.roll(planes, index // 3, axis=2), index / 5).mask
        assert (mask.shape, mask.dtype) == (shape, np.uint8)
        assert detector.background.shape == planes.shape


def test_black_white_and_wholly_ignored_pictures(settings):
    for ignore in (None, np.full((40, 60), 255, np.uint8)):
        detector = ForegroundDetector(settings, ignore)
        for index, luma in enumerate([0, 0, 255, 255, 16, 235, 0]):
            assert not detector.process(flat(luma), index).mask.any()


def test_a_long_gap_absorbs_no_one():
    detector = ForegroundDetector(ForegroundSettings())
    frames = list(film(WALK))[:16]
    for planes, _, offset_s in frames:
        detector.process(planes, offset_s)
    planes, truth, _ = frames[-1]
    for offset_s in (600, 600.2, 600.4):
        assert detector.process(planes, offset_s).mask[truth > 0].mean() > 240


def test_takes_read_only_and_strided_planes(settings):
    planes = flat(100, 40, 120)[..., ::2]
    planes.flags.writeable = False
    assert ForegroundDetector(settings).process(planes, 0).settled


def test_refuses_planes_of_another_shape_or_type(settings):
    detector = ForegroundDetector(settings)
    with pytest.raises(ValueError, match="before the first frame"):
        _ = detector.background
    detector.process(flat(100), 0)
    for planes in (flat(100, width=61), flat(100)[0], flat(100).astype(float)):
        with pytest.raises(ValueError, match=r"expected uint8 planes of shape \(3, 40, 60\)"):
            detector.process(planes, 1)
    with pytest.raises(ValueError, match=r"\(3, 5, 5\)"):
        ForegroundDetector(settings, np.zeros((5, 5), np.uint8)).process(flat(100), 0)


def test_state_is_small(settings):
    frames = list(film(WALK))

    def run():
        detector = ForegroundDetector(settings)
        for planes, _, offset_s in frames:
            detector.process(planes, offset_s)
        return detector

    run()  # loads the kernels
    tracemalloc.start()
    _kept = run()
    size, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert size < 3.5e6
