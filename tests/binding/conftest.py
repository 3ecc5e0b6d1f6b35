"""Tests the package in the build folder, or with INSONIFY_INSTALLED the one that is installed."""

import os
import sys

from tests.solver import BUILD

if not os.environ.get("INSONIFY_INSTALLED"):
    sys.path.insert(0, str(BUILD / "python"))
    # Python cannot load a sanitized library; tests/arrays covers that build.
    cache = BUILD / "CMakeCache.txt"
    if cache.exists() and "INSONIFY_SANITIZE:BOOL=ON" in cache.read_text():
        collect_ignore_glob = ["test_*.py"]
