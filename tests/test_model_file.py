"""A model file comes back whole, or is refused."""

import pickle

import pytest

import evomatrix
from evomatrix import EvomatrixError
from fuzzing import forged
from specimens import SPECIMENS, specimen


def forge(path, change):
    path.write_bytes(forged(path.read_bytes(), change))


@pytest.fixture
def saved(tmp_path):
    evomatrix.save(specimen("evolutive"), tmp_path / "m.evm")
    return tmp_path / "m.evm"


@pytest.mark.parametrize("name", SPECIMENS)
def test_round_trip(name, tmp_path):
    model = specimen(name)
    evomatrix.save(model, tmp_path / "m.evm")
    for copy in evomatrix.load(tmp_path / "m.evm"), pickle.loads(pickle.dumps(model)):
        assert evomatrix.inspect(copy) == evomatrix.inspect(model)
        assert copy.buffer.tobytes() == model.buffer.tobytes()


def test_any_flipped_byte_or_cut_is_refused(saved):
    whole = saved.read_bytes()
    for at in range(0, len(whole), 7):
        for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]:
            saved.write_bytes(damaged)
            with pytest.raises(EvomatrixError, match=r"damaged|not a model file"):
                evomatrix.load(saved)


@pytest.mark.parametrize(
    "change",
    [
        lambda header: header["params"].update(rows=10**9),
        lambda header: header["params"].update(rows=3),
        lambda header: header["params"].update(leak="1 */ evil"),
        lambda header: header["front"]["columns"].pop(),
        lambda header: header["front"]["columns"][0]["scale"].update(gain=60000),
        lambda header: header["front"]["columns"][0].update(centre="1);evil("),
        lambda header: header.update(names=[]),
        lambda header: header.update(names={"70000": "beyond an identity"}),
        lambda header: header.update(label_column="\ud800"),
        lambda header: header["front"].update(rate=float("nan")),
        lambda header: header.clear(),
    ],
)
def test_a_false_header_with_a_true_checksum_is_refused(saved, change):
    forge(saved, lambda header: None)
    evomatrix.load(saved)
    forge(saved, change)
    with pytest.raises(EvomatrixError, match="damaged"):
        evomatrix.load(saved)


@pytest.mark.parametrize(
    ("name", "params"), [("art2", {"faint": 255}), ("routed-forest", {"doubtful": 256})]
)
def test_parameters_whose_c_would_not_compile_are_refused(name, params, tmp_path):
    evomatrix.save(specimen(name), tmp_path / "m.evm")
    forge(tmp_path / "m.evm", lambda header: header["params"].update(params))
    with pytest.raises(EvomatrixError, match="damaged"):
        evomatrix.load(tmp_path / "m.evm")


def test_a_state_that_points_outside_its_arrays_is_refused(tmp_path):
    model = specimen("evolutive")
    model.view.label[0] = 200
    evomatrix.save(model, tmp_path / "m.evm")
    with pytest.raises(EvomatrixError, match="state is invalid"):
        evomatrix.load(tmp_path / "m.evm")


def test_a_failed_write_leaves_the_old_file(saved, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(EvomatrixError, match="No space"):
        evomatrix.save(specimen("threshold"), saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_the_fingerprint_covers_scales_but_not_names_or_lessons():
    model, other = (evomatrix.new(inputs=2, ranges=[(0, high)]) for high in (100, 101))
    before = model.fingerprint
    model.learn([1, 2], "a")
    model.rename("a", "b")
    assert model.fingerprint == before != other.fingerprint
