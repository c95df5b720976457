"""Just enough SPIR-V parsing to build a pipeline layout for a module."""

import struct
from dataclasses import dataclass
from enum import IntEnum

MAGIC = 0x07230203
RUNTIME_ARRAY_LENGTH = 1024  # descriptors given to an array of unstated length
CAPABILITY_FLOAT64 = 10


class Op(IntEnum):
    ENTRY_POINT = 15
    CAPABILITY = 17
    TYPE_IMAGE = 25
    TYPE_SAMPLER = 26
    TYPE_SAMPLED_IMAGE = 27
    TYPE_ARRAY = 28
    TYPE_RUNTIME_ARRAY = 29
    TYPE_STRUCT = 30
    TYPE_POINTER = 32
    CONSTANT = 43
    SPEC_CONSTANT = 50
    FUNCTION = 54
    FUNCTION_END = 56
    VARIABLE = 59
    DECORATE = 71
    TYPE_ACCELERATION_STRUCTURE = 5341


class Stage(IntEnum):
    VERTEX = 0
    FRAGMENT = 4
    COMPUTE = 5


class Storage(IntEnum):
    UNIFORM_CONSTANT = 0
    UNIFORM = 2
    PUSH_CONSTANT = 9
    STORAGE_BUFFER = 12


class Decoration(IntEnum):
    BUFFER_BLOCK = 3
    BINDING = 33
    DESCRIPTOR_SET = 34


class Descriptor(IntEnum):
    """The values of VkDescriptorType."""

    SAMPLER = 0
    COMBINED_IMAGE_SAMPLER = 1
    SAMPLED_IMAGE = 2
    STORAGE_IMAGE = 3
    UNIFORM_TEXEL_BUFFER = 4
    STORAGE_TEXEL_BUFFER = 5
    UNIFORM_BUFFER = 6
    STORAGE_BUFFER = 7
    INPUT_ATTACHMENT = 10
    ACCELERATION_STRUCTURE = 1000150000


class Malformed(Exception):
    pass


class OtherStage(Exception):
    pass


@dataclass(frozen=True)
class Instruction:
    opcode: int
    operands: tuple[int, ...]

    def words(self) -> tuple[int, ...]:
        return ((len(self.operands) + 1) << 16 | self.opcode, *self.operands)


@dataclass(frozen=True)
class Resource:
    variable: int
    set: int
    binding: int
    kind: Descriptor
    length: int


def _split(words: tuple[int, ...]) -> list[Instruction]:
    instructions, position = [], 0
    while position < len(words):
        length = words[position] >> 16
        if length == 0 or position + length > len(words):
            raise Malformed("an instruction has a bad length")
        operands = words[position + 1:position + length]
        instructions.append(Instruction(words[position] & 0xFFFF, operands))
        position += length
    return instructions


def _image_kind(image: Instruction) -> Descriptor:
    dimension, is_storage = image.operands[2], image.operands[6] == 2
    if dimension == 6:
        return Descriptor.INPUT_ATTACHMENT
    if dimension == 5:
        return Descriptor.STORAGE_TEXEL_BUFFER if is_storage else Descriptor.UNIFORM_TEXEL_BUFFER
    return Descriptor.STORAGE_IMAGE if is_storage else Descriptor.SAMPLED_IMAGE


class Module:
    """A module, seen through its first entry point."""

    def __init__(self, data: bytes) -> None:
        if len(data) < 20 or len(data) % 4 or struct.unpack_from("<I", data)[0] != MAGIC:
            raise Malformed("not a little-endian SPIR-V binary")
        words = struct.unpack(f"<{len(data) // 4}I", data)
        self.data = data
        self.header = words[:5]
        self.instructions = _split(words[5:])
        if not 0 < len(self.operands_of(Op.FUNCTION)) == len(self.operands_of(Op.FUNCTION_END)):
            raise Malformed("the module ends before its code does")
        try:
            self._reflect()
        except (IndexError, KeyError, ValueError):
            raise Malformed("a declaration is missing or incomplete") from None

    def operands_of(self, *opcodes: Op) -> list[tuple[int, ...]]:
        return [each.operands for each in self.instructions if each.opcode in opcodes]

    def _reflect(self) -> None:
        model, _, *name = self.operands_of(Op.ENTRY_POINT)[0]
        if model not in set(Stage):
            raise OtherStage(f"execution model {model} is not vertex, fragment or compute")
        self.stage = Stage(model)
        self.entry = struct.pack(f"<{len(name)}I", *name).partition(b"\0")[0].decode()
        if not self.entry.strip() or not self.entry.isprintable() or len(self.entry) > 255:
            raise Malformed("the entry point has no usable name")
        self.capabilities = {each[0] for each in self.operands_of(Op.CAPABILITY)}
        type_opcodes = {op for op in Op if op.name.startswith("TYPE_")}
        self._types = {i.operands[0]: i for i in self.instructions if i.opcode in type_opcodes}
        self._constants = {c[1]: c[2] for c in self.operands_of(Op.CONSTANT, Op.SPEC_CONSTANT)}
        self._decorations = {d[:2]: d[2:] for d in self.operands_of(Op.DECORATE)}
        self.resources = [
            self._resource(*variable[:3])
            for variable in self.operands_of(Op.VARIABLE)
            if variable[2] in (Storage.UNIFORM_CONSTANT, Storage.UNIFORM, Storage.STORAGE_BUFFER)
        ]

    def _resource(self, pointer: int, variable: int, storage: int) -> Resource:
        pointee, length = self._types[self._types[pointer].operands[2]], 1
        if pointee.opcode in (Op.TYPE_ARRAY, Op.TYPE_RUNTIME_ARRAY):
            length = RUNTIME_ARRAY_LENGTH
            if pointee.opcode == Op.TYPE_ARRAY:
                length = self._constants.get(pointee.operands[2], length)
            pointee = self._types[pointee.operands[1]]
        return Resource(
            variable,
            self._decorations.get((variable, Decoration.DESCRIPTOR_SET), (0,))[0],
            self._decorations.get((variable, Decoration.BINDING), (0,))[0],
            self._kind(pointee, storage),
            length,
        )

    def _kind(self, pointee: Instruction, storage: int) -> Descriptor:
        match pointee.opcode:
            case Op.TYPE_STRUCT:
                legacy = (pointee.operands[0], Decoration.BUFFER_BLOCK) in self._decorations
                writable = legacy or storage == Storage.STORAGE_BUFFER
                return Descriptor.STORAGE_BUFFER if writable else Descriptor.UNIFORM_BUFFER
            case Op.TYPE_SAMPLER:
                return Descriptor.SAMPLER
            case Op.TYPE_IMAGE:
                return _image_kind(pointee)
            case Op.TYPE_SAMPLED_IMAGE:
                kind = _image_kind(self._types[pointee.operands[1]])
                is_buffer = kind == Descriptor.UNIFORM_TEXEL_BUFFER
                return kind if is_buffer else Descriptor.COMBINED_IMAGE_SAMPLER
            case Op.TYPE_ACCELERATION_STRUCTURE:
                return Descriptor.ACCELERATION_STRUCTURE
        raise Malformed("a resource has no Vulkan descriptor type")
