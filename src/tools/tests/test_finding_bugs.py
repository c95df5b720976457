"""check, reduce and fuzz, with `caprock-with-bug`: see src/reduce/tests/with_bug.cpp."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from conftest import BINARY, ROOT, SHADER, all_targets, run

WITH_BUG = Path(os.environ.get("CAPROCK_WITH_BUG", BINARY.parent / "tests/caprock-with-bug"))
NOISE = ROOT / "src/reduce/tests/noise.comp"
REGRESSIONS = sorted((ROOT / "src/reduce/tests/regressions").glob("*.nir"))
BUG = {"BUG_IN": "nir_lower_vars_to_ssa"}


def run_with_bug(*arguments, status=0, **variables):
    process = subprocess.run([WITH_BUG, *map(str, arguments)], capture_output=True, text=True,
                             timeout=300, env=os.environ | variables)
    assert process.returncode == status, process.stderr
    return process


def command_in(path):
    line = re.search(r"^// caprock (check .*)", Path(path).read_text(), re.MULTILINE)[1]
    return shlex.split(line)


@pytest.mark.needs_validators
@pytest.mark.parametrize("path", REGRESSIONS, ids=lambda path: path.stem)
def test_reduced_shader_stays_right(path):
    """Other targets may lack its width or features, but may not get it wrong."""
    check, _, own, *options = command_in(path)
    rows = run(check, "-t", "nir,all", *options, path, "--stats", "csv", status=(0, 2, 3)).rows()
    assert {row["verdict"] for row in rows if row["target"] == own} <= {"same"}
    assert {"different", "failed"}.isdisjoint(row["verdict"] for row in rows)
    assert "same" in {row["verdict"] for row in rows}


@pytest.mark.needs_validators
def test_walk_through():
    if "tgl" not in all_targets():
        pytest.skip("brw is not built")
    Path("bin").mkdir()
    Path("bin/caprock").symlink_to(BINARY)
    Path("bin/caprock-with-bug").symlink_to(WITH_BUG)
    Path("noise.comp").symlink_to(NOISE)
    environment = os.environ | {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}",
                                "BUG_IN": "schedule_instructions"}
    page = (ROOT / "docs/finding-bugs.md").read_text()
    steps = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL)).split("$ ")[1:]
    assert len(steps) >= 5
    for step in steps:
        command, *expected = step.splitlines()
        output = subprocess.run(command, shell=True, env=environment, text=True, timeout=300,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout
        # Numbers change with every optimisation.
        pattern = ".*".join(r"\w+".join(map(re.escape, re.split(r"\b\d\w*", part)))
                            for line in expected for part in line.split("…"))
        assert re.search(pattern, output, re.DOTALL), (command, output)
    assert len(Path("xor.nir").read_text().splitlines()) <= 10


@pytest.mark.needs_validators
def test_fuzz_saves_each_distinct_failure_with_its_command(target):
    out = run_with_bug("fuzz", "-t", target, "--language", "glsl", "--count", 3, "-o", "found",
                       status=1, **BUG).stdout
    assert "3 failed in 1 ways" in out
    [saved] = Path("found").iterdir()
    assert f"{saved}: first wrong after nir_lower_vars_to_ssa" in out
    os.chdir("found")
    assert ": different" in run_with_bug(*command_in(saved.name), status=1, **BUG).stdout
    assert ": same" in run(*command_in(saved.name)).out


@pytest.mark.needs_validators
@pytest.mark.parametrize("command", ["compile", "check"])
def test_a_crash_names_its_shader_and_the_batch_goes_on(command, target):
    Path("a.comp").symlink_to(NOISE)
    Path("b.comp").write_text(SHADER)
    process = run_with_bug(command, "-t", target, "-j", 2, "a.comp", "b.comp", "--stats", "csv",
                           status=1, CRASH_ON="ixor")
    assert re.match(r"a\.comp: error: .*internal error: Segmentation fault", process.stderr)
    assert re.search(r"^b\.comp,.*,(ok|same),", process.stdout, re.MULTILINE)


@pytest.mark.needs_validators
def test_a_crash_is_reduced(target):
    process = run_with_bug("reduce", "-t", target, NOISE, CRASH_ON="ixor")
    assert "Segmentation fault" in process.stderr
    assert "ixor" in process.stdout and len(process.stdout.splitlines()) <= 10


@pytest.mark.needs_validators
def test_check_saves_the_ir_around_the_wrong_pass(target):
    run_with_bug("check", "-t", target, NOISE, "-o", "ir", status=1, **BUG)
    stem = f"ir/1-noise.comp.{target}"
    assert "ixor" in Path(f"{stem}.before.nir").read_text()
    assert "ixor" not in Path(f"{stem}.after.nir").read_text()


@pytest.mark.needs_validators
def test_reduce_follows_the_users_command():
    text = run("reduce", NOISE, "--command", 'grep -q umin "$1"').out
    assert "umin" in text and "ixor" not in text and len(text.splitlines()) <= 10
    assert "must exit with 0" in run("reduce", NOISE, "--command", "false", status=2).err


@pytest.mark.needs_validators
def test_reduce_refuses_to_lose_or_invent_anything(shader, target):
    assert "nothing to reduce" in run("reduce", "-t", target, shader, "-o", "x.nir", status=2).err
    assert not Path("x.nir").exists()
    assert "would be lost" in run("reduce", "-t", target, shader, "-o", shader, status=2).err


def test_pass_limit_applies_to_a_range_of_shaders(target):
    for name in "abc":
        Path(f"{name}.comp").write_text(SHADER)

    def loops(*options, **variables):
        result = run("compile", "-t", target, ".", "--stats", "csv", *options, **variables)
        return "".join(row["loops"] for row in result.rows())

    assert loops() == "000"
    assert loops("--pass-limit", 0) == loops(CAPROCK_PASS_LIMIT="0") == "111"
    assert loops("--shader-range", "2") == "010"
    assert loops(CAPROCK_PASS_LIMIT="3", CAPROCK_SHADER_RANGE="2-") == "011"
    assert loops("--pass-limit", 999, CAPROCK_PASS_LIMIT="0") == "000"
    assert "FIRST-LAST" in run("compile", "-t", target, ".", "--shader-range", "3-1", status=2).err
    assert "warning" in run("compile", "-t", target, ".", CAPROCK_PASS_LIMIT="few").err


@pytest.mark.needs_validators
def test_mesas_dumps_are_read_out_of_a_log():
    dump = """shader: MESA_SHADER_COMPUTE
source_blake3: {0x00000000}
decl_function main () (entrypoint)

impl main {
    block b0:  // preds:
    32    %0 = @load_future_thing_intel (base=3)
               @store_future_thing_intel (%0)
               // succs: b1
    block b1:
}
"""
    Path("app.log").write_text(f"starting {{\n{dump}Native code:\n{dump.replace('=3', '=4')}bye\n")
    assert "ok" in run("validate", "app.log").out
    text = run("opt", "--dump", 2, "--passes", "nir_opt_dce", "app.log").out
    assert "@?load_future_thing_intel" in text and "base=4" in text
