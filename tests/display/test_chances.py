from halfpoint.display.chances import percent


def test_a_chance_never_sampled_is_not_printed_as_zero():
    shown = [percent(p, 100_000) for p in (0, 0.0004, 0.5, 0.9996, 1)]
    assert shown == ["<0.01%", "0.04%", "50.0%", "99.96%", ">99.99%"]
    assert [percent(1, sims) for sims in (2, 10, 200, 1000, 20_000)] == ["?", ">70%", ">98%", ">99.7%", ">99.98%"]
