"""Tiny data sets of each core, and the command lines that read them."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

import kinegate
from kinegate_golden import settings
from kinegate_golden.data import rendered_radar, rendered_video

_RADAR = {"filters": 2, "features": 4, "clusters": 2, "hidden": 4, "epochs": 1, "lanes": 2}
_VIDEO = {"words": 4, "boxes": [16], "search": "exhaustive", "refine": 0, "gate": False}


@dataclass(frozen=True)
class Core:
    """`data` has the classes `a` and `b`, each with a recording of people `x`, `y` and `z`."""

    name: str
    data: Path
    preset: Path
    model: Path

    @property
    def recording(self):
        return self.data / "a" / "x.npy"

    def line(self, verb, out):
        """A command that reads `recording`, or else the model, and writes under `out`."""
        preset, model = ("--preset", self.preset), ("--model", self.model)
        quick = "--no-check", "--jobs=1", "--vary=bits=4", "-o", out
        return {
            "train": ("train", self.data, *preset, "-o", out / "new.model"),
            "eval": ("eval", self.data, *preset),
            "sweep": ("sweep", self.data, *preset, *quick),
            "eval --model": ("eval", self.data, *model),
            "run": ("run", self.recording, *model),
            "run --live": ("run", self.recording, *model, "--live"),
            "export": ("export", *model, "-o", out),
            "report": ("report", *model, "--device=ecp5-85f"),
            "build": ("build", *model, "-o", out),
        }[verb]


@pytest.fixture(scope="session", params=["video", "radar"])
def pristine(request, tmp_path_factory):
    root, rng = tmp_path_factory.mktemp(request.param), np.random.default_rng(0)
    core = Core(request.param, root / "data", root / "tiny.toml", root / "tiny.model")
    if core.name == "video":
        config = kinegate.preset("hog3d-small", **_VIDEO)
        render, motions, shape = rendered_video.render, ("sway", "pulse"), (33, 24, 32)
    else:
        config = kinegate.preset("gesture-compact", **_RADAR)
        render, motions, shape = rendered_radar.render, ("push", "pull"), (8, 8, 2)
    for name, motion in zip("ab", motions, strict=True):
        (core.data / name).mkdir(parents=True)
        for person in "xyz":
            np.save(core.data / name / f"{person}.npy", render(motion, rng, *shape))
    core.preset.write_text(settings.to_toml(config))
    kinegate.save(kinegate.train(core.data, config), core.model)
    return core


@pytest.fixture
def core(pristine, tmp_path):
    """A copy that the test may spoil, in a folder with a space and an accent."""
    root = shutil.copytree(pristine.data.parent, tmp_path / "my déjà vu")
    return replace(
        pristine, data=root / "data", preset=root / "tiny.toml", model=root / "tiny.model"
    )


@pytest.fixture
def call(command, core, tmp_path, monkeypatch):
    """Runs one of `core.line`'s commands, with a cache of its own."""
    monkeypatch.setenv("KINEGATE_CACHE", str(tmp_path / "cache"))
    return lambda verb, *more: command(*core.line(verb, tmp_path / "out"), *more)
