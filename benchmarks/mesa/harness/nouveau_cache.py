"""Recovers a compiled shader from the disk cache of nouveau 25.0."""

import ctypes
import struct
from collections.abc import Iterator
from pathlib import Path

from . import prefix
from .blob import Blob

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
RELOCATION_BYTES = 20
SEMANTICS = {
    0: "position", 1: "color", 4: "point_size", 5: "generic", 7: "face", 9: "primitive_id",
    12: "stencil", 13: "clip_distance", 19: "texcoord", 20: "point_coord",
    21: "viewport_index", 22: "layer", 25: "sample_mask",
}
VARYING_FLAGS = {"linear": 4, "flat": 5, "centroid": 7}


def _entries(directory: Path) -> Iterator[bytes]:
    """Each file ends in a 32-bit length and a zstd frame of that many bytes."""
    decompress = ctypes.CDLL(str(prefix.LIB25 / "libzstd.so.1")).ZSTD_decompress
    decompress.argtypes = [ctypes.c_char_p, ctypes.c_size_t] * 2
    decompress.restype = ctypes.c_size_t
    for path in directory.glob("*/??/*"):
        head, magic, rest = path.read_bytes().partition(ZSTD_MAGIC)
        if magic:
            output = ctypes.create_string_buffer(int.from_bytes(head[-4:], "little"))
            if decompress(output, len(output), magic + rest, len(magic + rest)) == len(output):
                yield output.raw


def _varyings(blob: Blob, count: int) -> list[dict[str, object]]:
    return [
        {"semantic": SEMANTICS.get(semantic, semantic), "index": index, "mask": flags & 0xF,
         "slots": slots, **{name: True for name, bit in VARYING_FLAGS.items() if flags >> bit & 1}}
        for *slots, flags, semantic, index in blob.records("<4BHxBB3x", count)
    ]


def _program(blob: Blob) -> tuple[bytes, dict[str, object]]:
    local_bytes, shared_bytes = blob.integer(), blob.integer()
    code = blob.raw(blob.integer())
    blob.integer()  # instruction count
    relocation_count = blob.integer()
    if relocation_count:
        blob.raw(3 * 4 + relocation_count * RELOCATION_BYTES)
    for _ in range(blob.integer()):  # patches for per-sample shading
        blob.integer(), blob.integer(1)
    input_count, output_count, system_value_count = blob.raw(3)
    blob.raw(system_value_count * 8)
    return code, {
        "local_bytes": local_bytes,
        "shared_bytes": shared_bytes,
        "unapplied_relocations": relocation_count,
        "inputs": _varyings(blob, input_count),
        "outputs": _varyings(blob, output_count),
    }


def read(directory: Path, chipset: int, numbers: dict[str, int]) -> tuple[bytes, dict[str, object]]:
    """`numbers` is the driver's statistics line, which identifies the right entry.

    An entry is the compiler's input followed by its output. The input has no stated
    length, so the output is found by its three sizes.
    """
    sizes = struct.pack("<III", numbers["local"], numbers["shared"], numbers["bytes"])
    head = struct.pack("<HB", chipset, numbers["type"])
    for entry in _entries(directory):
        position = entry.find(sizes)
        while position >= 0:
            if head in entry[max(0, position - 8):position]:
                return _program(Blob(entry, position))
            position = entry.find(sizes, position + 1)
    raise ValueError("the disk cache holds no shader")
