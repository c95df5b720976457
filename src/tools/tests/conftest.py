"""Runs the `caprock` that $CAPROCK names. $CAPROCK_NDEBUG says that it has no validators."""

import csv
import io
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "examples"
BINARY = Path(os.environ.get("CAPROCK", ROOT / "build/src/tools/caprock")).resolve()
NDEBUG = bool(os.environ.get("CAPROCK_NDEBUG"))
DEBUG_VARIABLES = ("R600_DEBUG", "R600_SB_DSKIP_MODE", "IGC_VISAOptions",
                   "CAPROCK_DEBUG", "NIR_DEBUG", "NIR_SKIP", "INTEL_DEBUG", "INTEL_SIMD_DEBUG",
                   "CAPROCK_PASS_LIMIT", "CAPROCK_SHADER_RANGE")

SHADER = """#version 450
layout(local_size_x = 8) in;
layout(constant_id = 3) const uint COUNT = 2;
layout(binding = 0) buffer Data { uint data[]; };
void main() {
  for (uint i = 0; i < COUNT; ++i)
    data[gl_LocalInvocationIndex + 8 * i] += i + 1;
}
"""


class Result:
    def __init__(self, process):
        self.status = process.returncode
        self.bytes = process.stdout
        self.out = process.stdout.decode(errors="replace")
        self.err = process.stderr.decode(errors="replace")

    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))


def run(*arguments, status=0, stdin=b"", **variables):
    """`status` is what it must exit with, or a tuple of what it may."""
    environment = {k: v for k, v in os.environ.items() if k not in DEBUG_VARIABLES}
    result = Result(subprocess.run([BINARY, *map(str, arguments)], input=stdin, timeout=300,
                                   capture_output=True, env=environment | variables))
    assert result.status in (status if isinstance(status, tuple) else (status,)), result.err
    return result


def all_targets():
    return [line.split()[0] for line in run("targets").out.splitlines()[1:]]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def target():
    known = all_targets()
    return "tgl" if "tgl" in known else known[0]


@pytest.fixture
def shader():
    Path("a.comp").write_text(SHADER)
    return Path("a.comp")


def to_spirv(source, output):
    subprocess.run(["glslangValidator", "-V", "--quiet", source, "-o", output], check=True)
    return Path(output).read_bytes()


@pytest.fixture(scope="session")
def module(tmp_path_factory):
    folder = tmp_path_factory.mktemp("module")
    (folder / "a.comp").write_text(SHADER)
    return to_spirv(folder / "a.comp", folder / "a.spv")


def pytest_addoption(parser):
    parser.addoption("--tap", action="store_true", help="report each test as Meson reads it")


def pytest_configure(config):
    for name in ("needs_validators", "without_validators"):
        config.addinivalue_line("markers", f"{name}: runs in one of the two builds")


def pytest_collection_modifyitems(items):
    other_build = "needs_validators" if NDEBUG else "without_validators"
    items[:] = [item for item in items if not item.get_closest_marker(other_build)]


@pytest.hookimpl(hookwrapper=True)
def pytest_report_teststatus(config):
    """Progress dots are not TAP."""
    outcome = yield
    if config.getoption("--tap"):
        category, _, word = outcome.get_result()
        outcome.force_result((category, "", word))


def pytest_terminal_summary(terminalreporter, config):
    if not config.getoption("--tap"):
        return
    lines = [f"{word} - {report.nodeid}{directive}"
             for outcome, word, directive in (("passed", "ok", ""), ("skipped", "ok", " # SKIP"),
                                              ("failed", "not ok", ""), ("error", "not ok", ""))
             for report in terminalreporter.stats.get(outcome, [])]
    terminalreporter.write("\n".join(["", f"1..{len(lines)}", *lines, ""]))
