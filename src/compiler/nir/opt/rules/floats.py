"""Float arithmetic. In canonical form a negation sits outside a product.

An inexact rule gives a result at least as near the real value as Vulkan asks of what it replaces.
"""

from compiler.nir.opt.rules.language import Phase, RuleList

RULES = RuleList(Phase.MAIN)
rule, inexact = RULES.exact, RULES.inexact


def unflushed(search: str, replace: str, where: str = "") -> None:
    rule(search, replace, where, unflushed=True)


def ordered(a: str, b: str) -> str:
    """a <= b, with -0 below +0."""
    return f"fmax({a}, {b}) == {b} and feq({a}, {a}) and feq({b}, {b})"


def moderate(constant: str) -> str:
    """Far from overflow and underflow at 32 bits."""
    return (f"flt(f2f64(fabs({constant})), 1e20) and flt(1e-20, f2f64(fabs({constant})))"
            f" and flt(1e-4, fabs({constant})) | (bits(a) != 16)")


def sum_is_exact(x: str, y: str) -> str:
    total = f"fadd({x}, {y})"
    return f"feq(fsub({total}, {x}), {y}) and feq(fsub({total}, {y}), {x})"


# Signs.
unflushed("fneg(fneg(a))", "a")
rule("fabs(fneg(a))", "fabs(a)")
rule("fabs(fabs(a))", "fabs(a)")
unflushed("fabs(a)", "a", "ige(low(a), 0)")
inexact("fsign(a)", "bcsel(fneu(a, 0.0), a & (1 << (bits(a) - 1)) | 1.0, a)")

# Sums.
rule("fsub(a, b)", "fadd(a, fneg(b))")
unflushed("fadd(a, -0.0)", "a")
inexact("fadd(a, 0.0)", "a")
inexact("fadd(a, fneg(a))", "0.0")
inexact("fadd(fadd(a, b), fneg(a))", "b")
inexact("fadd(fadd(fneg(a), b), a)", "b")
inexact("fadd(fneg(fadd(a, b)), a)", "fneg(b)")
inexact("fadd(fadd(a, J), K)", "fadd(a, fadd(J, K))", sum_is_exact("J", "K"))
inexact("fadd(fneg(fadd(a, J)), K)", "fadd(fneg(a), fsub(K, J))", sum_is_exact("K", "fneg(J)"))
inexact("fadd(once(fmul(a, b)), once(fmul(a, c)))", "fmul(a, fadd(b, c))")
inexact("fadd(once(fmul(once(fmul(a, K)), b)), once(fmul(c, K)))", "fmul(fadd(fmul(a, b), c), K)")
inexact("fadd(once(fmul(a, b)), once(fneg(once(fmul(a, c)))))", "fmul(a, fsub(b, c))")

# Products.
unflushed("fmul(a, 1.0)", "a")
rule("fmul(a, -1.0)", "fneg(a)")
inexact("fmul(a, 0.0)", "0.0")
inexact("fmul(a, -0.0)", "0.0")
rule("fmul(fneg(a), fneg(b))", "fmul(a, b)")
rule("fmul(fneg(a), K)", "fmul(a, fneg(K))")
rule("fmul(fneg(a), b)", "fneg(fmul(a, b))")
rule("fneg(once(fmul(a, K)))", "fmul(a, fneg(K))")
rule("fmul(fabs(a), fabs(a))", "fmul(a, a)")
inexact("fmul(fmul(a, J), K)", "fmul(a, fmul(J, K))", moderate("fmul(J, K)"))
inexact("fmul(once(fmul(once(fmul(a, J)), b)), K)", "fmul(fmul(a, fmul(J, K)), b)",
        moderate("fmul(J, K)"))
inexact("fmul(once(fmul(a, J)), once(fmul(b, K)))", "fmul(fmul(a, b), fmul(J, K))",
        moderate("fmul(J, K)"))
