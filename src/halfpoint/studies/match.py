"""The exact chances in a match of independent games with known probabilities."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from itertools import islice
from statistics import NormalDist
from typing import Any, ClassVar

from halfpoint.display.document import Block, Heading, Table
from halfpoint.studies.shared.result import Study
from halfpoint.studies.shared.view import Plot, View
from halfpoint.system.errors import InputError, plural, whole_number
from halfpoint.system.notices import Notice
from halfpoint.system.provenance import Provenance
from halfpoint.system.versions import own_versions

LONGEST = 1_000_000
_ROUNDING = 1e-12


@dataclass(frozen=True, repr=False)
class Match(Study):
    """A match's chances. `games_needed` gives None for a target out of reach, and `notices` says why."""

    kind: ClassVar[str] = "match"

    win: float
    loss: float
    games: int
    p_win: float
    p_tie: float
    p_loss: float
    games_needed: Mapping[float, int | None]
    notices: tuple[Notice, ...]

    @property
    def provenance(self) -> Provenance:
        return Provenance({"versions": own_versions(), "win": self.win, "loss": self.loss})

    @property
    def table(self) -> Any:
        """The chances as a DataFrame of one row, with the games needed for each target."""
        import pandas as pd

        needed = {f"games_for_{target:g}": games for target, games in self.games_needed.items()}
        return pd.DataFrame(
            [{"games": self.games, "p_win": self.p_win, "p_tie": self.p_tie, "p_loss": self.p_loss, **needed}]
        )

    def plot_lengths(self, ax: Any = None) -> Any:
        """The chances of winning, tying and losing a match, against its length."""
        import numpy as np

        from halfpoint.display.plots import forecasts as plots

        longest = min(max(4 * self.games, *(games or 0 for games in self.games_needed.values()), 20), LONGEST)
        wins, ties = np.array(list(islice(by_length(self.win, self.loss), longest))).T
        chances = {"Wins": wins, "Loses": 1 - wins - ties, "Tied": ties}
        title = f"Winning {self.win:.3g} of games and losing {self.loss:.3g}"
        return plots.lengths(np.arange(1, longest + 1), chances, self.games, title, ax)

    def to_dict(self) -> dict[str, Any]:
        """What `halfpoint match --json` prints."""
        needed = {str(target): games for target, games in self.games_needed.items()}
        return asdict(self) | {"games_needed": needed, "notices": list(self.notices), "record": self.record}


def match(win: float, loss: float, games: int, targets: Iterable[float] = ()) -> Match:
    """The chances of a player who wins and loses each game with these probabilities.

    For each of `targets`, also the shortest match that they win outright at least that often.
    """
    targets = list(map(float, targets))
    for name, p in [("win", win), ("loss", loss), *(("target", target) for target in targets)]:
        if not 0 <= p <= 1:
            raise InputError(f"{name} is a probability, so it must be from 0 to 1, not {p:g}. For 20%, write 0.2.")
    if win + loss > 1 + _ROUNDING:
        raise InputError(f"The probabilities of a win ({win:g}) and a loss ({loss:g}) add up to more than 1.")
    games = whole_number("games", games, 1, LONGEST)
    p_win, p_tie = next(islice(by_length(win, loss), games - 1, None))
    p_loss, _ = next(islice(by_length(loss, win), games - 1, None))
    answers = {target: _shortest(win, loss, target) for target in targets}
    needed = {target: None if isinstance(answer, str) else answer for target, answer in answers.items()}
    notices = tuple(Notice("targets", answer) for answer in answers.values() if isinstance(answer, str))
    return Match(win, loss, games, p_win, p_tie, p_loss, needed, notices)


def by_length(win: float, loss: float) -> Iterator[tuple[float, float]]:
    """P(ahead) and P(level) after 1, 2, 3, ... games.

    With w, d, l the chances in one game, P(level) is a central trinomial coefficient, and so obeys

        n level[n] = (2n - 1) d level[n-1] - (n - 1) (d² - 4wl) level[n-2]

    A game puts a player ahead when they win it from level, and takes the lead away in half of the ways
    that a score becomes level other than by a draw.
    """
    draw = max(1 - win - loss, 0)
    ahead, level, before = 0.0, 1.0, 0.0
    for n in range(1, LONGEST + 1):
        level, before = (
            ((2 * n - 1) * draw * level - (n - 1) * (draw**2 - 4 * win * loss) * before) / n,
            level,
        )
        ahead += win * before - (level - draw * before) / 2
        yield min(max(ahead, 0.0), 1.0) if win else 0.0, max(level, 0.0)


def _shortest(win: float, loss: float, target: float) -> int | str:
    never = f"No match is won with probability {target:g}"
    if target == 1 and win < 1:
        return f"{never}: the player can always fail to win every game."
    if win == loss and target >= 0.5 and win < target:
        return f"{never}: between equal players the chance only approaches 0.5."
    best, best_length = 0.0, 1
    for length, (ahead, level) in enumerate(by_length(win, loss), 1):
        if ahead >= target - _ROUNDING:
            return length
        if ahead > best:
            best, best_length = ahead, length
        if win <= loss and (not win or ahead + level < _ROUNDING):
            break
    if win < loss or not win:
        return f"{never}: the player is not the stronger, and does best over {best_length:,}, at {best:.4f}."
    beyond = f"No match of up to {LONGEST:,} games is won with probability {target:g}."
    if win == loss or target <= 0.5:
        return beyond
    estimate = (NormalDist().inv_cdf(target) / (win - loss)) ** 2 * (win + loss - (win - loss) ** 2)
    return f"{beyond} The normal approximation suggests about {estimate:.2g}."


def match_document(match: Match) -> list[Block]:
    draw = max(1 - match.win - match.loss, 0)
    chances = {"Wins the match": match.p_win, "Tied": match.p_tie, "Loses": match.p_loss}
    blocks: list[Block] = [
        Heading(f"{plural(match.games, 'game')}, each won {match.win:g}, drawn {draw:.6g} and lost {match.loss:g}"),
        Table(("Result", "Probability"), [(name, f"{p:.4f}") for name, p in chances.items()]),
    ]
    if match.games_needed:
        rows = [(f"{p:g}", f"{games:,}" if games else "see below") for p, games in match.games_needed.items()]
        blocks.append(Table(("To win with probability", "Games needed"), rows))
    return [*blocks, *match.notices]


VIEW = View[Match](match_document, {"lengths": Plot(Match.plot_lengths)})
