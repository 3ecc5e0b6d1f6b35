"""Builds a C program against an installed copy, outside the tree."""

import os
import re
import shutil
import subprocess

import pytest

from tests.solver import BUILD, ROOT

PRINTED = "Sent 20 kPa, and saw 20 kPa\nSent 50 kPa, and saw 50 kPa\n"


def run(*command, **how):
    done = subprocess.run(command, capture_output=True, text=True, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    if "INSONIFY_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text():
        pytest.skip("a sanitized library needs a sanitized program")
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_library_is_versioned_and_exports_only_the_header(prefix):
    (library,) = prefix.glob("lib*/libinsonify.so")
    assert "[libinsonify.so.0]" in run("readelf", "--dynamic", library)
    header = re.sub(r"\ntypedef .*", "", (prefix / "include/insonify.h").read_text())
    exported = run("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()
    assert set(exported) == set(re.findall(r"(ins_\w+)\(", header))


def test_cmake_finds_it(prefix, tmp_path):
    shutil.copytree(ROOT / "examples/c", tmp_path / "source")
    run("cmake", "-S", "source", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert run(tmp_path / "build/plane_wave") == PRINTED


def test_pkg_config_finds_it(prefix, tmp_path):
    (folder,) = prefix.glob("lib*/pkgconfig")
    environment = os.environ | {"PKG_CONFIG_PATH": str(folder), "LD_LIBRARY_PATH": str(folder.parent)}
    flags = run("pkg-config", "--cflags", "--libs", "insonify", env=environment).split()
    run("cc", "-std=c99", "-pedantic-errors", ROOT / "examples/c/plane_wave.c", *flags, cwd=tmp_path)
    assert run(tmp_path / "a.out", env=environment) == PRINTED
