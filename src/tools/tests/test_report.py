"""`caprock report`."""

from pathlib import Path

import pytest
from conftest import run

OLD = """shader,target,compiler,status,simd,instructions,spills,compile_us
a,tgl,x,ok,8,100,0,10
"b,""c""\",tgl,x,ok,16,200,0,10
d,tgl,x,unsupported,,,,
"""
NEW = OLD.replace("100,0,10", "110,0,99").replace("16,200", "8,196").replace(
    "unsupported,,,,", "ok,8,5,0,1")


def report(old, new, *arguments, **options):
    Path("old.csv").write_bytes(old.encode())
    Path("new.csv").write_bytes(new.encode())
    return run("report", *arguments, "old.csv", "new.csv", **options)


def test_totals_worst_cases_and_gains():
    assert [" ".join(line.split()) for line in report(OLD, NEW).out.splitlines() if line] == [
        "tgl: 2 shaders in both",
        "figure old new total geomean helped hurt",
        "instructions 300 306 +2.00% +3.83% 1 1",
        "spills 0 0 +0.00% 0 0",
        "compile_us 20 109 +445.00% +214.64% 0 1",
        "Hurt in instructions: 1", "a: 100 -> 110 (+10.00%)",
        "Other SIMD width: 1", 'b,"c": 16 -> 8',
        "Gained: 1", "d (unsupported)"]


def test_threshold():
    report(OLD, NEW, "--threshold", "2")
    assert "instructions rose" in report(OLD, NEW, "--threshold", "1.9%", status=1).err
    assert "lost: 1" in report(NEW, OLD, "--threshold", "50", status=1).err


def test_as_a_spreadsheet_saves_it():
    saved = "\ufeffTitle;;\r\n" + NEW.replace(",", ";").replace("b;", "b,").replace("\n", "\r\n")
    saved = saved.replace("compile_us", "Compile us") + ";;;\r\nTotal;;;;;311\r\n"
    assert report(OLD, saved).out == report(OLD, NEW).out


@pytest.mark.parametrize("new, message", [
    ("", "new.csv: error: expected the columns"),
    (OLD.replace("100", "1.000"), "new.csv:2: error: '1.000' under instructions"),
    (OLD + "a,tgl,x,ok,8,1,0,1\n", "new.csv:5: error: a for tgl is listed twice"),
    (OLD + "e,tgl,x,ok,8", "new.csv:5: error: this row has 5 cells"),
    (OLD + '"e', "never ends"),
    (OLD.replace("ok,8", "ok.,8"), "new.csv:2: error: the status is ok, "),
], ids=["empty", "grouped", "twice", "cut", "quote", "status"])
def test_bad_files(new, message):
    assert message in report(OLD, new, status=2).err


def test_reads_what_compile_writes(target, shader):
    csv = run("compile", "-t", target, "--stats", "csv", shader).out
    assert f"{target}: 1 shaders in both" in report(csv, csv, "--threshold", "0").out
