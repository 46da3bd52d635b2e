"""Those who are ranked, whether players or teams, and what the rules can't do for them."""

from halfpoint.data.cleaning.spelling import find_player
from halfpoint.data.event import Event
from halfpoint.data.formats import table as data_formats
from halfpoint.data.formats.playoff import how_decided, playoff_games, total_notice, verdict_on
from halfpoint.data.ledger import ledger
from halfpoint.data.rules import BY_RATING
from halfpoint.system.errors import listing, plural
from halfpoint.system.notices import notify, remark
from halfpoint.tournament.ranking.cards import totals
from halfpoint.tournament.ranking.field import Field, playoffs_by_score, unrated_in


def find_ranked(text: str, event: Event) -> str:
    return find_player(text, event.as_ranked.players, event.shape.side)


def contenders(event: Event) -> list[str]:
    """Everyone, roughly by their hopes: so that in a large field those who are plotted get different colours."""
    event = event.as_ranked
    wins = totals(ledger(event), event.players) / Field(event.rules).win
    return list((event.ratings.fillna(0) / 150 + wins).sort_values(ascending=False, kind="stable").index)


def notify_of_rules(event: Event) -> None:
    """Say where the event's rules can't be applied as they are written."""
    rules, games = event.rules, ledger(event)
    if rules.unconfirmed:
        remark("rules", f"The {rules.name} rules: {rules.unconfirmed}.")
    if any(phase.qualify for phase in event.phases):
        from halfpoint.tournament.phases.standing import notify_of_stand_ins  # which few events need

        notify_of_stand_ins(event)
        for table in event.tables:
            notify_of_rules(table)
        return
    if (dropped := [name for name in rules.tiebreaks if name in BY_RATING]) and (unrated := unrated_in(event)):
        notify(
            "rules",
            f"By FIDE's rule {listing(dropped)} is dropped, since there is no rating for "
            f"{listing(unrated, 4)}. An event file can give them one.",
        )
    by_colour = [name for name in rules.tiebreaks if name.startswith("black-")]
    if by_colour and not Field.of(event).has_colours:
        notify("rules", f"Some colours are not known, so {listing(by_colour)} is dropped.")
    if waiting := int((games["waiting"] & (games["status"] != "pending")).sum()):
        drawn = plural(waiting, "drawn game")
        notify("rules", f"{drawn} without an armageddon yet, which is treated as still to be played.")
    if not rules.scoring.armageddon and (event.games["status"] == "armageddon").any():
        notify("rules", "The armageddon games score nothing under these rules. Try --rules norway-chess.")
    if not data_formats.format_of(event.shape).playoffs_in_rounds and (played := playoff_games(event.games)):
        for tied in map(sorted, playoffs_by_score(event).values()):
            if (verdict := verdict_on(tied, rules.playoff, played)).by_total:
                notify("play-off", total_notice(listing(tied, 4), bool(rules.playoff), how_decided(verdict, played)))
