"""Results go to standard output or to files; all else goes to standard error."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from halfpoint.cli.options import OUTPUT, option
from halfpoint.data.errors import InputError, listing
from halfpoint.data.files import replacing
from halfpoint.report.document import Block, harmless


def say(kind: str, messages: Iterable[str]) -> None:
    for message in messages:
        print(f"{kind}: {harmless(message)}", file=sys.stderr)


@dataclass(frozen=True)
class Output:
    as_json: Annotated[bool, option("--json", None, OUTPUT, "Print one JSON object and nothing else.")] = False
    out: Annotated[list[Path] | None, option("--out", "PATH", OUTPUT, "Also write here; the suffix chooses how.")] = (
        None
    )

    def check(self, *more: str) -> None:
        """Refuse a path that can't be written, before any work is done."""
        for path in self.out or ():
            if path.suffix.lower() not in (".json", *more):
                raise InputError(f"Can't write {path}: this command writes {listing(['.json', *more])}.")
            if not path.expanduser().parent.is_dir():
                raise InputError(f"Can't write {path}: there is no folder {path.parent}.")

    def show(self, record: Mapping[str, Any], blocks: Sequence[Block], fit: Any = None, one_line: bool = False) -> None:
        from halfpoint.report.terminal import as_text

        text = json.dumps(record, indent=None if one_line else 2, allow_nan=False)
        for path in self.out or ():
            if path.suffix.lower() == ".nc":
                fit.save(path)
            else:
                with replacing(path) as scratch:
                    scratch.write_text(text + "\n")
            say("Wrote", [str(path)])
        print(text if self.as_json else as_text(blocks, bold=sys.stdout.isatty()), flush=True)
