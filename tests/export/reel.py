"""A small film whose every frame shows its own number, and FFmpeg's reading of a video."""

import json
import subprocess
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from tests.support.programs import ffmpeg, program

EDGES = [0, 25, 47, 80]
SPANS = list(pairwise(EDGES))
WIDTH, HEIGHT = 160, 96
SAMPLE_RATE = 48_000
BITS = 8


def picture(index):
    """The shot's own pattern, over a strip that holds the frame's number in binary."""
    shot = np.searchsorted(EDGES, index, side="right")
    tones = np.random.default_rng(shot).integers(20, 170, (9, 16, 1))
    image = cv2.resize((tones + np.roll([70, 20, 0], shot)).astype(np.uint8), (WIDTH, HEIGHT))
    image[-8:] = np.repeat(90 + 60 * (index >> np.arange(BITS) & 1), WIDTH // BITS)[:, None]
    return image


def number_of(image):
    cells = image[HEIGHT - 4, WIDTH // BITS // 2 :: WIDTH // BITS].mean(axis=1)
    return int((cells > 120) @ (1 << np.arange(BITS)))


def noise(seconds=5):
    """Sound that matches itself at one alignment only, low enough to survive a lossy codec."""
    white = np.random.default_rng(0).normal(0, 0.5, SAMPLE_RATE * seconds)
    return np.convolve(white, np.hanning(24) / 12, "same").astype(np.float32)


def write_reel(path, *options, rate="25", sound_at_s=None):
    pictures, sound = path.with_name("pictures.raw"), path.with_name("sound.raw")
    np.array([picture(index) for index in range(EDGES[-1])]).tofile(pictures)
    size = f"{WIDTH}x{HEIGHT}"
    inputs = ["-f", "rawvideo", "-pix_fmt", "bgr24", "-s", size, "-framerate", rate, "-i", pictures]
    if sound_at_s is not None:
        noise().tofile(sound)
        inputs += ["-itsoffset", str(sound_at_s), "-f", "f32le", "-ar", "48000", "-i", sound]
    ffmpeg(*inputs, "-pix_fmt", "yuv420p", "-q:v", "2", *options, f"file:{path}")
    pictures.unlink()
    sound.unlink(missing_ok=True)
    return path


def decoded(path, *options):
    command = [program("ffmpeg"), "-nostdin", "-v", "error", "-i", path, *options, "-"]
    return subprocess.check_output(command)


def images_in(path, size=(WIDTH, HEIGHT)):
    raw = decoded(path, "-vsync", "passthrough", "-f", "rawvideo", "-pix_fmt", "bgr24")
    return np.frombuffer(raw, np.uint8).reshape(-1, size[1], size[0], 3)


def sound_in(path, track=0):
    options = "-map", f"0:a:{track}", "-ac", "1", "-ar", str(SAMPLE_RATE), "-f", "f32le"
    return np.frombuffer(decoded(path, *options), np.float32)


def probe(path, *options):
    ffprobe = Path(program("ffmpeg")).with_name("ffprobe")
    command = [ffprobe, "-v", "error", "-of", "json", *options, path]
    return json.loads(subprocess.check_output(command))
