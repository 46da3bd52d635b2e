"""Cut every elite event short after each round, and count the questions, the odds, and the false certainties.

python benchmarks/certainty.py ../shared/data
"""

import sys
from collections import Counter
from pathlib import Path

import pandas as pd

import halfpoint as hp
from halfpoint.tournament.formats.table import format_of
from halfpoint.tournament.simulate import check_playable

# Where the winner is not simply whoever scored most on one point a win.
WINNERS = {
    **{f"norway-chess-{year}": "Carlsen" for year in (2019, 2020, 2021, 2022)},
    **dict.fromkeys(("world-championship-2004", "world-championship-2006"), "Kramnik"),
    **dict.fromkeys(("world-championship-2016", "world-championship-2018", "candidates-2013"), "Carlsen"),
    **dict.fromkeys(("bilbao-2011", "bilbao-2012", "london-classic-2015", "wijk-aan-zee-2018"), "Carlsen"),
    "world-championship-2012": "Anand",
    "wijk-aan-zee-2021": "Foreest",
    "reggio-emilia-2012": "Giri",
    "zurich-2015": "Nakamura",  # with its rapid games
}


def winners_of(file: Path, games: pd.DataFrame, shared: Path) -> set[str]:
    players = {*games["white"], *games["black"]}
    if file.stem in WINNERS:
        return {name for name in players if WINNERS[file.stem] in name}
    return set(pd.read_csv(shared / "events-index.csv", index_col="slug")["top_scorers"][file.stem].split("; "))


def outcomes_of(file: Path, shared: Path, named: bool) -> Counter[str]:
    """How many of its cuts give a question, odds that leave the real winner in, or odds that don't."""
    games = pd.read_csv(file, dtype=str)
    winners, rounds, counts = winners_of(file, games, shared), games["round"].astype(float), Counter[str]()
    assert winners and winners <= {*games["white"], *games["black"]}
    for number in sorted(set(rounds // 1)):
        event = hp.load(games[rounds < number + 1].drop(columns=[] if named else "event"))
        try:
            check_playable(event)
        except hp.InputError:
            counts["question" if event.questions else "refusal"] += 1
            continue
        statuses = dict(zip(event.players, format_of(event).prospects(event, 1, ())[0], strict=True))
        is_wrong = any(status == ("eliminated" if name in winners else "clinched") for name, status in statuses.items())
        counts["wrong" if is_wrong else "odds"] += 1
    return counts


if __name__ == "__main__":
    from joblib import Parallel, delayed

    folder = Path(sys.argv[1])
    files = sorted(folder.glob("events/*/*.csv"))
    for named in (True, False):
        found = Parallel(-1)(delayed(outcomes_of)(file, folder, named) for file in files)
        faulty = [file.stem for file, counts in zip(files, found, strict=True) if counts.keys() - {"odds", "question"}]
        print("With its name:" if named else "Without:", dict(sum(found, Counter())), *faulty)
