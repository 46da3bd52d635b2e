"""An ordered logit on all that `davidson` knows. Its priors were estimated in the same way."""

from halfpoint.models import Games, Normal, Tensor, math, model
from halfpoint.models.davidson import PER_ELO


@model(
    slope=Normal(0.721, 0.073),
    white_edge=Normal(48.7, 3.2),
    draws=Normal(1.67, 0.027),
    level=Normal(0.223, 0.042),
    mismatch=Normal(0.503, 0.045),
    event=Normal(0, 0.148),
    form=Normal(0, 18.3, dims="player"),
    style=Normal(0, 0.41, dims="player"),
    unrated=Normal(0, 200, dims="player"),
    unrated_draws=Normal(0, 1),
    follows=["slope", "white_edge", "draws", "level", "mismatch", "event", "form", "style", "unrated"],
    estimates="ordered",
)
def ordered(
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
    """A second opinion on the same information: an ordered logit, in which a draw is a middling performance.

    With lead, usual and d as in `davidson`:

        x   = lead (2 + exp(usual))² / (4 + 4 exp(usual))
        cut = log(1 + exp(d))

        P(white) = logistic(x - cut),   P(black) = logistic(-x - cut),   P(draw) = the rest

    Pick it to see whether a conclusion depends on the link between strength and results.
    """
    white, black = games.white, games.black

    # These steps are davidson's, which explains them.
    gap = games.white_elo - games.black_elo
    guessed_gap = unrated[white] * games.white_unrated - unrated[black] * games.black_unrated
    lead = slope * PER_ELO * (gap + guessed_gap + white_edge + form[white] - form[black])
    mean_rating = math.clip((games.white_elo + games.black_elo) / 2, 1500, 2900)
    usual = draws + level * (mean_rating - 2700) / 100
    both_unrated = games.white_unrated * games.black_unrated
    habits = event + style[white] + style[black] + unrated_draws * both_unrated
    d = usual - mismatch * math.tanh(gap / 200) ** 2 + habits

    # White's performance is x plus logistic noise. Above cut it wins, and below -cut it loses.
    x = lead * (2 + math.exp(usual)) ** 2 / (4 + 4 * math.exp(usual))
    cut = math.softplus(d)
    log_white, log_black = -math.softplus(cut - x), -math.softplus(cut + x)
    log_draw = log_white + log_black + math.log(math.expm1(2 * cut))  # the rest, without subtracting
    return log_white, log_draw, log_black
