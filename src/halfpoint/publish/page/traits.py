"""What the event's games have shown of each player's form and style."""

from collections import defaultdict
from math import floor, log10
from typing import Any

from halfpoint.data.games import played, players_in
from halfpoint.display.document import Heading
from halfpoint.display.legend import Legend
from halfpoint.display.page import Part, Widget
from halfpoint.inference.fit import Fit
from halfpoint.models.building.model import in_zoo
from halfpoint.publish.page.content import PageContent

LABELS = {"form": "Form", "unrated": "Strength", "style": "Style"}
KEY = (
    "Form is how far above their rating a player is playing, in rating points. Style is above zero for one who draws "
    "more than most. The upper bar is what we expected before the event, and the lower one is what we think now."
)


def traits_of(content: PageContent, legend: Legend) -> dict[str, list[Part]]:
    """A team has each of its players' first trait."""
    event, traits = content.forecast.event, content.traits
    fit = content.forecast.odds
    if traits is None or not isinstance(fit, Fit) or not in_zoo(fit.model):  # another model's names may mean anything
        return {}
    traits = traits[traits["parameter"].isin(list(LABELS))]
    traits = traits[(traits["parameter"] != "unrated") | traits["player"].map(event.ratings).isna()]
    traits = traits[traits["player"].isin(players_in(played(event.games)))]
    reach = traits.groupby("parameter")[["prior", "posterior"]].apply(lambda own: max(map(abs, own.to_numpy().sum())))
    by_player = defaultdict[str, list[dict[str, Any]]](list)
    for row in traits.itertuples():
        width = reach[row.parameter] or 1
        spans = [
            (round(50 + 50 * low / width, 1), round(50 * (high - low) / width, 1))
            for low, _, high in (row.prior, row.posterior)
        ]
        (_, before, _), (low, now, high) = ([_signed(x, width) for x in own] for own in (row.prior, row.posterior))
        text = f"was {before}, is now {now} (likely {low} to {high})"
        by_player[row.player].append({"label": LABELS[row.parameter], "text": text, "spans": spans})
    if event.has_matches:
        by_player = defaultdict(
            list,
            {
                team: [
                    row | {"label": f"{legend.name(name)}: {row['label'].lower()}"}
                    for name in members
                    for row in by_player[name][:1]
                ]
                for team, members in event.squads.items()
            },
        )
    return {
        name: [Heading("What the games have shown"), Widget("traits", {"rows": rows})]
        for name, rows in by_player.items()
        if rows
    }


def _signed(value: float, reach: float) -> str:
    """To a hundredth or so of the scale's `reach`, since the rest is the sampler's noise."""
    digits = 1 - floor(log10(reach / 2))
    return f"{rounded:+.{max(digits, 0)}f}" if (rounded := round(value, digits)) else "0"
