import numpy as np
import pytest

from streamseg.appearance.colour import describe_track
from streamseg.cluster.settings import ClusterSettings

RED, BLUE, GREEN = (40, 40, 200), (190, 70, 30), (40, 180, 40)


def figure(top, bottom, background, light=1.0):
    image, mask = np.full((60, 40, 3), background, float), np.zeros((60, 40), np.uint8)
    image[6:30, 10:30], image[30:54, 10:30], mask[6:54, 10:30] = top, bottom, 255
    return (image * light).astype(np.uint8), mask


def distance(first, second):
    return np.linalg.norm(describe_track([first]) - describe_track([second]))


def test_only_the_masked_colours_and_their_order_count():
    assert distance(figure(RED, BLUE, GREEN), figure(RED, BLUE, 128)) == pytest.approx(0)
    assert distance(figure(RED, BLUE, GREEN), figure(BLUE, RED, GREEN)) > 1.3


def test_dimmer_light_stays_within_the_default_radius():
    assert distance(figure(RED, BLUE, 0), figure(RED, BLUE, 0, 0.7)) < ClusterSettings().radius


@pytest.mark.parametrize("mask", [None, np.zeros((1, 1), np.uint8), np.full((1, 1), 255, np.uint8)])
def test_any_crop_gives_a_unit_vector(mask):
    vector = describe_track([(np.zeros((1, 1, 3), np.uint8), mask)])
    assert np.linalg.norm(vector) == pytest.approx(1)
