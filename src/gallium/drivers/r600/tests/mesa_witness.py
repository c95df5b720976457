#!/usr/bin/env python3
"""Mesa's binaries, from both of its back ends, must pass through our decoder and encoder, decode to
what their listings say, and agree with the NIR interpreter on our simulator, before and after our
bytecode optimiser."""

import json
import os
import re
import shutil
import struct
import tempfile
from pathlib import Path

import listings
from witness import Tally, decode_all, optimise, parse_arguments, run, skip

SHARED = Path(__file__).resolve().parents[6] / "shared"
CORPUS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "caprock/corpus"
CASE_INPUT = struct.pack("<256I", *(i * 2654435761 % 2**32 for i in range(256)))


def add_options(parser):
    parser.add_argument("--shaders", type=int, default=20,
                        help="how many vertex and fragment binaries of each back end to run")
    parser.add_argument("--all", action="store_true", help="decode the whole corpus")
    parser.add_argument("--dumps", type=Path,
                        help="a folder whose cypress and cypress-sb hold dumps of the corpus")


def dump(shaders, folder, compiler):
    """`shaders` is a folder."""
    options = ["--compiler", "sb"] if compiler == "sb" else []
    done = run(SHARED / "peers/mesa", "-t", "cypress", *options, "--repeat", 1, "--dump", folder,
               shaders)
    if done.returncode:
        skip(f"Mesa does not start: {done.stderr}")


def compare_listings(tool, binaries, tally, what):
    for binary, ours in zip(binaries, decode_all(tool, "cypress", binaries, tally, what)):
        text = binary.with_suffix(".asm").read_text()
        theirs = listings.read_mesa(text)
        if text.startswith("====="):
            ours = {at: listings.without_offsets(fact) for at, fact in ours.items()}
        wrong = [f"{at:#x}: {ours.get(at)} is not {fact}" for at, fact in theirs.items()
                 if ours.get(at) != fact]
        tally.add(f"{what} match their listings", binary.name, "\n".join(wrong[:2]))


def complete_launch_state(caprock, shader, binary):
    """Adds what Mesa's description leaves to its NIR. False if the binary is not the whole shader:
    it reads loose uniforms, or has colours beyond the one attachment that Mesa compiled for."""
    state = json.loads(binary.with_suffix(".json").read_text())
    nir = binary.with_suffix(".nir").read_text()
    later_colour = r"store_output.*(location=(FRAG_RESULT_DATA[1-7]|[5-9] |1[01] )|dualsrc)"
    if state["statistics"].startswith("FS") and re.search(later_colour, nir):
        return False
    info = json.loads(run(caprock, "info", "--json", shader).stdout)
    named = {b["name"]: {"set": b["set"], "binding": b["binding"]} for b in info["bindings"]}
    units = {}
    for kind, name, unit in re.findall(r"decl_var uniform .* (\S+) (\S+) \(.*, (\d+)\)", nir):
        if "sampler" in kind and name in named:
            length = re.search(r"\[(\d+)\]", kind)
            for element in range(int(length[1]) if length else 1):
                units[int(unit) + element] = named[name] | {"element": element}
        elif name != "gl_FbWposYTransform":
            return False
    state["textures"] = [units.get(unit, {"set": 99, "binding": 0})
                         for unit in range(max(units, default=-1) + 1)]
    for block in state["blocks"]:
        if "set" not in block:
            name, element = re.match(r"([^[]*)\[?(\d*)", block["name"]).groups()
            if name not in named:
                return False
            block |= named[name] | {"element": int(element or 0)}
    bases = dict(re.findall(r"base=(\d+).*location=VERT_ATTRIB_GENERIC(\d+)", nir))
    state["attribute_locations"] = [int(bases.get(str(base), 0))
                                    for base in range(max(map(int, bases), default=-1) + 1)]
    binary.with_suffix(".json").write_text(json.dumps(state))
    return True


