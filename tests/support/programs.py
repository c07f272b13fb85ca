"""Finding the programs that tests run."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

_HOW_TO_GET = {
    "redis-server": "apt-get install redis-server",
    "ffmpeg": "apt-get install ffmpeg",
    "prometheus": "apt-get install prometheus",
    "promtool": "apt-get install prometheus",
    "mediamtx": "micromamba create -p .tools/conda -c conda-forge mediamtx",
    "docker-compose": "micromamba install -p .tools/conda -c conda-forge docker-compose",
    "uv": "pip install uv",
}


def program(name):
    folders = [os.environ["PATH"], str(ROOT / ".tools/conda/bin"), str(ROOT / ".tools/uv/bin")]
    if path := shutil.which(name, path=os.pathsep.join(folders)):
        return path
    message = f"{name} is not installed; get it with: {_HOW_TO_GET[name]}"
    if os.environ.get("CI") == "true":
        pytest.fail(message, pytrace=False)
    pytest.skip(message)


def ffmpeg(*arguments):
    subprocess.run([program("ffmpeg"), "-nostdin", "-v", "error", "-y", *arguments], check=True)
