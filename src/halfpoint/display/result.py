"""What every result has: a kind, a table and a record."""

from copy import deepcopy
from typing import TYPE_CHECKING, Any, ClassVar

from halfpoint.system.provenance import Provenance

if TYPE_CHECKING:
    import pandas as pd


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
