"""Installs what the tests need from package registries, beside the binary in the build tree."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = Path(os.environ["FAULTLINE"]).resolve().parent / "interop"


def install(name, sources, *commands):
    """A folder in which `commands` have run on copies of `sources`. They run again on a change."""
    folder = ROOT / name
    stamp = folder / "installed"
    recipe = [*(source.read_bytes() for source in sources), *commands]
    digest = hashlib.sha256(repr(recipe).encode()).hexdigest()
    ROOT.mkdir(exist_ok=True)
    with open(ROOT / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if stamp.exists() and stamp.read_text() == digest:
            return folder
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for source in sources:
            shutil.copy(source, folder)
        for command in commands:
            done = subprocess.run(command, cwd=folder, text=True, capture_output=True)
            assert done.returncode == 0, f"cannot install {name}:\n{done.stdout}{done.stderr}"
        stamp.write_text(digest)
    return folder
