"""Where a video comes from, in a form that cannot print a password."""

import os
import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import quote, unquote_to_bytes

from streamseg.errors import SettingsError

SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "http", "https")

_SCHEME = re.compile(r"\s*([a-z][a-z0-9+]*)://", re.IGNORECASE)
_DEVICE = re.compile(r"/dev/(video\d+|v4l/.+)")
_LOGIN = re.compile(r"://|^\W*(\w+:?/+)?[^/:\\]+:[^\\].*@")
# People paste passwords with @, # or / unescaped, which urlsplit would cut in the wrong place.
# The login is the shortest prefix, if any, that leaves a host. A further @ is believed to belong
# to the path only after an unmistakable host, or as part of a query's value.
_AFTER_SCHEME = re.compile(
    r"""
    (?:(?P<login>.*?)@)??
    (?=[^@]*$ | [\w-]+(?:\.[\w-]+)+[:/] | \[ | [^@]*/[^@]*\?\w+=)
    (?P<host>(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d+)?)
    (?P<rest>[/?].*)?
    """,
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Address:
    kind: Literal["file", "device", "url"]
    public: str
    """Safe to show. For a URL only the scheme and host: paths and queries carry secrets too."""
    secret: str = field(repr=False)
    """What FFmpeg opens."""

    @classmethod
    def parse(cls, source: str | os.PathLike[str]) -> "Address":
        text = os.fspath(source)
        if found := _SCHEME.match(text):
            return cls._url(found[1].lower(), text[found.end() :].strip())
        if _LOGIN.search(text) and not os.path.lexists(text):
            # Not "no such file", which would print the password.
            raise SettingsError("a camera's URL must start with its scheme, such as rtsp://")
        return cls("device" if _DEVICE.fullmatch(text) else "file", printable(text), text)

    @classmethod
    def _url(cls, scheme: str, after_scheme: str) -> "Address":
        if scheme not in SCHEMES:
            raise SettingsError(f"{scheme}:// is not a camera's URL; use {', '.join(SCHEMES)}")
        parts = _AFTER_SCHEME.fullmatch(after_scheme)
        if parts is None:
            raise SettingsError(f"a {scheme}:// URL needs a host, and digits for its port")
        login = ""
        if parts["login"]:
            user_and_password = parts["login"].split(":", 1)
            login = ":".join(quote(unquote_to_bytes(p), safe="") for p in user_and_password) + "@"
        host, rest = parts["host"], parts["rest"] or ""
        return cls("url", f"{scheme}://{host}", f"{scheme}://{login}{host}{rest}")

    def __str__(self) -> str:
        return self.public


def printable(path: str | os.PathLike[str]) -> str:
    """A path as text that can be printed and stored, though its bytes need not be UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")
