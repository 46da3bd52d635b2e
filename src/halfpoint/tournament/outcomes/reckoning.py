"""What real or simulated results come to for each player. Each part is worked out once, and only on request."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from halfpoint.data.credentials import credentials_of
from halfpoint.data.event import Event
from halfpoint.system.errors import listing, plural
from halfpoint.system.notices import Notice, Weight
from halfpoint.tournament.outcomes.elo import UNRATED_COUNTS
from halfpoint.tournament.outcomes.medals import boards_of, places_on_boards
from halfpoint.tournament.outcomes.norms import Norms
from halfpoint.tournament.outcomes.prizes import prizes_won, who_is_level
from halfpoint.tournament.outcomes.ratings import Rated, Ratings
from halfpoint.tournament.outcomes.sheets import Sheet, leavers, rated_sheets, sheets_of
from halfpoint.tournament.simulation.games import Games
from halfpoint.tournament.simulation.tally import Finish, Spans

AT_SEVERAL_SPEEDS = (
    "Each speed has its own rating list, so the whole event has no rating change. Forecast one phase for that."
)


class Reckoner:
    """All that is the same in every tournament of one event."""

    def __init__(self, event: Event) -> None:
        self.event = event

    def of(self, finish: Finish) -> "Reckoning":
        if self not in finish.worked_out:
            finish.worked_out[self] = Reckoning(self, finish.points, finish.place, finish.games, finish.spans)
        return finish.worked_out[self]

    @cached_property
    def so_far(self) -> "Reckoning":
        """The players' own real results, as one tournament in which nobody is ranked."""
        level = np.zeros((len(self.event.as_ranked.players), 1), int)
        return Reckoning(self, level, level, list)

    @cached_property
    def credentials(self) -> pd.DataFrame:
        """Of the players, and then of any who left."""
        return credentials_of(self.event, [*self.event.players, *leavers(self.event)])

    @cached_property
    def ratings(self) -> Ratings:
        return Ratings(self.event, self.credentials, self.real)

    @cached_property
    def real(self) -> list[Sheet]:
        return rated_sheets(self.event)

    @cached_property
    def norms(self) -> Norms:
        return Norms(self.event, self.credentials, self.ratings, self.real)

    @cached_property
    def boards(self) -> pd.Series | None:
        """Where there are board medals."""
        return boards_of(self.event) if self.event.has_matches and self.event.rules.of_teams.medal_games else None

    def rating_notices(self) -> Iterator[Notice]:
        event, listed = self.event, self.ratings.listed
        if event.background.faster:
            yield Notice("outcomes", AT_SEVERAL_SPEEDS)
            return
        if guessed := list(event.rating_doubts):
            text = f"The ratings of {listing(guessed, 4)} are estimates from their careers"
            yield Notice("outcomes", f"{text}, so rating changes and performances that involve them are rough.")
        unrated = f"There is no rating for {listed.isna().sum():,} of {plural(len(listed), 'player')}"
        if self.ratings.are_missing:
            text = (
                "Rating changes leave out the games against them. Performances take their strength from their results"
            )
            yield Notice(
                "outcomes", f"{unrated}. {text}, and are rough. An event file can give ratings.", Weight.CAUTION
            )
        elif listed.hasnans and listed.count():
            text = f"Games against them are not rated, and in a performance each counts as {UNRATED_COUNTS}"
            yield Notice("outcomes", f"{unrated}. {text}.", Weight.REMARK)
        if not event.as_read.background.began and listed.count() and listed.max() - listed.min() > 350:
            yield Notice("outcomes", "This event has no date, so it is rated by today's rules.", Weight.REMARK)

    def norm_notices(self, players: Iterable[int], weight: Weight = Weight.CHECK) -> Iterator[Notice]:
        """If a norm can't be told for some of these."""
        if self.norms.in_full[list(players)].all():
            return
        missing = "Some federations or ratings" if self.norms.has_titles else "The players' titles"
        checked = "only the performance and the titles were" if self.norms.has_titles else "only the performance was"
        yield Notice(
            "norms",
            f"{missing} are not known, so {checked} checked, which makes no norm. Give each player's title and "
            "federation in an event file, or in columns such as white_title and white_federation.",
            weight,
        )


@lru_cache(4)  # the goal and the tally of one forecast both ask
def reckoner_of(event: Event) -> Reckoner:
    return Reckoner(event)


class Reckoning:
    """Of some tournaments, as arrays (player, lane). In a team event the prizes are the teams'."""

    def __init__(
        self,
        reckoner: Reckoner,
        points: np.ndarray,
        place: np.ndarray,
        games: Callable[[], list[Games]],
        spans: Spans | None = None,
    ) -> None:
        self._reckoner, self._points, self._place, self._games = reckoner, points, place, games
        self._spans = spans
        self._failures: dict[str, np.ndarray] = {}

    @cached_property
    def games(self) -> list[Games]:
        return self._games()

    @property
    def surplus(self) -> np.ndarray:
        """Of the score over the expected one, in hundredths."""
        return self._in_every_lane(self._rated.surplus)

    @cached_property
    def rating_change(self) -> np.ndarray:
        return self._reckoner.ratings.change(self.surplus)

    @cached_property
    def rating(self) -> np.ndarray:
        return self._reckoner.ratings.after(self.rating_change)

    @cached_property
    def performance(self) -> np.ndarray:
        return self._in_every_lane(self._rated.performance)

    @cached_property
    def prize(self) -> np.ndarray:
        event = self._reckoner.event
        return prizes_won(event.rules, self._place, self._spans or who_is_level(event, self._place, self._points))

    def norm_failures(self, title: str) -> np.ndarray:
        """For its seekers alone: 0 where it is reached, or else the conditions that fail."""
        if title not in self._failures:
            self._failures[title] = self._in_every_lane(self._reckoner.norms.failures(title, self._sheets))
        return self._failures[title]

    def norm(self, title: str) -> np.ndarray:
        reached = np.zeros((len(self._reckoner.event.players), self._points.shape[1]), bool)
        reached[self._reckoner.norms.seekers[title]] = self.norm_failures(title) == 0
        return reached

    @cached_property
    def half_points(self) -> np.ndarray:
        """In the whole event."""
        return self._in_every_lane(self._rated.half_points)

    @property
    def games_played(self) -> np.ndarray:
        return self._in_every_lane(self._rated.games)

    @cached_property
    def places_on_boards(self) -> tuple[np.ndarray, np.ndarray]:
        """How many are ahead, and how many level."""
        reckoner = self._reckoner
        return places_on_boards(
            reckoner.boards, self.performance, self.games_played, reckoner.event.rules.of_teams.medal_games
        )

    @cached_property
    def _sheets(self) -> list[Sheet]:
        return sheets_of(self.games, len(self._reckoner.event.players))

    @cached_property
    def _rated(self) -> Rated:
        return self._reckoner.ratings.summed([*self._reckoner.real, *self._sheets])

    def _in_every_lane(self, values: np.ndarray) -> np.ndarray:
        return np.broadcast_to(values, (len(values), self._points.shape[1]))
