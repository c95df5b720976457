"""`caprock compile`: inputs, statistics and outputs."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import EXAMPLES, SHADER, all_targets, run

COLUMNS = ("shader,target,compiler,status,simd,instructions,registers,spills,loops,cycles,"
           "compile_us,scratch_bytes,pressure_spills")


def statistics(target, *arguments, **options):
    return run("compile", "-t", target, "--stats", "csv", *arguments, **options).rows()


def test_every_example_compiles_for_every_target():
    result = run("compile", "-t", "all", "--stats", "csv", EXAMPLES)
    assert result.out.splitlines()[0] == COLUMNS
    assert {row["target"] for row in result.rows()} == set(all_targets())
    for row in result.rows():
        assert row["status"] == "ok" and all(row.values()) and int(row["instructions"]) > 0


def test_formats_agree(target, shader):
    [row] = statistics(target, "--no-time", shader)
    common = ("compile", "-t", target, "--no-time", shader)
    [entry] = json.loads(run(*common, "--stats", "json").out)
    assert "compile_us" not in row and isinstance(entry["instructions"], int)
    assert {key: str(value) for key, value in entry.items()} == row
    assert run(*common).out.split() == [*row, *row.values()]


def test_output_is_the_same_for_any_number_of_jobs(target):
    shutil.copytree(EXAMPLES, "in")
    Path("in/bad.comp").write_text("?")
    one, many = (run("compile", "-t", target, "--emit", "asm", "--remarks", "-j", jobs, "in",
                     status=2) for jobs in (1, 4))
    assert (one.out, one.err) == (many.out, many.err)


def test_folder_prefers_spirv_and_keeps_its_layout(target, module):
    Path("in/sub").mkdir(parents=True)
    for name in ("in/a.comp", "in/sub/b.comp", "in/notes.txt"):
        Path(name).write_text(SHADER)
    Path("in/a.comp.spv").write_bytes(module)
    rows = statistics(target, "--emit", "bin", "-o", "out", "in")
    assert [row["shader"] for row in rows] == ["a.comp.spv", "sub/b.comp"]
    assert sorted(str(path) for path in Path("out").rglob("*.*")) == [
        "out/a.comp.bin", "out/a.comp.json", "out/sub/b.comp.bin", "out/sub/b.comp.json"]


def test_equal_names_do_not_overwrite_each_other(target, tmp_path):
    for folder in "xy":
        Path(folder).mkdir()
        Path(folder, "a.comp").write_text(SHADER)
    run("compile", "-t", target, "--emit", "asm", "-o", "out", *tmp_path.glob("*/a.comp"))
    assert len(list(Path("out").iterdir())) == 2


def test_names_stay_text(target):
    names = ['=1+1.comp', 'a,"b"\n.comp', 'é\x1b[2J.comp']
    for name in names:
        Path(name).write_text(SHADER)
    assert [row["shader"] for row in statistics(target, ".")] == ["'" + names[0], *names[1:]]
    entries = json.loads(run("compile", "-t", target, "--stats", "json", ".").out)
    assert [entry["shader"] for entry in entries] == names
    assert "\x1b" not in run("compile", "-t", target, ".").out


def test_standard_input(target, module):
    assert statistics(target, "-", stdin=module)[0]["status"] == "ok"
    assert statistics(target, "--stage", "comp", "-", stdin=SHADER.encode())[0]["status"] == "ok"


def test_defines_includes_and_specialisation(target):
    Path("headers").mkdir()
    Path("headers/body.h").write_text(SHADER.replace("#version 450", "").replace("= 2", "= N"))
    Path("a.comp").write_text('#version 450\n#extension GL_GOOGLE_include_directive : require\n'
                              '#include "body.h"\n')

    def loops(*arguments):
        return statistics(target, "-I", "headers", *arguments, "a.comp")[0]["loops"]
    assert loops("-DN=2") == "0"
    assert loops("-D", "N=1000") == loops("-DN=2", "--spec", "3=1000") == "1"


def test_remarks_name_the_loop(target, shader):
    result = run("compile", "-t", target, "--remarks", "--spec", "3=1000", shader)
    assert "a.comp:6: remark: " in result.err and "1000 trips" in result.err


@pytest.mark.parametrize("each", all_targets())
def test_emitted_code_reads_back(each, shader):
    run("compile", "-t", each, "--emit", "bin", "-o", "a.bin", shader)
    assert json.loads(Path("a.json").read_text())
    assert run("validate", "-t", each, "a.bin").out == "a.bin: ok\n"
    assert (run("disasm", "-t", each, "a.bin").out ==
            run("compile", "-t", each, "--emit", "asm", "-o", "/dev/stdout", shader).out)


@pytest.mark.needs_validators
@pytest.mark.parametrize("each", all_targets())
def test_emitted_text_reads_back(each, shader):
    for kind in ("nir", "ir"):
        run("compile", "-t", each, "--emit", kind, "-o", f"a.{kind}", shader)
        assert Path(f"a.{kind}").read_text().startswith("// caprock ")
    run("validate", "-t", each, "a.nir", "a.ir")
    assert run("opt", "a.nir").out == Path("a.nir").read_text()
    assert statistics(each, "a.nir")[0]["status"] == "ok"
