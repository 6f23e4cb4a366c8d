"""The examples in the manual's pages."""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def blocks(page, *languages, heading=None):
    """The fenced blocks of a page, or of one of its `##` sections, with continued lines joined."""
    text = page.read_text()
    if heading:
        text = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    found = re.findall(r"(?ms)^ *```(\w*)\n(.*?)^ *```", text)
    return [
        textwrap.dedent(body).replace("\\\n", " ")
        for language, body in found
        if language in languages
    ]
