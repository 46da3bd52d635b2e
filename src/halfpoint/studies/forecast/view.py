"""What is shown of a forecast, in full. The files beside this one have its odds, its games, and its brief form."""

from collections.abc import Callable, Sequence

import pandas as pd

from halfpoint.display.chances import percent
from halfpoint.display.document import Block, Heading, Table
from halfpoint.inference.fit import Fit
from halfpoint.studies.forecast.brief_view import forecast_in_brief, rests_on_in_brief
from halfpoint.studies.forecast.games_view import games, matches, matches_under_way, next_round, one_player
from halfpoint.studies.forecast.odds_view import SHOWN_PLAYERS, by_model, is_settled, odds
from halfpoint.studies.forecast.outcomes_view import outcomes
from halfpoint.studies.forecast.result import Forecast
from halfpoint.studies.shared.view import Plot, View, method_note, rests_on
from halfpoint.system.errors import InputError, plural

SHOWN_GROUPS = 5


def forecast_document(forecast: Forecast, everything: bool = False, players: Sequence[str] = ()) -> list[Block]:
    blocks = [
        Heading(f"{forecast.event.name}: {state(forecast)}"),
        when(forecast),
        *odds(forecast, None if everything else SHOWN_PLAYERS, in_detail=True),
        *by_model(forecast, everything),
        *first_place(forecast, everything),
    ]
    blocks += filter(None, [matches_under_way(forecast)])
    blocks += next_round(forecast, None if everything else 8)
    blocks += matches(forecast, everything)
    if everything or forecast.stakes.empty or (forecast.event.has_matches and forecast.games["in_play"].any()):
        blocks += games(forecast, everything)
    blocks += outcomes(forecast, everything, [forecast.named(player) for player in players])
    if everything:
        blocks += distributions(forecast)
    for player in players:
        blocks += one_player(forecast, forecast.named(player))
    blocks += [*method(forecast), rests_on(forecast.as_played)]
    if not everything:
        side = forecast.event.shape.side
        blocks.append(
            f"Only the leaders and the games that matter most are here. --all shows every {side}, game and "
            f"distribution; --player NAME, what one {side} needs."
        )
    return blocks


def state(forecast: Forecast) -> str:
    played = plural(forecast.as_played.as_ranked.counts["played"], forecast.event.shape.encounter)
    return f"{played} played, {forecast.remaining}{forecast.supposing}"


def when(forecast: Forecast) -> str:
    return f"{forecast.stage and f'{forecast.stage}. '}Made {forecast.made_at:%Y-%m-%d %H:%M} UTC."


def first_place(forecast: Forecast, everything: bool) -> list[Block]:
    if not forecast.ranked_on_points:
        return []
    sure = is_settled(forecast) or forecast.proofs.leaders(forecast.first_place["p"].max())
    groups = forecast.first_place.head(20 if everything else SHOWN_GROUPS)
    likely = forecast.winning_score[forecast.winning_score >= 0.005]
    scores = ", ".join(
        f"{score:g} ({percent(p, forecast.sims, forecast.is_over or forecast.proofs.points(p, None, score))})"
        for score, p in likely.items()
    )
    rows = [(" = ".join(row.players), percent(row.p, forecast.sims, sure)) for row in groups.itertuples()]
    heading = "First on points" if len(groups) == len(forecast.first_place) else "Likeliest first on points"
    return [
        Table((heading, "Chance"), rows),
        *([f"Winning score: {scores}."] if 0 < len(likely) < 25 else []),
    ]


def distributions(forecast: Forecast) -> list[Block]:
    proofs, blocks = forecast.proofs, list[Block]()
    tables: dict[str, tuple[pd.DataFrame, Callable[..., bool]]] = {
        "Final rank": (forecast.ranks.iloc[:, :SHOWN_PLAYERS], proofs.rank),
        "Final points": (forecast.final_points, proofs.points),
    }
    for title, (table, is_proved) in tables.items():
        rows = [
            (
                name,
                *(
                    percent(p, forecast.sims, forecast.is_over or is_proved(p, name, column))
                    for column, p in row.items()
                ),
            )
            for name, row in table.iterrows()
        ]
        blocks.append(Table((title, *(f"{column:g}" for column in table)), rows))
        if title == "Final rank" and len(table) > SHOWN_PLAYERS:
            blocks.append(f"The ranks past {SHOWN_PLAYERS} are in --json.")
    return blocks


def method(forecast: Forecast) -> list[Block]:
    white, draw, black = map(percent, forecast.equal_players)
    fits = forecast.about.get("models", {"": forecast.about}).values()
    note = f"{' '.join(map(method_note, fits))} {plural(forecast.sims, 'simulated tournament')}."
    if what_if := forecast.about.get("what_if"):
        note += f" The posterior was {what_if['update']} for the assumed results."
    return [f"Between two equal players: White wins {white}, draw {draw}, Black wins {black}.", note]


def _fit_behind(forecast: Forecast) -> Fit:
    if not isinstance(forecast.odds, Fit):
        raise InputError("Can't write the fit: this forecast was made from given chances, or from several fits.")
    if forecast.real_event:
        raise InputError("Can't write the fit: a saved one holds real results only. Leave out --if.")
    return forecast.odds


VIEW = View[Forecast](
    forecast_document,
    brief=forecast_in_brief,
    rests_on=rests_on_in_brief,
    has_more_rows=True,
    notices=lambda forecast: [*forecast.notices, *forecast.about["diagnostics"]["warnings"]],
    plots={
        "odds": Plot(Forecast.plot_odds),
        "points": Plot(Forecast.plot_points),
        "ranks": Plot(Forecast.plot_ranks),
        "colours": Plot(Forecast.plot_colours),
        "day": Plot(Forecast.plot_day),
        "share": Plot(Forecast.plot_share, is_a_card=True),
    },
    netcdf=lambda forecast, path: _fit_behind(forecast).save(path),
)
