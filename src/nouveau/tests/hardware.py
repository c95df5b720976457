"""Runs the cases on a real NVIDIA GPU, through libcuda. Usage: hardware.py CAPROCK CASES"""

import ctypes
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

SKIPPED = 77
WORDS = 256
COMPUTE_CAPABILITY = (75, 76)  # The attributes for its major and minor number.
# Code runs on later chips of its own major version.
TARGETS = {(7, 5): "sm75", (8, 6): "sm86", (8, 9): "sm86", (9, 0): "sm90"}


class Gpu:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        self.call("cuInit", 0)
        device, context = ctypes.c_int(), ctypes.c_void_p()
        self.call("cuDeviceGet", ctypes.byref(device), 0)
        major, minor = ctypes.c_int(), ctypes.c_int()
        for number, attribute in zip((major, minor), COMPUTE_CAPABILITY):
            self.call("cuDeviceGetAttribute", ctypes.byref(number), attribute, device)
        if (major.value, minor.value) not in TARGETS:
            raise OSError(f"no target runs on compute capability {major.value}.{minor.value}")
        self.target = TARGETS[major.value, minor.value]
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
        self.call("cuCtxSetCurrent", context)

    def call(self, name: str, *arguments: object) -> None:
        if error := getattr(self.library, name)(*arguments):
            raise OSError(f"{name} failed with CUDA error {error}")

    def upload(self, data: bytes) -> ctypes.c_uint64:
        address = ctypes.c_uint64()
        self.call("cuMemAlloc_v2", ctypes.byref(address), ctypes.c_size_t(len(data)))
        self.call("cuMemcpyHtoD_v2", address, data, ctypes.c_size_t(len(data)))
        return address

    def run(self, cubin: Path, buffers: list[bytes]) -> bytes:
        """Runs one workgroup, and returns the last buffer."""
        launch = json.loads(Path(f"{cubin}.json").read_text())
        addresses = [self.upload(data) for data in buffers]
        bank = bytearray(1 << 16)
        for entry in launch["constants"]:
            if entry["content"] == "buffer":
                binding = entry["descriptor"][1]
                address, size = addresses[binding], len(buffers[binding])
            elif entry["content"] == "constant_data_address":
                constants = bytes(launch["constant_data"])
                address, size = self.upload(constants), len(constants)
            else:
                continue
            limits = (size & -width for width in (1, 2, 4, 8, 16))
            struct.pack_into("<Q5I", bank, entry["offset"], address.value, *limits)
        block = ctypes.create_string_buffer(bytes(bank[0x210 if self.target == "sm90" else 0x160:]))
        module, kernel = ctypes.c_void_p(), ctypes.c_void_p()
        self.call("cuModuleLoadData", ctypes.byref(module), cubin.read_bytes())
        self.call("cuModuleGetFunction", ctypes.byref(kernel), module, b"main")
        self.call("cuLaunchKernel", kernel, 1, 1, 1, *launch["workgroup_size"], 0, None,
                  (ctypes.c_void_p * 1)(ctypes.addressof(block)), None)
        self.call("cuCtxSynchronize")
        result = ctypes.create_string_buffer(len(buffers[-1]))
        self.call("cuMemcpyDtoH_v2", result, addresses[-1], ctypes.c_size_t(len(result)))
        return result.raw


def main(caprock: str, folder: str) -> int:
    try:
        gpu = Gpu()
    except OSError as error:
        print(f"skipped: no usable NVIDIA GPU ({error})")
        return SKIPPED
    source = struct.pack(f"<{WORDS}I", *(i * 2654435761 % 2**32 for i in range(WORDS)))
    cases = sorted(Path(folder).glob("*.comp"))
    wrong = 0
    with tempfile.TemporaryDirectory() as scratch:
        cubin = Path(scratch, "case.cubin")
        for case in cases:
            subprocess.run([caprock, "compile", "-t", gpu.target, "-o", cubin, case], check=True,
                           stdout=subprocess.DEVNULL)
            words = struct.unpack(f"<{WORDS}I", gpu.run(cubin, [source, bytes(4 * WORDS)]))
            expected = case.with_suffix(".expected").read_text().split()
            right = list(words) == [int(word, 16) for word in expected]
            print(f"{case.stem} on {gpu.target}: {'right' if right else 'WRONG'}")
            wrong += not right
    return int(wrong > 0 or not cases)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
