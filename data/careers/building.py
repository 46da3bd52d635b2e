"""From an archive's games to the table of careers.

Over a player's games before a date, with q the chance of a draw that the ratings and the opponent's style gave,
and w a weight that halves every `half_life` years:

    surplus = Σ w (drawn - q)        information = Σ w q (1 - q)        v = 1 / (information + 1 / spread²)
    style ~ Normal(v surplus, √v)

That is one Newton step from the prior Normal(0, spread).
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from halfpoint.data.careers.births import Births
from halfpoint.data.careers.estimates import CareerSettings
from halfpoint.data.careers.people import Register
from halfpoint.data.careers.table import COLUMNS, YEAR, age_on
from halfpoint.data.games import SIDES, seats
from halfpoint.data.results import DRAW

LEAST_INFORMATION = 1.8  # about eight recent games
YOUNGEST, OLDEST = 4, 105  # beyond which the year of birth is someone else's
LEAST_FORM = 20  # Elo points, for age alone to be worth a row...
LEAST_INFORMATION_WITH_FORM = 0.8  # ...of someone with about four games


@dataclass(frozen=True, eq=False)
class Period:
    """The games from one row's date to the next's, and who everyone was by its end."""

    end: np.datetime64
    games: pd.DataFrame  # in which `white` and `black` are people's numbers
    people: pd.DataFrame  # by number, those who played: their `name`, `fide_id`, `rating` and `born`


def periods_of(games: pd.DataFrame, last: pd.Timestamp, births: Births) -> Iterator[Period]:
    """Cut an archive's games into periods.

    Each ends on a 1 January. The last ends after the archive's `last` day, unless that is within a week of one.
    """
    register = Register()
    for year, of_year in games.groupby(games["day"].dt.year):
        end = pd.Timestamp(int(year) + 1, 1, 1)
        if end - last > pd.Timedelta(days=7) and year == last.year:
            end = last + pd.Timedelta(days=1)
        distinct = _between_people(of_year, register).drop_duplicates([*SIDES, "day", "round", "result"])
        playing = [register.people[number] for number in np.unique(distinct[list(SIDES)])]
        people = [(person.number, person.name, person.fide_id, person.rating, births.of(person)) for person in playing]
        if people:
            columns = ["number", "name", "fide_id", "rating", "born"]
            yield Period(end.to_datetime64(), distinct, pd.DataFrame(people, columns=columns).set_index("number"))


def _between_people(games: pd.DataFrame, register: Register) -> pd.DataFrame:
    """With people's numbers for names. A missing rating is the player's latest, and a game with none goes."""
    sat = seats(games, own=["fide_id", "rating"]).sort_values("game", kind="stable", ignore_index=True)
    rated, unrated = sat[sat["rating"].notna()], sat[sat["rating"].isna()]
    entries = zip(*(rated[column].tolist() for column in ("name", "fide_id", "rating")), strict=True)
    rated = rated.assign(number=[register.person(*entry).number for entry in entries])
    for number, rating in rated.groupby("number").tail(5).groupby("number")["rating"].median().items():
        register.people[number].rating = rating

    known = [
        register.known(*entry) for entry in zip(unrated["name"].tolist(), unrated["fide_id"].tolist(), strict=True)
    ]
    unrated = unrated.assign(
        number=[one.number if one else -1 for one in known], rating=[one.rating if one else 0.0 for one in known]
    )
    sat = pd.concat([rated, unrated]).astype({"number": int, "rating": float}).set_index("game")
    for side in SIDES:
        own = sat[sat["has_black"] == (side == "black")]
        games = games.assign(**{side: own["number"], f"{side}_rating": own["rating"]})
    return games[(games["white"] >= 0) & (games["black"] >= 0) & (games["white"] != games["black"])]


def styles_after(periods: Iterable[Period], settings: CareerSettings) -> Iterator[tuple[Period, pd.DataFrame]]:
    """Yield each period, with everyone's `style`, its `width` and their `information` at its end."""
    surplus, information, style, start = np.zeros(0), np.zeros(0), np.zeros(0), None
    for period in periods:
        games, size = period.games, max(len(surplus), period.people.index.max() + 1)
        fading = 1 if start is None else settings.weight_after((period.end - start) / YEAR)
        surplus, information, style = (np.pad(each, (0, size - len(each))) for each in (surplus, information, style))
        surplus, information, start = fading * surplus, fading * information, period.end

        white, black = (games[f"{side}_rating"].to_numpy() for side in SIDES)
        weight = settings.weight_after((period.end - games["day"].to_numpy()) / YEAR)
        for own, other in (SIDES, SIDES[::-1]):
            q = settings.curve.chances(white - black, (white + black) / 2, style[games[other]])[1]
            surplus += np.bincount(games[own], weight * ((games["result"] == DRAW).to_numpy() - q), size)
            information += np.bincount(games[own], weight * q * (1 - q), size)
        variance = 1 / (information + settings.spread**-2)
        style = variance * surplus
        yield period, pd.DataFrame({"style": style, "width": np.sqrt(variance), "information": information})


def table_of(periods: Iterable[Period], settings: CareerSettings) -> pd.DataFrame:
    """Build the table: a row at the end of each period for all who played in it, and whose careers say something."""
    parts = []
    for period, styles in styles_after(periods, settings):
        people = period.people.join(styles)
        ages = age_on(period.end, people["born"].where(people["born"] > 0).to_numpy(float))
        people["form"] = np.where((ages >= YOUNGEST) & (ages <= OLDEST), settings.form_at(ages), 0)
        telling = people["information"] >= LEAST_INFORMATION
        telling |= (people["form"].abs() >= LEAST_FORM) & (people["information"] >= LEAST_INFORMATION_WITH_FORM)
        parts.append(people[telling].rename_axis("player").reset_index().assign(date=period.end))
    table = pd.concat(parts, ignore_index=True).rename(columns={"width": "style_sigma"})
    table = table.assign(player=pd.factorize(table["player"])[0] + 1, rating=(table["rating"] / 10).round() * 10)
    table = table.round({"style": 2, "style_sigma": 2, "form": 0}).astype({"rating": int, "form": int})
    return table.assign(style=table["style"] + 0.0, style_sigma=table["style_sigma"].clip(lower=0.01))[list(COLUMNS)]
