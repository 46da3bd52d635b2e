"""`norm_rules.judge` as machine code. Importing this loads numba, which is slow."""

from halfpoint.system.jit import compiled, inlined, subroutine
from halfpoint.tournament.outcomes import elo
from halfpoint.tournament.outcomes import norm_rules as rules

for _small in (elo.mean_rounded, elo.performance_of, rules.is_among, rules.sums, rules.performance_fails):
    inlined(_small)
for _larger in (rules.mix_fails, rules.way_to_ignore, rules.weakest_of, rules.any_wins_to_drop, rules.fails):
    subroutine(_larger)

judge = compiled(rules.judge)
