"""Outside witnesses for the NVIDIA targets. Each skips where its tools or files are missing.

witness.py nvdisasm CAPROCK SHADERS   nvdisasm prints our code for each target as we do
witness.py mesa CAPROCK SHADERS DUMPS [COUNT]
    Mesa's sm75 binaries for SPIR-V files give the interpreter's results on our simulator. DUMPS
    is what `peers/mesa -t sm75 --dump` wrote; COUNT samples them evenly.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

SKIPPED = 77
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "caprock")

# Where Mesa 25 folds both factors of (2 * a) * (2 * b) into one multiply, and keeps only one.
LOST_FACTORS = {"unity/23-Tree.vert": [0x780, 0xe80], "unity/24-Tree.vert": [0x7b0, 0xeb0]}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def lines_of(listing: str) -> list[str]:
    found = re.findall(r"^\s*/\*\w+\*/(.*?);", listing, re.M)
    return [" ".join(text.split()).replace(" ,", ",") for text in found]


def nvdisasm(scratch: Path, caprock: str, shaders: str, *targets: str) -> int:
    tool = shutil.which("nvdisasm") or shutil.which("nvdisasm", path=CACHE / "bin")
    if not tool or not Path(shaders).exists():
        return SKIPPED
    failures = 0
    for target in targets or ("sm75", "sm86", "sm90"):
        output_of(caprock, "compile", "-t", target, "--robust", "--no-time", "--emit", "bin",
                  "-o", scratch / target, shaders)
        code = scratch / "all.bin"
        code.write_bytes(b"".join(f.read_bytes() for f in (scratch / target).rglob("*.bin")))
        ours = lines_of(output_of(caprock, "disasm", "-t", target, code))
        theirs = lines_of(output_of(tool, "-b", target.upper(), code))
        differences = [f"{a} | nvdisasm: {b}" for a, b in zip(ours, theirs)
                       if a != b or "INVALID" in b or "???" in b]
        print(f"{target}: {len(ours)} instructions, {len(theirs)} lines, {len(differences)} differ",
              *differences[:10], sep="\n")
        failures += bool(differences) or not 0 < len(theirs) == code.stat().st_size // 16
    return int(failures > 0)


def complete_launch_state(dump: Path, shader: Path) -> str:
    """Adds what only the dump's NIR and the shader say."""
    launch = json.loads(dump.with_suffix(".json").read_text())
    nir = dump.with_suffix(".nir").read_text()
    if size := re.search(r"workgroup_size: (\d+), (\d+), (\d+)", nir):
        launch["workgroup_size"] = [int(axis) for axis in size.groups()]
    inputs = {int(number): int(location) for location, number
              in re.findall(r"VERT_ATTRIB_GENERIC(\d+)\S*, (\d+),", nir)}
    launch["attribute_locations"] = locations = [0]
    for number in range(32):
        locations.append(inputs.get(number, locations[-1] + (number > 0)))
    del locations[0]
    linear = re.findall(r"NOPERSPECTIVE .*\(VARYING_SLOT_VAR(\d+)", nir)
    launch["linear_inputs"] = [int(location) for location in linear]
    spirv = output_of("spirv-dis", shader)
    launch["dual_source"] = bool(re.search(r"OpDecorate %\w+ Index 1", spirv))
    names = dict(re.findall(r'OpName %(\w+) "(\w+)"', spirv))
    sets = dict(re.findall(r"OpDecorate %(\w+) DescriptorSet (\d+)", spirv))
    bindings = {names.get(variable): [int(sets[variable]), int(binding)] for variable, binding
                in re.findall(r"OpDecorate %(\w+) Binding (\d+)", spirv)}
    for key, kind in (("texture_units", "uniform"), ("image_units", "image")):
        launch[key] = units = [[0, 2**16, 0]] * 32
        declaration = rf"decl_var {kind} .*(?:sampler|image)\w+(?:\[(\d+)\])? (\w+) \(.* (\d+)\)"
        for length, name, unit in re.findall(declaration, nir):
            for element in range(int(length or 1) if name in bindings else 0):
                units[int(unit) + element] = [*bindings[name], element]
    return json.dumps(launch)


