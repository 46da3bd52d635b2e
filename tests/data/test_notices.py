"""An event keeps its own notices and questions, whoever is collecting when its parts are first worked out."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from leagues import boards
from making import all_play_all, table

import halfpoint as hp
from halfpoint.system.notices import Weight, collecting

CUP = "1.1 A D 1-0; 1.2 D A 1/2; 1.1 B C 1-0; 1.2 C B 1/2; 2.1 A B 1-0; 2.2 B A 1/2"


def postponed():
    rows = all_play_all("ABCDEF", ["1-0"] * 12).query("result != '*'")
    return rows[~((rows["round"] > 2) & rows.eq("A").any(axis=1))]


@pytest.mark.parametrize(
    ("rows", "options", "kinds"),
    [
        (postponed(), {"format": "round-robin"}, ["schedule", "schedule", "withdrawals"]),
        (table(CUP), {}, ["format", "format", "bracket", "rounds"]),  # though it is first tried as a knockout
        (boards("1 A B 11; 1 C D 1=; 2 A C 00; 2 B D =="), {"format": "swiss"}, ["teams", "rounds"]),
    ],
)
def test_each_is_given_once_and_none_leaks_to_the_caller_or_is_lost_in_a_thread(rows, options, kinds):
    def everything():
        event = hp.load(rows, **options)
        assert event.after_round(1).notices and event.career_notices == ()
        return [(notice.kind, notice.weight == Weight.QUESTION) for notice in (*event.notices, *event.questions)]

    with collecting() as leaked, ThreadPoolExecutor() as pool:
        here, elsewhere = everything(), pool.submit(everything).result()
    assert here == elsewhere == [*((kind, False) for kind in kinds[:-1]), (kinds[-1], True)]
    assert leaked == []


def test_a_guess_weighs_more_than_routine():
    event = hp.load(table("1 A B 1-0; 1 A B 1-0; 1 C D 1-0; 2 A C 1-0; 3 A D 1-0; 3 B C 1-0"), format="round-robin")
    weights = {notice.split()[0]: notice.weight for notice in event.notices}
    assert weights == {"Dropped": Weight.REMARK, "Added": Weight.REMARK, "Missing": Weight.CHECK}
