"""What every result has: a kind, a record, and a way to show itself at a Python prompt and in Jupyter."""

from collections.abc import Sequence
from copy import deepcopy
from html import escape
from typing import TYPE_CHECKING, Any, ClassVar

from halfpoint.display.notebook import in_a_cell
from halfpoint.system.notices import to_check
from halfpoint.system.provenance import Provenance

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 20

type Summary = tuple[str, pd.DataFrame, Sequence[str]]  # a title, a table, and any notes


class Result:
    kind: ClassVar[str]  # the verb that makes it, whose file or folder has its view

    if TYPE_CHECKING:  # each result has these, as fields or as properties

        @property
        def provenance(self) -> Provenance: ...
        @property
        def table(self) -> pd.DataFrame: ...

    @property
    def record(self) -> dict[str, Any]:
        """How it was made: versions, a digest of the games and, where they apply, priors, methods and seed."""
        return deepcopy(dict(self.provenance.record))

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def _summary(self) -> Summary:
        raise NotImplementedError

    def __repr__(self) -> str:
        title, table, notes = self._summary()
        cells = table.to_string(max_rows=MOST_ROWS, min_rows=MOST_ROWS, float_format="{:.4g}".format)
        return "\n".join([f"<{title}>", cells, *to_check(notes)])

    def _repr_html_(self) -> str:
        title, table, notes = self._summary()
        cells = table.to_html(max_rows=MOST_ROWS, float_format="{:.4g}".format, na_rep="")
        after = "".join(f"<p>{escape(note)}</p>" for note in to_check(notes))
        return in_a_cell(f"<p><strong>{escape(title)}</strong></p>{cells}{after}")
