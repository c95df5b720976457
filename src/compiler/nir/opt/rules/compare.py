"""Comparisons and selections."""

from compiler.nir.opt.rules.language import Phase, RuleList

RULES = RuleList(Phase.MAIN)
rule, inexact = RULES.exact, RULES.inexact

OPPOSITES = (("ieq", "ine"), ("ilt", "ige"), ("ult", "uge"), ("feq", "fneu"))

for one, other in OPPOSITES:
    rule(f"~once({one}(a, b))", f"{other}(a, b)")
    rule(f"~once({other}(a, b))", f"{one}(a, b)")
rule("~once(flt(a, b))", "fge(a, b)", "number(b) and number(a)")
rule("~once(fge(a, b))", "flt(a, b)", "number(b) and number(a)")

# Integers.
for name in ("ieq", "ige", "uge"):
    rule(f"{name}(a, a)", "True")
for name in ("ine", "ilt", "ult"):
    rule(f"{name}(a, a)", "False")
rule("a == True", "a")
rule("a == False", "~a")
rule("a != True", "~a")
rule("a != False", "a")
rule("a@1 != b", "a ^ b")
rule("a@1 == b", "~a ^ b")
for operator, never in (("==", "False"), ("!=", "True")):
    rule(f"once(a + J) {operator} K", f"a {operator} K - J")
    rule(f"once(a + -b) {operator} 0", f"a {operator} b")
    rule(f"once(a ^ b) {operator} 0", f"a {operator} b")
    rule(f"a + b {operator} a", f"b {operator} 0")
    rule(f"-a {operator} K", f"a {operator} -K")
    rule(f"iabs(a) {operator} 0", f"a {operator} 0")
    rule(f"a {operator} K", never, "(K & ~ones(a)) != 0")
for less, holds, fails in (("ult", "True", "False"), ("uge", "False", "True")):
    rule(f"{less}(a, 0)", fails)
    rule(f"{less}(a, K)", holds, "ult(most(a), K)")
    rule(f"{less}(K, a)", fails, "uge(K, most(a))")
for name, holds, fails in (("ilt", "True", "False"), ("ige", "False", "True")):
    rule(f"{name}(a, K)", fails, "ige(0, K) and ige(most(a), 0)")
    rule(f"{name}(a, K)", holds, "ige(most(a), 0) and ilt(most(a), K)")
    rule(f"{name}(K, a)", holds, "ilt(K, 0) and ige(most(a), 0)")
    rule(f"{name}(K, a)", fails, "ige(most(a), 0) and ige(K, most(a))")
rule("ult(0, a)", "a != 0")
rule("uge(0, a)", "a == 0")
rule("ult(a, 1)", "a == 0")
rule("uge(a, 1)", "a != 0")
rule("once(a@32 == 0) & once(b@32 == 0)", "(a | b) == 0")
rule("once(a@32 != 0) | once(b@32 != 0)", "(a | b) != 0")
for sign in "iu":
    rule(f"once({sign}lt(a, b)) | once(a == b)", f"{sign}ge(b, a)")
    rule(f"{sign}lt(a, J) & {sign}lt(a, K)", f"{sign}lt(a, {sign}min(J, K))")
    rule(f"{sign}ge(a, J) | {sign}ge(a, K)", f"{sign}ge(a, {sign}min(J, K))")
rule("once(ige(a, 0)) & once(ilt(a, K))", "ult(a, K)", "ige(K, 0)")
rule("once(ilt(a, 0)) | once(ige(a, K))", "uge(a, K)", "ige(K, 0)")

# Floats. No rule here assumes that NaN is absent: shaders test for it.
rule("flt(a, a)", "False")
rule("feq(a, a)", "True", "number(a)")
rule("fneu(a, a)", "False", "number(a)")
for name in ("flt", "fge", "feq", "fneu"):
    rule(f"{name}(fneg(a), fneg(b))", f"{name}(b, a)")
    rule(f"{name}(fneg(a), K)", f"{name}(fneg(K), a)")
for name in ("flt", "fge"):
    rule(f"{name}(K, fneg(a))", f"{name}(a, fneg(K))")
    inexact(f"{name}(once(fadd(a, b)), 0.0)", f"{name}(a, fneg(b))")
    inexact(f"{name}(0.0, once(fadd(a, b)))", f"{name}(fneg(b), a)")
for name in ("feq", "fneu"):
    rule(f"{name}(fabs(a), 0.0)", f"{name}(a, 0.0)")
    inexact(f"{name}(once(fadd(a, b)), 0.0)", f"{name}(a, fneg(b))")
