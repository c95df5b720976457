"""What describes an ALU opcode. opcodes.py holds the opcodes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from compiler.nir.meaning import UNSIZED, Term, operand


@dataclass(frozen=True)
class Type:
    base: str
    bit_size: int = UNSIZED
    components: int = 0  # 0: as many as the result has, each on its own.

    def __call__(self, bit_size: int) -> "Type":
        return Type(self.base, bit_size)

    def __getitem__(self, components: int) -> "Type":
        return Type(self.base, self.bit_size, components)


INT, UINT, FLOAT, BOOL = Type("int_"), Type("uint"), Type("float_"), Type("bool_", 1)

Meaning = Callable[..., Any]  # Takes terms, and gives a term or a sequence of them.


@dataclass(frozen=True)
class Opcode:
    """`results` and `undefined` are terms over all components of all inputs, in order."""

    name: str
    output: Type
    inputs: Sequence[Type]
    results: Sequence[Term]
    undefined: Term | None
    commutative: bool  # In its first two inputs.
    associative: bool
    conversion: bool


OPCODES: dict[str, Opcode] = {}


def opcode(name: str, output: Type, inputs: Sequence[Type], meaning: Meaning, *,
           undefined: Callable[..., Term] | None = None, commutative: bool = False,
           associative: bool = False, conversion: bool = False) -> None:
    widths = [t.bit_size for t in inputs for _ in range(max(t.components, 1))]
    operands = [operand(position, width) for position, width in enumerate(widths)]
    value = meaning(*operands)
    results = [value] if isinstance(value, Term) else list(value)
    assert name not in OPCODES, name
    assert [r.width for r in results] == [output.bit_size] * max(output.components, 1), name
    OPCODES[name] = Opcode(name, output, inputs, results,
                           undefined(*operands) if undefined else None,
                           commutative or associative, associative, conversion)
