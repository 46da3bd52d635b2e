"""Results go to standard output or to files; all else goes to standard error."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from halfpoint.cli.options import OUTPUT, option
from halfpoint.display.result import Result
from halfpoint.display.terminal import Screen, as_text, say
from halfpoint.publish.files import IMAGES, check_target, printout
from halfpoint.publish.options import Publishing
from halfpoint.publish.save import publish
from halfpoint.system.errors import InputError
from halfpoint.system.notices import to_check

AS_IT_IS = Publishing()

Json = Annotated[bool, option("--json", None, OUTPUT, "Print one JSON object and nothing else.")]


@dataclass(frozen=True)
class Output:
    as_json: Json = False
    out: Annotated[
        list[Path] | None,
        option("--out", "PATH", OUTPUT, "Also write .html, .md, .csv, .json, .png, .svg, .pdf or .nc."),
    ] = None
    plot: Annotated[list[str] | None, option("--plot", "NAME", OUTPUT, "The picture for each image of --out.")] = None
    everything: Annotated[bool, option("--all", None, OUTPUT, "Show every row and remark, and how it was made.")] = (
        False
    )

    def tell(self, notices: Iterable[str]) -> None:
        """Routine remarks are only for --all."""
        say("Notice", dict.fromkeys(notices) if self.everything else to_check(notices))

    def check(self, verb: str, inputs: Sequence[Path] = ()) -> None:
        """Refuse what can't be written, before any work is done."""
        if len(self.plot or ()) > sum(path.suffix.lower() in IMAGES for path in self.out or ()):
            raise InputError("Each --plot needs an --out that ends in .png, .svg or .pdf.")
        for path, plot in self._targets():
            check_target(verb, path, plot, inputs)

    def report(self, result: Any, **options: Any) -> None:
        """A result's notices, and then the result."""
        self.tell(result.notices)
        self.show(result, **options)

    def show(
        self,
        result: Result,
        extra: Mapping[str, Any] | None = None,
        how: Publishing = AS_IT_IS,
        embed: Path | None = None,
        **options: Any,
    ) -> str:
        """Write the files and print the result, whose text is returned.

        Live output comes quickest first, and its JSON on one line. `embed` is for a forecast's compact page.
        """
        os.environ["MPLBACKEND"] = "agg"  # pictures go to files, so no window system is wanted
        self.check(result.kind, result.provenance.files)
        how = replace(how, image=next((path.name for path, plot in self._targets() if plot == "share"), ""))
        targets = [(path, plot, how) for path, plot in self._targets()]
        targets[:0] = [(embed, None, replace(how, compact=True))] if embed else []
        slow = [target for target in targets if how.live and target[0].suffix.lower() in (*IMAGES, ".html")]
        _write(result, [target for target in targets if target not in slow])
        if self.as_json:
            text = json.dumps({**result.to_dict(), **(extra or {})}, indent=None if how.live else 2, allow_nan=False)
        else:
            text = as_text(
                printout(result, self.everything, (screen := Screen.of(sys.stdout)).width, **options), screen
            )
        print(text, flush=True)
        _write(result, sorted(slow, key=lambda target: target[0].suffix.lower() == ".html"))
        return text

    def _targets(self) -> Iterator[tuple[Path, str | None]]:
        plots = iter(self.plot or ())
        return ((path, next(plots, None) if path.suffix.lower() in IMAGES else None) for path in self.out or ())


def _write(result: Result, targets: Iterable[tuple[Path, str | None, Publishing]]) -> None:
    for path, plot, how in targets:
        publish(result, path, plot, how)
        say("Wrote", [str(path)])
