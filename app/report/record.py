"""A result's record, in words."""

from collections.abc import Mapping
from typing import Any

from halfpoint.display.document import Block


def record_notes(record: Mapping[str, Any]) -> list[Block]:
    notes: list[Block] = [
        f"Priors of {model}: {', '.join(f'{name} ~ {prior}' for name, prior in priors.items())}."
        for model, priors in record.get("priors", {}).items()
    ]
    settings = [_in_words(name, value) for name, value in record.items() if name not in ("priors", "versions")]
    return [*notes, f"Record: {'; '.join([*settings, _in_words('', record['versions'])])}."]


def _in_words(name: str, value: Any) -> str:
    if isinstance(value, Mapping):
        value = ", ".join(_in_words(key, item) for key, item in value.items())
    elif isinstance(value, list):
        value = ", ".join(map(str, value))
    return f"{name.replace('_', ' ')} {value}".strip()
