"""The four distances over time, with the boundaries found. Needs the `plot` extra."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from streamseg.events import Shot
from streamseg.export.shots import title
from streamseg.export.stats import MEASURES, Stats

SIZE_INCHES, DOTS_PER_INCH = (14, 7), 110

MAX_POINTS = 4000
"""More than the plot has pixels across. Beyond it, each point is the peak of several frames."""

MARKS_POINTS = 300
"""The width of all the boundaries' marks together, so that a long film's leave gaps."""

_COLOURS = {"cut": "#d55e00", "dissolve": "#0072b2", "fade": "#009e73", "wipe": "#cc79a7"}
"""From Okabe and Ito's palette, which colour-blind readers can tell apart."""


def write_plot(path: Path, kind: str, source: str, stats: Stats, shots: Sequence[Shot]) -> None:
    """`kind` is a file format that Matplotlib knows, such as png."""
    frames, times, *distances = stats.rows.T
    starts = np.arange(0, len(times), -(-len(times) // MAX_POINTS))
    figure = Figure(SIZE_INCHES, DOTS_PER_INCH)
    panels = figure.subplots(len(MEASURES), sharex=True)
    figure.subplots_adjust(left=0.06, right=0.985, bottom=0.075, top=0.92, hspace=0.12)
    for panel, name, values in zip(panels, MEASURES, distances, strict=True):
        panel.plot(times[starts], np.maximum.reduceat(values, starts), color="0.15", linewidth=0.8)
        panel.set(ylabel=name, ylim=(0, None), xlim=(shots[0].start_s, shots[-1].end_s))
    transitions = [shot.transition for shot in shots if shot.transition]
    for transition_kind, colour in _COLOURS.items():
        ends = [(t.first_frame, t.last_frame) for t in transitions if t.kind == transition_kind]
        spans = [(first, last - first) for first, last in np.interp(ends, frames, times)]
        for panel in panels if spans else ():
            panel.broken_barh(
                spans,
                (0, 1),
                transform=panel.get_xaxis_transform(),
                color=colour,
                alpha=0.35,
                linewidth=min(MARKS_POINTS / len(shots), 3),
                label=transition_kind,
            )
    if transitions:
        panels[0].legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False)
    panels[0].set_title(title(source), loc="left", parse_math=False)
    panels[-1].set_xlabel("seconds")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a name in another script
        figure.savefig(path, format=kind)
