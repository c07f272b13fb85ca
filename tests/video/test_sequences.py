import shutil

import cv2
import pytest

from streamseg import AnalysisSettings, VideoError, VideoReader, detect_shots
from streamseg.video.sequence import DECODERS
from tests.support.programs import ffmpeg
from tests.video.film import CUTS, FRAMES, shots_at


def test_a_folder_is_read_in_the_order_of_its_numbers(film):
    shots = detect_shots(film.folder, AnalysisSettings.model_validate({"video": {"fps": 10}}))
    assert [shot.start_s * 10 for shot in shots] == pytest.approx([0, *CUTS])
    assert shots[-1].end_frame == FRAMES


def test_a_pattern_picks_one_series_whatever_its_first_number_and_gaps(tmp_path, film):
    for index, image in enumerate(film.images):
        cv2.imwrite(str(tmp_path / f"5% take2_{1001 + 10 * index:05}.JPG"), image)
    for name in ("other1.png", "other2.png", "._5% take2_01001.JPG"):
        (tmp_path / name).touch()
    assert shots_at(tmp_path / "5% take2_%05d.JPG") == [0, *CUTS]
    with pytest.raises(VideoError, match=r"several series.*take2_%d\.JPG"):
        VideoReader(tmp_path)
    with pytest.raises(VideoError, match="no such file"):
        VideoReader(tmp_path / "frame%04d.png")


def test_every_kind_of_picture(tmp_path, film):
    outputs = []
    for end in DECODERS:
        encoder = ("-c:v", "libwebp") if end == ".webp" else ()
        outputs += ["-frames:v", "2", "-f", "image2", *encoder, tmp_path / f"%d{end}"]
    ffmpeg("-i", film.path, *outputs)
    for end in DECODERS.keys() - {".pgm"}:
        with VideoReader(tmp_path / f"%d{end}", threads=2) as reader:
            first, _ = reader
        assert cv2.absdiff(first.picture.bgr(), film.images[0]).mean() < 6, end


def test_a_file_named_like_a_pattern_stays_a_file(tmp_path, film):
    for name in ("1.bmp", "2.bmp"):
        shutil.copy(film.folder / name, tmp_path)
    shutil.copy(film.folder / "1.bmp", tmp_path / "%d.bmp")
    with pytest.raises(VideoError, match="still picture"):
        VideoReader(tmp_path / "%d.bmp")


def test_a_broken_picture_is_left_out_and_moves_no_other(tmp_path, film):
    for name in ("1.bmp", "4.bmp"):
        shutil.copy(film.folder / name, tmp_path)
    (tmp_path / "2.bmp").touch()
    (tmp_path / "3.bmp").write_text("not a picture")
    with VideoReader(tmp_path) as reader:
        assert [frame.offset_s for frame in reader] == pytest.approx([0, 3 / 25])
    assert reader.damage == "damaged packets were skipped: 2"
