"""`--if "India beats China 3-1"`: a match's result or score, which leaves its boards open."""

import re
from dataclasses import replace

from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.cleaning.statuses import describe
from halfpoint.data.event import Event
from halfpoint.data.formats.teams.as_ranked import next_match
from halfpoint.data.results import VERB
from halfpoint.data.squads import GAME_POINTS, LEAD_RANGE, SCORE, Assumed, in_points, parse_score
from halfpoint.system.errors import InputError
from halfpoint.system.notices import Notice, Weight

_FORMS = (
    re.compile(rf"(?i)\s*(?P<first>.+?)\s+(?P<verb>{VERB})\s+(?P<second>.+?)(?:,?\s+(?:by )?(?P<score>{SCORE}))?\s*"),
    re.compile(rf"\s*(?P<first>.+?)\s+(?P<score>{SCORE})\s+(?P<second>.+?)\s*"),
    re.compile(rf"\s*(?P<first>.+?)\s+(?:-|v|vs\.?)\s+(?P<second>.+?):?\s+(?P<score>{SCORE})\s*"),
)


def _words_of(text: str) -> dict[str, str]:
    if not (words := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)):
        raise InputError(f"Can't read '{text}'. Write 'A beats B', 'A draws B', 'A loses to B' or 'A beats B 3-1'.")
    return {part: found for part, found in words.groupdict().items() if found}


def teams_of(text: str, event: Event) -> list[str]:
    return [find_player(_words_of(text)[part], event.as_ranked.players, "team") for part in ("first", "second")]


def is_between_teams(text: str, event: Event) -> bool:
    """In a team event it is, unless its names are two players' and not two teams'."""

    def are_among(names: tuple[str, ...]) -> bool:
        try:
            return all(find_player(_words_of(text)[part], names) for part in ("first", "second"))
        except InputError:
            return False

    return event.has_matches and (are_among(event.as_ranked.players) or not are_among(event.players))


def with_match_assumed(event: Event, text: str) -> Event:
    (first, second), matches = teams_of(text, event), event.as_ranked.games
    if (row := next_match(matches, first, second)) is None:
        raise InputError(
            f"'{text}': no match between {first} and {second} is listed as still to be played, and not already "
            "assumed. If they have just been paired, add it under `matches` in an event file."
        )
    match = matches.loc[row]
    least, most = _leads_in(text, int(match[GAME_POINTS].sum() + 2 * match["boards_left"]))
    squads = event.as_read.seeding.squads
    seeding = replace(
        event.as_read.seeding, squads=replace(squads, assumed=(*squads.assumed, Assumed(first, second, least, most)))
    )
    assumed = Notice("what-if", f"Assumed: {text.strip()}, in the match {describe(match)}.", Weight.REMARK)
    notices = (*event.as_read.notices, assumed)
    imagined = Event(replace(event.as_read, seeding=seeding, notices=notices), event.files)
    least, most = imagined.as_ranked.games.loc[row, LEAD_RANGE]
    if least > most:
        score = "-".join(map(in_points, match[GAME_POINTS]))
        raise InputError(f"'{text}' can't happen any more: {describe(match)} stands at {score}.")
    return imagined


def _leads_in(text: str, total: int) -> tuple[int, int]:
    """The range of the first team's lead, in a match that has so many half-points to share."""
    words = _words_of(text)
    sign = 1 if "wins" in words else 0 if "draws" in words else -1
    if not (score := parse_score(words.get("score", ""))):
        return min(sign, sign * total), max(sign, sign * total)
    if sum(score) != total:
        raise InputError(f"'{text}': the score of this match must add up to {in_points(total)}.")
    lead = score[0] - score[1]
    if "verb" in words and (bool(sign) != bool(lead) or (sign > 0 and lead < 0)):
        raise InputError(f"'{text}': the score and the result disagree.")
    lead = sign * abs(lead) if "verb" in words else lead  # people say "loses 3-1" as well as "loses 1-3"
    return lead, lead
