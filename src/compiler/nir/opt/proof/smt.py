"""The primitives of meaning.py as Z3 terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import z3

from compiler.nir.meaning import Term
from compiler.nir.opt.rules.language import literal_bits

Bits = Any  # A Z3 bit vector. Booleans are one bit wide.
Real = Any  # A Z3 floating-point term.

EXPONENT_BITS = {16: 5, 32: 8, 64: 11}
ROUNDINGS = {"nearest_even": z3.RNE(), "toward_zero": z3.RTZ(), "up": z3.RTP(), "down": z3.RTN()}
APPROXIMATED = {"rcp", "rsq", "sqrt", "exp2", "log2", "sin", "cos"}


def bit(condition: Any) -> Bits:
    return z3.If(condition, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))


def resize(a: Bits, width: int, signed: bool = False) -> Bits:
    if width <= a.size():
        return z3.Extract(width - 1, 0, a)
    return (z3.SignExt if signed else z3.ZeroExt)(width - a.size(), a)


def shift(operation: Callable[[Bits, Bits], Bits], a: Bits, count: Bits) -> Bits:
    limited = z3.If(z3.ULT(count, a.size()), count, a.size())
    return operation(a, resize(limited, a.size()))


def mul_high(signed: bool, a: Bits, b: Bits) -> Bits:
    wide = 2 * a.size()
    return z3.Extract(wide - 1, a.size(), resize(a, wide, signed) * resize(b, wide, signed))


def bits_of(a: Bits) -> list[Bits]:
    return [z3.Extract(i, i, a) for i in range(a.size())]


def highest_bit(a: Bits) -> Bits:
    position = z3.BitVecVal(-1, 32)
    for i in range(a.size()):
        position = z3.If(z3.Extract(i, i, a) == 1, z3.BitVecVal(i, 32), position)
    return position


INTEGER_PRIMITIVES: dict[str, Callable[..., Bits]] = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "bit_and": lambda a, b: a & b,
    "bit_or": lambda a, b: a | b,
    "bit_xor": lambda a, b: a ^ b,
    "equal": lambda a, b: bit(a == b),
    "unsigned_less": lambda a, b: bit(z3.ULT(a, b)),
    "signed_less": lambda a, b: bit(a < b),
    "select": lambda c, a, b: z3.If(c == 1, a, b),
    "shl": lambda a, n: shift(lambda x, y: x << y, a, n),
    "lshr": lambda a, n: shift(z3.LShR, a, n),
    "ashr": lambda a, n: shift(lambda x, y: x >> y, a, n),
    "unsigned_mul_high": lambda a, b: mul_high(False, a, b),
    "signed_mul_high": lambda a, b: mul_high(True, a, b),
    "unsigned_div": z3.UDiv,
    "unsigned_rem": z3.URem,
    "signed_div": lambda a, b: a / b,
    "signed_rem": z3.SRem,
    "count_bits": lambda a: resize(sum(resize(b, 7) for b in bits_of(a)), 32),
    "highest_bit": highest_bit,
    "reverse_bits": lambda a: z3.Concat(bits_of(a)),
}


def float_sort(width: int, extra_exponent_bits: int = 0) -> Any:
    return z3.FPSort(EXPONENT_BITS[width] + extra_exponent_bits, width - EXPONENT_BITS[width])


def as_real(a: Bits) -> Real:
    return z3.fpBVToFP(a, float_sort(a.size()))


@dataclass(frozen=True)
class FloatMode:
    name: str
    flushes: bool = False
    rounding: str = "nearest_even"

    def flush(self, a: Bits) -> Bits:
        sign = a & 1 << a.size() - 1
        return z3.If(z3.fpIsSubnormal(as_real(a)), sign, a) if self.flushes else a

    def decode(self, a: Bits) -> Real:
        return as_real(self.flush(a))

    def encode(self, value: Real) -> Bits:
        width = value.ebits() + value.sbits()
        quiet_nan = z3.BitVecVal(literal_bits(float("nan"), width), width)
        return z3.If(z3.fpIsNaN(value), quiet_nan, self.flush(z3.fpToIEEEBV(value)))

    def approximated(self, name: str, a: Bits) -> Bits:
        """Rules may assume nothing of these functions but that they are functions."""
        sort = float_sort(a.size())
        return self.encode(z3.Function(f"{name}{a.size()}", sort, sort)(self.decode(a)))

    def widened(self, a: Bits) -> Real:
        """With room for every exponent that ldexp needs, and so without denormals."""
        return z3.fpFPToFP(z3.RNE(), self.decode(a), float_sort(a.size(), 4))

    def scale(self, a: Bits, power: Bits) -> Bits:
        value = self.widened(a)
        limit, bias = 2 << EXPONENT_BITS[a.size()], (1 << value.ebits() - 1) - 1
        limited = z3.If(power < -limit, -limit, z3.If(power > limit, limit, power))
        factor = z3.fpFP(z3.BitVecVal(0, 1), resize(limited + bias, value.ebits()),
                         z3.BitVecVal(0, value.sbits() - 1))
        return self.encode(z3.fpFPToFP(ROUNDINGS[self.rounding], z3.fpMul(z3.RNE(), value, factor),
                                       float_sort(a.size())))

    def split(self, a: Bits) -> tuple[Bits, Bits]:
        """frexp of a finite value."""
        value = self.widened(a)
        bits, fraction = z3.fpToIEEEBV(value), value.sbits() - 1
        exponent = resize(z3.Extract(bits.size() - 2, fraction, bits), 32)
        significand = (a & 1 << a.size() - 1 | literal_bits(0.5, a.size())
                       | resize(resize(bits, fraction), a.size()))
        zero = z3.fpIsZero(value)
        return (z3.If(zero, self.flush(a), significand),
                z3.If(zero, 0, exponent - ((1 << value.ebits() - 1) - 2)))

    def to_integer(self, signed: bool, a: Bits, width: int) -> Bits:
        value = self.decode(a)
        wide = z3.fpFPToFP(z3.RNE(), value, z3.Float64())
        low, high = (-2 ** (width - 1), 2 ** (width - 1)) if signed else (0, 2 ** width)
        inside = (z3.fpToSBV if signed else z3.fpToUBV)(z3.RTZ(), value, z3.BitVecSort(width))
        saturated = z3.If(wide <= float(low), low, z3.If(wide >= float(high), high - 1, inside))
        return z3.If(z3.fpIsNaN(value), 0, saturated)

    def apply(self, name: str, term: Term, width: int, args: Sequence[Bits]) -> Bits:
        rounding = ROUNDINGS[term.detail if isinstance(term.detail, str) else self.rounding]
        arithmetic = {"add": z3.fpAdd, "mul": z3.fpMul, "div": z3.fpDiv, "fma": z3.fpFMA,
                      "round": z3.fpRoundToIntegral}
        if name in arithmetic:
            return self.encode(arithmetic[name](rounding, *map(self.decode, args)))
        if name in APPROXIMATED:
            return self.approximated(name, args[0])
        match name:
            case "flush":
                return self.flush(args[0])
            case "equal" | "less":
                return bit((z3.fpEQ if name == "equal" else z3.fpLT)(*map(self.decode, args)))
            case "scale":
                return self.scale(*args)
            case "significand" | "exponent":
                return self.split(args[0])[name == "exponent"]
            case "to_float":
                return self.encode(z3.fpFPToFP(rounding, self.decode(args[0]), float_sort(width)))
            case "to_signed" | "to_unsigned":
                return self.to_integer(name == "to_signed", args[0], width)
        convert = {"from_signed": z3.fpSignedToFP, "from_unsigned": z3.fpUnsignedToFP}[name]
        return self.encode(convert(rounding, args[0], float_sort(width)))


def to_smt(root: Term, operands: Sequence[Bits], unsized: int, mode: FloatMode,
           primitives: dict[str, Callable[..., Bits]]) -> Bits:
    known: dict[Term, Bits] = {}

    def translate(term: Term) -> Bits:
        width, args = term.width or unsized, [visit(arg) for arg in term.args]
        match term.primitive, term.detail:
            case "operand", int(position):
                return operands[position]
            case "constant", value:
                return z3.BitVecVal(value, width)
            case "float_constant", int(number) | float(number):
                return z3.BitVecVal(literal_bits(float(number), width), width)
            case "unsized_width", _:
                return z3.BitVecVal(unsized, 32)
            case "zero_extend" | "signed_extend", _:
                return resize(args[0], width, term.primitive == "signed_extend")
        if term.primitive.startswith("float_"):
            return mode.apply(term.primitive.removeprefix("float_"), term, width, args)
        return primitives[term.primitive](*args)

    def visit(term: Term) -> Bits:
        if term not in known:
            known[term] = translate(term)
        return known[term]

    return visit(root)
