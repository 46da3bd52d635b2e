"""The result of a verb, which shows at a Python prompt and in Jupyter as its command prints it."""

from halfpoint.display.brief import in_brief
from halfpoint.display.document import Block
from halfpoint.display.notebook import CELL_WIDTH, as_notebook_html
from halfpoint.display.result import Result
from halfpoint.display.terminal import USUAL_WIDTH, Screen, as_text
from halfpoint.studies.shared.view import view_of
from halfpoint.system.notices import to_check


class Study(Result):
    def __repr__(self) -> str:
        return as_text(self._answer(USUAL_WIDTH), Screen(USUAL_WIDTH))

    def _repr_html_(self) -> str:
        return as_notebook_html(self._answer(CELL_WIDTH))

    def _answer(self, width: int) -> list[Block]:
        view = view_of(self.kind)
        blocks = (view.brief or view.document)(self)
        answer = in_brief(blocks, view.rests_on(self), width, rest_is_in="Its `table` has")
        return [*answer, *to_check(view.notices(self))]
