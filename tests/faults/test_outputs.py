"""Writing that goes wrong, and outputs that would harm the user's own files."""

import os
import signal

import numpy as np
import pytest

from kinegate import training

from .support import started, video_only


@video_only
@pytest.mark.parametrize("killed", [False, True])
def test_a_full_disk_or_a_kill_leaves_the_old_file(core, tmp_path, killed):
    """Past the limit on a file's size, a write fails, or by default ends the process."""
    (tmp_path / "pixels.npy").write_text("old")
    before = "import resource, signal; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))"
    before += "; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"
    before += "; signal.signal(signal.SIGXFSZ, signal.SIG_DFL)" * killed
    done = started(*core.line("run", tmp_path), "--dump", tmp_path, before=before)
    assert done.returncode == (-signal.SIGXFSZ if killed else 1)
    assert killed or done.stderr == f"Error: Cannot write {tmp_path}/pixels.npy: File too large.\n"
    assert (tmp_path / "pixels.npy").read_text() == "old"


def test_a_closed_pipe_is_no_error_to_print():
    reader, writer = os.pipe()
    os.close(reader)
    done = started("presets", stdout=writer)
    os.close(writer)
    assert done.returncode and not done.stderr


def test_a_full_standard_output_gets_one_line():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = started("presets", stdout=full)
    assert done.returncode and done.stderr == "Error: Cannot go on: No space left on device.\n"


def test_a_printed_preset_is_utf_8_in_any_locale(tmp_path):
    with (tmp_path / "mine.toml").open("w") as file:
        before = "import sys; sys.stdout.reconfigure(encoding='latin-1')"
        started("presets", "gesture-compact", before=before, stdout=file)
    assert "3×3" in (tmp_path / "mine.toml").read_text("utf-8")


def test_ctrl_c_leaves_the_old_model(call, tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "new.model").write_text("old")
    monkeypatch.setattr(training, "fit", lambda *_: signal.default_int_handler(signal.SIGINT, None))
    done = call("train")
    assert (done.status, done.err.strip()) == (130, "")
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["old"]


def test_a_model_does_not_replace_an_input(call, core):
    for path in (core.recording, core.preset):
        before = path.read_bytes()
        assert call("train", "-o", path).refused("is an input") and path.read_bytes() == before


def test_a_dump_does_not_replace_an_input(command, core, tmp_path):
    stage = "pixels" if core.name == "video" else "frames"
    path = core.recording.rename(tmp_path / f"{stage}.npy")
    before = path.read_bytes()
    assert command("run", path, "--model", core.model, "--dump", tmp_path).refused("is an input")
    assert path.read_bytes() == before


@video_only
@pytest.mark.parametrize(
    ("verb", "option"),
    [("train", "-o"), ("eval", "--plot"), ("run", "--plot"), ("run --live", "--plot")],
)
def test_an_output_that_cannot_be_a_file_is_refused_first(call, core, tmp_path, verb, option):
    core.recording.write_text("never read")
    (tmp_path / "folder.png").mkdir()
    os.mkfifo(tmp_path / "pipe.png")
    for path in (tmp_path / "folder.png", tmp_path / "pipe.png", core.model / "a.png"):
        assert call(verb, option, path).refused(path.name)


@video_only
@pytest.mark.parametrize("verb", ["sweep", "export", "build"])
def test_an_output_folder_that_is_a_file(call, core, verb):
    assert call(verb, "-o", core.model).refused("is a file")


@video_only
def test_an_output_that_is_a_link_stays_one(call, core, tmp_path):
    (tmp_path / "pixels.npy").symlink_to(tmp_path / "kept.npy")
    assert call("run", "--dump", tmp_path).status == 0
    assert np.array_equal(np.load(tmp_path / "kept.npy"), np.load(core.recording))
