from pathlib import Path

from conftest import EXAMPLES, all_targets, run


def fragment(name, body):
    Path(name).write_text(f"""#version 450
        layout(location = 0) in vec4 v;
        layout(location = 0) out vec4 colour;
        void main() {{ {body} }}""")
    return name


def test_the_examples_are_clean(target):
    for extra in ([], ["--exact"]):
        rows = run("check", "-t", f"nir,{target}", EXAMPLES, "--stats", "csv", *extra).rows()
        assert {row["stage"] for row in rows} == {"vertex", "fragment", "compute"}
        assert {row["verdict"] for row in rows} == {"same"}


def test_output_is_the_same_for_any_number_of_jobs():
    files = [fragment(f"{n}.frag", f"colour = v.x > 0.{n} ? v : sin(v);") for n in range(4)]
    assert run("check", "-t", "nir", *files).out == run("check", "-t", "nir", *files, "-j", "3").out


def test_against_another_shader():
    original = fragment("a.frag", "colour = v * 0.3 + v * 0.4;")
    fragment("b.frag", "colour = v * (0.3 + 0.4);")
    fragment("c.frag", "colour = v * 0.7001;")
    assert ": same" in run("check", original, "--against", "b.frag").out
    result = run("check", original, "--against", "c.frag", status=1)
    assert "colour 0.x: expected" in result.out
    assert "fragment" in run("check", original, "--against", EXAMPLES / "saxpy.comp", status=2).err


def test_against_machine_code(target):
    fragment("a.frag", "colour = v.wzyx;")
    fragment("b.frag", "colour = v.wzxy;")
    run("compile", "-t", target, "a.frag", "--emit", "bin", "-o", "a.bin")
    assert ": same" in run("check", "-t", target, "a.frag", "--against", "a.bin").out
    run("check", "-t", target, "b.frag", "--against", "a.bin", status=1)


def test_inconclusive_is_counted_and_a_bad_file_ends_nothing():
    files = [fragment("bad.frag", "nonsense"), fragment("idle.frag", ""),
             fragment("ok.frag", "colour = v;")]
    assert "inconclusive: it writes nothing" in run("check", "-t", "nir", "idle.frag").out
    rows = run("check", "-t", "nir", *files, "--stats", "csv", status=2).rows()
    assert [row["verdict"] for row in rows] == ["invalid", "inconclusive", "same"]


def test_defaults_that_cannot_work_are_replaced_and_named():
    Path("a.comp").write_text("""#version 450
        layout(local_size_x_id = 4) in;
        layout(binding = 0) buffer Data { uint data[]; };
        shared uint tile[32];
        void main() {
          tile[gl_LocalInvocationIndex] = gl_LocalInvocationIndex;
          barrier();
          data[gl_GlobalInvocationID.x] = tile[31 - gl_LocalInvocationIndex];
        }""")
    assert "same with --spec 4=32" in run("check", "-t", "nir", "a.comp").out
    assert "inconclusive" in run("check", "-t", "nir", "a.comp", "--spec", "4=1").out


def test_all_stands_for_the_targets_that_have_the_stage():
    Path("a.frag").write_text("#version 450\nlayout(location = 0) out vec4 c;\n"
                              "void main() { c = vec4(1); }\n")
    rows = run("check", "-t", "all", "--stats", "csv", "a.frag").rows()
    assert {row["verdict"] for row in rows} == {"same"}
    assert [row["target"] for row in rows] == [t for t in all_targets() if "visa" not in t]


def test_the_search_solves_for_conditions_on_several_inputs(target):
    Path("a.comp").write_text("""#version 450
        layout(local_size_x = 8) in;
        layout(binding = 0) buffer Out { uint u[]; };
        layout(push_constant) uniform Push { uint rows, columns, heads, groups, mode; };
        void main() {
          uint i = gl_LocalInvocationIndex, table[4] = {5, 6, 7, 8};
          u[i] = i / (heads / groups);
          if (rows * 3 + 5 != 50) return;
          for (uint k = 0; k < (columns / 256 & ~3u); ++k)
            if ((mode >> 9 & 15) == 11) u[i] += table[heads - 40];
        }""")
    row = run("check", "-t", target, "--stats", "csv", "a.comp").rows()[0]
    assert row["verdict"] == "same" and row["blocks_run"] == row["blocks"]


def test_an_exact_fma_of_halves_is_rounded_once(target):
    Path("a.comp").write_text("""#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(binding = 0) buffer Data { float x[]; };
        void main() {
          // The product is halfway between two halves, and the addend too small for a float sum.
          float16_t one = float16_t(sign(abs(x[0]) + 1)), tiny = one * 0.00000006hf;
          x[1] = fma(one * 3.0hf, 683.0hf, tiny);
          x[2] = fma(one * 7.0hf, 293.0hf, -tiny);
        }""")
    assert ": same" in run("check", "-t", target, "--exact", "a.comp").out
