import struct
import zlib
from pathlib import Path

import pytest
from conftest import EXAMPLES, run

SAXPY = EXAMPLES / "saxpy.comp"


@pytest.fixture(params=["nir", "machine"])
def where(request):
    return ["run", "-t", "nir" if request.param == "nir" else request.getfixturevalue("target")]


def floats(name, values):
    Path(name).write_bytes(struct.pack(f"{len(values)}f", *values))


def compute(body, declarations=""):
    Path("a.comp").write_text(f"""#version 450
        #extension GL_EXT_buffer_reference : require
        layout(local_size_x = 4) in;
        layout(binding = 1) buffer Data {{ uint count; int data[]; }};
        {declarations}
        void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}""")
    return "a.comp"


def write_png(name, width, pixels):
    def chunk(kind, data):
        checksum = struct.pack(">I", zlib.crc32(kind + data))
        return struct.pack(">I", len(data)) + kind + data + checksum

    rows = [b"\0" + bytes(pixels[at:at + 4 * width]) for at in range(0, len(pixels), 4 * width)]
    header = struct.pack(">IIBBBBB", width, len(rows), 8, 6, 0, 0, 0)
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n"
                           + chunk(b"IHDR", header)
                           + chunk(b"IDAT", zlib.compress(b"".join(rows))) + chunk(b"IEND", b""))


def test_saves_results_and_leaves_inputs_alone(where):
    floats("x.bin", range(100))
    floats("y.bin", [0.5] * 100)
    result = run(*where, SAXPY, "--groups", "2,1,1", "--buffer", "0.0=x.bin",
                 "--buffer", "0.1=y.bin", "--save", "0.1=out.bin", "--print", "0.1=float",
                 "-j", "2")
    expected = [2 * x + 0.5 for x in range(100)]
    assert list(struct.unpack("100f", Path("out.bin").read_bytes())) == expected
    assert [float(line) for line in result.out.split()] == expected
    assert Path("y.bin").read_bytes() == struct.pack("f", 0.5) * 100


def test_runs_machine_code(target):
    run("compile", "-t", target, compute("data[i] = -int(i);"), "--emit", "bin", "-o", "a.bin")
    result = run("run", "-t", target, "a.bin", "--buffer", "0.1=zeros:20", "--print", "0.1=int")
    assert result.out.split() == ["0", "0", "-1", "-2", "-3"]
    assert "binding 0.1" in run("run", "-t", target, "a.bin", status=1).err


def test_push_constants_and_addresses():
    shader = compute("far.words[i] = n + i;", """
        layout(buffer_reference) buffer Far { uint words[]; };
        layout(push_constant) uniform Push { uint n; Far far; };""")
    Path("push.bin").write_bytes(struct.pack("I", 254))
    assert "push constants need 16" in run("run", "-t", "nir", shader, status=2).err
    result = run("run", "-t", "nir", shader, "--push", "push.bin", "--buffer", "push.8=zeros:16",
                 "--print", "push.8")
    assert result.out.split() == ["000000fe", "000000ff", "00000100", "00000101"]


def test_images_go_through_png(where):
    write_png("in.png", 2, range(10, 26))
    shader = compute("""
        ivec2 at = ivec2(i % 2, i / 2);
        imageStore(copy, at, textureLod(picture, vec2(at) / 2, 0).wzyx);""", """
        layout(binding = 2) uniform sampler2D picture;
        layout(binding = 3, rgba8) writeonly uniform image2D copy;""")
    for source, output in (("in.png", "once.png"), ("once.png", "twice.png")):
        result = run(*where, shader, "--image", f"0.2={source}", "--sampler", "0.2=nearest,clamp",
                     "--image", "0.3=zeros:2x2", "--save", f"0.3={output}", "--print", "0.3")
    assert result.out.split() == ["0d0c0b0a", "11100f0e", "15141312", "19181716"]
    Path("cut.png").write_bytes(Path("in.png").read_bytes()[:50])
    result = run(*where, shader, "--image", "0.2=cut.png", status=2)
    assert "cut.png: error: binding 0.2: not a readable PNG" in result.err


@pytest.mark.parametrize("arguments, status, message", [
    ([], 2, "binding 0.1 (Data) is missing"),
    (["--buffer", "0.1=zeros:2"], 2, "binding 0.1 (Data) needs at least 4 bytes"),
    (["--buffer", "0.1=zeros:16"], 1, "outside binding 0.1"),
    (["--buffer", "0.1=absent.bin"], 2, "binding 0.1"),
    (["--buffer", "0.1=zeros:20", "--buffer", "2.7=zeros:4"], 2, "the shader has no binding 2.7"),
    (["--buffer", "0.1=zeros:20", "--buffer", "0.1=zeros:20"], 2, "binding 0.1 is given twice"),
    (["--image", "0.1=zeros:4x4"], 2, "binding 0.1 is a storage"),
    (["--buffer", "1=zeros:20"], 2, "SET.BINDING"),
    (["--buffer", "0.1=zeros:20", "--save", "0.2=out.bin"], 2, "binding 0.2"),
    (["--buffer", "0.1=in.bin", "--save", "0.1=./in.bin"], 2, "in.bin"),
    (["--buffer", "0.1=zeros:20", "--groups", "1,2,3,4"], 2, "--groups"),
])
def test_mistakes_are_named(where, arguments, status, message):
    Path("in.bin").write_bytes(bytes(20))
    assert message in run(*where, compute("data[i] = 1;"), *arguments, status=status).err
    assert Path("in.bin").read_bytes() == bytes(20)


def test_without_strict_mode_stores_outside_are_dropped(where):
    result = run(*where, compute("data[i] = 7;"), "--buffer", "0.1=zeros:12", "--no-strict",
                 "--print", "0.1=uint")
    assert result.out.split() == ["0", "7", "7"]


def test_an_endless_loop_meets_the_step_limit(where):
    shader = compute("for (uint n = 0; n != count + 1; n += 2) data[i] += 1;")
    result = run(*where, shader, "--buffer", "0.1=zeros:20", "--step-limit", "5000",
                 "--save", "0.1=out.bin", status=1)
    assert "--step-limit" in result.err
    assert not Path("out.bin").exists()


def test_profile_and_trace(where):
    shader = compute("data[i] = int(i * i) + 0x1200;")
    arguments = [*where, shader, "--buffer", "0.1=zeros:36", "--groups", "2"]
    counts = dict(line.rsplit(maxsplit=1) for line in run(*arguments, "--profile").out.splitlines())
    assert counts["stores"] == "8"
    trace = run(*arguments, "--trace", "5").out
    assert "1219" in trace and "1224" not in trace


def test_a_declared_binding_may_be_given_though_unused():
    Path("unused.comp").write_text("""#version 450
layout(binding = 0) buffer Spare { uint spare[]; };
layout(binding = 1) buffer Out { uint result; };
void main() { result = 7u; }
""")
    for spare in ([], ["--buffer", "0.0=zeros:4"]):
        run("run", "-t", "nir", "unused.comp", "--groups", "1,1,1", *spare,
            "--buffer", "0.1=zeros:4", "--save", "0.1=out")
        assert Path("out").read_bytes() == bytes([7, 0, 0, 0])