rule("fge(0.0, fabs(a))", "feq(a, 0.0)")
rule("flt(0.0, fsat(a))", "flt(0.0, a)")
rule("flt(a, K)", "False", "fge(low(a), K)")
rule("flt(K, a)", "False", "fge(K, high(a))")
rule("fge(a, K)", "False", "flt(high(a), K)")
rule("fge(K, a)", "False", "flt(K, low(a))")
rule("flt(a, K)", "True", "number(a) and flt(high(a), K)")
rule("flt(K, a)", "True", "number(a) and flt(K, low(a))")
rule("fge(a, K)", "True", "number(a) and fge(low(a), K)")
rule("fge(K, a)", "True", "number(a) and fge(K, high(a))")
for name in ("flt", "fge"):
    inner, outer = ("fmin", "fmax") if name == "flt" else ("fmax", "fmin")
    rule(f"once({name}(a, c)) | once({name}(b, c))", f"{name}({inner}(a, b), c)")
    rule(f"once({name}(c, a)) | once({name}(c, b))", f"{name}(c, {outer}(a, b))")

# A comparison of two constants that a boolean chose is that boolean.
TWO_VALUED = {"i": (("bcsel(c, I, J)", "I", "J"), ("b2i32(c)", "1", "0")),
              "f": (("bcsel(c, I, J)", "I", "J"), ("b2f32(c)", "1.0", "0.0"))}
for name in ("ieq", "ine", "ilt", "ige", "ult", "uge", "feq", "fneu", "flt", "fge"):
    for choice, yes, no in TWO_VALUED["f" if name[0] == "f" else "i"]:
        rule(f"{name}({choice}, K)", f"bcsel(c, {name}({yes}, K), {name}({no}, K))")
        if name[1:3] in ("lt", "ge"):
            rule(f"{name}(K, {choice})", f"bcsel(c, {name}(K, {yes}), {name}(K, {no}))")

# Selections.
rule("bcsel(c, a, a)", "a")
rule("bcsel(~c, a, b)", "bcsel(c, b, a)")
rule("bcsel(c, bcsel(c, a, b), d)", "bcsel(c, a, d)")
rule("bcsel(c, a, bcsel(c, b, d))", "bcsel(c, a, d)")
rule("bcsel(c, True, a)", "c | a")
rule("bcsel(c, False, a)", "~c & a")
rule("bcsel(c, a, True)", "~c | a")
rule("bcsel(c, a, False)", "c & a")
rule("bcsel(c, c, a)", "c | a")
rule("bcsel(c, a, c)", "c & a")
rule("bcsel(c, once(bcsel(d, a, b)), b)", "bcsel(c & d, a, b)")
rule("bcsel(c, a, once(bcsel(d, a, b)))", "bcsel(c | d, a, b)")
rule("bcsel(a == b, a, b)", "b")
rule("bcsel(a != b, a, b)", "a")
for width in (16, 32):
    rule(f"bcsel(c, 1@{width}, 0)", f"b2i{width}(c)")
    rule(f"bcsel(c, 0@{width}, 1)", f"b2i{width}(~c)")
    rule(f"bcsel(c, 1.0@{width}, 0.0)", f"b2f{width}(c)")
    rule(f"bcsel(c, 0.0@{width}, 1.0)", f"b2f{width}(~c)")
for sign in "iu":
    rule(f"bcsel({sign}lt(a, b), a, b)", f"{sign}min(a, b)")
    rule(f"bcsel({sign}lt(a, b), b, a)", f"{sign}max(a, b)")
    rule(f"bcsel({sign}ge(a, b), a, b)", f"{sign}max(a, b)")
    rule(f"bcsel({sign}ge(a, b), b, a)", f"{sign}min(a, b)")
rule("bcsel(ilt(a, 0), -a, a)", "iabs(a)")
# These agree on NaN, because the operand chosen then is a number.
inexact("bcsel(flt(a, b), a, b)", "fmin(a, b)", "number(b)")
inexact("bcsel(flt(a, b), b, a)", "fmax(a, b)", "number(a)")
inexact("bcsel(fge(a, b), a, b)", "fmax(a, b)", "number(b)")
inexact("bcsel(fge(a, b), b, a)", "fmin(a, b)", "number(a)")
inexact("bcsel(flt(a, 0.0), fneg(a), a)", "fabs(a)")
for name in ("iadd", "imul", "iand", "ior", "ishl", "ushr", "fadd", "fmul"):
    rule(f"{name}(once(bcsel(c, I, J)), K)", f"bcsel(c, {name}(I, K), {name}(J, K))")
for name in ("iadd", "ior", "fadd", "fmul"):
    rule(f"bcsel(c, once({name}(a, b)), once({name}(a, d)))", f"{name}(a, bcsel(c, b, d))")
# Booleans as masks, which translators from Direct3D write.
rule("bcsel(c, -1, 0) & bcsel(d, -1, 0)", "bcsel(c & d, -1, 0)")
rule("bcsel(c, -1, 0) | bcsel(d, -1, 0)", "bcsel(c | d, -1, 0)")
rule("bcsel(c, -1, 0) & a", "bcsel(c, a, 0)")
for name in ("inot", "ineg", "fneg", "fsat", "frcp", "i2f32", "u2f32"):
    rule(f"{name}(once(bcsel(c, I, J)))", f"bcsel(c, {name}(I), {name}(J))")
