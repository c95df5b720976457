#!/usr/bin/env python3
"""llc's binaries for both chips must pass through our decoder and encoder, decode to what their
listings say, and give the host's results on our simulator, before and after our optimiser."""

import ctypes
import json
import re
import shutil
import struct
import tempfile
from pathlib import Path

import listings
from witness import Tally, decode_all, optimise, parse_arguments, run, skip

SOURCE = Path(__file__).with_name("kernels.cl")
INVOCATIONS = 128
N = 5
# One buffer is all of global memory. Nothing lies at address 0.
SRC_ADDRESS, DST_ADDRESS = 256, 2048
SRC = [i * 2654435761 % 2**32 for i in range(256)]
PGM_RESOURCES, LDS_ALLOC = "166100", "166120"


def launch_state(chip, registers):
    """What a compute driver sets up for a kernel. `registers` is llc's .AMDGPU.config."""
    kinds = ("num_workgroups", "global_size", "workgroup_size")
    constants = [(kind, axis) for kind in kinds for axis in range(3)]
    constants += [("push_constant", word) for word in range(3)]
    memory = {"source": "descriptor", "set": 0, "binding": 0}
    return {
        "target": chip, "stage": "compute", "workgroup_size": [INVOCATIONS, 1, 1],
        "gprs": max(2, registers[PGM_RESOURCES] & 0xff),
        "stack_entries": registers[PGM_RESOURCES] >> 8 & 0xff,
        "shared_bytes": 4 * registers[LDS_ALLOC],
        "inputs": [{"kind": "local_id", "gpr": 0}, {"kind": "workgroup_id", "gpr": 1}],
        "constant_buffers": [{"slot": 0, "source": "driver_buffer"}],
        "driver_constants": [{"buffer": 0, "dword": dword, "value": value, "index": index}
                             for dword, (value, index) in enumerate(constants)],
        "resources": [memory | {"slot": 1}],
        "rats": [memory | {"slot": 0, "stride": 4}],
    }


def require(done):
    assert done.returncode == 0, done.stderr
    return done.stdout


def compile_kernels(chip, work):
    """Returns each binary with its listing, as (text, bytes) for each line."""
    require(run("clang-14", "-target", "r600", f"-mcpu={chip}", "-O2", "-nogpulib", "-S",
                "-emit-llvm", SOURCE, "-o", work / "kernels.ll"))
    text = require(run("llc-14", "-march=r600", f"-mcpu={chip}", "-show-mc-encoding",
                       work / "kernels.ll", "-o", "-"))
    kernels = {}
    for part in text.split(".AMDGPU.config")[1:]:
        words = re.findall(r"\.long\s+(\d+)", part)
        binary = work / (re.search(r"\.globl\s+(\w+)", part)[1] + ".bin")
        kernels[binary] = [(" ".join(line.split()), bytes(int(b, 16) for b in code.split(",")))
                           for line, code in re.findall(r"(.*); encoding: \[(.+)\]", part)]
        binary.write_bytes(b"".join(code for _, code in kernels[binary]))
        state = launch_state(chip, dict(zip(words[::2], map(int, words[1::2]))))
        binary.with_suffix(".json").write_text(json.dumps(state))
    return kernels


def host_result(library, name):
    words = ctypes.c_uint32 * 256
    src, dst, lds = words(*SRC), words(), words()
    for part in ("before", "after"):
        for invocation in range(INVOCATIONS):
            getattr(library, f"{name}_{part}")(src, dst, N, invocation, lds)
    return bytes(dst)


def run_problem(caprock, chip, binary, expected):
    work = binary.parent
    done = run(caprock, "run", "-t", chip, binary, "--buffer", f"0.0={work}/memory", "--push",
               work / "arguments", "--save", f"0.0={work}/result")
    if done.returncode:
        return done.stderr
    return "" if (work / "result").read_bytes()[DST_ADDRESS:] == expected else "wrong words"


def listing_problem(ours, lines):
    offset = 0
    for number, (text, code) in enumerate(lines):
        if not re.match(r"-?\d+\(", text):
            if offset not in ours:
                return f"we have no instruction at {offset:#x}"
            if problem := listings.llc_disagreement(ours[offset], text, lines[number + 1:]):
                return f"{offset:#x}: {problem}"
        offset += len(code)
    return ""


def main():
    arguments = parse_arguments(__doc__)
    if not all(map(shutil.which, ("clang-14", "llc-14"))):
        skip("it needs clang-14 and llc-14")
    tally = Tally()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        require(run("clang-14", "-O1", "-ffp-contract=off", "-shared", "-fPIC", SOURCE, "-o",
                    work / "host.so", "-lm"))
        library = ctypes.CDLL(str(work / "host.so"))
        (work / "arguments").write_bytes(struct.pack("<3I", SRC_ADDRESS, DST_ADDRESS, N))
        memory = bytes(SRC_ADDRESS) + struct.pack("<256I", *SRC)
        (work / "memory").write_bytes(memory.ljust(DST_ADDRESS + 1024, b"\0"))
        for chip in ("cypress", "cayman"):
            kernels = compile_kernels(chip, work)
            what = f"{chip} kernels"
            decoded = decode_all(arguments.tool, chip, list(kernels), tally, what)
            for (binary, lines), ours in zip(kernels.items(), decoded):
                expected = host_result(library, binary.stem)
                tally.add(f"{what} match their listings", binary.stem, listing_problem(ours, lines))
                tally.add(f"{what} run right", binary.stem,
                          run_problem(arguments.caprock, chip, binary, expected))
                better, problem = optimise(arguments.caprock, chip, binary)
                tally.add(f"{what} run right once optimised", binary.stem,
                          problem or run_problem(arguments.caprock, chip, better, expected))
    tally.finish()


if __name__ == "__main__":
    main()
