"""Misspelt names, bad model files and missing tools, in every command that takes them."""

import pickle
import sys
from dataclasses import replace

import pytest

import kinegate
from kinegate_golden import modelfile

from .support import radar_only

WITH_MODEL = ["eval --model", "run", "run --live", "export", "report", "build"]


@pytest.mark.parametrize("verb", ["train", "eval", "sweep", *WITH_MODEL])
def test_a_misspelt_setting(call, verb):
    assert call(verb, "--set=lane=2").refused("Did you mean 'lanes'?")


@pytest.mark.parametrize("preset", ["hog3d-small", "gesture-compact"])
@pytest.mark.parametrize(
    "line",
    [
        "train . -o a.model",
        "eval .",
        "sweep . --vary bits=4",
        "export -o ip",
        "report --device ecp5-85f",
        "build -o bit",
    ],
)
def test_a_misspelt_preset(command, line, preset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = command(*line.split(), "--preset", preset.replace("-", "_").upper())
    assert done.refused(f"Did you mean '{preset}'?") and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("verb", "option", "nearest"),
    [
        ("report", "--device=ecp5-85", "ecp5-85f"),
        ("sweep", "--device=XCKU60", "xcku060"),
        ("build", "--board=ulx3", "ulx3s"),
        ("eval", "--protocol=group", "groups"),
        ("eval --model", "--protocol=al", "all"),
        ("run --live", "--backend=verilater", "verilator"),
    ],
)
def test_other_misspelt_names(call, verb, option, nearest):
    assert call(verb, option).refused(f"Did you mean '{nearest}'?")


@pytest.mark.parametrize("verb", WITH_MODEL)
def test_a_damaged_or_newer_model(call, core, verb, monkeypatch):
    model, whole = kinegate.load(core.model), core.model.read_bytes()
    for content in (whole[:-1], whole[:-1] + bytes([whole[-1] ^ 1])):
        core.model.write_bytes(content)
        assert call(verb).refused("damaged")
    with monkeypatch.context() as patch:
        patch.setattr(modelfile, "FORMAT", modelfile.FORMAT + 1)
        kinegate.save(model, core.model)
    assert call(verb).refused("Upgrade kinegate")


def test_a_pickle_is_not_run(call, core, tmp_path):
    class Touching:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    core.model.write_bytes(pickle.dumps(Touching()))
    assert call("run").refused("not a kinegate model") and not (tmp_path / "ran").exists()


@pytest.mark.parametrize("verb", ["eval --model", "run", "run --live"])
def test_a_model_for_the_other_core(call, core, verb):
    other = kinegate.load("radar-demo" if core.name == "video" else "video-demo")
    kinegate.save(replace(other, classes=tuple("abcd")), core.model)
    assert call(verb).refused("radar recording is" if core.name == "video" else "A video model")


@radar_only
def test_a_model_without_float_weights(call, core):
    model = kinegate.load(core.model)
    weights = {name: x for name, x in model.weights.items() if not name.startswith("float.")}
    kinegate.save(replace(model, weights=weights), core.model)
    assert call("run", "--backend=float").refused("no float weights")


@pytest.mark.parametrize(
    "line",
    [
        ("run", "--backend=verilator"),
        ("run", "--backend=icarus"),
        ("run --live", "--backend=verilator"),
        ("report",),
        ("build",),
        ("sweep", "--synthesise"),
    ],
)
def test_a_missing_tool(call, line, tmp_path, monkeypatch):
    for variable in ("PATH", "KINEGATE_TOOLS"):
        monkeypatch.setenv(variable, str(tmp_path / "nothing"))
    assert call(*line).refused("kinegate tools install")


@radar_only
@pytest.mark.parametrize("verb", ["train", "eval", "sweep"])
def test_missing_pytorch(call, verb, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert call(verb).refused("pip install 'kinegate[train]'")


def test_missing_dask(command, core, tmp_path, monkeypatch, call):
    monkeypatch.setitem(sys.modules, "distributed", None)
    line = [each for each in core.line("sweep", tmp_path) if each != "--jobs=1"]
    done = command(*line, "--scheduler=inproc://none")
    assert done.refused("pip install") and "[cluster]" in done.err
