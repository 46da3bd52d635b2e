"""How each player appears throughout a page: by what name, and in what colour."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from halfpoint.display.document import Block, Heading, Table
from halfpoint.display.plots.canvas import PALETTE, colours

GREY = "#8a949e"


@dataclass(frozen=True)
class Legend:
    short: Mapping[str, str]
    colours: Mapping[str, str]

    @classmethod
    def of(cls, everyone: Sequence[str], short: Mapping[str, str], leaders: Iterable[str]) -> "Legend":
        """As many `leaders` as there are colours get one each, and the rest are grey."""
        leaders = list(dict.fromkeys(leaders))[: len(PALETTE)]
        own = colours(everyone, leaders)
        return cls(short, {name: own[name] for name in leaders})

    def name(self, name: str) -> str:
        return self.short.get(name, name)

    def colour(self, name: str) -> str:
        return self.colours.get(name, GREY).replace("#000000", "var(--ink)")  # which is white in dark mode

    def in_text(self, text: str) -> str:
        return self._long_names.sub(lambda found: self.short[found[0]], text) if self.short else text

    def shortened(self, blocks: Iterable[Block]) -> list[Block]:
        def one(block: Block) -> Block:
            match block:
                case Table(header, rows):
                    cells = [[self.in_text(cell) for cell in row] for row in (header, *rows)]
                    return replace(block, header=cells[0], rows=cells[1:])
                case Heading(text):
                    return Heading(self.in_text(text))
            return self.in_text(block) if type(block) is str else block

        return list(map(one, blocks))

    @cached_property
    def _long_names(self) -> re.Pattern[str]:
        names = sorted(self.short, key=len, reverse=True)
        return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