inexact("fmul(fmul(a, frcp(b)), b)", "a")
inexact("fmul(fmul(a, b), frcp(b))", "a")
inexact("fmul(a, frcp(a))", "1.0")
rule("ffma(a, 1.0, b)", "fadd(a, b)")
rule("ffma(a, -1.0, b)", "fsub(b, a)")
rule("ffma(fneg(a), fneg(b), c)", "ffma(a, b, c)")
inexact("ffma(a, 0.0, b)", "b")
inexact("ffma(a, b, 0.0)", "fmul(a, b)")
inexact("ffma(J, K, a)", "fadd(a, fmul(J, K))")

# Interpolation.
inexact("flrp(a, a, t)", "a")
inexact("flrp(a, b, b2f32(c))", "bcsel(c, b, a)")
inexact("flrp(0.0, b, t)", "fmul(b, t)")
inexact("flrp(a, fmul(x, y), t)", "ffma(t, ffma(x, y, fneg(a)), a)")
inexact("flrp(J, K, t)", "ffma(t, fsub(K, J), J)", sum_is_exact("K", "fneg(J)"))

# Roots and powers.
inexact("frcp(frcp(a))", "a")
inexact("frcp(fsqrt(a))", "frsq(a)")
inexact("frcp(frsq(a))", "fsqrt(a)")
inexact("fmul(fsqrt(a), fsqrt(a))", "a", "ige(low(a), 0)")
inexact("fsqrt(fmul(a, a))", "fabs(a)")
inexact("fexp2(flog2(a))", "a")
inexact("flog2(fexp2(a))", "a")
inexact("fexp2(fneg(flog2(a)))", "frcp(a)")
for exponent, power in ((0.5, "fsqrt(a)"), (-0.5, "frsq(a)"), (2.0, "fmul(a, a)"),
                        (3.0, "fmul(fmul(a, a), a)"), (4.0, "fmul(fmul(a, a), fmul(a, a))"),
                        (5.0, "fmul(fmul(fmul(a, a), fmul(a, a)), a)"),
                        (8.0, "fmul(fmul(fmul(a, a), fmul(a, a)), fmul(fmul(a, a), fmul(a, a)))")):
    inexact(f"fexp2(fmul(flog2(a), {exponent}))", power)
rule("fpow(a, b)", "fexp2(fmul(flog2(a), b))")

# Minima, maxima and saturation.
rule("fmin(fmax(a, 0.0), 1.0)", "fsat(a)")
inexact("fmax(fmin(a, 1.0), 0.0)", "fsat(a)")
rule("fsat(fsat(a))", "fsat(a)")
rule("fsat(fmax(a, K))", "fsat(a)", "fge(0.0, K)")
for this, other in (("fmin", "fmax"), ("fmax", "fmin")):
    unflushed(f"{this}(a, a)", "a")
    rule(f"{this}({this}(a, b), b)", f"{this}(a, b)")
    rule(f"{this}({this}(a, J), K)", f"{this}(a, {this}(J, K))")
    rule(f"{this}(once(fneg(a)), once(fneg(b)))", f"fneg({other}(a, b))")
rule("fmax(a, fneg(a))", "fabs(a)")
unflushed("fmax(a, K)", "a", f"number(a) and {ordered('K', 'low(a)')}")
unflushed("fmin(a, K)", "a", f"number(a) and {ordered('high(a)', 'K')}")
unflushed("fmax(a, K)", "K", ordered("high(a)", "K"))
unflushed("fmin(a, K)", "K", ordered("K", "low(a)"))
unflushed("fsat(a)", "a", "number(a) and ige(low(a), 0) and fge(1.0, high(a))")
rule("fsat(a)", "0.0", "fge(0.0, high(a))")
# Saturation is free on most hardware.
rule("fmax(a, 0.0)", "fsat(a)", "fge(1.0, high(a))")
rule("fmin(a, 1.0)", "fsat(a)", "number(a) and ige(low(a), 0)")

# Rounding.
for name in ("ffloor", "fceil", "ftrunc", "fround_even"):
    rule(f"{name}(a)", "a", "whole(a)")
rule("fadd(a, fneg(once(ffloor(a))))", "ffract(a)")
inexact("ffract(a)", "0.0", "whole(a)")
