"""Fit the shot detector's weights and rewrite streamseg/shots/weights.py.

    python -m benchmarks.fit_shots DATA_FOLDER

The examples are spliced films. Their footage is single-shots/ and, for its fast action, the
insides of the shots in shots/; no real transition is used.
"""

import argparse
import json
import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from benchmarks.splice import Film, load_take, splice
from streamseg.shots.blend_evidence import blend_evidence
from streamseg.shots.links import Link, cut_evidence, stands_out
from streamseg.shots.sample import Sample, Sampler
from streamseg.shots.strip import Strip

FILMS = 600
"""Seeds from 0 up to here; the accuracy benchmark uses later ones."""

FALSE_ALARM_COST = {"cut": 0.5, "dissolve": 3.0, "wipe": 4.0}
"""Against a miss. A blend has several windows and needs one; a cut has a single chance."""

RIDGE = 1.0
MIN_TAKE_FRAMES = 40
WEIGHTS = Path(__file__).parents[1] / "streamseg" / "shots" / "weights.py"

Example = tuple[dict[str, float], str]
"""Evidence, and the kind of transition that it shows, or "none"."""


def edited_takes(folder: Path) -> Iterator[np.ndarray]:
    for path in sorted(folder.glob("*.json")):
        labels = json.loads(path.read_text())
        video = load_take(folder / labels["video"])
        joins = [(frame, frame) for frame in (0, *labels["cuts"], len(video))]
        joins += [(first - 2, last + 3) for first, last in labels["gradual"] + labels["ignore"]]
        for (_, start), (end, _) in pairwise(sorted(joins)):
            if end - start >= MIN_TAKE_FRAMES:
                yield video[start:end]


def cut_examples(film: Film, samples: list[Sample]) -> Iterator[Example]:
    for i in range(1, len(samples)):
        near, position = samples[max(i - 6, 0) : i + 10], min(i, 6)
        frame = samples[i].index
        within = [t for t in film.transitions if t.first_frame <= frame <= t.last_frame + 1]
        if any(t.kind != "cut" and t.last_frame - t.first_frame < 6 for t in within):
            continue  # calling a brief blend a cut is no error
        if any(s.blank for s in samples[max(i - 3, 0) : i + 4]) or not stands_out(near, position):
            continue
        if evidence := cut_evidence(Link.at(near, position)):
            is_cut = any(t.kind == "cut" and t.first_frame == frame for t in within)
            yield evidence, "cut" if is_cut else "none"


def blend_examples(film: Film, samples: list[Sample]) -> Iterator[Example]:
    cuts = {t.first_frame for t in film.transitions if t.kind == "cut"}
    strips = [Strip()]
    for sample in samples:
        if sample.blank or sample.index in cuts:
            strips.append(Strip())
        if not sample.blank:
            strips[-1].append(sample)
    for strip in strips:
        for window in strip.windows(math.inf):
            kind = window_kind(film, window.inside[0].index, window.inside[-1].index)
            if kind and (evidence := blend_evidence(window)):
                yield evidence, kind


def window_kind(film: Film, first: int, last: int) -> str | None:
    """None for a window that holds part of a transition, where either answer will do."""
    for transition in film.transitions:
        old, new = transition.first_frame - 1, transition.last_frame + 1
        shared = min(new, last) - max(old, first)
        if transition.kind == "cut" or shared <= 0:
            continue
        if shared >= 0.7 * (new - old) and shared >= 0.6 * (last - first):
            return None if transition.kind == "fade" else transition.kind
        if old <= (first + last) / 2 <= new or shared > 0.3 * (new - old):
            return None
    return "none"


def fit(examples: list[Example], kind: str) -> dict[str, float]:
    """Ridge logistic regression of `kind` against all else, by Newton's method."""
    values = np.array([list(evidence.values()) for evidence, _ in examples])
    wanted = np.array([label == kind for _, label in examples])
    # Giving a transition the wrong kind matters far less than inventing one.
    costs = {"none": FALSE_ALARM_COST[kind], kind: 1.0}
    cost = np.array([costs.get(label, 0.1) for _, label in examples])
    mean, spread = values.mean(axis=0), values.std(axis=0)
    x = np.column_stack([(values - mean) / spread, np.ones(len(values))])
    w = np.zeros(x.shape[1])
    for _ in range(25):
        p = (1 + np.tanh(x @ w / 2)) / 2
        curvature = (x.T * (cost * p * (1 - p))) @ x + RIDGE * np.eye(len(w))
        w -= np.linalg.solve(curvature, x.T @ (cost * (p - wanted)) + RIDGE * w)
    slopes = w[:-1] / spread
    return {"bias": w[-1] - slopes @ mean, **dict(zip(examples[0][0], slopes, strict=True))}


def write_weights(films: Iterable[Film]) -> None:
    cuts: list[Example] = []
    blends: list[Example] = []
    for film in films:
        samples = [sample for sample in map(Sampler().take, film.frames()) if sample]
        cuts += cut_examples(film, samples)
        blends += blend_examples(film, samples)
    text = '"""Logistic weights of the evidence, written by `python -m benchmarks.fit_shots`."""\n'
    for kind, examples in (("cut", cuts), ("dissolve", blends), ("wipe", blends)):
        lines = (f'    "{name}": {weight:.2f},\n' for name, weight in fit(examples, kind).items())
        text += f"\n{kind.upper()} = {{\n{''.join(lines)}}}\n"
    WEIGHTS.write_text(text)


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the shot detector's weights.")
    parser.add_argument("data", type=Path, help="the folder with shots/ and single-shots/")
    data = parser.parse_args().data
    cv2.setNumThreads(1)
    single = [load_take(path) for path in sorted((data / "single-shots").iterdir())]
    mixed = [*single, *edited_takes(data / "shots")]
    write_weights(splice(mixed if seed % 2 else single, seed) for seed in range(FILMS))


if __name__ == "__main__":
    main()
