"""NIR's ALU opcodes: types and meaning.

An opcode that hardware lacks (fdiv, fpow, flrp, fmod, fdot, the packing of norms) means the
sequence it is lowered to, so that lowering changes no bit.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce

from compiler.nir.meaning import (Term, apply, ashr, convert, eq, fadd, feq, flt, flush,
                                  fmul, real, round_to_integral, select, sext, sign_bit, slt, ult,
                                  width_of, zext)
from compiler.nir.opcode_table import BOOL, FLOAT, INT, OPCODES, UINT, Type, opcode

__all__ = ["OPCODES"]

INT_SIZES = (8, 16, 32, 64)
FLOAT_SIZES = (16, 32, 64)
I32, U32, F32 = INT(32), UINT(32), FLOAT(32)
Binary = Callable[[Term, Term], Term]

# Moves and selection.

opcode("mov", UINT, [UINT], lambda a: a)
for n in (2, 3, 4, 5, 8, 16):
    opcode(f"vec{n}", UINT[n], [UINT[1]] * n, lambda *parts: parts)
opcode("bcsel", UINT, [BOOL, UINT, UINT], select)

# Integer arithmetic.


def iabs(a: Term) -> Term:
    return select(slt(a, 0), -a, a)


def saturated_towards(a: Term) -> Term:
    return select(slt(a, 0), sign_bit(a), ~sign_bit(a))


def iadd_sat(a: Term, b: Term) -> Term:
    return select(slt((a ^ (a + b)) & (b ^ (a + b)), 0), saturated_towards(a), a + b)


def uadd_sat(a: Term, b: Term) -> Term:
    return select(ult(a + b, a), a.like(-1), a + b)


def bad_signed_division(a: Term, b: Term) -> Term:
    return eq(b, 0) | (eq(a, sign_bit(a)) & eq(b, -1))


def imod(a: Term, b: Term) -> Term:
    rest = apply("signed_rem", a, b)
    return select(~eq(rest, 0) & slt(rest ^ b, 0), rest + b, rest)


opcode("ineg", INT, [INT], lambda a: -a)
opcode("iabs", INT, [INT], iabs)
opcode("isign", INT, [INT], lambda a: select(slt(a, 0), a.like(-1), zext(~eq(a, 0), a.width)))
opcode("iadd", INT, [INT] * 2, lambda a, b: a + b, associative=True)
opcode("iadd3", INT, [INT] * 3, lambda a, b, c: a + b + c, commutative=True)
opcode("isub", INT, [INT] * 2, lambda a, b: a - b)
opcode("iadd_sat", INT, [INT] * 2, iadd_sat, commutative=True)
opcode("uadd_sat", UINT, [UINT] * 2, uadd_sat, commutative=True)
opcode("isub_sat", INT, [INT] * 2,
       lambda a, b: select(slt((a ^ b) & (a ^ (a - b)), 0), saturated_towards(a), a - b))
opcode("usub_sat", UINT, [UINT] * 2, lambda a, b: select(ult(b, a), a - b, 0))
opcode("uadd_carry", UINT, [UINT] * 2, lambda a, b: zext(ult(a + b, a), a.width), commutative=True)
opcode("usub_borrow", UINT, [UINT] * 2, lambda a, b: zext(ult(a, b), a.width))
opcode("imul", INT, [INT] * 2, lambda a, b: a * b, associative=True)
opcode("imad", INT, [INT] * 3, lambda a, b, c: a * b + c, commutative=True)
opcode("imul_high", INT, [INT] * 2, partial(apply, "signed_mul_high"), commutative=True)
opcode("umul_high", UINT, [UINT] * 2, partial(apply, "unsigned_mul_high"), commutative=True)
opcode("imul_2x32_64", INT(64), [I32] * 2, lambda a, b: sext(a, 64) * sext(b, 64), commutative=True)
opcode("umul_2x32_64", UINT(64), [U32] * 2, lambda a, b: zext(a, 64) * zext(b, 64),
       commutative=True)
opcode("imul_32x16", I32, [I32] * 2, lambda a, b: a * sext(zext(b, 16), 32))
opcode("umul_32x16", U32, [U32] * 2, lambda a, b: a * (b & 0xffff))
opcode("imul24", I32, [I32] * 2, lambda a, b: ashr(a << 8, 8) * ashr(b << 8, 8), commutative=True)
opcode("umul24", U32, [U32] * 2, lambda a, b: (a & 0xffffff) * (b & 0xffffff), commutative=True)
opcode("umad24", U32, [U32] * 3, lambda a, b, c: (a & 0xffffff) * (b & 0xffffff) + c,
       commutative=True)
opcode("udiv", UINT, [UINT] * 2, partial(apply, "unsigned_div"), undefined=lambda a, b: eq(b, 0))
opcode("umod", UINT, [UINT] * 2, partial(apply, "unsigned_rem"), undefined=lambda a, b: eq(b, 0))
opcode("idiv", INT, [INT] * 2, partial(apply, "signed_div"), undefined=bad_signed_division)
opcode("irem", INT, [INT] * 2, partial(apply, "signed_rem"), undefined=bad_signed_division)
opcode("imod", INT, [INT] * 2, imod, undefined=bad_signed_division)
opcode("imin", INT, [INT] * 2, lambda a, b: select(slt(a, b), a, b), associative=True)
opcode("imax", INT, [INT] * 2, lambda a, b: select(slt(a, b), b, a), associative=True)
opcode("umin", UINT, [UINT] * 2, lambda a, b: select(ult(a, b), a, b), associative=True)
opcode("umax", UINT, [UINT] * 2, lambda a, b: select(ult(a, b), b, a), associative=True)

# Packed integer dot products, added to a third operand.

Extend = Callable[[Term, int], Term]


def fields(a: Term, width: int) -> list[Term]:
    return [zext(a >> at, width) for at in range(0, a.width, width)]


def packed_dot(width: int, extend_a: Extend, extend_b: Extend, saturate: bool,
               a: Term, b: Term, c: Term) -> Term:
    total = extend_a(c, 64)
    for x, y in zip(fields(a, width), fields(b, width)):
        total = total + extend_a(extend_a(x, 32) * extend_b(y, 32), 64)
    low = zext(total, 32)
    if not saturate:
        return low
    limit = low.like(-1) if extend_a is zext else saturated_towards(zext(total >> 32, 32))
    return select(eq(extend_a(low, 64), total), low, limit)


for name, width, first, second in (
        ("sdot_4x8_iadd", 8, sext, sext), ("udot_4x8_uadd", 8, zext, zext),
        ("sudot_4x8_iadd", 8, sext, zext), ("sdot_2x16_iadd", 16, sext, sext),
        ("udot_2x16_uadd", 16, zext, zext)):
    total_type = U32 if first is zext else I32
    for suffix in ("", "_sat"):
        opcode(name + suffix, total_type, [U32, U32, total_type],
               partial(packed_dot, width, first, second, bool(suffix)), commutative=first is second)

# Bits. Shifts and rotations take their count modulo the width.


def masked(count: Term, a: Term) -> Term:
    return count & (width_of(a) - 1)


def rotate_left(a: Term, count: Term) -> Term:
    return a << masked(count, a) | a >> masked(-count, a)


def find_msb(a: Term) -> Term:
    return Term("highest_bit", 32, (a,))


def signed_msb(a: Term) -> Term:
    return find_msb(select(slt(a, 0), ~a, a))


def from_top(position: Term) -> Term:
    return select(slt(position, 0), position, 31 - position)


def field_mask(bits: Term, offset: Term) -> Term:
    return ((bits.like(1) << bits) - 1) << offset


def bad_field(*operands: Term) -> Term:
    offset, bits = operands[-2:]
    return ~ult(offset, 33) | ~ult(bits, 33) | ~ult(offset + bits, 33)


def unsigned_field(a: Term, offset: Term, bits: Term) -> Term:
    return a >> offset & field_mask(bits, bits.like(0))


def signed_field(a: Term, offset: Term, bits: Term) -> Term:
    return select(eq(bits, 0), bits, ashr(ashr(a, offset) << 32 - bits, 32 - bits))


def bit_select(mask: Term, ones: Term, zeros: Term) -> Term:
    return ones & mask | zeros & ~mask


def extract(width: int, extend: Extend, a: Term, index: Term) -> Term:
    return extend(zext(a >> zext(index, 32) * width, width), a.width)


def insert(width: int, a: Term, index: Term) -> Term:
    return zext(zext(a, width), a.width) << zext(index, 32) * width


def bad_index(width: int, a: Term, index: Term) -> Term:
    return ~ult(index, 8) | ~ult(zext(index, 32) * width, width_of(a))


opcode("inot", INT, [INT], lambda a: ~a)
opcode("iand", UINT, [UINT] * 2, lambda a, b: a & b, associative=True)
opcode("ior", UINT, [UINT] * 2, lambda a, b: a | b, associative=True)
opcode("ixor", UINT, [UINT] * 2, lambda a, b: a ^ b, associative=True)
opcode("ishl", INT, [INT, U32], lambda a, b: a << masked(b, a))
opcode("ishr", INT, [INT, U32], lambda a, b: ashr(a, masked(b, a)))
opcode("ushr", UINT, [UINT, U32], lambda a, b: a >> masked(b, a))
opcode("urol", UINT, [UINT, U32], rotate_left)
opcode("uror", UINT, [UINT, U32], lambda a, b: rotate_left(a, -b))
opcode("bitfield_reverse", U32, [U32], partial(apply, "reverse_bits"))
opcode("bit_count", U32, [UINT], lambda a: Term("count_bits", 32, (a,)))
opcode("ufind_msb", I32, [UINT], find_msb)
opcode("ifind_msb", I32, [I32], signed_msb)
opcode("ufind_msb_rev", I32, [U32], lambda a: from_top(find_msb(a)))
opcode("ifind_msb_rev", I32, [I32], lambda a: from_top(signed_msb(a)))
opcode("uclz", U32, [U32], lambda a: 31 - find_msb(a))
opcode("find_lsb", I32, [INT], lambda a: find_msb(a & -a))
opcode("ubitfield_extract", U32, [U32, I32, I32], unsigned_field, undefined=bad_field)
opcode("ibitfield_extract", I32, [I32] * 3, signed_field, undefined=bad_field)
opcode("bitfield_insert", U32, [U32, U32, I32, I32],
       lambda base, a, offset, bits: bit_select(field_mask(bits, offset), a << offset, base),
       undefined=bad_field)
# Hardware's forms: offset and width are taken modulo 32.
opcode("ubfe", U32, [U32] * 3, lambda a, offset, bits: unsigned_field(a, offset & 31, bits & 31))
opcode("ibfe", I32, [I32, U32, U32],
       lambda a, offset, bits: signed_field(a, offset & 31, bits & 31))
opcode("bfm", U32, [I32] * 2, lambda bits, offset: field_mask(bits & 31, offset & 31))
opcode("bfi", U32, [U32] * 3,
       lambda mask, a, base: bit_select(mask, a << find_msb(mask & -mask), base))
opcode("bitfield_select", UINT, [UINT] * 3, bit_select)
for width in (8, 16):
    bad = partial(bad_index, width)
    opcode(f"extract_u{width}", UINT, [UINT] * 2, partial(extract, width, zext), undefined=bad)
    opcode(f"extract_i{width}", INT, [INT] * 2, partial(extract, width, sext), undefined=bad)
    opcode(f"insert_u{width}", UINT, [UINT] * 2, partial(insert, width), undefined=bad)

# Comparisons. A float comparison is false for NaN unless its name ends in u.


def fge(a: Term, b: Term) -> Term:
    return flt(b, a) | feq(a, b)


def is_nan(a: Term) -> Term:
    return ~feq(a, a)


def all_equal(equal: Binary, negate: bool, *operands: Term) -> Term:
    half = len(operands) // 2
    result = reduce(Term.__and__, map(equal, operands[:half], operands[half:]))
    return ~result if negate else result


opcode("ieq", BOOL, [INT] * 2, eq, commutative=True)
opcode("ine", BOOL, [INT] * 2, lambda a, b: ~eq(a, b), commutative=True)
opcode("ilt", BOOL, [INT] * 2, slt)
opcode("ige", BOOL, [INT] * 2, lambda a, b: ~slt(a, b))
opcode("ult", BOOL, [UINT] * 2, ult)
opcode("uge", BOOL, [UINT] * 2, lambda a, b: ~ult(a, b))
opcode("feq", BOOL, [FLOAT] * 2, feq, commutative=True)
opcode("fneu", BOOL, [FLOAT] * 2, lambda a, b: ~feq(a, b), commutative=True)
opcode("flt", BOOL, [FLOAT] * 2, flt)
opcode("fge", BOOL, [FLOAT] * 2, fge)
opcode("fltu", BOOL, [FLOAT] * 2, lambda a, b: ~fge(a, b))
opcode("fgeu", BOOL, [FLOAT] * 2, lambda a, b: ~flt(a, b))
opcode("fneo", BOOL, [FLOAT] * 2, lambda a, b: flt(a, b) | flt(b, a), commutative=True)
opcode("fequ", BOOL, [FLOAT] * 2, lambda a, b: ~(flt(a, b) | flt(b, a)), commutative=True)
opcode("ford", BOOL, [FLOAT] * 2, lambda a, b: ~(is_nan(a) | is_nan(b)), commutative=True)
opcode("funord", BOOL, [FLOAT] * 2, lambda a, b: is_nan(a) | is_nan(b), commutative=True)
for n in (2, 3, 4):
    for letter, kind, equal in (("i", INT, eq), ("f", FLOAT, feq)):
        opcode(f"ball_{letter}equal{n}", BOOL[1], [kind[n]] * 2, partial(all_equal, equal, False),
               commutative=True)
        opcode(f"bany_{letter}nequal{n}", BOOL[1], [kind[n]] * 2, partial(all_equal, equal, True),
               commutative=True)

# Float arithmetic.


def fneg(a: Term) -> Term:
    return flush(a) ^ sign_bit(a)


def fabs(a: Term) -> Term:
    return flush(a) & ~sign_bit(a)


def fsub(a: Term, b: Term) -> Term:
    return fadd(a, fneg(b))


def fmin(a: Term, b: Term) -> Term:
    """A number beats NaN, and -0 is below +0."""
    return flush(select(feq(a, b), a | b, select(flt(a, b) | is_nan(b), a, b)))


def fmax(a: Term, b: Term) -> Term:
    return flush(select(feq(a, b), a & b, select(flt(b, a) | is_nan(b), a, b)))


def clamp(a: Term, low: float, high: float) -> Term:
    return fmin(fmax(a, real(low, a.width)), real(high, a.width))


def fsign(a: Term) -> Term:
    unit = a & sign_bit(a) | real(1, a.width)
    return select(is_nan(a), a.like(0), select(feq(a, a.like(0)), flush(a), unit))


def is_finite(a: Term) -> Term:
    return flt(fabs(a), real(float("inf"), a.width))


def fdiv(a: Term, b: Term) -> Term:
    return select(eq(width_of(a), 64), apply("float_div", a, b), fmul(a, apply("float_rcp", b)))


def remainder(rounding: str, a: Term, b: Term) -> Term:
    return fsub(a, fmul(b, round_to_integral(fdiv(a, b), rounding)))


def fdot(*operands: Term) -> Term:
    half = len(operands) // 2
    return reduce(fadd, map(fmul, operands[:half], operands[half:]))


def to_half(a: Term, rounding: str = "nearest_even") -> Term:
    return convert("float_to_float", a, 16, rounding)


def from_half(a: Term) -> Term:
    return convert("float_to_float", a, 32)


def quantize_to_half(a: Term) -> Term:
    return select(flt(fabs(a), real(2.0 ** -14, 32)), a & sign_bit(a), from_half(to_half(a)))


def as_float(condition: Term, width: int = 32) -> Term:
    return select(condition, real(1, width), 0)


opcode("fneg", FLOAT, [FLOAT], fneg)
opcode("fabs", FLOAT, [FLOAT], fabs)
opcode("fsign", FLOAT, [FLOAT], fsign)
opcode("fsat", FLOAT, [FLOAT], lambda a: clamp(a, 0, 1))
opcode("fmin", FLOAT, [FLOAT] * 2, fmin, associative=True)
opcode("fmax", FLOAT, [FLOAT] * 2, fmax, associative=True)
opcode("fadd", FLOAT, [FLOAT] * 2, fadd, commutative=True)
opcode("fsub", FLOAT, [FLOAT] * 2, fsub)
opcode("fmul", FLOAT, [FLOAT] * 2, fmul, commutative=True)
opcode("ffma", FLOAT, [FLOAT] * 3, partial(apply, "float_fma"), commutative=True)
opcode("fdiv", FLOAT, [FLOAT] * 2, fdiv)
opcode("fdiv_rounded", FLOAT, [FLOAT] * 2, partial(apply, "float_div"))
opcode("fmod", FLOAT, [FLOAT] * 2, partial(remainder, "down"))
opcode("frem", FLOAT, [FLOAT] * 2, partial(remainder, "toward_zero"))
opcode("flrp", FLOAT, [FLOAT] * 3,
       lambda a, b, t: fadd(fmul(a, fsub(real(1, a.width), t)), fmul(b, t)))
for n in (2, 3, 4):
    opcode(f"fdot{n}", FLOAT[1], [FLOAT[n]] * 2, fdot, commutative=True)
for name in ("rcp", "rsq", "sqrt", "exp2", "log2", "sin", "cos"):
    opcode(f"f{name}", FLOAT, [FLOAT], partial(apply, f"float_{name}"))
opcode("fpow", FLOAT, [FLOAT] * 2,
       lambda a, b: apply("float_exp2", fmul(apply("float_log2", a), b)))
for name, rounding in (("ftrunc", "toward_zero"), ("fceil", "up"), ("ffloor", "down"),
                       ("fround_even", "nearest_even")):
    opcode(name, FLOAT, [FLOAT], partial(round_to_integral, rounding=rounding))
opcode("ffract", FLOAT, [FLOAT], lambda a: fsub(a, round_to_integral(a, "down")))
opcode("fquantize2f16", F32, [F32], quantize_to_half)
opcode("fisfinite", BOOL, [FLOAT], is_finite)
opcode("ldexp", FLOAT, [FLOAT, I32], partial(apply, "float_scale"))
opcode("frexp_sig", FLOAT, [FLOAT], partial(apply, "float_significand"),
       undefined=lambda a: ~is_finite(a))
opcode("frexp_exp", I32, [FLOAT], lambda a: Term("float_exponent", 32, (a,)),
       undefined=lambda a: ~is_finite(a))
# Comparisons that give 1.0 or 0.0, and selections by a comparison with zero.
opcode("slt", F32, [F32] * 2, lambda a, b: as_float(flt(a, b)))
opcode("sge", F32, [F32] * 2, lambda a, b: as_float(fge(a, b)))
opcode("seq", F32, [F32] * 2, lambda a, b: as_float(feq(a, b)), commutative=True)
opcode("sne", F32, [F32] * 2, lambda a, b: as_float(~feq(a, b)), commutative=True)
opcode("fcsel", F32, [F32] * 3, lambda c, a, b: select(feq(c, c.like(0)), b, a))
opcode("fcsel_gt", F32, [F32] * 3, lambda c, a, b: select(flt(c.like(0), c), a, b))
opcode("fcsel_ge", F32, [F32] * 3, lambda c, a, b: select(fge(c, c.like(0)), a, b))
opcode("i32csel_gt", I32, [I32] * 3, lambda c, a, b: select(slt(c.like(0), c), a, b))
opcode("i32csel_ge", I32, [I32] * 3, lambda c, a, b: select(slt(c, 0), b, a))

# Conversions. A float that an integer cannot hold saturates, and NaN gives 0; both are undefined.


def outside(low: float, high: float, a: Term) -> Term:
    whole = convert("float_to_float", round_to_integral(a, "toward_zero"), 64)
    return ~(fge(whole, real(low, 64)) & flt(whole, real(high, 64)))


def conversion(name: str, output: Type, source: Type, meaning: Callable[..., Term],
               undefined: Callable[[Term], Term] | None = None) -> None:
    opcode(f"{name}{output.bit_size}", output, [source], partial(meaning, width=output.bit_size),
           undefined=undefined, conversion=True)


for size in FLOAT_SIZES:
    conversion("f2f", FLOAT(size), FLOAT, partial(convert, "float_to_float"))
    conversion("i2f", FLOAT(size), INT, partial(convert, "float_from_signed"))
    conversion("u2f", FLOAT(size), UINT, partial(convert, "float_from_unsigned"))
    conversion("b2f", FLOAT(size), BOOL, as_float)
opcode("f2f16_rtne", FLOAT(16), [FLOAT], to_half, conversion=True)
opcode("f2f16_rtz", FLOAT(16), [FLOAT], partial(to_half, rounding="toward_zero"), conversion=True)
for size in INT_SIZES:
    conversion("f2i", INT(size), FLOAT, partial(convert, "float_to_signed"),
               partial(outside, -2.0 ** (size - 1), 2.0 ** (size - 1)))
    conversion("f2u", UINT(size), FLOAT, partial(convert, "float_to_unsigned"),
               partial(outside, 0, 2.0 ** size))
    conversion("i2i", INT(size), INT, sext)
    conversion("u2u", UINT(size), UINT, zext)
    conversion("b2i", INT(size), BOOL, zext)

# Packing. The first component is the lowest.


def joined(*parts: Term) -> Term:
    width = sum(part.width for part in parts)
    return reduce(Term.__or__, (zext(p, width) << i * p.width for i, p in enumerate(parts)))


def field(width: int, index: int, a: Term) -> Term:
    return fields(a, width)[index]


def norm_scale(signed: bool, width: int) -> Term:
    return real(2 ** (width - signed) - 1, 32)


def pack_norm(signed: bool, width: int, *parts: Term) -> Term:
    scaled = (fmul(clamp(part, -signed, 1), norm_scale(signed, width)) for part in parts)
    return joined(*(zext(convert("float_to_signed", round_to_integral(x, "nearest_even"), 32),
                         width) for x in scaled))


def unpack_norm(signed: bool, width: int, a: Term) -> Sequence[Term]:
    to_float = "float_from_signed" if signed else "float_from_unsigned"
    parts = [fdiv(convert(to_float, x, 32), norm_scale(signed, width)) for x in fields(a, width)]
    return [fmax(x, real(-1, 32)) for x in parts] if signed else parts


for whole, n, width in ((32, 2, 16), (32, 4, 8), (64, 2, 32), (64, 4, 16)):
    shape = f"{whole}_{n}x{width}"
    opcode(f"pack_{shape}", UINT(whole)[1], [UINT(width)[n]], joined)
    opcode(f"unpack_{shape}", UINT(width)[n], [UINT(whole)[1]], partial(fields, width=width))
    if shape != "64_4x16":
        opcode(f"pack_{shape}_split", UINT(whole), [UINT(width)] * n, joined)
    if n == 2:
        for index, letter in enumerate("xy"):
            opcode(f"unpack_{shape}_split_{letter}", UINT(width), [UINT(whole)],
                   partial(field, width, index))
for n, width in ((2, 16), (4, 8)):
    for name, signed in (("snorm", True), ("unorm", False)):
        opcode(f"pack_{name}_{n}x{width}", U32[1], [F32[n]], partial(pack_norm, signed, width))
        opcode(f"unpack_{name}_{n}x{width}", F32[n], [U32[1]], partial(unpack_norm, signed, width))
opcode("pack_half_2x16", U32[1], [F32[2]], lambda x, y: joined(to_half(x), to_half(y)))
opcode("pack_half_2x16_split", U32, [F32] * 2, lambda x, y: joined(to_half(x), to_half(y)))
opcode("unpack_half_2x16", F32[2], [U32[1]], lambda a: [from_half(x) for x in fields(a, 16)])
opcode("unpack_half_2x16_split_x", F32, [U32], lambda a: from_half(field(16, 0, a)))
opcode("unpack_half_2x16_split_y", F32, [U32], lambda a: from_half(field(16, 1, a)))
