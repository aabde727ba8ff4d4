"""Installs what the tests need from package registries, beside the binary in the build tree."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = Path(os.environ["FAULTLINE"]).resolve().parent / "interop"


def install(name, sources, *commands, written=None):
    """A folder in which `commands` have run on copies of `sources`, and on the texts that
    `written` has by file name. They run again on a change."""
    files = {source.name: source.read_text() for source in sources} | (written or {})
    folder = ROOT / name
    stamp = folder / "installed"
    digest = hashlib.sha256(repr([files, commands]).encode()).hexdigest()
    ROOT.mkdir(exist_ok=True)
    with open(ROOT / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if stamp.exists() and stamp.read_text() == digest:
            return folder
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for file, text in files.items():
            (folder / file).write_text(text)
        for command in commands:
            done = subprocess.run(command, cwd=folder, text=True, capture_output=True)
            assert done.returncode == 0, f"cannot install {name}:\n{done.stdout}{done.stderr}"
        stamp.write_text(digest)
    return folder
