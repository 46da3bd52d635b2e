"""`halfpoint.save`. A forecast's page tells more than the forecast holds, and that is worked out first."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, cast

from halfpoint.display.result import Result
from halfpoint.report.save import check_target, write, write_text
from halfpoint.system.errors import InputError

if TYPE_CHECKING:
    from halfpoint.tournament.forecast import Forecast


def save(result: Result, path: str | os.PathLike[str], *, plot: str | None = None) -> None:
    """Write a result as `.html`, `.md`, `.csv`, `.json`, `.png` or `.svg`, or a fit as `.nc`.

    `plot` chooses the picture: `"ranks"` for `plot_ranks`, or `"posterior:form"` for one parameter's.
    """
    if not isinstance(result, Result):
        raise InputError(f"save takes one of halfpoint's results, not {type(result).__name__}.")
    path = Path(path)
    check_target(result.kind, path, plot, result.provenance.files)
    if (result.kind, path.suffix.lower()) == ("forecast", ".html"):
        from halfpoint.report.story import as_page
        from halfpoint.studies.story import story_of

        write_text(path, as_page(story_of(cast("Forecast", result))))
    else:
        write(result, path, plot)
