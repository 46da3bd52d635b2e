from pathlib import Path

import arviz as az
import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import halfpoint as hp


@pytest.mark.parametrize(("model", "method", "after"), [("candidates", "nuts", 9), ("rating", "map", 0)])
def test_a_saved_fit_comes_back_whole(tmp_path, model, method, after):
    event = hp.load("candidates-2022").after_round(after)
    priors = {"intercept": "Normal(0, tau=2)"}
    fit = hp.fit(model, event, method=method, priors=priors, log_likelihood=True, log_prior=True)
    fit.save(tmp_path / "fit.nc")
    back = hp.load_fit(tmp_path / "fit.nc")
    assert (back.model, back.players, back.to_dict()) == (fit.model, fit.players, fit.to_dict())
    xr.testing.assert_equal(back.idata, fit.idata)
    pd.testing.assert_frame_equal(back.predict(event), fit.predict(event))
    assert "log_likelihood" in az.from_netcdf(tmp_path / "fit.nc")


def test_a_fit_in_format_1_still_opens(round_9):
    fit = hp.load_fit(Path(__file__).with_name("format-1.nc"))
    assert (fit.model.name, fit.method, len(fit.games)) == ("candidates", "map", 36)
    assert fit.chances(round_9.games) == pytest.approx(
        hp.fit("candidates", round_9, method="map").chances(round_9.games)
    )


@pytest.mark.parametrize("damage", ["cut", "flipped", "text", "foreign", "newer"])
def test_damage_is_refused(tmp_path, round_9_fit, damage):
    path = tmp_path / "fit.nc"
    round_9_fit.save(path)
    content = bytearray(path.read_bytes())
    if damage == "foreign":
        xr.Dataset({"x": ("i", np.arange(3))}).to_netcdf(path, engine="h5netcdf")
    elif damage == "newer":
        with h5py.File(path, "r+") as file:
            file.attrs["halfpoint_format"] = 99
    else:
        content[len(content) // 2] ^= 0xFF
        path.write_bytes({"cut": content[:5000], "flipped": content, "text": b"hello"}[damage])
    with pytest.raises(hp.InputError, match="later version" if damage == "newer" else "corrupt"):
        hp.load_fit(path)


def test_a_failed_save_leaves_the_old_file(tmp_path, round_9_fit):
    resource = pytest.importorskip("resource", reason="needs a limit on the size of files")
    round_9_fit.save(tmp_path / "fit.nc")
    before, limits = (tmp_path / "fit.nc").read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8192, limits[1]))
    try:
        with pytest.raises(hp.InputError, match=r"Can't write .*fit.nc: File too large"):
            round_9_fit.save(tmp_path / "fit.nc")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


@pytest.mark.filterwarnings("error:Duplicate dimension", "ignore::halfpoint.FitWarning")
@pytest.mark.parametrize("prior", ["Normal(0, HalfNormal(1))", "Fixed(0.2)"])
def test_a_parameter_may_have_an_axis_twice(tmp_path, round_9, prior):
    @hp.model(bogey=hp.Normal(0, 1, dims=("player", "player")), tie=hp.Normal(0, 1))
    def pairs(games, bogey, tie):
        return bogey[games.white, games.black], tie, 0

    fit = hp.fit(
        pairs, round_9, priors={"bogey": prior}, method="laplace" if "Half" not in prior else "nuts", draws=300
    )
    fit.save(tmp_path / "fit.nc")
    back = hp.load_fit(tmp_path / "fit.nc", pairs)
    pd.testing.assert_frame_equal(back.predict(round_9), fit.predict(round_9))
    one = back.idata.posterior["bogey"].sel(player="Ding Liren", player_2="Richard Rapport").mean()
    assert one == pytest.approx(fit.table.loc["bogey[Ding Liren, Richard Rapport]", "mean"])


@pytest.mark.parametrize(
    ("priors", "cause"),
    [
        ({"hall": hp.Normal(0, 1), "edge": hp.Normal(0, 1, dims="hall")}, "name of an axis"),
        ({"edge": hp.Normal(0, hp.HalfNormal(1)), "edge_sigma": hp.Normal(0, 1)}, "learnt scale"),
        ({"edge": hp.Normal(0, 1, dims="draw")}, "Rename the column"),
    ],
)
def test_names_that_a_saved_fit_could_not_keep_apart_are_refused(priors, cause):
    with pytest.raises(hp.InputError, match=cause):
        hp.model(**priors)(lambda games, **parameters: (0, 0, 0))
