"""Expansions of opcodes that a target lacks. Of several choices, the first that it has wins."""

from compiler.nir.opt.rules.language import Phase, RuleList

RULES = RuleList(Phase.LOWER)
lower = RULES.lower

SIGN = "(1 << (bits(a) - 1))"
SATURATED = f"ishr(a, -1) ^ ~{SIGN}"

# Integer arithmetic.
lower("a - b", "a + -b")
lower("iadd3(a, b, c)", "a + b + c")
lower("imad(a, b, c)", "a * b + c")
lower("iabs(a)", "imax(a, -a)", wait=True)
lower("isign(a)", "imin(imax(a, -1), 1)")
lower("uadd_sat(a, b)", "umin(a, ~b) + b")
lower("usub_sat(a, b)", "umax(a, b) - b")
lower("iadd_sat(a, b)", f"bcsel(ilt((a ^ (a + b)) & (b ^ (a + b)), 0), {SATURATED}, a + b)")
lower("isub_sat(a, b)", f"bcsel(ilt((a ^ b) & (a ^ (a - b)), 0), {SATURATED}, a - b)")
lower("uadd_carry(a, b)", "bcsel(ult(a + b, a), 1, 0)")
lower("usub_borrow(a, b)", "bcsel(ult(a, b), 1, 0)")
for sign in "iu":
    widen = f"{sign}2{sign}32"
    for size in (8, 16):
        lower(f"{sign}mul_high(a@{size}, b)", f"u2u{size}(({widen}(a) * {widen}(b)) >> {size})")
    lower(f"{sign}mul_2x32_64(a, b)", f"pack_64_2x32_split(a * b, {sign}mul_high(a, b))")
lower("imul_32x16(a, b)", "a * ishr(b << 16, 16)")
lower("umul_32x16(a, b)", "a * (b & 0xffff)")
lower("imul24(a, b)", "ishr(a << 8, 8) * ishr(b << 8, 8)")
lower("umul24(a, b)", "(a & 0xffffff) * (b & 0xffffff)")
lower("umad24(a, b, c)", "umul24(a, b) + c")


