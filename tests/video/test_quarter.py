import numpy as np
import pytest

from streamseg.video.picture import Picture


@pytest.mark.parametrize("padding", [0, 4, 7])
def test_a_plane_shrunk_by_four_is_the_mean_of_its_blocks(padding):
    luma = np.random.default_rng(0).integers(0, 256, (72, 132 + padding), np.uint8)[:, :132]
    luma[:8] = 255
    planes = Picture((luma, luma[::2, ::2], luma[::2, ::2]), (132, 72)).shrunk(18 * 33)
    assert np.abs(planes[0] - luma.reshape(18, 4, 33, 4).mean(axis=(1, 3))).max() <= 1
