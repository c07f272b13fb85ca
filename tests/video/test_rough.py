import numpy as np
import pytest

from streamseg import VideoReader
from tests.support.programs import ffmpeg


@pytest.mark.parametrize(
    ("size", "interval", "is_rough"),
    [("1440x810", 30, True), ("1440x810", 61, False), ("640x360", 30, False)],
)
def test_only_large_pictures_with_frequent_keyframes_are_decoded_roughly(
    tmp_path, size, interval, is_rough
):
    path = tmp_path / "v.mp4"
    options = (
        "-frames:v",
        "62",
        "-g",
        str(interval),
        "-sc_threshold",
        "0",
        "-preset",
        "superfast",
        "-crf",
        "32",
    )
    ffmpeg("-f", "lavfi", "-i", f"testsrc2=size={size}", *options, path)
    with VideoReader(path) as exact, VideoReader(path, rough=True) as rough:
        errors = [
            np.abs(a.planes.astype(int) - b.planes).mean()
            for a, b in zip(exact, rough, strict=True)
        ]
    assert errors[0] == errors[interval] == 0
    assert (0 < max(errors) < 2) if is_rough else not any(errors)
