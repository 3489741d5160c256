"""Series and images: Kymatio's arguments and numbers, gradients, filters, units and cohorts."""

import copy
import importlib
import pickle
from typing import Any

import mscat
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:Signal support")

CASES: list[tuple[str, dict[str, Any]]] = [
    ("Scattering1D", {"J": 5, "shape": (300,), "Q": 4}),
    ("Scattering1D", {"J": 4, "shape": (257,), "Q": (3, 2), "T": 8, "oversampling": 1, "out_type": "dict"}),
    ("Scattering1D", {"J": 4, "shape": (200,), "Q": 2, "T": 0, "out_type": "list"}),
    ("Scattering1D", {"J": 3, "shape": (64,), "max_order": 1}),
    ("Scattering2D", {"J": 2, "shape": (19, 26), "L": 4}),
    ("Scattering2D", {"J": 3, "shape": (16, 16), "L": 3, "out_type": "list"}),
    ("Scattering2D", {"J": 1, "shape": (10, 10), "pre_pad": True}),
]


def pair(front: str, name: str, settings: dict[str, Any]) -> tuple[Any, Any, Any]:
    """Our network, Kymatio's, and a batch for them."""
    pytest.importorskip(front)
    pytest.importorskip("kymatio")
    ours, theirs = (getattr(importlib.import_module(f"{own}.{front}"), name)(**settings) for own in ("mscat", "kymatio"))
    shape = [side + 4 for side in settings["shape"]] if settings.get("pre_pad") else settings["shape"]
    return ours, theirs, np.random.default_rng(0).normal(size=(2, 3, *shape))


def parts(result: Any) -> tuple[list[Any], list[Any]]:
    """The arrays of any layout, and what describes them."""
    if isinstance(result, list):
        return [path["coef"] for path in result], [path | {"coef": None} for path in result]
    return (list(result.values()), list(result)) if isinstance(result, dict) else ([result], [])


@pytest.mark.parametrize(("name", "settings"), CASES)
def test_a_program_moves_by_changing_its_import(name: str, settings: dict[str, Any]) -> None:
    ours, theirs, batch = pair("numpy", name, settings)
    (found, labels), (expected, expected_labels) = parts(pickle.loads(pickle.dumps(ours))(batch)), parts(theirs(batch))
    assert labels == expected_labels
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-5 * np.abs(other).max())
    assert parts(ours(batch.astype(np.float32)))[0][0].dtype == np.float32
    if name == "Scattering1D":
        assert ours.output_size(detail=True) == tuple(theirs.output_size(detail=True))
        assert ours.meta()["key"] == theirs.meta()["key"]
        for key in ("order", "xi", "sigma", "j", "n"):
            np.testing.assert_allclose(ours.meta()[key], theirs.meta()[key])


def test_the_later_scaling_sums_a_filters_aliases_where_the_earlier_averages_them() -> None:
    _, theirs, batch = pair("numpy", *CASES[0])
    for one in [theirs.phi_f, *theirs.psi2_f]:
        one["levels"] = [values * 2**level for level, values in enumerate(one["levels"])]
    np.testing.assert_allclose(mscat.numpy.Scattering1D(**CASES[0][1], scaling="0.4")(batch), theirs(batch), atol=1e-6)


@pytest.mark.parametrize(("name", "settings"), CASES)
def test_gradients_equal_kymatios_and_finite_differences(name: str, settings: dict[str, Any]) -> None:
    ours, theirs, values = pair("torch", name, settings)
    torch = pytest.importorskip("torch")
    batch = torch.tensor(values, dtype=torch.float32, requires_grad=True)
    losses = (sum(path.square().sum() for path in parts(network(batch))[0]) for network in (copy.deepcopy(ours), theirs))
    found, expected = (torch.autograd.grad(loss, batch)[0] for loss in losses)
    assert (found - expected).abs().max() < 1e-4 * expected.abs().max()

    item = torch.tensor(values[0, 0], requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: torch.cat([path.ravel() for path in parts(ours(x))[0]]), item, fast_mode=True)


def test_what_kymatio_refuses_is_refused() -> None:
    bad: list[dict[str, Any]] = [{"T": 0}, {"T": 65}, {"Q": 0}, {"out_type": "table"}, {"T": 8, "average": False}]
    for settings in bad:
        with pytest.raises(ValueError):
            mscat.numpy.Scattering1D(3, 64, **settings)
    with pytest.raises(ValueError, match="must end in"):
        mscat.numpy.Scattering2D(2, (16, 16))(np.zeros((16, 17)))


def test_the_transformer_shows_its_filters_frames_and_scalograms() -> None:
    tone = np.sin(2 * np.pi * 50 * np.arange(1000) / 1000)[None]
    network = mscat.Scattering1D(sample_rate=1000, invariance=0.128, quality=4, order=3, border="zero").fit(tone)
    assert network.paths_["order"].max() == len(network.banks_) == 3

    responses = network.responses([0, 50, 200])
    nearest = (network.banks_[0]["frequency"] - 50).abs().argmin()
    assert responses.wavelets[:, 1].argmax() == nearest and responses.lowpass[0] == pytest.approx(1)
    assert np.all((0.5 < responses.littlewood_paley) & (responses.littlewood_paley < 1 + 1e-9))
    assert np.abs(network.waveforms([0, 0.05]).wavelets[nearest]).argmax() == 0

    scalograms = network.scalograms(tone)
    assert list(scalograms) == list(network.paths_.index)
    assert np.median(scalograms[f"S1_j{nearest}"]) == pytest.approx(responses.wavelets[nearest, 1] / 2, rel=1e-3)
    maps = network.feature_maps(tone)
    assert np.diff(network.frame_positions_[0]) == pytest.approx([0.032] * (maps.shape[-1] - 1))
    assert np.vdot(network.gradient(tone, np.ones_like(maps)), tone) == pytest.approx(maps.sum())
    for figure in (network.plot_filters(), network.plot_littlewood_paley(), network.plot_scattergram(tone[0])):
        assert figure.startswith("<svg")
    for pooling in ("median", "max"):
        pooled = network.set_params(segments=1, pooling=pooling).fit_transform(tone)
        np.testing.assert_allclose(pooled, getattr(np, pooling)(maps, axis=-1))


def test_the_floor_follows_the_units_of_the_data_in_fit() -> None:
    batch = np.random.default_rng(0).normal(size=(5, 256)) * (np.arange(256) < 60)
    usual, tiny = (mscat.Scattering1D(invariance=16, log=True).fit(batch * unit) for unit in (1, 1e-13))
    np.testing.assert_allclose(tiny.transform(batch * 1e-13) - np.log(1e-13), usual.transform(batch), atol=1e-6)
    assert mscat.Scattering1D(invariance=16, log=True, floor=1e-6).fit_transform(batch * 1e-13).std() < 1e-6


def test_arrays_in_memory_are_a_cohort_of_series() -> None:
    rng = np.random.default_rng(0)
    # A sawtooth and its mirror image have the same spectrum, and the same values.
    saws = [((np.arange(100 + index) + rng.integers(20)) % 20 / 10)[:: (-1) ** index] for index in range(24)]
    recordings = [np.stack([saw + rng.normal(0, 0.1, len(saw)), rng.normal(size=len(saw))]) for saw in saws]
    labels = ["rising", "falling"] * 12
    model = mscat.fit(recordings[:16], labels[:16], kind="series")
    assert list(model.predict(recordings[16:])["prediction"]) == labels[16:]