def without_position_scaling(listing: str) -> str:
    """Mesa 25 multiplies gl_FragCoord by w as if it were a varying; docs/nouveau.md says why."""
    holds: dict[str, str] = {}
    lines = []
    for line in listing.splitlines():
        found = re.match(r"(\S+ +(?:@\S+ )?)(\S+) (R\d+), (.*) ;(.*)", line)
        if not found:
            lines.append(line)
            continue
        start, name, result, operands, control = found.groups()
        sources = operands.split(", ")
        kinds = [holds.get(source.strip("-").removesuffix(".reuse"), "") for source in sources]
        if name.startswith(("FMUL", "FFMA")) and sorted(kinds[:2]) == ["position", "w"]:
            # Adding has the latency of multiplying, so the stalls still hold.
            sign = "-" * ("".join(sources[:2]).count("-") % 2)
            position = sign + sources[kinds.index("position")].strip("-").removesuffix(".reuse")
            addend = sources[2].removesuffix(".reuse") if name.startswith("FFMA") else ""
            name = name.replace("FFMA", "FADD")
            line = f"{start}{name} {result}, {position}, {addend or 1} ;{control}"
        is_position = name.startswith("IPA") and re.fullmatch(r"a\[0x7.\]", operands)
        is_w = name == "MUFU.RCP" and kinds == ["position"] and "w" not in holds.values()
        holds[result] = "position" if is_position else "w" if is_w else ""
        lines.append(line)
    return "\n".join(lines)


def corrections(name: str, dump: Path, listing: str) -> str:
    """Undoes the faults of Mesa's that are known, and nothing else."""
    if re.search(r"shader_in \S+SMOOTH .*_SLOT_POS", dump.with_suffix(".nir").read_text()):
        listing = without_position_scaling(listing).rstrip("\n") + "\n"
    for address in LOST_FACTORS.get(name, []):
        start = f"/*{address:04x}*/  FMUL.FTZ"
        listing = listing.replace(f"{start}.M2", f"{start}.M4")
    return listing


def mesa(scratch: Path, caprock: str, shaders: str, dumps: str, count: str = "0") -> int:
    binaries = sorted(Path(dumps).rglob("*.bin"))
    if not binaries or not Path(shaders).exists():
        return SKIPPED
    tally: Counter[tuple[str, str]] = Counter()
    for binary in binaries[::max(1, len(binaries) // int(count)) if int(count) else 1]:
        name = binary.relative_to(dumps).with_suffix("")
        listing = output_of(caprock, "disasm", "-t", "sm75", binary)
        corrected = corrections(str(name), binary, listing)
        code = scratch / ("mesa.bin" if corrected == listing else "mesa.asm")
        code.write_bytes(binary.read_bytes() if corrected == listing else corrected.encode())
        shader = Path(shaders, f"{name}.spv")
        (scratch / "mesa.json").write_text(complete_launch_state(binary, shader))
        result = subprocess.run([caprock, "check", "-t", "sm75", shader, "--against", code],
                                capture_output=True, text=True)
        verdict = ("differ" if result.returncode else
                   "inconclusive" if ": inconclusive:" in result.stdout else "agree")
        tally[name.suffix[1:] + ("" if corrected == listing else " corrected"), verdict] += 1
        if verdict != "agree":
            print((result.stderr + result.stdout)[:300], flush=True)
    print(", ".join(f"{count} {' '.join(kind)}" for kind, count in sorted(tally.items())))
    return int(any(verdict == "differ" for _, verdict in tally))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1] == "nvdisasm":
            sys.exit(nvdisasm(Path(folder), *sys.argv[2:]))
        sys.exit(mesa(Path(folder), *sys.argv[2:]))
