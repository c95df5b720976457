"""Recovers a compiled shader from the pipeline cache data of ANV 25.0."""

from dataclasses import dataclass
from typing import Any

from . import intel_prog_data
from .blob import Blob
from .spirv import Stage

CACHE_HEADER_BYTES = 32
SHADER_OBJECT = 0
STATISTICS_BYTES = 44
INPUT_ATTACHMENT_MASK_BYTES = 36
SPECIAL_SETS = {
    251: "descriptor_buffer",
    252: "null",
    253: "push_constants",
    254: "descriptor_set_memory",
    255: "color_attachment",
}
RELOCATIONS = {
    0: "const_data_address_low",
    1: "const_data_address_high",
    2: "shader_start_offset",
    5: "descriptors_address_high",
    6: "descriptor_buffer_address_high",
}
Record = dict[str, int | str]


@dataclass(frozen=True)
class Program:
    stage: Stage
    kernel: bytes  # every variant, then the constant data
    prog_data: dict[str, Any]
    relocations: list[tuple[int, ...]]
    bindings: dict[str, list[Record]]

    @property
    def constant_data(self) -> bytes:
        start = self.prog_data["const_data_offset"]
        return self.kernel[start:start + self.prog_data["const_data_size"]]

    def extract(self, width: int) -> tuple[bytes, dict[str, object]]:
        """The code of one variant and what is needed to dispatch it."""
        data = self.prog_data
        starts = self._starts()
        start, first_register = starts.get(width, (0, data["dispatch_grf_start_reg"]))
        end = data["const_data_offset"] if data["const_data_size"] else len(self.kernel)
        end = min([end, *(other for other, _ in starts.values() if other > start)])
        relocations = [
            {"value": RELOCATIONS.get(name, name), "offset": offset - start,
             "delta": delta, "patches": "mov_immediate" if kind else "dword"}
            for name, kind, offset, delta in self.relocations
            if start <= offset < end
        ]
        return self.kernel[start:end], {
            "payload_registers": None if self.stage == Stage.COMPUTE else first_register,
            "relocations": relocations,
            **self.bindings,
            "prog_data": data,
        }

    def _starts(self) -> dict[int, tuple[int, int]]:
        """By width: where the code starts, and the first register after the payload."""
        data = self.prog_data
        if self.stage == Stage.COMPUTE:
            return {
                8 << i: (offset, data["dispatch_grf_start_reg"])
                for i, offset in enumerate(data["prog_offset"])
                if data["prog_mask"] >> i & 1
            }
        return {
            width: (data[f"prog_offset_{width}"], data[f"dispatch_grf_start_reg_{width}"])
            for width in (16, 32)
            if data.get(f"dispatch_{width}")
        }


def _table(blob: Blob, count: int) -> list[Record]:
    return [
        {"set": SPECIAL_SETS[set_number], "index": index}
        if set_number in SPECIAL_SETS
        else {"set": set_number, "binding": binding, "index": index, "set_offset": offset}
        for index, binding, offset, set_number in blob.records("<IIIB3x", count)
    ]


def _bindings(blob: Blob) -> dict[str, list[Record]]:
    surface_count, sampler_count, _ = blob.integer(), blob.integer(), blob.integer()
    surfaces, samplers = _table(blob, surface_count), _table(blob, sampler_count)
    blob.raw(INPUT_ATTACHMENT_MASK_BYTES)
    push_ranges: list[Record] = [
        {"set": SPECIAL_SETS.get(set_number, set_number), "index": index,
         "start_bytes": start * 32, "length_bytes": length * 32}
        for index, set_number, start, length in blob.records("<IBxBB", 4)
        if length
    ]
    return {"binding_table": surfaces, "samplers": samplers, "push_ranges": push_ranges}


def _program(data: bytes) -> Program:
    blob = Blob(data)
    stage = Stage(blob.integer())
    kernel = blob.raw(blob.integer())
    prog_data = intel_prog_data.decode(stage, blob.raw(blob.integer()))
    relocations = blob.records("<IIII", prog_data["num_relocs"])
    if blob.integer():
        raise ValueError("the shader uses printf")
    blob.raw(blob.integer() * STATISTICS_BYTES)
    blob.raw(blob.integer())  # transform feedback
    blob.integer()
    blob.raw(4 + 4 + 1 + 3 * 20)  # push descriptor masks and three hashes
    bindings = _bindings(blob)
    if blob.position != len(data):
        raise ValueError("the cached shader is longer than expected")
    return Program(stage, kernel, prog_data, relocations, bindings)


def read(cache: bytes) -> Program:
    blob = Blob(cache, CACHE_HEADER_BYTES)
    for _ in range(blob.integer()):
        kind, key_size, size = blob.integer(), blob.integer(), blob.integer()
        blob.raw(key_size)
        blob.align(8)
        data = blob.raw(size)
        if kind == SHADER_OBJECT:
            return _program(data)
    raise ValueError("the pipeline cache holds no shader")
