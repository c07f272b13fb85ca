import re
from urllib.parse import unquote, urlsplit

import pytest
from pydantic import BaseModel

from streamseg import AnalysisSettings, SettingsError, load_config
from streamseg.config import Config
from streamseg.config.sources import add_sources
from tests.support.programs import ROOT


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **environment):
        (tmp_path / "s.yaml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "s.yaml", environment)

    return load


def test_a_camera_overrides_the_defaults_key_by_key(load):
    config = load("""
defaults:
  motion: {sensitivity: 0.7, min_size: 0.1}
cameras:
  a: {url: "rtsp://a/", motion: {min_size: 0.2}}
  b:
    url: rtsp://b/
    motion:
""")
    motions = [camera.motion for camera in config.cameras.values()]
    assert [(m.sensitivity, m.min_size) for m in motions] == [(0.7, 0.2), (0.7, 0.1)]


def test_a_secret_arrives_whole_and_is_never_printed(load):
    text = "redis: redis://:${PW}@r/0\ncameras: {a: {url: 'rtsp://u:${PW}@a/${P:-x}?pw=${PW}'}}"
    config = load(text, PW="hunter%41/@#: y")
    for url in (config.cameras["a"].url.secret, config.redis.get_secret_value()):
        assert unquote(urlsplit(url).password) == "hunter%41/@#: y"
    assert config.cameras["a"].url.secret.endswith("@a/x?pw=hunter%2541%2F%40%23:%20y")
    assert "hunter" not in repr(config)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_editors_save_them(load, tmp_path, encoding):
    text = "data: kept\r\ncameras:\r\n  007: {url: a.mp4, enabled: no}\r\n  on: {url: é.mp4}\r\n"
    config = load(text, encoding)
    assert [(name, c.enabled) for name, c in config.cameras.items()] == [
        ("007", False),
        ("on", True),
    ]
    assert (config.data, config.cameras["on"].url.secret) == (
        tmp_path / "kept",
        str(tmp_path / "é.mp4"),
    )


def test_an_empty_file_means_the_defaults(load):
    assert load("# nothing yet\n") == Config()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("camras: {}", "camras: unknown key; did you mean cameras?"),
        (
            "cameras: {a: {ulr: 'rtsp://u:hunter@a'}}",
            "cameras.a.ulr: unknown key; did you mean url?",
        ),
        (
            "defaults: {sensitivity: 1}",
            "defaults.sensitivity: unknown key; did you mean motion.sensitivity?",
        ),
        (
            "defaults: {motion: {zones: {z: {polgon: 1}}}}",
            "zones.z.polgon: unknown key; did you mean polygon?",
        ),
        ("defaults: {shots: {distance: histo}}", "did you mean histogram?"),
        (
            "defaults: {motion: {sensitivity: 7}}\ncameras: {a: {url: x}}",
            "defaults.motion.sensitivity: must be less",
        ),
        ("defaults: {privacy: [[[0, 0], [640, 0], [0, 1]]]}", "privacy.0.1.0: must be a fraction"),
        ("port: eighty", "port: must be a valid integer"),
        (
            "cameras: {a: 'rtsp://u:hunter@a'}",
            "cameras.a: expected lines of `key: value`, with url",
        ),
        ("cameras: {a: }", "cameras.a.url: is required"),
        ("cameras: [a]", "cameras: expected lines"),
        ("cameras: {a: {url: 'rtps://u:hunter@a'}}", "cameras.a.url: rtps:// is not"),
        (
            "cameras: {a: {url: '${NOPE}'}}",
            "cameras.a.url: the environment variable NOPE is not set",
        ),
        ("cameras:\n  a: {url: x}\n  a: {url: y}", "line 3: a is repeated"),
        ("cameras:\n\ta: rtsp://u:hunter@a", "line 2: .* not tabs"),
        ("redis: redis://:hunter@r: x", "line 1: "),
        ("port:\xa080\nhost: x", "no-break spaces"),
        ("cameras: {a: {url:rtsp://u:hunter@a}}", "unknown key"),
        ("cameras: {a: {url: rtsp://u:x,hunter@a}}", "unknown key"),
        ("cameras: {'rtsp://u:hunter@a': {url: x}}", "expected a name"),
        ("folders: {a: {path: '${NOPE:-}'}}", "folders.a.path: is empty"),
        ("port: !!int x", "tag"),
        ("folders: {a: {path: x, time_pattern: '%H%M'}}", "time_pattern: needs a year"),
        ("folders: {a: {path: x, timezone: Mars/Olympus}}", "folders.a.timezone: invalid timezone"),
        ("just words", "expected lines"),
        ("a: &a [*a]", "nested too deeply"),
        ("#" * 1_000_001, "larger than"),
        (
            "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "more than",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named_in_one_line_without_secrets(load, tmp_path, text, message):
    with pytest.raises(SettingsError, match=message.replace("?", r"\?")) as caught:
        load(text)
    assert str(caught.value).startswith(f"{tmp_path / 's.yaml'}: ")
    assert not re.search("hunter|\n", str(caught.value))


def test_the_examples_load():
    for path in (ROOT / "config").glob("*.yaml"):
        assert load_config(path, {"DOOR_PASSWORD": "x"}).cameras


def test_the_reference_names_every_setting_with_its_default():
    def names(model):
        for name, field in model.model_fields.items():
            yield name
            if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
                yield from names(field.annotation)

    path = ROOT / "config/reference.yaml"
    assert [name for name in names(Config) if f"{name}:" not in path.read_text()] == []
    config = load_config(path, {})
    assert config.defaults.model_dump() == AnalysisSettings().model_dump()
    assert config.cluster.model_dump() == Config().cluster.model_dump()


def test_cameras_on_a_command_line_are_named_after_their_host(tmp_path):
    sources = ["rtsp://u:p@nvr/1", "rtsp://u:p@nvr/2", "/dev/video0", str(tmp_path)]
    config, paths = add_sources(Config(), sources)
    assert [name[:4] for name in config.cameras] == ["nvr-", "nvr-", "vide"]
    assert [folder.path for folder in paths] == [tmp_path]
    alone, _ = add_sources(Config(), ["rtsp://u:changed@nvr/2"])
    assert list(alone.cameras) == list(config.cameras)[1:2]
