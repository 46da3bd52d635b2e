"""A result's record, in words."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from halfpoint.display.document import Block, Detail

MOST_LABELS = 4


def record_notes(record: Mapping[str, Any]) -> list[Block]:
    notes: list[Block] = [
        Detail(f"Priors of {model}: {_in_brief(priors)}.") for model, priors in record.get("priors", {}).items()
    ]
    settings = [_in_words(name, value) for name, value in record.items() if name not in ("priors", "versions")]
    return [*notes, Detail(f"Record: {'; '.join([*settings, _in_words('', record['versions'])])}.")]


def record_in_brief(record: Mapping[str, Any]) -> str:
    """What a result rests on, in a few words; or ""."""
    models = ", ".join(record.get("priors", ()))
    methods = ", ".join(method for method in record.get("methods", ()) if method != "prior")
    parts = [
        models and f"model{'s' * (', ' in models)} {models}" + f" by {methods}" * bool(methods),
        f"rules {record['rules']}" if "rules" in record else "",
    ]
    text = "; ".join(filter(None, parts))
    return text and f"{text[0].upper()}{text[1:]}."


def _in_brief(priors: Mapping[str, str]) -> str:
    """A parameter whose labels have many priors of their own is only counted."""
    labels = Counter(name.partition("[")[0] for name in priors if "[" in name)
    many = {name: count for name, count in labels.items() if count > MOST_LABELS}
    shown = [
        f"{name} ~ {prior}" for name, prior in priors.items() if "[" not in name or name.partition("[")[0] not in many
    ]
    counted = " and ".join(f"{count:,} of {name}" for name, count in many.items())
    return ", ".join(shown) + (f"; the JSON also has priors by label, {counted}" if many else "")


def _in_words(name: str, value: Any) -> str:
    if isinstance(value, Mapping):
        value = ", ".join(_in_words(key, item) for key, item in value.items())
    elif isinstance(value, list):
        value = ", ".join(map(str, value))
    return f"{name.replace('_', ' ')} {value}".strip()
