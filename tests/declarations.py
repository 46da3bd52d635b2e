"""Random declarations, in which booleans, small and large integers and floats all meet."""

import numpy as np
import pytensor.tensor as pt

import halfpoint as hp

PRIORS = {
    "a": hp.Normal(0, 1),
    "b": hp.HalfNormal(1),
    "skill": hp.Normal(0, 1, dims="player"),
    "table": hp.Normal(0, 1, dims=("player", "outcome")),
}
COMPARISONS = (pt.lt, pt.le, pt.gt, pt.ge, pt.eq, pt.neq)


def random_model(seed, depth=3):
    def declaration(games, a, b, skill, table):
        terms = _Terms(np.random.default_rng(seed), games, a, b, skill, table)
        return tuple(terms.number(depth) + terms.whole(depth) * a / 8 + terms.flag(depth) for _ in range(3))

    return hp.model(name=f"random-{seed}", **PRIORS)(declaration)


class _Terms:
    """Each method gives one value for each game. None depends on the other games, or can be NaN."""

    def __init__(self, rng, games, a, b, skill, table):
        self.rng, self.games, self.a, self.b, self.skill, self.table = rng, games, a, b, skill, table

    @property
    def fixed(self):
        """Terms with constants for parameters, as an index has to be."""
        table = pt.as_tensor(np.cos(np.arange(24.0)).reshape(8, 3))
        return _Terms(self.rng, self.games, 0.37, 0.81, table[:, 0] + 0.05, table)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def grow(self, depth, leaves, branches):
        return self.pick(*(branches if depth and self.rng.random() < 0.85 else leaves))()

    def side(self):
        return self.games[self.pick("white", "black")]

    def flag(self, depth):
        flag, whole, number = self.below(depth)
        leaves = [
            lambda: self.pick(*COMPARISONS)(self.games.round, int(self.rng.integers(1, 14))),
            lambda: self.games.rating_dif > 0,
            lambda: self.pick(*COMPARISONS)(self.side(), int(self.rng.integers(8))),
            lambda: self.skill[self.side()] > self.a,
        ]
        branches = [
            lambda: self.pick(*COMPARISONS)(whole(), whole()),
            lambda: self.pick(pt.lt, pt.ge)(number(), 0.123456789),
            lambda: self.pick(pt.and_, pt.or_, pt.xor, pt.mul, pt.maximum, pt.minimum)(flag(), flag()),
            lambda: ~flag(),
            lambda: whole().astype("bool"),
            lambda: pt.switch(flag(), flag(), flag()),
            lambda: self.pick(pt.any, pt.all, pt.max, pt.min)(pt.stack([flag(), flag()]), axis=0),
            lambda: (self.table[self.side()] > 0).any(axis=1),
        ]
        return self.grow(depth, leaves, branches)

    def whole(self, depth):
        flag, whole, number = self.below(depth)
        _, fixed, _ = self.fixed.below(depth)
        leaves = [self.side, lambda: self.games.round.astype(self.pick("int8", "int32", "int64"))]
        branches = [
            lambda: flag().astype(self.pick("int8", "int64")),
            lambda: pt.clip(self.pick(pt.add, pt.sub, pt.mul, pt.maximum, pt.minimum)(whole(), whole()), -9, 9),
            lambda: self.pick(pt.mul, pt.and_, pt.or_, pt.xor)(fixed(), fixed()) % self.pick(11, -5),
            lambda: self.pick(pt.add, pt.sub, pt.mul, pt.maximum)(whole(), flag()),
            lambda: whole() + flag() + flag(),
            lambda: 1 - flag(),
            lambda: self.pick(pt.neg, pt.abs, pt.sign)(whole()),
            lambda: ~fixed() // self.pick(2, 3, -2),
            lambda: pt.sign(whole().astype("int8") * np.int8(50)),  # it wraps
            lambda: pt.clip(whole(), 2, 5),
            lambda: pt.switch(self.pick(flag, whole)(), whole(), self.pick(flag, whole)()),
            lambda: (3 * pt.tanh(number()) + 0.123456789).astype("int64"),
            lambda: self.pick(pt.sum, pt.prod)(pt.stack([flag(), flag(), flag()], axis=1), axis=1),
            lambda: (self.table[self.side()] > self.a).sum(axis=1),
        ]
        return self.grow(depth, leaves, branches)

    def number(self, depth):
        flag, whole, number = self.below(depth)

        fixed_flag, fixed, _ = self.fixed.below(depth)

        def anything():
            return self.pick(flag, whole, number)()

        def row():
            return self.table[self.side()] * anything()[:, None]

        def seat():
            return self.pick(self.side, lambda: fixed() % 8, lambda: -1 - self.side(), lambda: fixed_flag() * 1)()

        smooth = (pt.tanh, pt.sigmoid, pt.softplus, pt.sin, pt.abs, pt.neg, lambda x: pt.log1p(pt.sqr(x)))
        leaves = [
            lambda: self.skill[self.side()],
            lambda: self.a * self.games.rating_dif / 50,
            lambda: self.b + self.games.round / 7,
            lambda: self.table[self.side(), int(self.rng.integers(-3, 3))],
        ]
        branches = [
            lambda: self.pick(pt.add, pt.sub, pt.mul)(number(), anything()),
            lambda: number() + flag() + flag(),
            lambda: flag() * flag() * number() - flag(),
            lambda: self.pick(pt.maximum, pt.minimum)(number(), whole() + 0.123456789),
            lambda: self.pick(*smooth)(number()),
            lambda: self.a * self.pick(pt.sigmoid, pt.exp, pt.tanh)(flag()),
            lambda: self.b * anything() / (1 + abs(whole())),
            lambda: (1.5 + pt.tanh(number())) ** self.pick(-1, 3, 0.5, 1.7, self.b, flag()),
            lambda: pt.switch(flag(), number(), anything()),
            lambda: pt.clip(number(), -0.71, self.b),
            lambda: self.pick(pt.floor, pt.ceil, pt.round)(number() + 0.123456789),
            lambda: self.pick(self.skill, self.skill[::-1], pt.cumsum(self.skill), self.skill - self.skill.mean())[
                seat()
            ],
            lambda: self.table[seat(), fixed() % 3],
            lambda: self.table.T.reshape((-1,))[seat()],
            lambda: self.pick(pt.sum, pt.mean, pt.logsumexp)(row(), axis=1),
            lambda: self.pick(pt.max, pt.min)(self.table[self.side()], axis=1),
            lambda: pt.special.softmax(row(), axis=1)[:, 1],
            lambda: row() @ self.table[2],
            lambda: pt.stack([flag(), flag()], axis=1) @ self.skill[1:3],
            lambda: pt.concatenate([[0], self.skill[1:]])[seat()],
            lambda: self.pick(pt.set_subtensor, pt.inc_subtensor)(self.skill[2:4], self.a)[seat()],
            lambda: pt.inc_subtensor(self.skill[[1, 1, 5]], self.b)[seat()],
            lambda: (pt.eq(self.side()[:, None], pt.arange(8)) * self.skill).sum(axis=1),
        ]
        return self.grow(depth, leaves, branches)

    def below(self, depth):
        return (lambda: self.flag(depth - 1)), (lambda: self.whole(depth - 1)), (lambda: self.number(depth - 1))
