"""Reading when a recording starts from its name."""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from functools import lru_cache

_DIGITS = {"Y": 4, "y": 2, "m": 2, "d": 2, "H": 2, "M": 2, "S": 2, "s": 10}


@lru_cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Raises `ValueError`."""
    codes = re.findall(r"%(.?)", pattern)
    if not set(codes) <= set(_DIGITS) or len(set(codes)) < len(codes):
        raise ValueError(f"may use each of {' '.join('%' + code for code in _DIGITS)} once")
    if "s" not in codes and not ({"m", "d"} <= set(codes) and {"Y", "y"} & set(codes)):
        raise ValueError("needs a year, a month and a day, such as %Y%m%d_%H%M%S, or %s")
    fields = re.sub(r"%(.)", lambda c: f"(?P<{c[1]}>[0-9]{{{_DIGITS[c[1]]}}})", re.escape(pattern))
    return re.compile(f"(?<![0-9]){fields}", re.IGNORECASE)


def date_in(name: str, pattern: str, zone: tzinfo | None, modified: float) -> datetime | None:
    """In UTC. Without a `zone`, the name is in this machine's.

    When clocks go back an hour comes twice: the one nearer the file's `modified` time is meant.
    """
    for found in compile_pattern(pattern).finditer(name):
        n = {code: int(digits) for code, digits in found.groupdict().items()}
        if "s" in n:
            return datetime.fromtimestamp(n["s"], UTC)
        day = n["Y"] if "Y" in n else 2000 + n["y"], n["m"], n["d"]
        with suppress(ValueError, OverflowError):  # digits that are no date
            local = datetime(*day, n.get("H", 0), n.get("M", 0), n.get("S", 0), tzinfo=zone)
            readings = (local.replace(fold=fold).astimezone(UTC) for fold in (0, 1))
            return min(readings, key=lambda date: abs(date.timestamp() - modified))
    return None
