"""What the parameters of the zoo mean, for a reader who hasn't the formula."""

from halfpoint.models.building.model import Model, in_zoo
from halfpoint.models.building.speeds import copy_of, faster_speeds

_OF_ANY_MODEL = {
    "slope": "How much a gap in ratings counts, where 1 is as Elo's own scale says",
    "white_edge": "What having White is worth, in Elo points",
    "draws": "How often two equal players rated 2700 draw; higher is more often",
    "level": "How much more often stronger players draw",
    "mismatch": "How much less often an uneven game is drawn",
    "event": "How much more than usual this event's games are drawn",
    "form": "How far above their rating a player is playing, in Elo points",
    "style": "How much more than usual a player draws; below zero is more fighting",
    "unrated": "How far above the middle of the field an unrated player is, in Elo points",
    "unrated_draws": "How much more than usual two unrated players draw",
    "intercept": "The log odds of each outcome when all else is zero",
    "rating_dif": "How each outcome's log odds change with White's lead in rating",
    "turns": "How each outcome's log odds change with the game's length",
    "rates": "The chance of each result, the same in every game",
    "skill": "A player's strength, in log odds",
    "sigma": "How widely the players' skills are spread",
    "edge": "What having White is worth, in log odds",
    "tie": "How often equal players draw; higher is more often",
    "pace": "How far a player's strength moves in a year",
    "start": "A player's strength in the first year",
    "step": "The change in a player's strength in each year",
    "strength": "A player's strength, in log odds",
    "fashion": "How much more often games are drawn than in the year before",
    "streak": "How much the last game's result carries over, in log odds",
    "chasing": "How much more often a game is drawn for each point that its players trail the leader",
    "last_round": "How much more often a game of the last round is drawn",
    "trouble": "How much the first player troubles the second, beyond their ratings, in log odds",
    "bend": "How much more than usual a lead counts, around one size of gap in ratings",
    "noise": "How much one game's difference in performance varies, in Elo points",
    "margin": "How far one player must outplay the other to win, in units of the noise",
}
_IN_BRIEF = {
    "slope": "weight of ratings",
    "white_edge": "White's advantage",
    "edge": "White's advantage",
    "draws": "draw rate",
    "tie": "draw rate",
    "level": "draws among the strong",
    "mismatch": "draws in uneven games",
    "event": "this event's draw rate",
    "style": "drawing style",
    "unrated": "strength if unrated",
    "unrated_draws": "draws among the unrated",
    "intercept": "baseline",
    "rating_dif": "effect of the rating gap",
    "turns": "effect of the game's length",
    "rates": "rate of each result",
    "sigma": "spread of skills",
    "pace": "pace of change",
    "start": "first strength",
    "step": "change in strength",
    "fashion": "drift in the draw rate",
    "streak": "effect of the last result",
    "chasing": "draws when trailing",
    "last_round": "draws in the last round",
    "trouble": "edge over a rival",
    "bend": "bend in the rating curve",
    "noise": "luck in a game",
    "margin": "margin needed to win",
}
_OF_A_COPY = {
    "form": "The part of a player's form in {} that their slower games don't explain, in Elo points",
    "carry": "The points of form in {} that each point in the slower games brings",
}
_OF_ONE_MODEL = {("candidates", "strength"): "How much a player adds to the log odds of each outcome, as White"}


def meaning_of(model: Model, parameter: str) -> str:
    """Or "", as for a model of the user's own, whose docstring says."""
    name = parameter.partition("[")[0]
    for speed in faster_speeds(model):
        if name.startswith(prefix := copy_of("", speed)):
            usual = meaning_of(model, name := name.removeprefix(prefix))
            return _OF_A_COPY[name].format(speed) if name in _OF_A_COPY else usual and f"{usual}, in {speed}"
    function = model.log_weights.__name__
    is_described = in_zoo(model) and function != "in_play"
    return _OF_ONE_MODEL.get((function, name), _OF_ANY_MODEL.get(name, "")) if is_described else ""


def in_words(model: Model, parameter: str) -> str:
    """A label: `style[Giri]` is "drawing style (Giri)"."""
    name, _, entry = parameter.removesuffix("]").partition("[")
    words = (meaning_of(model, name) and _IN_BRIEF.get(name)) or name.replace("_", " ")
    return f"{words} ({entry})" if entry else words
