from urllib.parse import unquote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamseg.errors import SettingsError
from streamseg.video.address import Address


@given(st.text("abZ9@#:!$&+= é", max_size=12))
def test_a_pasted_password_reaches_ffmpeg_and_nothing_else(tail):
    address = Address.parse(f"rtsp://admin:hunter{tail}@cam.example:554/live?token=hunter")
    assert address.public == "rtsp://cam.example:554"
    assert "hunter" not in f"{address} {address!r}"
    assert unquote(urlsplit(address.secret).password) == f"hunter{tail}"


@pytest.mark.parametrize(
    ("typed", "secret"),
    [
        ("rtsp://a:p%40ss@cam/x", "rtsp://a:p%40ss@cam/x"),
        ("rtsp://a:100%@cam/x", "rtsp://a:100%25@cam/x"),
        ("rtsp://a:p/w?d@cam/x", "rtsp://a:p%2Fw%3Fd@cam/x"),
        ("rtsp://a:12/34@cam/x", "rtsp://a:12%2F34@cam/x"),
        ("rtsp://a:p@ss/wd@cam/x", "rtsp://a:p%40ss%2Fwd@cam/x"),
        ("http://cam/video?user=a@b.example", "http://cam/video?user=a@b.example"),
        (" RTSP://[::1]:8554/x\n", "rtsp://[::1]:8554/x"),
    ],
)
def test_urls_as_people_type_them(typed, secret):
    assert Address.parse(typed).secret == secret


@pytest.mark.parametrize(
    "typed",
    ["rstp://a:hunter@cam/x", "rtsp:/a:hunter@cam/x", "a:hunter@cam/x", "rtsp://a:hunter@:x"],
)
def test_a_mistyped_url_is_refused_without_its_password(typed):
    with pytest.raises(SettingsError) as caught:
        Address.parse(typed)
    assert "hunter" not in str(caught.value)


def test_kinds():
    kinds = [Address.parse(text).kind for text in ("/dev/video0", "a:b.mp4", "http://cam")]
    assert kinds == ["device", "file", "url"]
