import numpy as np

from streamseg import Frame
from streamseg.motion.crops import BestCrops


def test_a_track_keeps_a_crop_from_before_a_cut_however_good_the_later_ones():
    crops, image = BestCrops(), np.zeros((40, 40, 3), np.uint8)
    for index in range(6):
        crops.offer(
            Frame.from_bgr(image, index=index, fps=1), image[..., 0], (5, 5, 9, 9), 2**index
        )
    assert [[crop.frame for crop in crops.until(last)] for last in (5, 1)] == [[5, 4, 3], [0]]
