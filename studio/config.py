"""A table's config file. Every error names the file, the key and the fix."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from drivers.config import DeviceSettings
from drivers.registry import protocol_names, protocol_type
from studio.files import UnreadableFile, read_text
from studio.games import all_games
from studio.games.rules import CardRules, TableRules
from studio.mqtt.settings import MqttSettings
from studio.mqtt.topics import check_level
from studio.panel.settings import PanelSettings
from studio.settings import SettingError, nearest, plain_key, read_section
from studio.table.inputs import MANUAL

_LIMIT_BYTES = 256 * 1024
_SECTIONS = ("table", "rules", "mqtt", "panel", "devices")
_BEFORE_QUOTES = re.compile(r"""^[^"'\n]+""", re.MULTILINE)
_DEVICE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,31}")
# The journal names these as sources of its own.
_RESERVED_NAMES = (MANUAL, "commands", "panel")

_Values = dict[str, Any]


class ConfigError(ValueError):
    pass


class _TableSection(Struct, frozen=True):
    id: str
    game: Annotated[str, Meta(description=f"one of {', '.join(all_games())}")]
    data_dir: str = "data"


class Config(Struct, frozen=True, kw_only=True):
    table_id: str
    game: str
    data_dir: Path
    rules: TableRules
    mqtt: MqttSettings
    panel: PanelSettings
    devices: dict[str, DeviceSettings]


def load_config(path: Path) -> Config:
    try:
        return _config(_sections(_parse(read_text(path, _LIMIT_BYTES))), path.absolute().parent)
    except UnreadableFile as error:
        raise ConfigError(str(error)) from None
    except SettingError as error:
        raise ConfigError(f"{path}: {error}") from None


def _parse(text: str) -> _Values:
    # Text pasted from a web page has no-break spaces. Those inside quotes are left alone.
    text = _BEFORE_QUOTES.sub(lambda found: found[0].replace("\N{NO-BREAK SPACE}", " "), text)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise SettingError("brackets are nested too deeply: no setting needs that") from None
    except ValueError as error:
        raise SettingError(
            f'not valid TOML: {error}; write each setting once, as key = "text in straight quotes",'
            " key = 1.5 or key = true"
        ) from None


def _sections(document: _Values) -> dict[str, _Values]:
    sections: dict[str, _Values] = {}
    for written, values in document.items():
        name = plain_key(written)
        if not isinstance(values, dict):
            raise SettingError(
                f"{written!r} is not a section: put each key under a heading in single brackets,"
                " such as [table]"
            )
        if name not in _SECTIONS:
            raise SettingError(f"unknown section {written!r}: {nearest(name, _SECTIONS)}")
        if name in sections:
            raise SettingError(f"[{name}] is there twice, spelled two ways: use one spelling")
        sections[name] = values
    return {name: sections.get(name, {}) for name in _SECTIONS}


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise SettingError(f"{place} {error}") from None


def _config(sections: dict[str, _Values], directory: Path) -> Config:
    table = read_section(sections["table"], _TableSection, "table")
    with _blaming("[table] id:"):
        check_level(table.id, "the id")
    game = _slug(table.game)
    if game not in all_games():
        raise SettingError(f"[table] game {table.game!r} is unknown: {nearest(game, all_games())}")
    if not table.data_dir.strip() or not table.data_dir.isprintable():
        raise SettingError('[table] data_dir is no path: name a directory, such as "data"')
    rules = read_section(sections["rules"], all_games()[game].rules_type, "rules")
    mqtt = read_section(sections["mqtt"], MqttSettings, "mqtt").relative_to(directory)
    with _blaming("[mqtt]"):
        mqtt.tls_context()
    reads = "cards" if isinstance(rules, CardRules) else "wheel"
    return Config(
        table_id=table.id,
        game=game,
        data_dir=directory / table.data_dir,
        rules=rules,
        mqtt=mqtt,
        panel=read_section(sections["panel"], PanelSettings, "panel"),
        devices=_devices(sections["devices"], reads, directory),
    )


def _slug(name: str) -> str:
    return re.sub(r"[\s_]+", "-", name.strip().lower())


def _devices(section: _Values, reads: str, directory: Path) -> dict[str, DeviceSettings]:
    devices: dict[str, DeviceSettings] = {}
    for name, values in section.items():
        if not isinstance(values, dict):
            raise SettingError(
                f"[devices] {name!r} is not a device: give each a heading such as [devices.shoe]"
            )
        if not _DEVICE_NAME.fullmatch(name) or name.lower() in _RESERVED_NAMES:
            raise SettingError(
                f"[devices] {name[:40]!r} cannot name a device: use up to 32 letters, digits,"
                f" - and _, and none of {', '.join(_RESERVED_NAMES)}"
            )
        device = _device(values, f"devices.{name}", reads, directory)
        if twin := next((n for n, other in devices.items() if other.port == device.port), None):
            raise SettingError(f"[devices.{name}] port is that of {twin!r}: give each its own")
        devices[name] = device
    return devices


def _device(values: _Values, section: str, reads: str, directory: Path) -> DeviceSettings:
    key = next((key for key in values if plain_key(key) == "protocol"), "protocol")
    if not isinstance(values.get(key), str):
        known = ", ".join(f'"{name}"' for name in protocol_names())
        raise SettingError(f"[{section}] protocol is missing: add it, with one of {known}")
    name = _slug(values[key])
    with _blaming(f"[{section}]"):
        protocol = protocol_type(name)
    if protocol.reads != reads:
        suitable = ", ".join(n for n in protocol_names() if protocol_type(n).reads == reads)
        raise SettingError(
            f"[{section}] protocol {name!r} does not suit the table's game: use {suitable}"
        )
    device = read_section(values | {key: name}, protocol.settings_type, section)
    port = device.port.strip()
    return replace(device, port=port if "://" in port else str(directory / port))
