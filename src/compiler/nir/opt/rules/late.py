"""From the canonical form to the instructions that a target has."""

from compiler.nir.opt.rules.language import Phase, RuleList
from compiler.nir.opt.rules.lowering import SELECTIONS

RULES = RuleList(Phase.LATE)
rule, inexact = RULES.exact, RULES.inexact

# A negated or absolute source is free; a negated result is not.
rule("fneg(fneg(a))", "a", unflushed=True)
rule("fneg(once(fmul(a, b)))", "fmul(fneg(a), b)")
inexact("fneg(once(fadd(a, b)))", "fadd(fneg(a), fneg(b))")
inexact("fneg(once(ffma(a, b, c)))", "ffma(fneg(a), b, fneg(c))")
rule("fabs(once(fmul(a, b)))", "fmul(fabs(a), fabs(b))")
rule("fneg(once(fmin(a, b)))", "fmax(fneg(a), fneg(b))")
rule("fneg(once(fmax(a, b)))", "fmin(fneg(a), fneg(b))")
rule("fexp2(once(fmul(once(flog2(a)), b)))", "fpow(a, b)")

# Sums and products. Fused, a - a * t is as precise as a * (1 - t).
inexact("fmul(a, fadd(fneg(t), 1.0))", "ffma(fneg(a), t, a)")
inexact("fmul(a, once(fadd(t, 1.0)))", "ffma(a, t, a)")
inexact("fmul(a, once(fadd(t, -1.0)))", "ffma(a, t, fneg(a))")
rule("once(a * b) + c", "imad(a, b, c)")
rule("once(umul24(a, b)) + c", "umad24(a, b, c)")
rule("once(a + b) + c", "iadd3(a, b, c)")
rule("a + -b", "a - b")
rule("a * b", "umul_32x16(a, b)", "ult(most(b), 0x10000)")
rule("a * b", "imul_32x16(a, b)", "ult(most(b), 0x8000)")
rule("a * K", "imul_32x16(a, K)", "ult(K + 0x8000, 0x10000)")
rule("a * b", "umul24(a, b)", "ult(most(b), 0x1000000) and ult(most(a), 0x1000000)")
for name in ("sdot_4x8_iadd", "udot_4x8_uadd", "sudot_4x8_iadd"):
    rule(f"once({name}(a, b, 0)) + c", f"{name}(a, b, c)")

# Fields.
for size in (8, 16):
    mask, top = (1 << size) - 1, 32 - size
    for start in range(size, top, size):
        rule(f"(a@32 >> {start}) & {mask}", f"extract_u{size}(a, {start // size})")
    for start in range(0, top, size):
        rule(f"ishr(a@32 << {top - start}, {top})", f"extract_i{size}(a, {start // size})")
    # A conversion can read a field in place.
    for to_float in ("u2f32", "i2f32"):
        rule(f"{to_float}(once(a@32 & {mask}))", f"{to_float}(extract_u{size}(a, 0))")
        rule(f"{to_float}(once(a@32 >> {top}))", f"{to_float}(extract_u{size}(a, {top // size}))")
    rule(f"i2f32(once(ishr(a@32, {top})))", f"i2f32(extract_i{size}(a, {top // size}))")
rule("once(a >> N) & K", "ubfe(a, N, bit_count(K))", "(K & (K + 1)) == 0 and K != -1")
rule("ishr(once(a << J), K)", "ibfe(a, K - J, -K)", "ult(J, K) and ult(K, 32)")

# Comparisons merged with their use.
for name, comparison in (("slt", "flt"), ("sge", "fge"), ("seq", "feq"), ("sne", "fneu")):
    rule(f"b2f32(once({comparison}(a, b)))", f"{name}(a, b)")
for name, test in SELECTIONS:
    rule(f"bcsel(once({test}), a, b)", f"{name}(c, a, b)")
rule("bcsel(once(feq(c, 0.0)), a, b)", "fcsel(c, b, a)")
rule("bcsel(once(flt(c, 0.0)), a, b)", "fcsel_gt(fneg(c), a, b)")
rule("bcsel(once(fge(0.0, c)), a, b)", "fcsel_ge(fneg(c), a, b)")
rule("bcsel(once(ilt(c, 0)), a, b)", "i32csel_ge(c, b, a)")
