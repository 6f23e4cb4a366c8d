"""Brings .venv up to date with requirements/, using the standard library alone and no root."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PINS = ROOT / "requirements"
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
MADE_IN = VENV / "made-in"
SYSTEM_CERTIFICATES = Path("/etc/ssl/certs/ca-certificates.crt")
INSTALL = ("install", "--quiet", "--disable-pip-version-check", "--no-warn-script-location")


class SetupError(Exception):
    pass


def say(text: str) -> None:
    print(f"setup: {text}", file=sys.stderr, flush=True)


def run(*command: str | Path, or_else: str, cwd: Path = ROOT) -> None:
    if subprocess.run(command, cwd=cwd, stdout=sys.stderr, stdin=subprocess.DEVNULL).returncode:
        raise SetupError(or_else)


def venv_runs(code: str) -> bool:
    return (
        PYTHON.exists()
        and subprocess.run([PYTHON, "-I", "-c", code], capture_output=True).returncode == 0
    )


def install_pins(name: str, pip: tuple[str | Path, ...] = ("-m", "pip")) -> None:
    run(
        *(PYTHON, "-I", *pip, *INSTALL, "--require-hashes", "-r", PINS / f"{name}.lock"),
        or_else=f"pip could not install requirements/{name}.lock; its reason is above. Behind a "
        "proxy or mirror, set PIP_INDEX_URL or HTTPS_PROXY, and PIP_CERT for its certificate.",
    )


def unpack_from_apt(packages: list[str], folder: Path) -> None:
    """apt checks the distribution's signatures, and with lists of its own it needs no root."""
    failure = (
        f"apt-get could not download {' and '.join(packages)}. "
        "Have python3-venv and ca-certificates installed, then try again."
    )
    if not shutil.which("apt-get"):
        raise SetupError(failure)
    (folder / "lists" / "partial").mkdir(parents=True)
    apt = (
        *("apt-get", "-qq", "-o", f"Dir::State::Lists={folder / 'lists'}"),
        *("-o", f"Dir::Cache={folder}", "-o", "APT::Sandbox::User=root"),
    )
    run(*apt, "update", or_else=failure)
    run(*apt, "download", *packages, or_else=failure, cwd=folder)
    for package in folder.glob("*.deb"):
        run("dpkg-deb", "--extract", package, folder, or_else=failure)


def borrow_pip(folder: Path) -> tuple[str | Path, ...]:
    """Debian's python3 has no ensurepip: run its pip wheel once, to install the pinned pip."""
    lacks_certificates = not SYSTEM_CERTIFICATES.exists() and "PIP_CERT" not in os.environ
    packages = ["python3-pip-whl", *(["ca-certificates"] if lacks_certificates else [])]
    say(f"this Python has no pip; unpacking {' and '.join(packages)} into a temporary folder")
    unpack_from_apt(packages, folder)
    pip = next(folder.glob("usr/share/python-wheels/pip-*.whl")) / "pip"
    if not lacks_certificates:
        return (pip,)
    bundle = folder / "certificates.pem"
    authorities = folder.glob("usr/share/ca-certificates/*/*.crt")
    bundle.write_bytes(b"\n".join(path.read_bytes() for path in authorities))
    return pip, "--cert", bundle


def install_build_tools() -> None:
    if venv_runs("import pip") or venv_runs("import ensurepip; ensurepip.bootstrap()"):
        install_pins("build")
    else:
        with tempfile.TemporaryDirectory() as folder:
            install_pins("build", borrow_pip(Path(folder)))


def set_up(pins: str) -> None:
    # A virtual environment holds absolute paths, so it does not survive a move.
    moved = MADE_IN.exists() and MADE_IN.read_bytes() != bytes(ROOT)
    if moved or not venv_runs("import sys; assert sys.version_info >= (3, 11)"):
        venv.create(VENV, clear=True, symlinks=True)
    MADE_IN.write_bytes(bytes(ROOT))

    inputs = (ROOT / "pyproject.toml", *sorted(PINS.glob("*.lock")))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()
    stamp = VENV / "installed"
    # The dev pins hold the run pins.
    if stamp.exists() and stamp.read_text() in (f"{pins} {digest}", f"dev {digest}"):
        return

    say(f"installing requirements/{pins}.lock into .venv (again only when the pins change)")
    stamp.unlink(missing_ok=True)
    install_build_tools()
    install_pins(pins)
    run(
        *(PYTHON, "-I", "-m", "pip", *INSTALL, "--no-deps", "--no-build-isolation", "-e", ROOT),
        or_else="pip could not install this checkout; its reason is above.",
    )
    stamp.write_text(f"{pins} {digest}")


def main() -> int:
    if sys.argv[1:] not in (["run"], ["dev"]):
        say("usage: tools/setup run|dev")
        return 2
    try:
        with Path(__file__).open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # two terminals may start at once
            set_up(sys.argv[1])
    except (SetupError, OSError) as error:
        say(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
