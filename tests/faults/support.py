"""Marks that pick one core's `core` fixture, and the command as a process."""

import subprocess
import sys

import pytest

video_only = pytest.mark.parametrize("pristine", ["video"], indirect=True)
radar_only = pytest.mark.parametrize("pristine", ["radar"], indirect=True)


def started(*arguments, before="pass", **streams):
    """The command in a process of its own, after some Python."""
    script = f"from kinegate.cli import main; {before}; main()"
    line = [sys.executable, "-B", "-E", "-c", script, *map(str, arguments)]
    return subprocess.run(line, stderr=subprocess.PIPE, text=True, timeout=120, **streams)
