"""Models of a user's own, for the saved fits that each release leaves behind."""

import halfpoint as hp


@hp.model(skill=hp.Normal(0, hp.HalfNormal(1), dims="player"), tie=hp.StudentT(4, 1, 1), edge=hp.Fixed(0.3))
def skills(games, skill, tie, edge):
    lead = skill[games.white] - skill[games.black] + edge
    return lead / 2, tie, -lead / 2


@hp.model(step=hp.Normal(0, 0.3, dims="round"))
def walk(games, step):
    return 0, hp.math.cumsum(step)[games.round], 0


@hp.model(bogey=hp.Normal(0, 0.5, dims=("player", "player")))
def pairs(games, bogey):
    return bogey[games.white, games.black], 1, 0
