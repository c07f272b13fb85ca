"""The footage that `streamseg demo` plays."""

from streamseg.demo.film import Clip, Film, View
from streamseg.demo.scene import Actor, Scene, crossing

# Each camera is empty for its first and last two seconds, and ends in the light that it began
# with, so that it loops without a seam.
CAMERAS: dict[str, Scene] = {
    "street": Scene(
        "street",
        duration_s=40,
        actors=(
            crossing("red-coat", 2.1, 8, y=0.94),
            crossing("blue-van", 8.5, 4, y=0.63),
            crossing("yellow-jacket", 13, 8, y=0.9),
            crossing("green-hiker", 13.5, 8, y=0.97, leftward=True),
            crossing("orange-car", 22, 3.5, y=0.78, leftward=True),
            crossing("red-coat", 26, 8, y=0.94, leftward=True),
            crossing("blue-van", 33.5, 4, y=0.63),
        ),
        seed=1,
    ),
    "car-park": Scene(
        "car-park",
        duration_s=40,
        actors=(
            crossing("orange-car", 2.1, 4.5, y=0.76),
            crossing("green-hiker", 7, 8, y=0.95),
            crossing("blue-van", 10.5, 4.5, y=0.62, leftward=True),
            crossing("yellow-jacket", 20, 8, y=0.95, leftward=True),
            crossing("orange-car", 25, 4.5, y=0.62, leftward=True),
            crossing("red-coat", 29.8, 8, y=0.93),
        ),
        light=((17, 1.0), (17, 0.7), (20, 0.7), (37, 1.0)),
        seed=2,
    ),
}


def _set(backdrop: str, seconds: float, *actors: Actor) -> Scene:
    return Scene(backdrop, duration_s=seconds, actors=actors)


# Actors set out before their clip begins, so that each shot opens on the action.
FILM = Film(
    (
        Clip(
            _set("beach", 3, crossing("yellow-jacket", -2.5, 10, y=0.88, height=0.34)),
            start=View(0.4, 0.55, zoom=1.25),
            end=View(0.55, 0.55, zoom=1.25),
        ),
        Clip(_set("forest", 2.5, crossing("red-coat", -3, 9, 0.89, leftward=True, height=0.38))),
        Clip(
            _set("desert", 3, crossing("blue-van", -0.8, 4.6, y=0.89)),
            end=View(0.55, 0.55, zoom=1.2),
        ),
        Clip(
            _set("night", 2.75, crossing("orange-car", -0.5, 4.2, y=0.89, leftward=True)),
            dissolve_s=0.75,
        ),
        Clip(
            _set("snow", 2.25, crossing("green-hiker", -3.5, 10, y=0.9, height=0.3)),
            start=View(0.5, 0.57, zoom=1.18),
            end=View(),
        ),
        Clip(
            _set(
                "gallery",
                2.25,
                crossing("cyan-stripes", -1, 8, y=0.92, height=0.5),
                Actor("yellow-jacket", "walker", ((0, 0.72, 0.82),), height=0.46),
            )
        ),
    )
)