def check_graphics(caprock, pairs, wanted, work, tally, what):
    def problem_of(shader, binary):
        done = run(caprock, "check", "-t", "cypress", shader, "--against", binary)
        return "" if ": same (" in done.stdout else done.stdout + done.stderr

    for shader, dumped in pairs:
        if tally.counts.get(f"{what} run right", (0, 0))[1] == wanted:
            return
        binary = work / "shader.bin"
        for suffix in (".bin", ".json", ".nir"):
            shutil.copy(dumped.with_suffix(suffix), binary.with_suffix(suffix))
        if not complete_launch_state(caprock, shader, binary):
            continue
        problem = problem_of(shader, binary)
        if ": inconclusive" in problem:
            continue
        tally.add(f"{what} run right", shader, problem)
        better, problem = optimise(caprock, "cypress", binary)
        tally.add(f"{what} run right once optimised", shader, problem or problem_of(shader, better))


def check_cases(arguments, work, tally):
    def problem_of(binary, expected):
        done = run(arguments.caprock, "run", "-t", "cypress", binary, "--buffer",
                   f"0.0={work}/input", "--buffer", "0.1=zeros:1024", "--print", "0.1=hex")
        words = [int(word, 16) for word in re.findall(r"\b(?:0x)?([0-9a-f]{8})\b", done.stdout)]
        return "" if words == expected else done.stderr or "wrong words"

    (work / "input").write_bytes(CASE_INPUT)
    (work / "cases").mkdir()
    cases = sorted((SHARED / "cases").glob("*.comp"))
    for case in cases:
        run("glslangValidator", "-V", case, "-o", work / "cases" / f"{case.name}.spv")
    dump(work / "cases", work / "cases", "sfn")
    binaries = [work / "cases" / f"{case.name}.bin" for case in cases]
    compare_listings(arguments.tool, binaries, tally, "binaries of the cases")
    for case, binary in zip(cases, binaries):
        expected = [int(word, 16) for word in case.with_suffix(".expected").read_text().split()]
        tally.add("cases run right", case.name, problem_of(binary, expected))
        better, problem = optimise(arguments.caprock, "cypress", binary)
        tally.add("cases run right once optimised", case.name,
                  problem or problem_of(better, expected))


def check_corpus(arguments, work, tally):
    rows = [line.split("\t") for line in (CORPUS / "manifest.tsv").read_text().splitlines()]
    core = [row[0] for row in rows if row[-1] == "core"]
    graphics = [name for name in core if ".comp" not in name]
    # Spread over the apps, with some to spare for those that cannot be compared.
    sample = graphics[::max(1, len(graphics) * 2 // (3 * arguments.shaders))]
    names = core if arguments.all else sample
    for name in [] if arguments.dumps else names:
        (work / "corpus" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CORPUS / name, work / "corpus" / name)
    for compiler, folder in (("sfn", "cypress"), ("sb", "cypress-sb")):
        dumps = (arguments.dumps or work) / folder
        if not arguments.dumps:
            dump(work / "corpus", dumps, compiler)
        binaries = {name: (dumps / name).with_suffix(".bin") for name in names}
        binaries = {name: binary for name, binary in binaries.items() if binary.exists()}
        what = f"{compiler} binaries"
        compare_listings(arguments.tool, list(binaries.values()), tally, what)
        pairs = [(CORPUS / name, binaries[name]) for name in sample if name in binaries]
        check_graphics(arguments.caprock, pairs, arguments.shaders, work, tally, what)


def main():
    arguments = parse_arguments(__doc__, add_options)
    if not (SHARED / "peers/mesa").exists() or not (CORPUS / "manifest.tsv").exists():
        skip("it needs ../shared, with its peers set up and its corpus built")
    tally = Tally()
    with tempfile.TemporaryDirectory() as work:
        check_cases(arguments, Path(work), tally)
        check_corpus(arguments, Path(work), tally)
    tally.finish()


if __name__ == "__main__":
    main()
