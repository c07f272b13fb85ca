from types import SimpleNamespace

import cv2
import pytest

from tests.support.programs import ffmpeg
from tests.video.film import FAST_H264, FPS, render


@pytest.fixture(scope="session")
def film(tmp_path_factory):
    """The small film: its `images`, a `folder` of them as 1.bmp and so on, and an MP4's `path`."""
    folder, images = tmp_path_factory.mktemp("pictures"), render()
    for number, image in enumerate(images, 1):
        cv2.imwrite(str(folder / f"{number}.bmp"), image)
    path = tmp_path_factory.mktemp("film") / "film.mp4"
    options = f"{FAST_H264} -crf 10 -pix_fmt yuv420p"
    ffmpeg("-r", str(FPS), "-i", folder / "%d.bmp", *options.split(), path)
    return SimpleNamespace(images=images, folder=folder, path=path)
