"""Atomic writes, locks and the cache."""

import os
import stat
import subprocess
import sys
import zlib

import pytest

from jaxfoot import JaxfootError, runtime
from jaxfoot.files import atomic, hold_folder


def put(path, text):
    with atomic(path) as scratch:
        scratch.write_text(text)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def waiting_inside(block):
    """Another process, which has entered the `with` block and stays there."""
    code = f"from pathlib import Path\nfrom jaxfoot.files import *\nwith {block}: print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, "-c", code], **pipes)
    assert process.stdout.readline()
    return process


def test_a_rewritten_file_keeps_its_mode_and_its_link(tmp_path):
    real, link = tmp_path / "store" / "real", tmp_path / "link.csv"
    link.symlink_to(real)
    put(link, "first")
    real.chmod(0o600)
    put(link, "second")
    assert (link.is_symlink(), real.read_text(), mode(real)) == (True, "second", 0o600)
    assert os.listdir(real.parent) == ["real"]


def test_a_failure_leaves_the_old_file(tmp_path):
    put(path := tmp_path / "a", "old")
    with pytest.raises(JaxfootError, match=r"Cannot write .*a: full"), atomic(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "full")
    assert (os.listdir(tmp_path), path.read_text()) == (["a"], "old")


@pytest.mark.parametrize("name", ["pipe", "gs://bucket/a.csv"])
def test_what_is_not_a_local_file_is_refused(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkfifo("pipe")
    with pytest.raises(JaxfootError, match=name):
        put(name, "text")
    assert os.listdir() == ["pipe"]


def test_scratch_is_cleared_after_a_kill_and_not_before(tmp_path):
    with waiting_inside(f"atomic({str(tmp_path / 'a')!r})") as writer:
        put(tmp_path / "b", "")
        assert len(list(tmp_path.glob(".partial-*"))) == 1
        writer.kill()
    for name in (".partial-old_0000", ".partial-new_0000", ".partial-of-mine"):
        (tmp_path / name).mkdir()
        if "new" not in name:
            os.utime(tmp_path / name, (0, 0))
    put(tmp_path / "b", "")
    assert sorted(os.listdir(tmp_path)) == [".partial-new_0000", ".partial-of-mine", "b"]


def test_a_folder_is_held_until_its_holder_is_killed(tmp_path):
    with waiting_inside(f"hold_folder(Path({str(tmp_path)!r}))") as holder:
        with pytest.raises(JaxfootError, match="Another jaxfoot"), hold_folder(tmp_path):
            pass
        holder.kill()
    with hold_folder(tmp_path), pytest.raises(JaxfootError), hold_folder(tmp_path):
        pass


@pytest.mark.parametrize("shared", [False, True])
def test_an_open_cache_is_closed(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("JAXFOOT_CACHE", str(tmp_path))
    put(old := tmp_path / "resampled" / "old.npz", "positions")
    if shared:
        put(tmp_path / "theirs", "")
    for path in (tmp_path, old.parent, old):
        path.chmod(0o755 if path.is_dir() else 0o644)
    made = runtime.private_cache("matches")
    assert (mode(made), mode(old.parent), mode(old)) == (0o700, 0o700, 0o600)
    assert mode(tmp_path) == (0o755 if shared else 0o700)


def test_a_damaged_compiled_program_is_replaced(tmp_path):
    code = """
import jax, jaxfoot.runtime
jaxfoot.runtime.setup()
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
jax.jit(jax.lax.sin)(1.0)
"""
    environment = os.environ | {"JAXFOOT_CACHE": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    (entry,) = tmp_path.glob("compiled/*-cache")
    entry.write_bytes(entry.read_bytes()[:100])
    subprocess.run([sys.executable, "-W", "error::UserWarning", "-c", code], env=environment)
    assert zlib.decompress(entry.read_bytes())
    assert mode(entry) == 0o600
