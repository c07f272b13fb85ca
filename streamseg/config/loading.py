"""Reading a settings file, with secrets from the environment."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote

import yaml
from pydantic import ValidationError

from streamseg.config.messages import explain
from streamseg.config.model import Config
from streamseg.errors import SettingsError, without_urls

MAX_BYTES = 1_000_000
MAX_VALUES = 200_000
"""With aliases written out; a few lines of them can stand for billions."""

_VARIABLE = re.compile(r"\$\$(?=\{)|\$\{(\w+)(?::-([^}]*))?\}")
_KEPT_TAGS = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")


class _Loader(yaml.SafeLoader):
    """Leaves scalars as text for the models to convert, so that a camera may be called `no` or
    `007`; and refuses a repeated key, which YAML would let silently replace the first."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [resolver for resolver in resolvers if resolver[0] in _KEPT_TAGS]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        None, None, f"{key.value} is repeated", key.start_mark
                    )
                seen.add(key.value)
        return node


def load_config(
    path: str | os.PathLike[str], environment: Mapping[str, str] = os.environ
) -> Config:
    """Raises `SettingsError`, naming the file, the key and the nearest valid name."""
    path = Path(path)
    try:
        data = _expand(_parse(path), "", environment, iter(range(MAX_VALUES)))
        return Config.model_validate(data, context=path.parent)
    except ValidationError as error:
        cause = explain(error, Config)
    except RecursionError:
        cause = "it is nested too deeply"
    except SettingsError as error:
        cause = str(error)
    raise SettingsError(f"{path}: {without_urls(cause)}")


def _parse(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise SettingsError(f"it is larger than {MAX_BYTES:,} bytes")
        return yaml.load(content, _Loader)
    except OSError as error:
        raise SettingsError(error.strerror) from None
    except yaml.MarkedYAMLError as error:
        # Its own text quotes the line, which may hold a password.
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        hint = "; indent with spaces, not tabs" if "'\\t'" in str(error.problem) else ""
        if "\N{NO-BREAK SPACE}".encode() in content:
            hint += "; the file has no-break spaces, as text copied from a web page may"
        raise SettingsError(f"{line}{error.problem}{hint}") from None
    except ValueError:
        raise SettingsError("a value does not fit its !!tag") from None
    except yaml.YAMLError:
        raise SettingsError("it is not UTF-8 text") from None


def _expand(value: Any, key: str, environment: Mapping[str, str], budget: Iterator[int]) -> Any:
    """Replace `${NAME}` and `${NAME:-fallback}` in every value."""
    if next(budget, None) is None:
        raise SettingsError(f"it has more than {MAX_VALUES:,} values")
    if isinstance(value, dict):
        prefix = f"{key}." if key else ""
        return {k: _expand(v, f"{prefix}{k}", environment, budget) for k, v in value.items()}
    if isinstance(value, list):
        return [_expand(item, key, environment, budget) for item in value]
    if not isinstance(value, str):
        return value

    def substitute(found: re.Match[str]) -> str:
        if not found[1]:
            return "$"
        text = environment.get(found[1]) or found[2]
        if text is None and found[1] not in environment:
            raise SettingsError(f"{key}: the environment variable {found[1]} is not set")
        before, after = value[: found.start()], value[found.end() :]
        is_credential = "://" in before and ("@" in after or re.search(r"\?.*=$", before))
        return quote(text or "", safe=":") if is_credential else text or ""

    return _VARIABLE.sub(substitute, value)