def packed_products(width: int, first: str, second: str) -> list[str]:
    return [f"extract_{first}{width}(a, {i}) * extract_{second}{width}(b, {i})"
            for i in range(32 // width)]


for name, signs in (("sdot_4x8_iadd", "ii"), ("udot_4x8_uadd", "uu"), ("sudot_4x8_iadd", "iu")):
    lower(f"{name}(a, b, c)", " + ".join(["c"] + packed_products(8, *signs)))
    lower(f"{name}_sat(a, b, c)", f"{signs[0]}add_sat({name}(a, b, 0), c)")
for name, signs in (("sdot_2x16_iadd", "ii"), ("udot_2x16_uadd", "uu")):
    lower(f"{name}(a, b, c)", " + ".join(["c"] + packed_products(16, *signs)))
lower("udot_2x16_uadd_sat(a, b, c)",
      "uadd_sat(uadd_sat({}, {}), c)".format(*packed_products(16, "u", "u")))
# The sum of both products overflows only when it is 2^31.
lower("sdot_2x16_iadd_sat(a, b, c)",
      "bcsel(sdot_2x16_iadd(a, b, 0) == 0x80000000, isub_sat(iadd_sat(c, 0x7fffffff), -1),"
      " iadd_sat(sdot_2x16_iadd(a, b, 0), c))")

# Bits.
lower("urol(a, n)", "(a << n) | (a >> -n)")
lower("uror(a, n)", "urol(a, -n)")
lower("uclz(a)", "31 - ufind_msb(a)")
lower("ufind_msb(a@32)", "31 - uclz(a)", "bcsel(a == 0, -1, 31 - ufind_msb_rev(a))")
lower("ifind_msb(a)", "ufind_msb(a ^ ishr(a, 31))")
lower("find_lsb(a)", "ufind_msb(a & -a)")
for name, zero in (("ufind_msb", "a == 0"), ("ifind_msb", "(a ^ ishr(a, 31)) == 0")):
    lower(f"{name}_rev(a)", f"bcsel({zero}, -1, 31 - {name}(a))")
for size in (8, 16):
    for name in ("ufind_msb", "bit_count"):
        lower(f"{name}(a@{size})", f"{name}(u2u32(a))")
lower("ubitfield_extract(a, n, w)", "bcsel(w == 32, a, ubfe(a, n, w))", wait=True)
lower("ibitfield_extract(a, n, w)", "bcsel(w == 32, a, ibfe(a, n, w))", wait=True)
lower("bitfield_insert(a, b, n, w)", "bcsel(w == 32, b, bfi(bfm(w, n), b, a))",
      "bcsel(w == 32, b, bitfield_select(bfm(w, n), b << n, a))", wait=True)
lower("ubfe(a, n, w)", "(a >> n) & ((1 << w) - 1)")
lower("ibfe(a, n, w)", "bcsel((w & 31) == 0, 0, ishr(ishr(a, n) << -w, -w))")
lower("bfm(w, n)", "((1 << w) - 1) << n")
lower("bfi(m, a, b)", "bitfield_select(m, a << find_lsb(m), b)")
lower("bitfield_select(m, a, b)", "((a ^ b) & m) ^ b")
for size in (8, 16):
    start, mask = f"u2u32(n) * {size}", (1 << size) - 1
    lower(f"extract_u{size}(a, n)", f"(a >> {start}) & {mask}")
    lower(f"extract_i{size}(a, n)", f"ishr(a << -({start} + {size}), -{size})")
    lower(f"insert_u{size}(a, n)", f"(a & {mask}) << {start}")

# Comparisons and selections.
lower("fltu(a, b)", "~fge(a, b)")
lower("fgeu(a, b)", "~flt(a, b)")
lower("fneo(a, b)", "flt(a, b) | flt(b, a)")
lower("fequ(a, b)", "~fneo(a, b)")
lower("ford(a, b)", "feq(a, a) & feq(b, b)")
lower("funord(a, b)", "fneu(a, a) | fneu(b, b)")
lower("fisfinite(a)", "flt(fabs(a), 1e999)")
for name, comparison in (("slt", "flt"), ("sge", "fge"), ("seq", "feq"), ("sne", "fneu")):
    lower(f"{name}(a, b)", f"b2f32({comparison}(a, b))")
SELECTIONS = (("fcsel", "fneu(c@32, 0.0)"), ("fcsel_gt", "flt(0.0, c@32)"),
              ("fcsel_ge", "fge(c@32, 0.0)"), ("i32csel_gt", "ilt(0, c@32)"),
              ("i32csel_ge", "ige(c@32, 0)"))
for name, test in SELECTIONS:
    lower(f"{name}(c, a, b)", f"bcsel({test}, a, b)")

# Float arithmetic.
lower("fsub(a, b)", "fadd(a, fneg(b))")
for size in (16, 32):
    lower(f"fdiv(a@{size}, b)", "fmul(a, frcp(b))")
lower("fmod(a, b)", "fsub(a, fmul(b, ffloor(fdiv(a, b))))")
lower("frem(a, b)", "fsub(a, fmul(b, ftrunc(fdiv(a, b))))")
lower("flrp(a, b, t)", "fadd(fmul(a, fsub(1.0, t)), fmul(b, t))")
lower("fpow(a, b)", "fexp2(fmul(flog2(a), b))")
lower("fsat(a)", "fmin(fmax(a, 0.0), 1.0)")
lower("fsign(a)", f"bcsel(flt(0.0, fabs(a)), (a & {SIGN}) | 1.0, bcsel(feq(a, a), a & {SIGN}, 0))",
      wait=True)
lower("fceil(a)", "fneg(ffloor(fneg(a)))")
lower("ffloor(a)", "bcsel(flt(a, ftrunc(a)), fsub(ftrunc(a), 1.0), ftrunc(a))", wait=True)
FRACTION, HALF = "fabs(fsub(a, ftrunc(a)))", "fmul(ftrunc(a), 0.5)"
lower("fround_even(a)",
      f"bcsel(flt(0.5, {FRACTION}) | feq({FRACTION}, 0.5) & fneu(ftrunc({HALF}), {HALF}),"
      f" fadd(ftrunc(a), a & {SIGN} | 1.0), ftrunc(a))", wait=True)
lower("ffract(a)", "fsub(a, ffloor(a))")
lower("fquantize2f16(a)",
      f"bcsel(flt(fabs(a), {2.0 ** -14}), a & {SIGN},"
      " unpack_half_2x16_split_x(pack_half_2x16_split(a, 0.0)))")

for size, fraction, bias in ((16, 10, 15), (32, 23, 127), (64, 52, 1023)):
    # Three factors span the whole range. Those nearest 1 come first, so only the last can round.
    last = f"imin(imax(n, {1 - bias}), {bias})"
    rest = f"(imin(imax(n, {3 - 3 * bias}), {3 * bias}) - {last})"
    middle = f"imin(imax({rest}, {1 - bias}), {bias})"
    product = "a"
    for power in (f"{rest} - {middle}", middle, last):
        product = f"fmul({product}, u2u{size}({power} + {bias}) << {fraction})"
    lower(f"ldexp(a@{size}, n)", product, wait=True)

    exponent = f"((u2u32(a >> {fraction}) & {2 * bias + 1}) - {bias})"
    lower(f"ftrunc(a@{size})",
          f"bcsel(ilt({exponent}, 0), a & {SIGN},"
          f" a & (-1 << imax({fraction} - {exponent}, 0)))", wait=True)

    tiny = f"flt(fabs(a), {2.0 ** (1 - bias)})"
    normal = f"bcsel({tiny}, fmul(a, {2.0 ** fraction}), a)"
    sign_and_fraction = (1 << size - 1) | (1 << fraction) - 1
    lower(f"frexp_sig(a@{size})",
          f"bcsel(feq(a, 0.0), a & {SIGN}, ({normal} & {sign_and_fraction}) | 0.5)")
    lower(f"frexp_exp(a@{size})",
          f"bcsel(feq(a, 0.0), 0, (u2u32({normal} >> {fraction}) & {2 * bias + 1})"
          f" - bcsel({tiny}, {bias - 1 + fraction}, {bias - 1}))")

# Packing.
lower("pack_32_2x16_split(a, b)", "u2u32(a) | (u2u32(b) << 16)", wait=True)
lower("pack_32_4x8_split(a, b, c, d)",
      "u2u32(a) | (u2u32(b) << 8) | (u2u32(c) << 16) | (u2u32(d) << 24)")
lower("unpack_32_2x16_split_x(a)", "u2u16(a)", wait=True)
lower("unpack_32_2x16_split_y(a)", "u2u16(a >> 16)", wait=True)
lower("pack_half_2x16_split(a, b)", "pack_32_2x16_split(f2f16_rtne(a), f2f16_rtne(b))")
for letter in "xy":
    lower(f"unpack_half_2x16_split_{letter}(a)", f"f2f32(unpack_32_2x16_split_{letter}(a))")
