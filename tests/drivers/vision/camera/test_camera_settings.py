import pytest

from drivers.vision.camera.folder import CameraFileError, CameraFolder
from drivers.vision.camera.zones import checked_zones
from studio.config import ConfigError, load_config

SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]


def camera(tmp_path, port, more=""):
    path = tmp_path / "table.toml"
    path.write_text(
        '[table]\nid = "t"\ngame = "baccarat"\n'
        f'[devices.top]\nprotocol = "card-camera"\nport = "{port}"\n{more}'
    )
    return load_config(path).devices["top"]


def test_only_a_urls_host_is_ever_shown(tmp_path):
    url = "rtsp://admin:hunter2@127.0.0.1:8554/main?password=hunter2"
    top = camera(tmp_path, url)
    assert (top.port, top.address) == ("rtsp://127.0.0.1:8554/…", url)
    assert "hunter2" not in repr(top)
    assert top.data_dir == str(tmp_path / "data")


@pytest.mark.parametrize(
    ("port", "more", "message"),
    [
        ("ftp://admin:hunter2@127.0.0.1/", "", "no camera's URL"),
        ("rtsp://admin:hunter2/x@127.0.0.1/", "", "%2F"),
        ("rtsp://admin:12/hunter2@127.0.0.1/", "", "%2F"),
        (" ", "", "names no camera"),
        ("film.avi", 'place = "player"', "zones, not a place"),
        ("film.avi", 'data_dir = "x"', "takes no `data_dir`"),
        ("film.avi", 'codes = {"1" = "AS"}', 'read = "barcodes"'),
        ("film.avi", 'read = "barcodes"\ncodes = {"1" = "XX"}', "no card"),
        ("film.avi", "frozen_seconds = 0", "at least 0.5"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, port, more, message):
    with pytest.raises(ConfigError, match=message) as raised:
        camera(tmp_path, port, more)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("zones", "message"),
    [
        ({"burn": SQUARE}, "names no zone"),
        ({"player": SQUARE[:2]}, "2 corners"),
        ({"player": [[0, 0], [2, 0], [1, 1]]}, "leaves the picture"),
        ({"player": [[0, 0], [float("nan"), 0], [1, 1]]}, "leaves the picture"),
        ({"player": [[0, 0], [0.5, 0.5], [1, 1]]}, "too small"),
        ({"player": "here"}, "a list of"),
        ({f"seat:{n}": SQUARE for n in range(1, 20)}, "the limit is 16"),
    ],
)
def test_a_bad_zone_is_named(zones, message):
    with pytest.raises(ValueError, match=message):
        checked_zones(zones)


@pytest.mark.parametrize("text", [b"", b"[" * 50_000, b"\xff", b'{"zones": {"x": []}}'], ids=len)
def test_a_damaged_file_is_named(tmp_path, text):
    folder = CameraFolder(tmp_path, "top")
    folder.save_zones({})
    (folder.path / "zones.json").write_bytes(text)
    with pytest.raises(CameraFileError, match=r"zones\.json"):
        folder.zones()
