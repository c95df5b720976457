"""Conversions, packing, and booleans used as numbers."""

from compiler.nir.opt.rules.language import Phase, RuleList

RULES = RuleList(Phase.MAIN)
rule, inexact = RULES.exact, RULES.inexact

SIZES = (8, 16, 32, 64)

# Between integer widths. Narrowing is always u2u.
for to in SIZES:
    for name in (f"u2u{to}", f"i2i{to}"):
        rule(f"{name}(a@{to})", "a")
        rule(f"{name}(b2i32(c))", f"b2i{to}(c)")
    rule(f"i2i{to}(a)", f"u2u{to}(a)", f"ult({to}, bits(a))")
    for via in SIZES:
        kept = "" if via >= to else f"uge({via}, bits(a))"
        if via != to:
            rule(f"u2u{to}(u2u{via}(a))", f"u2u{to}(a)", kept)
        if via > to:
            rule(f"u2u{to}(i2i{via}(a))", f"i2i{to}(a)")
        elif via < to:
            rule(f"i2i{to}(i2i{via}(a))", f"i2i{to}(a)", kept)
            rule(f"i2i{to}(u2u{via}(a))", f"u2u{to}(a)", f"ult(bits(a), {via})")
for via in (8, 16):
    mask = (1 << via) - 1
    rule(f"u2u32(u2u{via}(a@32))", f"a & {mask}")
    rule(f"i2i32(u2u{via}(a@32))", f"ishr(a << {32 - via}, {32 - via})")
    rule(f"u2u{via}(a@32 & K)", f"u2u{via}(a)", f"(K & {mask}) == {mask}")
    rule(f"u2f32(u2u{via}(a@32))", f"u2f32(a & {mask})")
    rule(f"u2f32(u2u32(a@{via}))", "u2f32(a)")
    rule(f"i2f32(u2u32(a@{via}))", "u2f32(a)")
    rule(f"i2f32(i2i32(a@{via}))", "i2f32(a)")

# Between floats, and to and from integers.
for size in (16, 32, 64):
    rule(f"f2f{size}(a@{size})", "a", unflushed=True)
rule("f2f16(f2f32(a@16))", "a", unflushed=True)
rule("f2f32(f2f64(a@32))", "a", unflushed=True)
rule("f2i32(ftrunc(a))", "f2i32(a)")
rule("f2u32(ftrunc(a))", "f2u32(a)")
rule("f2u32(ffloor(a))", "f2u32(a)")
rule("f2i32(ffloor(a))", "f2i32(a)", "fge(low(a), 0.0)")
for to_int in ("f2i32", "f2u32"):
    rule(f"{to_int}(b2f32(c))", "b2i32(c)")
    for to_float in ("i2f32", "u2f32"):
        rule(f"{to_int}({to_float}(a@32))", "a", "uge(0x1000000, most(a))")
inexact("i2f32(f2i32(a@32))", "ftrunc(a)")
inexact("u2f32(f2u32(a@32))", "ftrunc(a)")

# Booleans as numbers.
rule("i2f32(b2i32(c))", "b2f32(c)")
rule("u2f32(b2i32(c))", "b2f32(c)")
rule("f2f16(b2f32(c))", "b2f16(c)")
rule("fmul(b2f32(c), b2f32(d))", "b2f32(c & d)")
rule("fmin(b2f32(c), b2f32(d))", "b2f32(c & d)")
rule("fmax(b2f32(c), b2f32(d))", "b2f32(c | d)")
rule("fsat(fadd(b2f32(c), b2f32(d)))", "b2f32(c | d)")
rule("fadd(fneg(b2f32(c)), 1.0)", "b2f32(~c)")
rule("b2i32(c) & b2i32(d)", "b2i32(c & d)")
rule("b2i32(c) * b2i32(d)", "b2i32(c & d)")
rule("b2i32(c) | b2i32(d)", "b2i32(c | d)")
rule("once(b2i32(c)) * a", "bcsel(c, a, 0)")
rule("once(b2i32(c)) << K", "bcsel(c, 1 << K, 0)")
inexact("fmul(once(b2f32(c)), a)", "bcsel(c, a, 0.0)")

# Halves of a wider value.
for whole, half in ((64, 32), (32, 16)):
    pack = f"pack_{whole}_2x{half}_split"
    low, high = f"un{pack}_x", f"un{pack}_y"
    rule(f"{low}({pack}(a, b))", "a")
    rule(f"{high}({pack}(a, b))", "b")
    rule(f"{pack}({low}(a), {high}(a))", "a")
    rule(f"u2u{half}({pack}(a, b))", "a")
    rule(f"{low}(u2u{whole}(a@{half}))", "a")
    rule(f"{high}(u2u{whole}(a@{half}))", "0")
rule("u2u32(a@64 >> 32)", "unpack_64_2x32_split_y(a)")
rule("u2u64(a@32) * u2u64(b@32)", "umul_2x32_64(a, b)")
rule("i2i64(a@32) * i2i64(b@32)", "imul_2x32_64(a, b)")
rule("u2u64(a@32) * K", "umul_2x32_64(a, u2u32(K))", "(K >> 32) == 0 and bit_count(K) != 1")
rule("unpack_half_2x16_split_x(a >> 16)", "unpack_half_2x16_split_y(a)")
rule("unpack_half_2x16_split_x(a & 0xffff)", "unpack_half_2x16_split_x(a)")
