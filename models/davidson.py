"""The default for forecasts: it starts from the players' ratings, and learns their form during the event.

These priors are for classical games, and for players of whom nothing is known. Rapid and blitz have their own, an
event's year and kind move them, and a player's career centres their form and style: see docs/method.md.
scripts/estimate_priors.py estimated them all.
"""

from halfpoint.models import Games, Normal, Tensor, math, model

PER_ELO = 2.302585 / 400  # ln(10) / 400: Elo's own scale, in log odds for each point


@model(
    slope=Normal(0.654, 0.07),
    white_edge=Normal(50.8, 5.8),
    draws=Normal(1.68, 0.026),
    level=Normal(0.221, 0.048),
    mismatch=Normal(0.854, 0.043),
    event=Normal(0, 0.13),
    form=Normal(0, 25.7, dims="player"),
    style=Normal(0, 0.39, dims="player"),
    # These two are guesses, since the others were estimated from games between rated players.
    unrated=Normal(0, 200, dims="player"),
    unrated_draws=Normal(0, 1),
    # An event moves these to suit its speed, year, kind and players' careers, in any copy of this file too.
    follows=["slope", "white_edge", "draws", "level", "mismatch", "event", "form", "style", "unrated"],
)
def davidson(
    games: Games,
    slope: Tensor,
    white_edge: Tensor,
    draws: Tensor,
    level: Tensor,
    mismatch: Tensor,
    event: Tensor,
    form: Tensor,
    style: Tensor,
    unrated: Tensor,
    unrated_draws: Tensor,
) -> tuple[Tensor, Tensor, Tensor]:
    """Ratings, colour and a draw rate that follows the players; form and style are learnt as they play.

        lead  = slope (gap + white_edge + form[white] - form[black]) ln(10) / 400
        usual = draws + level (mean rating - 2700) / 100
        d     = usual - mismatch tanh²(gap / 200) + event + style[white] + style[black]
        x     = lead (1 + exp(usual) / 2)

        P(white) : P(draw) : P(black) = exp(x / 2) : exp(d) : exp(-x / 2)

    The gap in ratings, white_edge and form are in Elo points. Draws dilute a lead, and the factor in x
    undoes that, so a point of rating is worth the same score at any level and White's edge never reverses.

    A player with no rating gets the field's median, plus unrated[player] points. Where neither has one,
    unrated_draws is added to d.

    Pick it to forecast any event whose players have ratings.
    """
    white, black = games.white, games.black

    # How much stronger White is today: in Elo points, and then in log odds.
    gap = games.white_elo - games.black_elo
    guessed_gap = unrated[white] * games.white_unrated - unrated[black] * games.black_unrated
    lead = slope * PER_ELO * (gap + guessed_gap + white_edge + form[white] - form[black])

    # Stronger players draw more. The trend stops where the data does.
    mean_rating = math.clip((games.white_elo + games.black_elo) / 2, 1500, 2900)
    usual = draws + level * (mean_rating - 2700) / 100

    # An uneven game is drawn less often. The event and the two players have their own habits.
    both_unrated = games.white_unrated * games.black_unrated
    habits = event + style[white] + style[black] + unrated_draws * both_unrated
    d = usual - mismatch * math.tanh(gap / 200) ** 2 + habits

    # The log-weights of a White win, a draw and a Black win. A softmax turns them into chances.
    x = lead * (1 + math.exp(usual) / 2)
    return x / 2, d, -x / 2
