"""Drawing the areas that an operator gives in fractions of the picture."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from streamseg.arrays import Plane
from streamseg.settings import Polygon


def fill_polygons(
    plane: Plane, polygons: Iterable[Polygon], value: int, view: ArrayLike = (0, 0, 1, 1)
) -> None:
    """Fill every pixel that a polygon touches. The plane shows the box `view` of the picture."""
    left, top, width, height = np.asarray(view)
    scale = plane.shape[1] / width, plane.shape[0] / height
    for polygon in polygons:  # one at a time: filled together, their overlaps would cancel
        points = [np.floor(np.subtract(polygon, (left, top)) * scale).astype(np.int32)]
        cv2.fillPoly(plane, points, (value,))
        cv2.polylines(plane, points, True, (value,), thickness=2)
