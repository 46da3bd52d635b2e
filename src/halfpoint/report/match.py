"""What is shown of an exact match."""

from halfpoint.display.document import Block, Heading, Table
from halfpoint.report.view import Plot, View
from halfpoint.system.errors import plural
from halfpoint.tournament.exact_match import Match


def match_document(match: Match) -> list[Block]:
    draw = max(1 - match.win - match.loss, 0)
    chances = {"Wins the match": match.p_win, "Tied": match.p_tie, "Loses": match.p_loss}
    blocks: list[Block] = [
        Heading(f"{plural(match.games, 'game')}, each won {match.win:g}, drawn {draw:.6g} and lost {match.loss:g}"),
        Table(("Result", "Probability"), [(name, f"{p:.4f}") for name, p in chances.items()]),
    ]
    if match.games_needed:
        rows = [(f"{p:g}", f"{games:,}" if games else "see below") for p, games in match.games_needed.items()]
        blocks.append(Table(("To win with probability", "Games needed"), rows))
    return [*blocks, *match.notices]


EXACT_MATCH = View[Match](match_document, lambda match: match.notices, {"lengths": Plot(Match.plot_lengths)})
