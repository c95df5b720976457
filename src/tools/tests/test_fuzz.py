from pathlib import Path

from conftest import all_targets, run


def test_a_seeded_slice_is_clean_on_every_target():
    result = run("fuzz", "--spread", "--count", 1200, "-j", 2)
    assert "1200 checks: 1200 same" in result.out
    assert not Path("caprock-failures").exists()


def test_glsl_is_checked_on_every_target():
    result = run("fuzz", "--language", "glsl", "--count", 4, "-j", 2)
    assert f"4 shaders, {4 * len(all_targets())} checks" in result.out
    assert " 0 inconclusive" in result.out and " 0 failed" in result.out


def test_it_stops_by_time(target):
    assert " 0 failed" in run("fuzz", "-t", target, "--seconds", 1).out


def test_an_unusable_folder_is_named():
    Path("taken").write_text("mine")
    assert "taken" in run("fuzz", "-o", "taken", status=2).err
    assert Path("taken").read_text() == "mine"
