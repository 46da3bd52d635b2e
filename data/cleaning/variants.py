"""Games of other variants, and matches in sets, which an event of chess games can't score."""

import re

import pandas as pd

from halfpoint.data.games import text_in
from halfpoint.data.reading.cells import VARIANTS
from halfpoint.data.reading.columns import each_value
from halfpoint.data.reading.headers import key_of
from halfpoint.system.errors import InputError, for_the_shell, listing, plural
from halfpoint.system.notices import notify

_SET = "set|satz|manche|сет"
_NUMBERED_SET = re.compile(rf"(?i)\b(?:{_SET})\W*(\d+)|(\d+)(?:st|nd|rd|th)?\W*(?:{_SET})\b")


def only_chess(games: pd.DataFrame) -> pd.DataFrame:
    """Chess960 is chess only where every game that was played is."""
    if "variant" not in games:
        return games
    written = text_in(games, "variant")
    kinds = each_value(written, lambda name: VARIANTS.get(key_of(name), "other"))
    is_chess = (kinds == "chess") | ((kinds == "chess960") & (kinds[games["status"] == "played"] != "chess").all())
    if is_chess.all():
        return games
    others, mend = (
        sorted(written[~is_chess].unique()),
        f"--keep {for_the_shell(f'variant={written[~is_chess].iloc[0]}')}",
    )
    if not is_chess.any():
        raise InputError(f"These games are not chess, but {listing(others)}. To read them all the same, give {mend}.")
    notify("games", f"Left out {plural((~is_chess).sum(), 'game')} of {listing(others)}. {mend} reads those instead.")
    return games[is_chess].reset_index(drop=True)


def refuse_sets(games: pd.DataFrame) -> None:
    """The winner of most sets may have won fewer games."""
    columns = [set(text_in(games, name).unique()) for name in games if re.fullmatch(f"(?:{_SET})(?:_?n[or])?", name)]
    labels = games["_label"][games["round"].isna()].unique().tolist()
    in_labels = {found[1] or found[2] for found in map(_NUMBERED_SET.search, labels) if found}
    if any(len(sets - {""}) > 1 for sets in (in_labels, *columns)):
        raise InputError(
            "These games are in sets, and a match in sets can't be scored. Give one set's games, "
            "or fit them all as a collection with --event '*'."
        )
