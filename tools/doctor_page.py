"""Rewrite the list of findings in docs/troubleshooting.md from the program's own table."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEAD = "| Finding | Severity | Meaning |\n|---|---|---|\n"


def updated(page: str, program: Path) -> str:
    listing = subprocess.run([program, "doctor", "--list"], capture_output=True, text=True, check=True).stdout
    rows = "".join("| `{}` | {} | {} |\n".format(*line.split(maxsplit=2)) for line in listing.splitlines())
    before, after = page.split(HEAD)
    return before + HEAD + rows + re.sub(r"\A(\|.*\n)*", "", after)


if __name__ == "__main__":
    path = ROOT / "docs/troubleshooting.md"
    binary = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "build/insonify"
    path.write_text(updated(path.read_text("utf-8"), binary), "utf-8")
