"""The smaller commands, the debug variables, and what a build under NDEBUG lacks."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from conftest import BINARY, EXAMPLES, ROOT, run

NIR = "// caprock nir 1\n%a = iadd 1, 2\nstore_ssbo %a, 0, 0\n"
# The namespace of each back end's validator.
BACKEND_MARKS = {"brw": "brw::validator::", "sb": "sb::validator::",
                 "nouveau": "nouveau::validator::", "visa": "g4::validator::"}


def commands():
    return [line.split()[0] for line in
            run("--help").out.split("Subcommands:\n")[1].split("\n\n")[0].splitlines()]


@pytest.mark.parametrize("command", commands())
def test_help_has_examples_and_the_manual_has_its_options(command):
    text = run(command, "--help").out
    assert f"Examples:\n  caprock {command}" in text
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    options = [line.split()[0].split(",")[-1] for line in text.splitlines() if line[:3] == "  -"]
    assert [option for option in options if option not in manual] == []


@pytest.mark.parametrize("command", ["targets", "rules", "info", "loops"])
def test_examples_in_help_work(command):
    Path("examples").symlink_to(EXAMPLES)
    for line in run(command, "--help").out.split("Examples:\n")[1].strip().splitlines():
        assert run(*shlex.split(line)[1:]).out


def test_page_of_rules_is_current():
    page = (ROOT / "docs/rules.md").read_text().splitlines()
    stale = [line for line in run("rules", "--markdown").out.splitlines() if line not in page]
    assert stale == [], "run: bin/run rules --markdown >docs/rules.md"
    ids = {rule["id"] for rule in json.loads(run("rules", "--json").out)}
    families = {name.split(".")[0] for name in ids}
    listed = {line.split("`")[1] for line in page if line.startswith("| `")}
    assert {name for name in listed if name.split(".")[0] in families} == ids


def test_info(shader):
    info = json.loads(run("info", "--json", shader).out)
    assert info["entry_points"] == [{"name": "main", "stage": "compute",
                                     "workgroup_size": [8, 1, 1]}]
    assert info["bindings"][0]["type"] == "storage buffer"
    assert info["spec_constants"] == [{"id": 3, "type": "uint32", "default": "2", "name": "COUNT"}]
    assert "COUNT" in run("info", shader).out


@pytest.mark.needs_validators
def test_validate_reports_rule_line_and_instruction():
    Path("good.nir").write_text(NIR)
    Path("bad.nir").write_text(NIR.replace("1, 2", "1:32, 2:16"))
    Path("new.nir").write_text(NIR.replace("nir 1", "nir 2"))
    assert "version 2" in run("validate", "new.nir", status=2).err
    result = run("validate", ".", status=1)
    assert result.out == "./good.nir: ok\n"
    assert "bad.nir:2: error: [nir.alu-type]" in result.err and "iadd 1:32, 2:16" in result.err


@pytest.mark.needs_validators
def test_opt_runs_passes_and_obeys_the_variables():
    def opt(**variables):
        return run("opt", "--passes", "nir_opt_constant_folding,opt_dce", "-", stdin=NIR.encode(),
                   **variables)
    assert "iadd" not in opt().out
    skipped = opt(NIR_SKIP="nir_opt_constant_folding")
    assert "iadd" in skipped.out and "skipping nir_opt_constant_folding" in skipped.err
    assert "// after nir_opt_constant_folding" in opt(NIR_DEBUG="print_cs").err
    assert opt(NIR_DEBUG="print_fs").err == ""


@pytest.mark.needs_validators
def test_pipeline_keeps_its_claims(target):
    run("compile", "-t", target, EXAMPLES, NIR_DEBUG="clone,serialize",
        CAPROCK_DEBUG="validate_metadata")


@pytest.mark.parametrize("variable", ["CAPROCK_DEBUG", "NIR_DEBUG"])
def test_variables_list_their_flags_and_warn(variable):
    assert "novalidate" in run("targets", **{variable: "help"}).err
    assert "warning: unknown flag 'frob'" in run("targets", **{variable: "frob"}).err


@pytest.mark.without_validators
@pytest.mark.parametrize("arguments", ["validate", "opt", "loops", "compile -t all"])
def test_reading_ir_names_the_build_that_can(arguments):
    Path("a.nir").write_text(NIR)
    assert "debugoptimized" in run(*arguments.split(), "a.nir", status=2).err


def validator_symbols():
    symbols = subprocess.run(["nm", "-C", BINARY], capture_output=True, text=True, check=True)
    marks = {"nir::validator::", "AllocationChecker::"}
    backends = {line.split()[1] for line in run("targets").out.splitlines()[1:]}
    marks |= {"::validator::"} | {BACKEND_MARKS[backend] for backend in backends}
    return {mark for mark in marks if mark in symbols.stdout}, marks


@pytest.mark.without_validators
def test_no_validator_is_in_the_binary():
    assert validator_symbols()[0] == set()


@pytest.mark.needs_validators
def test_the_marks_of_validators_are_the_right_ones():
    found, marks = validator_symbols()
    assert found == marks


def test_manual_page_has_every_option():
    page = run("manual").out.replace("\\-", "-")
    for command in commands():
        section = page.split(f".SS \\&caprock {command}")[1].split(".SS")[0]
        options = set(re.findall(r"--[a-z-]+", run(command, "--help").out)) - {"--help"}
        assert options <= set(re.findall(r"--[a-z-]+", section))


@pytest.mark.parametrize("line, expected", [
    ("comp", ["compile", "completion"]), ("compile --rem", ["--remarks"]),
    ("compile --stats s", ["shader-db"]), ("compile -t al", ["all"]), ("compile -o -", []),
    ("compile a", []), ("completion z", ["zsh"]),
])
def test_bash_completes(line, expected):
    script = run("completion", "bash").out + """
        COMP_WORDS=(caprock "$@") COMP_CWORD=$#
        _caprock caprock "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}" """
    words = subprocess.run(["bash", "-c", script, "bash", *line.split()], capture_output=True,
                           text=True, check=True).stdout
    assert words.split() == expected
