from pathlib import Path

import arviz as az
import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import halfpoint as hp


@pytest.mark.parametrize(
    ("model", "method", "after"), [("candidates", "nuts", 9), ("rating", "map", 9), ("candidates", "map", 0)]
)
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


def test_a_failed_save_leaves_the_old_file(tmp_path, round_9_fit, monkeypatch):
    def full_disk(self, path, **options):
        Path(path).write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "fit.nc").write_text("old")
    monkeypatch.setattr(xr.DataTree, "to_netcdf", full_disk)
    with pytest.raises(hp.InputError, match="No space"):
        round_9_fit.save(tmp_path / "fit.nc")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
