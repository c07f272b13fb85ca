"""A film small enough to be encoded in many ways."""

from dataclasses import replace

from streamseg import detect_shots
from streamseg.demo.film import Film
from streamseg.demo.samples import FILM
from tests.support.programs import ffmpeg

SIZE, FPS, FRAMES = (320, 180), 25, 57
CUTS = [18, 39]
"""Placed so that telecine puts a cut between the two fields of a frame."""

FAST_H264 = "-c:v libx264 -preset superfast -crf 18"


def render():
    lengths = CUTS[0], CUTS[1] - CUTS[0], FRAMES - CUTS[1]
    clips = [
        replace(clip, scene=replace(clip.scene, duration_s=length / FPS))
        for clip, length in zip(FILM.clips, lengths, strict=False)
    ]
    return [frame.image for frame in Film(clips, SIZE, FPS, noise=0).frames()]


def joined(film, folder, second_options):
    """The film as two transport streams, one after the other, that meet within a shot."""
    for name, side, options in (("a.ts", "end", ""), ("b.ts", "start", second_options)):
        cut = f"trim={side}_frame={CUTS[0] + 8},setpts=PTS-STARTPTS,setsar=1"
        ffmpeg("-i", film.path, "-vf", cut, *f"{FAST_H264} {options}".split(), folder / name)
    path = folder / "both.ts"
    path.write_bytes((folder / "a.ts").read_bytes() + (folder / "b.ts").read_bytes())
    return path


def shots_at(path, settings=None):
    return [shot.start_frame for shot in detect_shots(path, settings, threads=1)]
