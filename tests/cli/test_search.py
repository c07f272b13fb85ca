"""From a folder of videos to a match, by the command, Python and HTTP."""

import http.client
import json
import shutil
from contextlib import closing

import cv2
import httpx
import pytest

import streamseg as library
from streamseg.appearance.example import MAX_BYTES
from streamseg.demo.encode import write_video
from streamseg.demo.film import Clip, Film, View
from streamseg.demo.scene import Scene
from tests.support.processes import Running, streamseg
from tests.support.programs import ffmpeg

PAN = Clip(Scene("forest", duration_s=9), View(0.15, 0.3, 4), View(0.85, 0.3, 4))


@pytest.fixture(scope="module")
def folder(tmp_path_factory, film_video, visits_video):
    folder = tmp_path_factory.mktemp("search")
    (videos := folder / "videos").mkdir()
    shutil.copy(film_video, videos)
    shutil.copy(visits_video, videos)
    write_video(Film((PAN,), size=(160, 90), fps=12), videos / "pan.mp4")
    ffmpeg("-ss", "3", "-t", "4.5", "-i", film_video, "-vf", "scale=240:-2", videos / "extract.mp4")
    assert streamseg("index", "videos", "--threads", 1, cwd=folder).returncode == 0
    return folder


@pytest.fixture(scope="module")
def frames(film_video):
    with library.VideoReader(film_video) as reader:
        return {f.index: f.picture.bgr(size=(320, 180)) for f in reader if f.index % 20 == 5}


@pytest.fixture(scope="module")
def screenshot(folder, frames):
    cv2.imwrite(folder / "shot.png", frames[25])
    return folder / "shot.png"


@pytest.mark.parametrize(
    "alter",
    [
        lambda image: image[9:171, 16:304],
        lambda image: image[18:, :288],
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
        lambda image: cv2.copyMakeBorder(image, 40, 40, 0, 0, cv2.BORDER_CONSTANT, value=0),
        lambda image: cv2.copyMakeBorder(image, 0, 0, 70, 70, cv2.BORDER_CONSTANT, value=0),
    ],
    ids=["centred", "to a corner", "grey", "letterboxed", "pillarboxed"],
)
def test_an_altered_frame_finds_its_shot(folder, frames, alter):
    for index, image in frames.items():
        jpeg = cv2.imencode(".jpg", alter(image), (cv2.IMWRITE_JPEG_QUALITY, 40))[1].tobytes()
        source = str(folder / "videos/film.mp4")
        best, *_ = library.search(jpeg, data=folder / "streamseg-data", source=source)
        assert best.kind == "shot" and best.start_frame <= index < best.end_frame
        assert best.score > 0.8


def test_a_crop_finds_both_visits_of_its_object(folder):
    data, source = folder / "streamseg-data", str(folder / "videos/visits.mp4")
    crops = sorted((data / "media/crops").glob("visits*/*-1/0.jpg"))
    first, second, *_ = library.search(crops[0], data=data, source=source)
    assert (first.kind, second.kind) == ("object", "object")
    assert data / "media" / first.picture == crops[0]
    assert 5 <= first.start_s < 6 and 12 <= second.start_s < 13


def test_the_commands_change_nothing(folder, screenshot):
    def state():
        return {p: p.stat().st_mtime_ns for p in folder.rglob("*") if p.is_file()}

    before = state()
    result = streamseg("search", screenshot, "--format", "json", "--source", "videos", cwd=folder)
    best = json.loads(result.stdout)["matches"][0]
    assert (best["path"], best["start_frame"]) == (str(folder / "videos/film.mp4"), 0)
    assert best.keys() >= {"end_frame", "start_s", "score"}
    rows = [line.split() for line in streamseg("duplicates", cwd=folder).stdout.splitlines()[1:]]
    assert sorted((row[0], row[-1].rpartition("/")[2]) for row in rows) == [
        (group, name) for group in "12" for name in ("extract.mp4", "film.mp4")
    ]
    assert state() == before


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [([], 1, "holds no catalogue"), (["--since", "2027"], 2, "since: must be a date")],
)
def test_a_failure_is_one_line_and_creates_nothing(tmp_path, screenshot, arguments, code, message):
    result = streamseg("search", screenshot, *arguments, cwd=tmp_path)
    [line] = result.stderr.splitlines()
    assert result.returncode == code and message in line and not any(tmp_path.iterdir())


def test_the_api_agrees_with_a_search_beside_it(folder, screenshot):
    with Running(folder, "run") as service:
        url = f"http://127.0.0.1:{service.port}/api/search"
        reply = httpx.post(url, params={"limit": 3}, content=screenshot.read_bytes(), timeout=60)
        beside = library.search(screenshot, data=folder / "streamseg-data", limit=3)
        assert reply.json()["matches"] == [match.model_dump(mode="json") for match in beside]
        assert service.get(f"/api/media/{beside[0].picture}").status_code == 200
        assert len(service.get("/api/duplicates").json()["duplicates"]) == 2
        assert service.get("/openapi.json").status_code == 200
        [pan] = service.events("shot.ended", str(folder / "videos/pan.mp4"))
        pictures = {service.get(p["url"]).raise_for_status().content for p in pan["pictures"]}
        assert len(pictures) == len(pan["key_frames"]) > 1

        assert httpx.post(url, content=b"text").status_code == 422
        assert httpx.post(f"{url}?since=x", content=screenshot.read_bytes()).status_code == 422
        assert httpx.post(url, files={"file": b"text"}).status_code == 415
        with closing(http.client.HTTPConnection("127.0.0.1", service.port, timeout=5)) as link:
            link.request("POST", "/api/search", headers={"Content-Length": MAX_BYTES + 1})
            assert link.getresponse().status == 413
