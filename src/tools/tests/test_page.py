"""`caprock report --html`: its data, and the page itself in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import all_targets, run

MARKUP = "</script><img src=x onerror=\"document.title='taken'\"><!--"
SHADER = f"""#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data {{ uint n; float data[]; }};
void main() {{  // {MARKUP}
  float x = data[gl_LocalInvocationIndex];
  for (uint i = 0; i < n; ++i)
    x = sqrt(x) + data[i];
  for (int i = 0; i < 3; ++i) x *= x + 1.0;
  data[gl_LocalInvocationIndex] = x;
}}
"""
NAME = "<b>&amp;.comp"

# Clicks through the page as a reader would, and leaves what it saw in the document.
READER = """<script>
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(node => node.textContent);
const click = (selector, text) => all(selector).find(node => node.textContent.includes(text))
  .dispatchEvent(new MouseEvent("click", {bubbles: true}));
const seen = {title: document.title, source: texts("#source .row"), images: all("img").length};
click("#source .row", "sqrt");
seen.pinned = all(".pane").map(pane => [...pane.querySelectorAll(".pinned")]
  .map(row => row.textContent).join());
seen.charts = all(".pressure .marks").map(marks => marks.getAttribute("d").length);
click("#views button", "Control flow");
seen.backEdges = all(".graph").map(graph => graph.querySelectorAll(".back").length);
click(".block", "B1:");
seen.visited = all(".row.visited").length;
click("#panes button", "NIR");
seen.nirPanes = all("#nir").length;
click("#views button", "Loops");
seen.loops = texts("tr").slice(1);
click("#views button", "Passes");
click(".pass:enabled", "nir_opt_loop_unroll");
seen.removed = texts("#changes .removed");
click("#views button", "Summary");
seen.summary = texts("tr");
document.body.replaceChildren(JSON.stringify(seen));
</script>"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    shader = tmp_path_factory.mktemp("page") / NAME
    shader.write_text(SHADER)
    return run("report", "--html", shader, "-t", "all").out


def data_of(page):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])


def test_page_stands_alone(page):
    assert MARKUP not in page and NAME not in page
    assert set(re.findall(r"https?://[\w./]+", page)) == {"http://www.w3.org/2000/svg"}
    assert [target["name"] for target in data_of(page)["targets"]] == all_targets()


def test_pressure_and_jumps_follow_the_code(page):
    for target in data_of(page)["targets"]:
        code = [row for row in target["code"] if len(row) > 1]
        assert len(code) >= target["statistics"]["instructions"]
        (end, start), = [(i, to) for i, row in enumerate(code) for to in row[4] if to <= i]
        assert 7 in {row[1] for row in code[start:end]}
        assert 8 not in {row[1] for row in code[start:end]}
        assert all(row[2] >= 1 for row in code[start:end + 1])
        assert max(row[2] for row in code) <= target["statistics"]["registers"] + 2, target["name"]


def test_changes_add_up_to_each_pass_s_result(page):
    for target in data_of(page)["targets"]:
        passes = target["passes"]
        assert sum(each["starts"] for each in passes) >= 2
        for before, after in zip(passes, passes[1:]):
            if not after["starts"]:
                assert before["lines"] + after["added"] - after["removed"] == after["lines"]
                assert sum(row[0] == "+" for row in after["rows"]) == after["added"]


def test_where_the_page_goes(target, shader):
    page = run("report", "--html", shader, "-t", target).out
    run("report", "--html", shader, "-t", target, "-o", "a.html")
    run("report", "--html", "b.html", "-t", target, shader)
    assert Path("a.html").read_text() == Path("b.html").read_text() == page
    run("report", "--html", shader, "-o", shader, status=2)
    run("report", shader, status=2)


@pytest.mark.skipif("visa-tgl" not in all_targets(), reason="needs a target that lacks a stage")
def test_a_target_that_fails_has_its_message_in_the_page():
    Path("a.vert").write_text("#version 450\nvoid main() { gl_Position = vec4(1); }\n")
    page = run("report", "--html", "a.vert", "-t", "visa-tgl", status=3).out
    assert "compute shaders only" in data_of(page)["targets"][0]["error"]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser(page, tmp_path):
    Path("page.html").write_text(page + READER)
    document = subprocess.run(
        ["chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         f"--user-data-dir={tmp_path / 'profile'}", *(["--no-sandbox"] * (os.geteuid() == 0)),
         "--dump-dom", (tmp_path / "page.html").as_uri()],
        capture_output=True, text=True, check=True, timeout=200).stdout
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", document, re.S)[1]))

    count = len(all_targets())
    assert NAME in seen["title"] and MARKUP in seen["source"][3] and seen["images"] == 0
    assert len(seen["pinned"]) == count + 2
    assert all(re.search("sqr?t", rows, re.I) for rows in seen["pinned"])
    assert len(seen["charts"]) == count and all(seen["charts"])
    assert seen["backEdges"] == [1] * count
    assert (seen["visited"], seen["nirPanes"]) == (1, 0)
    assert "stays" in seen["loops"][0] and "exactly 3" in seen["loops"][1]
    assert any("loop" in row for row in seen["removed"])
    assert any("is not unrolled" in row for row in seen["summary"])
