"""How a result shows itself at a Python prompt and in Jupyter: a title, a table, and any notes."""

from collections.abc import Sequence
from copy import deepcopy
from html import escape
from typing import TYPE_CHECKING, Any

from halfpoint.system.provenance import Provenance


class Shown:
    if TYPE_CHECKING:  # each result has it as a field

        @property
        def _provenance(self) -> Provenance: ...

    @property
    def record(self) -> dict[str, Any]:
        """How it was made: versions, a digest of the games and, where they apply, priors, methods and seed."""
        return deepcopy(dict(self._provenance.record))

    def _shown(self) -> tuple[str, Any, Sequence[str]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        title, table, notes = self._shown()
        return "\n".join([f"<{title}>", table.to_string(max_rows=60, float_format="{:.4g}".format), *notes])

    def _repr_html_(self) -> str:
        title, table, notes = self._shown()
        cells = table.to_html(max_rows=60, float_format="{:.4g}".format, na_rep="")
        after = "".join(f"<p>{escape(note)}</p>" for note in notes)
        # These classes keep MathJax from typesetting a name that has dollar signs in it.
        return f'<div class="tex2jax_ignore mathjax_ignore"><p><strong>{escape(title)}</strong></p>{cells}{after}</div>'
