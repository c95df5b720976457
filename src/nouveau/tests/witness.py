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
    bindings = dict(re.findall(r"OpDecorate %(\w+) Binding (\d+)", spirv))
    for key, kind in (("texture_units", "uniform"), ("image_units", "image")):
        launch[key] = units = [[0, 2**16, 0]] * 32
        declaration = rf"decl_var {kind} .*(?:sampler|image)\w+(?:\[(\d+)\])? (\w+) \(.* (\d+)\)"
        for length, name, unit in re.findall(declaration, nir):
            for element in range(int(length or 1) if name in bindings else 0):
                units[int(unit) + element] = [0, int(bindings[name]), element]
    return json.dumps(launch)


def mesa(scratch: Path, caprock: str, shaders: str, dumps: str, count: str = "0") -> int:
    binaries = sorted(Path(dumps).rglob("*.bin"))
    if not binaries or not Path(shaders).exists():
        return SKIPPED
    tally: Counter[tuple[str, str]] = Counter()
    for binary in binaries[::max(1, len(binaries) // int(count)) if int(count) else 1]:
        # Mesa's code for these multiplies gl_FragCoord by w, as if it were a varying.
        if re.search(r"shader_in \S+SMOOTH .*_SLOT_POS", binary.with_suffix(".nir").read_text()):
            tally["frag", "left out"] += 1
            continue
        shutil.copyfile(binary, scratch / "mesa.bin")
        shader = Path(shaders, binary.relative_to(dumps)).with_suffix(".spv")
        (scratch / "mesa.json").write_text(complete_launch_state(binary, shader))
        result = subprocess.run([caprock, "check", "-t", "sm75", shader, "--against",
                                 scratch / "mesa.bin"], capture_output=True, text=True)
        verdict = ("differ" if result.returncode else
                   "inconclusive" if ": inconclusive:" in result.stdout else "agree")
        tally[Path(binary.stem).suffix[1:], verdict] += 1
        if verdict != "agree":
            print((result.stderr + result.stdout)[:300], flush=True)
    print(", ".join(f"{count} {' '.join(kind)}" for kind, count in sorted(tally.items())))
    return int(any(verdict == "differ" for _, verdict in tally))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1] == "nvdisasm":
            sys.exit(nvdisasm(Path(folder), *sys.argv[2:]))
        sys.exit(mesa(Path(folder), *sys.argv[2:]))
