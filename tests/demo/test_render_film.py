from itertools import pairwise

import av
import cv2
import numpy as np
import pytest

from streamseg.demo.encode import write_video
from streamseg.demo.film import Clip, Film, View
from streamseg.demo.samples import FILM
from streamseg.demo.scene import Scene, crossing
from streamseg.errors import StreamsegError

SMALL = (160, 90)
CAMERA = Scene("street", SMALL, duration_s=5, actors=[crossing("blue-van", 1, 3, 0.7)])


def clip(backdrop, **options):
    return Clip(Scene(backdrop, duration_s=1), **options)


def test_the_sample_film_jumps_at_its_cuts_and_nowhere_else():
    small = [cv2.resize(f.image, SMALL, interpolation=cv2.INTER_AREA) for f in FILM.frames()]
    jumps = [n for n, pair in enumerate(pairwise(small), 1) if cv2.absdiff(*pair).mean() > 20]
    assert jumps == FILM.cuts
    assert (len(small), len(FILM.cuts), len(FILM.dissolves)) == (FILM.frame_count, 4, 1)


def test_exactly_the_frames_of_a_dissolve_are_blended():
    film = Film([clip("beach"), clip("night", dissolve_s=0.4)], SMALL, fps=10, noise=0)
    assert (film.cuts, film.dissolves, film.frame_count) == ([], [(6, 9)], 16)
    means = np.array([frame.image.mean() for frame in film.frames()])
    share = (means - means[0]) / (means[-1] - means[0])
    assert share == pytest.approx([0] * 6 + [0.2, 0.4, 0.6, 0.8] + [1] * 6, abs=0.002)


def test_a_pan_slides_the_picture():
    pan = clip("snow", start=View(0.25, zoom=2), end=View(0.5, zoom=2))
    first, *_, last = Film([pan], SMALL, noise=0).frames()
    assert np.array_equal(first.image[:, 80:], last.image[:, :80])


def test_a_dissolve_cannot_swallow_a_clip():
    with pytest.raises(ValueError, match="no frame outside a dissolve"):
        Film([clip("beach"), clip("night", dissolve_s=1)])


def test_a_scene_is_encoded_like_a_camera(tmp_path):
    path = tmp_path / "camera.mp4"
    write_video(CAMERA, path)
    with av.open(path) as container:
        frames = list(container.decode(video=0))
        assert not container.streams.video[0].codec_context.has_b_frames
    assert [frame.time for frame in frames if frame.key_frame] == [0, 2, 4]
    for frame, truth in zip(frames, CAMERA.frames(), strict=True):
        assert cv2.absdiff(frame.to_ndarray(format="bgr24"), truth.image).mean() < 8
    assert list(tmp_path.iterdir()) == [path]


def test_an_unfinished_file_is_never_seen(tmp_path):
    path = tmp_path / "camera.mp4"

    class Interrupted(Scene):
        def frames(self):
            yield from super().frames()
            assert not path.exists()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_video(Interrupted("yard", SMALL, duration_s=3), path)
    assert not list(tmp_path.iterdir())


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(StreamsegError, match=r"camera\.mp4.*cannot be written"):
        write_video(CAMERA, tmp_path / "missing" / "camera.mp4")
