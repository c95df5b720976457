"""Uses Caprock from outside its checkout: from_outside.py installed|subproject|dist BUILD_FOLDER

The last two build the checkout's HEAD again, without optimisation and with one back end.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SKIPPED = 77


def run(*command, **variables):
    done = subprocess.run([str(word) for word in command], env=os.environ | variables, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert done.returncode == 0, f"{command}:\n{done.stdout[-6000:]}"
    return done.stdout


def option(build, name):
    options = json.loads((build / "meson-info/intro-buildoptions.json").read_text())
    return next(entry["value"] for entry in options if entry["name"] == name)


def small_build(build, prefix=""):
    return ["-Doptimization=0", "-Ddebug=false", f"-Db_pch={option(build, 'b_pch')}".lower(),
            f"-D{prefix}backends={option(build, 'backends')[0]}"]


def require_git():
    if not (ROOT / ".git").exists():
        print("skipped: this is not a git checkout")
        sys.exit(SKIPPED)


def installed(build, scratch):
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", scratch)
    prefix = scratch / option(build, "prefix").lstrip("/")
    libraries = prefix / option(build, "libdir")
    flags = run("pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs", "caprock",
                PKG_CONFIG_PATH=str(libraries / "pkgconfig")).split()
    run("c++", "-std=c++20", "-Wall", "-Wextra", "-Werror", ROOT / "examples/client/client.cpp",
        "-o", scratch / "client", *flags)
    assert run(scratch / "client", LD_LIBRARY_PATH=str(libraries)).endswith("\n1 4 9 16\n")

    exported = run("nm", "-DC", "--defined-only", libraries / "libcaprock.so").splitlines()
    assert [line for line in exported if "caprock::api::" not in line] == []
    manual = prefix / "share/man/man1/caprock.1"
    assert run(prefix / "bin/caprock", "manual") == manual.read_text()
    for path in ("bash-completion/completions/caprock", "zsh/site-functions/_caprock",
                 "fish/vendor_completions.d/caprock.fish", "doc/caprock/commands.md"):
        assert "compile" in (prefix / "share" / path).read_text()


def subproject(build, scratch):
    require_git()
    client = Path(shutil.copytree(ROOT / "examples/client", scratch / "client"))
    (client / "subprojects").mkdir()
    (client / "subprojects/caprock.wrap").write_text(
        f"[wrap-git]\nurl = {ROOT.as_uri()}\nrevision = head\n\n"
        "[provide]\ndependency_names = caprock\n")
    run("meson", "setup", "--force-fallback-for=caprock", *small_build(build, "caprock:"),
        client / "build", client)
    run("ninja", "-C", client / "build")
    assert run(client / "build/client").endswith("\n1 4 9 16\n")


def dist(build, scratch):
    """`meson dist` unpacks its tarball, and builds, tests and installs that."""
    require_git()
    run("git", "clone", ROOT, scratch / "caprock")
    run("meson", "setup", *small_build(build), "-Dvulkan=false", scratch / "build",
        scratch / "caprock")
    assert "tested" in run("meson", "dist", "-C", scratch / "build")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        checks = {check.__name__: check for check in (installed, subproject, dist)}
        checks[sys.argv[1]](Path(sys.argv[2]).resolve(), Path(folder))
