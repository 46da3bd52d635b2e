"""Read the TOML files that users write, naming whatever in them is wrong."""

import re
import tomllib
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

from halfpoint.data.reading.streams import members, reading, texts
from halfpoint.system.errors import InputError, unknown

SETTINGS_VERSION = 1
NUMBER = (int, float)
_MOST_TOML_BYTES = 2**22
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
    date: "a date",
}


def read_toml(path: Path) -> dict[str, Any]:
    with reading(str(path)):
        if path.stat().st_size > _MOST_TOML_BYTES:
            raise InputError(f"{path} is past the limit of {_MOST_TOML_BYTES // 2**20} MiB for a TOML file.")
        text = "".join("".join(texts(stream)) for _, stream in members(path, str(path)) if stream)
    try:
        settings = tomllib.loads(text.replace("\xa0", " "))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = " Use straight quotes." if "“" in text else ""
        raise InputError(f"{path} is not valid TOML: {error}.{hint}") from error
    version = settings.pop("version", SETTINGS_VERSION)
    if not re.fullmatch(r"[1-9][0-9]{0,8}(\.0)?", str(version)):
        raise InputError(f"{path}: version must be a whole number, such as {SETTINGS_VERSION}, not {version!r}.")
    if float(version) != SETTINGS_VERSION:
        raise InputError(
            f"{path} has version {version}, but this halfpoint reads version {SETTINGS_VERSION}. Upgrade to open it."
        )
    return settings


def checked(table: Any, where: str, **kinds: type | tuple[type, ...]) -> Mapping[str, Any]:
    """Refuse a key that isn't among `kinds`, or a value of the wrong kind."""
    if not isinstance(table, dict):
        raise InputError(f"{where} must be a table of settings.")
    for key, value in table.items():
        if key not in kinds:
            raise InputError(f"{where}: {unknown('setting', key, kinds)}")
        allowed = kind if isinstance(kind := kinds[key], tuple) else (kind,)
        if type(value) not in allowed:
            raise InputError(f"{where}: {key} must be {' or '.join(_KINDS[kind] for kind in allowed)}, not {value!r}.")
    return table
