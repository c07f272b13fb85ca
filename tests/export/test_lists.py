import csv
import json
import shutil
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path

import opentimelineio as otio
import pytest
import webvtt

from streamseg.video.images import decode_image
from tests.export.reel import SPANS, number_of, probe
from tests.support.programs import ffmpeg

# What PySceneDetect 0.7.3 writes for the reel with `list-scenes --skip-cuts`.
PYSCENEDETECT = """\
Scene Number,Start Frame,Start Timecode,Start Time (seconds),End Frame,End Timecode,\
End Time (seconds),Length (frames),Length (timecode),Length (seconds)
1,1,00:00:00.000,0.000,25,00:00:01.000,1.000,25,00:00:01.000,1.000
2,26,00:00:01.000,1.000,47,00:00:01.880,1.880,22,00:00:00.880,0.880
3,48,00:00:01.880,1.880,80,00:00:03.200,3.200,33,00:00:01.320,1.320
"""
ODD_NAME = '=é 100% $\\x$ <b>&"; -->\n002  BL V C\u2028[CHAPTER].mp4'


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)


def test_csv_is_pyscenedetects(shots, reel):
    ours = csv.DictReader(shots(reel, "--format", "csv").splitlines())
    assert list(ours) == list(csv.DictReader(PYSCENEDETECT.splitlines()))


def test_vtt(shots, reel):
    cues = webvtt.from_string(shots(reel, "--format", "vtt"))
    assert [(cue.start, cue.end, cue.text) for cue in cues] == [
        ("00:00:00.000", "00:00:01.000", "Shot 1"),
        ("00:00:01.000", "00:00:01.880", "Shot 2"),
        ("00:00:01.880", "00:00:03.200", "Shot 3"),
    ]


def test_ffmpeg_takes_the_chapters(shots, reel):
    Path("chapters.txt").write_text(shots(reel, "--format", "chapters"))
    ffmpeg("-i", reel, "-i", "chapters.txt", "-map_chapters", "1", "-c", "copy", "out.mkv")
    chapters = probe("out.mkv", "-show_chapters")["chapters"]
    spans = [(25 * float(c["start_time"]), 25 * float(c["end_time"])) for c in chapters]
    assert [(round(first), round(end)) for first, end in spans] == SPANS
    assert chapters[2]["tags"]["title"] == "Shot 3"


def test_the_storyboard_holds_its_keyframes(shots, reel):
    listed = json.loads(shots(reel, "--format", "json"))["shots"]
    page = Page(shots(reel, "--format", "html"))
    sources = [
        value for _, tag in page.tags for key, value in tag.items() if key in ("src", "href")
    ]
    jpegs = [b64decode(s.removeprefix("data:image/jpeg;base64,"), validate=True) for s in sources]
    assert [number_of(decode_image(jpeg)) for jpeg in jpegs] == [s["key_frame"] for s in listed]


def test_a_name_stays_text(shots, reel):
    shutil.copy(reel, ODD_NAME)
    shown = ODD_NAME.replace("\n", " ").replace("\u2028", " ")
    for format in ("table", "csv", "vtt", "chapters"):
        assert shots(ODD_NAME, "--format", format) == shots(reel, "--format", format)
    assert json.loads(shots(ODD_NAME, "--format", "json"))["source"] == ODD_NAME

    page = Page(shots(ODD_NAME, "--format", "html", "--keyframes", "k", "--split", "s"))
    assert page.texts.count(shown) == 2
    assert [t for t, _ in page.tags] == [t for t, _ in Page(shots(reel, "--format", "html")).tags]

    edl = otio.adapters.read_from_string(shots(ODD_NAME, "--format", "edl"), "cmx_3600", rate=25)
    assert [clip.name for clip in edl.find_clips()] == [shown] * 3
    timeline = otio.adapters.read_from_string(
        shots(ODD_NAME, "--format", "otio", "--plot", "p.svg")
    )
    url = timeline.find_clips()[0].media_reference.target_url
    assert (timeline.name, url) == (shown, Path(ODD_NAME).resolve().as_uri())


@pytest.mark.parametrize(
    ("arguments", "spans"),
    [
        ("--start 0.4 --end 00:00:02.400", [(10, 25), (25, 47), (47, 60)]),
        ("--start 0:01.880", [(47, 80)]),
        ("--end 1", [(0, 25)]),
        ("--start 3.15 --end 1:00:00", [(79, 80)]),
    ],
)
def test_a_range_keeps_the_numbers_of_the_whole(shots, reel, arguments, spans):
    listed = json.loads(shots(reel, "--format", "json", *arguments.split()))["shots"]
    assert [(shot["start_frame"], shot["end_frame"]) for shot in listed] == spans
    assert [shot["start_s"] for shot in listed] == [first / 25 for first, _ in spans]
