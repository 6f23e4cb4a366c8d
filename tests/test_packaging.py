"""The product as an operator installs it: from a wheel or a git URL, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ("pyproject.toml", "README.md", ".gitignore", "studio", "drivers")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--quiet")

# An empty PATH is not enough to hide Mosquitto, as the demo also looks in /usr/sbin.
NO_PROGRAMS = """
import pathlib, shutil, sys

def note_amqtt(event, details):
    if event == "import" and details[0] == "amqtt.broker":
        pathlib.Path(__file__).with_name("amqtt-ran").touch()

shutil.which = lambda *args, **kwargs: None
sys.addaudithook(note_amqtt)
"""


def run(*command, cwd, **settings):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "GIT_"))}
    done = subprocess.run(
        command, cwd=cwd, env=inherited | settings, capture_output=True, text=True, timeout=150
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def install(source, home):
    """A new environment that borrows the third-party packages of this one, and nothing else."""
    venv.create(home / "venv", symlinks=True)
    python = home / "venv/bin/python"
    # A folder named in a .pth file has its own .pth files ignored, such as the editable install's.
    (next(home.glob("venv/lib/*/site-packages")) / "borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    find = "import importlib.util as u; print(u.find_spec('studio'), u.find_spec('drivers'))"
    assert run(python, "-c", find, cwd=home).stdout.split() == ["None", "None"]

    run(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", source, cwd=home)
    where = "import studio, drivers; print(studio.__file__, drivers.__file__, sep='\\n')"
    files = run(python, "-c", where, cwd=home).stdout.splitlines()
    assert [Path(file).is_relative_to(home) for file in files] == [True, True]
    return home


def demo(home, game, **settings):
    command = ("demo", "--game", game, "--rounds", "2", "--speed", "50")
    return run(home / "venv/bin/studio", *command, cwd=home, **settings)


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    home = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", home, ROOT, cwd=home)
    return install(next(home.glob("*.whl")), home)


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    """Commits a copy, so that it tests the files as they are now, with or without a .git."""
    repository = tmp_path_factory.mktemp("repository")
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, repository / name)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (("init",), ("add", "."), (*author, "commit", "-m", "Package")):
        run("git", *command, cwd=repository, GIT_CONFIG_GLOBAL=os.devnull)
    return install(f"git+{repository.as_uri()}", tmp_path_factory.mktemp("git"))


def test_the_wheel_carries_every_source_file(from_wheel):
    installed = next(from_wheel.glob("venv/lib/*/site-packages"))
    files = [
        path.relative_to(ROOT)
        for package in ("studio", "drivers")
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    ]
    assert Path("studio/games/blackjack.py") in files
    assert [file for file in files if not (installed / file).exists()] == []


@pytest.mark.parametrize("source", ["from_wheel", "from_git"])
def test_every_subcommand_loads(source, request):
    home = request.getfixturevalue(source)
    assert "Usage: studio" in run(home / "venv/bin/studio", "--help", cwd=home).stdout


@pytest.mark.parametrize("game", ["blackjack", "baccarat", "three-card-poker"])
def test_the_demo_plays_from_a_wheel(from_wheel, game):
    assert "result" in demo(from_wheel, game).stdout.lower()


def test_the_demo_plays_from_a_wheel_without_mosquitto(from_wheel, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_PROGRAMS)
    played = demo(from_wheel, "roulette", PATH=str(tmp_path), PYTHONPATH=str(tmp_path))
    assert "result" in played.stdout.lower()
    assert (tmp_path / "amqtt-ran").exists()


def test_the_demo_plays_from_a_git_url(from_git):
    assert "result" in demo(from_git, "blackjack").stdout.lower()
