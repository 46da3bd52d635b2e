"""What an Event tag says besides the event's name: its games' round, their match's two teams, or a knockout's stage."""

import re
from collections import Counter

import pandas as pd

from halfpoint.data.games import count_pairs, players_in, text_in
from halfpoint.data.reading.columns import ungarbled
from halfpoint.data.reading.headers import EXTRA_GAMES, ROUND_WORDS, STAGE_BY_SIZE, THIRD_PLACE
from halfpoint.data.squads import TEAMS
from halfpoint.system.notices import remark

MOST_TAGS = 40
MOST_MATCHES = 5_000
_BETWEEN = r"[\s|:,(–—-]*"
_PART_OF = "quarter|semi|viertel|halb|achtel|demi|quarts? de|cuartos de|octavos de|kwart|halve|grand"
_FINAL = rf"(?:(?:{_PART_OF})[ -]?)?final(?:e|es|s)?"
_STAGE = re.compile(
    rf"(?i){_BETWEEN}(?<![^\W_])((?:{THIRD_PLACE}|{STAGE_BY_SIZE}(?: ?finals?)?|{_FINAL}|qf|sf|semis|quarters)"
    rf"(?:\W{{0,2}}(?:match |m|#)?(?:\d{{1,2}}|(?<=\W)[a-h]))?)(?![^\W_])\)?"
)


def tidy_tag(tag: str) -> str:
    return " ".join(ungarbled(tag).split()) if tag.strip() != "?" else ""


def _without(pattern: str | re.Pattern[str], tag: str) -> str:
    return " ".join(re.sub(pattern, " ", tag).split()).strip(" |:,-–—")


def without_own_rounds(tags: pd.Series, rounds: pd.Series) -> pd.Series:
    """Tags such as "Cup (3. Runde)", which differ only in a number that is their games' round."""
    if not 1 < tags.nunique() <= MOST_TAGS:
        return tags
    spans = rounds.groupby(tags).agg(["min", "max"]).dropna()
    word = rf"(?:\b(?:{'|'.join(ROUND_WORDS)}|r)(?![^\W\d])\W{{0,2}})?"
    bare = {
        tag: " ".join(re.sub(rf"(?i)[\s|:,(–-]*{word}(?<!\d)0?{first}(?!\d)\.? ?{word}\)?", " ", tag).split())
        for tag, first, last in spans.itertuples()
        if first == last
    }
    tags_of = Counter(name for tag, name in bare.items() if name != tag)
    return tags.replace({tag: name for tag, name in bare.items() if tags_of[name] > 1})


def without_own_teams(games: pd.DataFrame) -> pd.DataFrame:
    """Tags such as "League: Avon v Dale", which name their games' two teams."""
    if not {"event", *TEAMS} <= set(games) or not 1 < games["event"].nunique() <= MOST_MATCHES:
        return games
    tags, bare = text_in(games, "event"), {}
    for tag, *teams in (
        pd.DataFrame({name: text_in(games, name) for name in ("event", *TEAMS)}).drop_duplicates("event").to_numpy()
    ):
        team = "|".join(re.escape(name.strip()) for name in sorted(teams, key=len, reverse=True))
        if all(map(str.strip, teams)):
            bare[tag] = _without(
                rf"(?i){_BETWEEN}(?<!\w)(?:{team})\s*(?:[-–—:/x]|vs?\.?|gegen)\s*(?:{team})(?!\w)\)?", tag
            )
    return games.assign(event=tags.map(bare).fillna(tags).astype("str"))


def with_stages_as_rounds(games: pd.DataFrame) -> pd.DataFrame:
    """Tags such as "Cup qf1" and "Cup final", under which Round counts the games of each match."""
    if "event" not in games or not 1 < games["event"].nunique() <= 4 * MOST_TAGS:
        return games
    tags = text_in(games, "event")
    stages = {tag: stage[1] for tag in tags.unique() if (stage := _STAGE.search(tag))}
    if len(stages) < 2:
        return games
    bare = tags.map({tag: _without(_STAGE, tag) for tag in stages})
    for name, rows in games.groupby(bare.str.replace(EXTRA_GAMES, "", case=False, regex=True).str.strip(" |:,-–—()")):
        by_tag = [own for _, own in rows.groupby(tags)]
        are_matches = all(2 * count_pairs(own) == len(players_in(own)) for own in by_tag)
        if len({stages[tag].lower() for tag in tags[rows.index]}) < 2 or not are_matches or rows["round"].min() != 1:
            continue
        if not name and len(rows) < len(games):  # `side_events` finds whose stages they are
            continue
        is_extra = rows["_label"].str.contains(EXTRA_GAMES, case=False) & ~tags[rows.index].str.contains(
            THIRD_PLACE, case=False
        )
        games = games.copy()
        games.loc[rows.index, "_label"] = tags[rows.index].map(stages) + is_extra.map({True: " playoff", False: ""})
        games.loc[rows.index, ["event", "_part"]] = [name, ""]
        games.loc[rows.index, "round"] = pd.NA
        remark("rounds", f"The stages of {name or 'the knockout'} were taken from its Event tags.")
    return games
