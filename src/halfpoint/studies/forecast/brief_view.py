"""A forecast on one screen: the odds, the games that matter, and whatever else was asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from halfpoint.data.games import last_round
from halfpoint.display.chances import percent
from halfpoint.display.columns import only_columns
from halfpoint.display.document import Block, Heading, Table
from halfpoint.studies.forecast import games_view
from halfpoint.studies.forecast.odds_view import by_model, odds, the_rest
from halfpoint.studies.forecast.outcomes_view import outcomes
from halfpoint.studies.forecast.result import Forecast

ALL_OF_UP_TO, LEADERS = 10, 8
GAMES, STAGES = 4, 3
_LEFT_OUT = ("±", "Outright", "1st or tied", "95% interval", "Swing")


def forecast_in_brief(forecast: Forecast, players: Sequence[str] = (), with_time: bool = False) -> list[Block]:
    time = f" ({forecast.made_at:%H:%M:%S} UTC)" * with_time
    stage = forecast.stage and f", {forecast.stage[0].lower()}{forecast.stage[1:]}"
    state = "" if forecast.is_over else f": {forecast.remaining}"
    names = list(map(forecast.named, players))
    asked = [*by_model(forecast), *outcomes(forecast, False, names)]
    asked += [block for name in names for block in games_view.one_player(forecast, name)]
    return [
        Heading(f"{forecast.event.name}{stage}{state}{forecast.supposing}{time}"),
        *_odds(forecast),
        *_games_that_matter(forecast),
        *(replace(block, least=len(block.rows)) if isinstance(block, Table) else block for block in asked),
    ]


def rests_on_in_brief(forecast: Forecast) -> str:
    event = forecast.event
    return f"Rules {event.rules.name}, {event.speed}, model {forecast.about['model']}."


def _odds(forecast: Forecast) -> Iterator[Block]:
    count = len(forecast.table) if len(forecast.table) <= ALL_OF_UP_TO else LEADERS
    table = odds(forecast, count, in_detail=True)[0]
    assert isinstance(table, Table)
    stages = [name for name in table.header if name.lower() in map(str.lower, forecast.stage_places)]
    yield replace(
        _without(table, [*_LEFT_OUT, *stages[STAGES:]]),
        bars=forecast.table[forecast.goal.chance].head(count).tolist(),
        optional=("Expected", *stages[::-1], "Last"),
        least=count,
    )
    if notes := [
        each.strip()
        for each in (the_rest(forecast, count), _playoff(forecast), games_view.matches_under_way(forecast))
        if each
    ]:
        yield " ".join(notes)


def _playoff(forecast: Forecast) -> str:
    """In a match, where it is the third answer."""
    if len(forecast.table) > 2 or not forecast.event.rules.playoff or "clinched" in set(forecast.table["status"]):
        return ""
    return f"Chance of a play-off: {percent(forecast.p_playoff, forecast.sims, forecast.is_over)}."


def _games_that_matter(forecast: Forecast) -> list[Block]:
    """Each with the odds of the player whom it moves most."""
    table, *notes = games_view.next_round(forecast, GAMES, movers=1) or games_view.games(forecast, False) or [""]
    if not isinstance(table, Table):
        return []
    marks = [games_view.COLOURS_UNKNOWN] * any(note == games_view.COLOURS_UNKNOWN for note in notes)
    is_guessed = games_view.expected_rounds(forecast) and forecast.games["round"].min() > _last_listed(forecast)
    marks += ["This round is not in the file. The organisers' order may differ."] if is_guessed else []
    return [replace(_without(table, _LEFT_OUT), least=2), *([" ".join(marks)] if marks else [])]


def _last_listed(forecast: Forecast) -> int:
    return last_round(forecast.as_played.as_read.games)


def _without(table: Table, headings: Sequence[str]) -> Table:
    """And without any column that is blank."""
    columns = enumerate(zip(table.header, *table.rows, strict=True))
    return only_columns(table, [at for at, (heading, *cells) in columns if heading not in headings and any(cells)])
