"""Terms over raw bits, in which each opcode's meaning is written once.

opcodes_gen.py turns a term into C++ (int_ops.h and float_ops.h hold the primitives), and the
rule prover turns it into a Z3 term.
"""

from __future__ import annotations

from dataclasses import dataclass

# The width of an opcode's unsized operands.
UNSIZED = 0


@dataclass(frozen=True, eq=False)
class Term:
    primitive: str
    width: int
    args: tuple[Term, ...] = ()
    # An operand's position, a constant's value, or a rounding direction.
    detail: int | float | str | None = None

    def like(self, other: Term | int) -> Term:
        return other if isinstance(other, Term) else constant(other, self.width)

    def _binary(self, primitive: str, other: Term | int) -> Term:
        return Term(primitive, self.width, (self, self.like(other)))

    def __add__(self, other: Term | int) -> Term:
        return self._binary("add", other)

    def __sub__(self, other: Term | int) -> Term:
        return self._binary("sub", other)

    def __rsub__(self, other: int) -> Term:
        return self.like(other) - self

    def __neg__(self) -> Term:
        return 0 - self

    def __mul__(self, other: Term | int) -> Term:
        return self._binary("mul", other)

    def __and__(self, other: Term | int) -> Term:
        return self._binary("bit_and", other)

    def __or__(self, other: Term | int) -> Term:
        return self._binary("bit_or", other)

    def __xor__(self, other: Term | int) -> Term:
        return self._binary("bit_xor", other)

    def __invert__(self) -> Term:
        return self ^ -1

    # Counts are not masked: a count of the width or more shifts everything out.
    def __lshift__(self, count: Term | int) -> Term:
        return shift("shl", self, count)

    def __rshift__(self, count: Term | int) -> Term:
        return shift("lshr", self, count)


def operand(position: int, width: int) -> Term:
    return Term("operand", width, detail=position)


def constant(value: int, width: int) -> Term:
    return Term("constant", width, detail=value)


def width_of(a: Term) -> Term:
    """The number of bits in `a`, as a 32-bit value."""
    return constant(a.width, 32) if a.width else Term("unsized_width", 32)


def apply(primitive: str, *args: Term) -> Term:
    return Term(primitive, args[0].width, args)


def shift(primitive: str, a: Term, count: Term | int) -> Term:
    return apply(primitive, a, count if isinstance(count, Term) else constant(count, 32))


def ashr(a: Term, count: Term | int) -> Term:
    return shift("ashr", a, count)


def eq(a: Term, b: Term | int) -> Term:
    return Term("equal", 1, (a, a.like(b)))


def ult(a: Term, b: Term | int) -> Term:
    return Term("unsigned_less", 1, (a, a.like(b)))


def slt(a: Term, b: Term | int) -> Term:
    return Term("signed_less", 1, (a, a.like(b)))


def select(condition: Term, a: Term, b: Term | int) -> Term:
    return Term("select", a.width, (condition, a, a.like(b)))


def zext(a: Term, width: int) -> Term:
    """Zero-extends or truncates."""
    return Term("zero_extend", width, (a,))


def sext(a: Term, width: int) -> Term:
    """Sign-extends or truncates."""
    return Term("signed_extend", width, (a,))


def sign_bit(a: Term) -> Term:
    return a.like(1) << (width_of(a) - 1)


def real(value: float, width: int) -> Term:
    return Term("float_constant", width, detail=value)


def fadd(a: Term, b: Term) -> Term:
    return apply("float_add", a, b)


def fmul(a: Term, b: Term) -> Term:
    return apply("float_mul", a, b)


def feq(a: Term, b: Term) -> Term:
    return Term("float_equal", 1, (a, b))


def flt(a: Term, b: Term) -> Term:
    return Term("float_less", 1, (a, b))


def flush(a: Term) -> Term:
    """Zero for a denormal if the float controls flush them; otherwise `a`."""
    return apply("float_flush", a)


def round_to_integral(a: Term, rounding: str) -> Term:
    return Term("float_round", a.width, (a,), rounding)


def convert(primitive: str, a: Term, width: int, rounding: str | None = None) -> Term:
    """Without a rounding direction, the float controls of the result's width give it."""
    return Term(primitive, width, (a,), rounding)
