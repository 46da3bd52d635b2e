"""The rest of a round-robin or a match as plain data, from which a page's script plays it as the simulator does."""

import base64
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from halfpoint.data.careers.estimates import read_estimates
from halfpoint.data.event import Event
from halfpoint.data.formats.playoff import playoff_games
from halfpoint.data.ledger import ledger
from halfpoint.data.so_far.names import reads_standings
from halfpoint.tournament.board_odds import how_priced
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.goals.goal import Goal
from halfpoint.tournament.odds import Odds
from halfpoint.tournament.ranking.cards import deal
from halfpoint.tournament.ranking.field import Field
from halfpoint.tournament.simulation.fast_chess import FastChess
from halfpoint.tournament.simulation.pending import Pending

MOST_PLAYERS, MOST_GAMES, MOST_CARDS = 30, 400, 3_000
MOST_BYTES = 450_000  # of chances, which base 64 makes a third more
MOST_DRAWS = 4_000


def can_be_replayed(event: Event, goal: Goal, odds: Odds) -> bool:
    if not format_of(event).can_be_replayed or reads_standings(odds.columns_read) or not is_a_plain_place(goal):
        return False
    games = ledger(event, with_due=True)
    is_small = len(event.players) <= MOST_PLAYERS and games["waiting"].sum() <= MOST_GAMES
    return is_small and 2 * len(games) <= MOST_CARDS and not playoff_games(event.games)


def is_a_plain_place(goal: Goal) -> bool:
    """Whether a script can tell who has reached it from the final places alone."""
    return goal.places is not None and not goal.passed_over


def replay_of(event: Event, odds: Odds, pregame: Odds) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The waiting games, with the `chances` of each pick; and the script's data. `odds` follow the boards."""
    games, field = ledger(event, with_due=True), Field.of(event)
    (cards, seats), waiting = deal(games, event.players, finished=True), games["waiting"].to_numpy()
    games, (players, slots) = games[waiting], np.divmod(seats[waiting], cards.score.shape[1])
    ways = (3 + event.rules.scoring.armageddon) * (1 + (not games["colours_known"].all()))
    count = min(odds.size, MOST_DRAWS, MOST_BYTES // (len(games) * (ways - 1)))
    draws = np.arange(count) * odds.size // count
    fast_chess = FastChess.of(event, odds.take(draws))
    pending = Pending.of_games(games, fast_chess)

    score = cards.score[..., 0].copy()
    score[players, slots] = 0
    entries = [
        {"white": white, "black": black, "slots": own, "already": "" if status == "pending" else "d"}
        for (white, black), own, status in zip(players.tolist(), slots.tolist(), games["status"], strict=True)
    ]
    priced = how_priced(games)
    if len(overruled := np.flatnonzero(priced["in_play"] | priced["by_hand"])):
        for at, chances in zip(overruled, pregame.take(draws).chances(games.iloc[overruled]), strict=True):
            entries[at]["evidence"] = _packed(chances.T)
    picks = _picks_by_way(pending, event.rules.scoring.armageddon)
    data = {
        "draws": count,
        "games": entries,
        "ways": [
            {"picks": own, "outcome": int(outcome), "score": score.tolist(), "swapped": bool(swapped)}
            for own, outcome, score, swapped in zip(
                picks, pending.outcome, pending.score.T, pending.swapped, strict=True
            )
        ],
        "chances": _packed(pending.chances.transpose(2, 0, 1)),
        "points": (score.sum(axis=1) + (0 if cards.extra is None else cards.extra[:, 0])).tolist(),
        "cards": [
            [
                {"opponent": int(opponent), "score": int(own), "black": bool(black), "played": bool(played)}
                for opponent, own, black, played, counted in zip(*card, strict=True)
                if counted
            ]
            for card in zip(
                cards.opponent[..., 0],
                score,
                cards.black[..., 0],
                cards.played[..., 0],
                cards.counted[..., 0],
                strict=True,
            )
        ],
        **_rules(field, fast_chess),
    }
    by_pick = [
        {pick: float(sum(p for p, own in zip(row, picks, strict=True) if pick in own)) for pick in "".join(picks)}
        for row in pending.by_way
    ]
    return games.assign(chances=by_pick), data


def _picks_by_way(pending: Pending, has_armageddons: bool) -> list[str]:
    """The letters that allow each way: w, d and b; and x or y for a draw whose armageddon White or Black wins."""
    picks = ["w", "dx", "dy", "b"] if has_armageddons else ["w", "d", "b"]
    return picks * (len(pending.outcome) // len(picks))


def _rules(field: Field, fast_chess: FastChess) -> dict[str, Any]:
    rules, by_speed = field.rules, read_estimates().defaults["davidson"]
    return {
        "win": field.win,
        "tiebreaks": list(rules.tiebreaks),
        "ratings": None if field.ratings is None else field.ratings.tolist(),
        "hasColours": field.has_colours,
        "playoffFirst": rules.playoff_first,
        "playoffPlayers": rules.playoff_players,
        "holder": field.holder,
        "stages": [
            asdict(stage) | {"curve": asdict((fast := by_speed[stage.speed]).curve), "style_carry": fast.style_carry}
            for stage in rules.playoff
        ],
        "fast": _fast(fast_chess, by_speed[fast_chess.event.speed].curve.slope) if rules.playoff else None,
    }


def _fast(fast_chess: FastChess, slope: float) -> dict[str, Any]:
    """Only differences in strength count, so each draw's are measured from its weakest player."""
    strengths, (ratings, styles) = fast_chess.classical - fast_chess.classical.min(axis=0), fast_chess.habits
    step = float(strengths.max()) / 255 or 1
    return {
        "strengths": _as_text(strengths / step),
        "step": step,
        "slope": slope,
        "rapid": [None if np.isnan(rating) else rating for rating in fast_chess.rapid.tolist()],
        "ratings": ratings.tolist(),
        "styles": styles.tolist(),
    }


def _packed(chances: np.ndarray) -> str:
    """From chances on the last axis, as `unpacked` in replay.js reads them. The arcsine keeps small ones apart."""
    left = chances[..., ::-1].cumsum(axis=-1)[..., ::-1]
    shares = (chances / np.maximum(left, 1e-300))[..., :-1].clip(0, 1)
    steps = np.arcsin(np.sqrt(shares)) * 510 / np.pi
    # Rounding at random leaves the mean over the draws unbiased, even where all of them agree.
    return _as_text(steps + np.random.default_rng(0).uniform(-0.499, 0.499, steps.shape))


def _as_text(steps: np.ndarray) -> str:
    return base64.b64encode(steps.round().clip(0, 255).astype(np.uint8).tobytes()).decode()
