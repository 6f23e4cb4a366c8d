"""Exits with 1 if requirements/ has fallen behind pyproject.toml."""

import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parent.parent


def pins(lock: str) -> set[tuple[str, str]]:
    text = (ROOT / "requirements" / f"{lock}.lock").read_text()
    found = re.findall(r"^([\w.-]+)(?:\[.*\])?==(\S+)", text, re.MULTILINE)
    return {(canonicalize_name(name), version) for name, version in found}


def findings() -> Iterator[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    groups = project["dependency-groups"]
    wanted = {
        "run": project["project"]["dependencies"],
        "build": groups["build"] + project["build-system"]["requires"],
        "dev": [entry for entry in groups["dev"] if isinstance(entry, str)],
    }
    for lock, requirements in wanted.items():
        pinned = pins(lock)
        for requirement in map(Requirement, requirements):
            versions = [v for name, v in pinned if name == canonicalize_name(requirement.name)]
            if not versions or not all(version in requirement.specifier for version in versions):
                yield f"requirements/{lock}.lock has no pin that meets {requirement}"
        for name, version in sorted(pinned - pins("dev")):
            yield f"requirements/dev.lock lacks {name}=={version}, which {lock}.lock pins"


if __name__ == "__main__":
    if found := list(findings()):
        sys.exit("\n".join([*found, "Run tools/lock, and commit requirements/."]))
    print("requirements/ covers pyproject.toml")
