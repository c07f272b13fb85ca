"""Each peer in an environment of its own, since each brings its own OpenCV or NumPy."""

import shutil
import subprocess
import sys
from pathlib import Path

PEERS = {
    "dvr-scan": ["dvr-scan==1.8.2.1"],
    "scenedetect": ["scenedetect==0.7.3"],
    "norfair": ["norfair==2.3.0", "opencv-python-headless"],
}

_HERE = Path(__file__).parent


def peer_program(peer: str, program: str | None = None) -> Path:
    """A program of the peer's environment, which is installed on first use."""
    folder = _HERE / ".peers" / peer
    uv = shutil.which("uv") or _HERE.parent / ".tools/uv/bin/uv"
    if not folder.exists():
        subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, folder], check=True)
    install = [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", folder]
    subprocess.run([*install, *PEERS[peer]], check=True)
    return folder / "bin" / (program or peer)
