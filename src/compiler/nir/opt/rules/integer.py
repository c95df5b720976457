"""Integer arithmetic and bit operations. In canonical form constants move outwards and merge."""

from compiler.nir.opt.rules.language import Phase, RuleList

RULES = RuleList(Phase.MAIN)
rule = RULES.exact

POWER_OF_TWO = "bit_count(K) == 1"
COUNT = "(bits(a) - 1)"

# Sums.
rule("a - b", "a + -b")
rule("iadd3(a, b, c)", "a + b + c")
rule("a + 0", "a")
rule("a + -a", "0")
rule("-(-a)", "a")
rule("(a + b) + -a", "b")
rule("(-a + b) + a", "b")
rule("-(a + b) + a", "-b")
rule("(a + b) + -(a + c)", "b + -c")
rule("(a + J) + K", "a + (J + K)")
rule("-(a + K)", "-a + -K")
rule("-once(a + -b)", "b + -a")
rule("once(a + K) + b", "(a + b) + K")
rule("~a + 1", "-a")
rule("iabs(iabs(a))", "iabs(a)")
rule("iabs(-a)", "iabs(a)")
rule("iabs(a)", "a", "ige(most(a), 0)")
for name in ("iadd_sat", "uadd_sat", "isub_sat", "usub_sat"):
    rule(f"{name}(a, 0)", "a")

# Products.
rule("a * 0", "0")
rule("a * 1", "a")
rule("a * -1", "-a")
rule("(a * J) * K", "a * (J * K)")
rule("(a << J) * K", "a * (K << J)")
rule("(a * J) << K", "a * (J << K)")
rule("-a * K", "a * -K")
rule("a * K", "a << find_lsb(K)", POWER_OF_TWO)
rule("a * K", "-(a << find_lsb(K))", "bit_count(-K) == 1")
rule("once(a + J) * K", "a * K + J * K")
rule("once(a + J) << K", "(a << K) + (J << K)")
rule("once(a * b) + once(a * c)", "a * (b + c)")
rule("once(a << K) + once(b << K)", "(a + b) << K")
rule("once(a * K) + a", "a * (K + 1)")
for name in ("umul_high", "imul_high"):
    rule(f"{name}(a, 0)", "0")
rule("umul_high(a, 1)", "0")

# Division by powers of two; other constants are the business of lower_division.cpp.
for name in ("udiv", "idiv"):
    rule(f"{name}(a, 1)", "a")
    rule(f"{name}(a, a)", "1")
for name in ("udiv", "idiv", "umod", "imod", "irem"):
    rule(f"{name}(0, a)", "0")
rule("idiv(a, -1)", "-a")
rule("irem(a, 1)", "0")
rule("udiv(a, K)", "a >> find_lsb(K)", POWER_OF_TWO)
rule("umod(a, K)", "a & (K - 1)", POWER_OF_TWO)
rule("imod(a, K)", "a & (K - 1)", f"{POWER_OF_TWO} and ilt(0, K)")
rule("udiv(a, K)", "0", "ult(most(a), K)")
rule("umod(a, K)", "a", "ult(most(a), K)")
for signed, unsigned in (("idiv", "udiv"), ("irem", "umod"), ("imod", "umod")):
    rule(f"{signed}(a, b)", f"{unsigned}(a, b)", "ige(most(b), 0) and ige(most(a), 0)")

# Minima and maxima.
for sign in "iu":
    smaller, larger = f"{sign}min", f"{sign}max"
    for this, other in ((smaller, larger), (larger, smaller)):
        rule(f"{this}(a, a)", "a")
        rule(f"{this}({this}(a, b), b)", f"{this}(a, b)")
        rule(f"{this}({other}(a, b), b)", "b")
        rule(f"{this}({this}(a, J), K)", f"{this}(a, {this}(J, K))")
        rule(f"{this}({other}({this}(a, K), J), K)", f"{this}({other}(a, J), K)")
rule("umin(a, 0)", "0")
rule("umax(a, 0)", "a")
rule("umin(a, K)", "a", "uge(K, most(a))")
rule("umax(a, K)", "K", "uge(K, most(a))")
rule("imax(a, K)", "a", "ige(0, K) and ige(most(a), 0)")
rule("imin(a, K)", "a", "ige(most(a), 0) and ige(K, most(a))")
rule("imax(a, -a)", "iabs(a)")

# Bitwise logic, on booleans too.
rule("~(~a)", "a")
rule("a & a", "a")
rule("a | a", "a")
rule("a ^ a", "0")
rule("a & 0", "0")
rule("a & -1", "a")
rule("a | 0", "a")
rule("a | -1", "-1")
rule("a ^ 0", "a")
rule("a ^ -1", "~a")
rule("a & ~a", "0")
rule("a | ~a", "-1")
rule("(a ^ b) ^ b", "a")
rule("~a ^ ~b", "a ^ b")
for this, other in (("&", "|"), ("|", "&")):
    rule(f"(a {this} b) {this} b", f"a {this} b")
    rule(f"(a {other} b) {this} b", "b")
    rule(f"(~a {other} b) {this} a", f"a {this} b")
    rule(f"(a {other} b) {this} ~a", f"~a {this} b")
    rule(f"once(~a) {this} once(~b)", f"~(a {other} b)")
    rule(f"once(a {other} b) {this} once(a {other} c)", f"a {other} (b {this} c)")
for operator in "&|^":
    rule(f"(a {operator} J) {operator} K", f"a {operator} (J {operator} K)")
    for shift in ("<<", ">>"):
        rule(f"once(a {shift} n) {operator} once(b {shift} n)", f"(a {operator} b) {shift} n")
rule("a & K", "a", "(ones(a) & ~K) == 0")
rule("a & K", "0", "(ones(a) & K) == 0")
rule("(a | b) & K", "a & K", "(ones(b) & K) == 0")
rule("(a + J) & K", "a & K", "(K & (K + 1)) == 0 and (J & K) == 0")
for operator in "+*":
    rule(f"once((a & J) {operator} b) & K", f"(a {operator} b) & K",
         "(K & (K + 1)) == 0 and (J & K) == K")

# Shifts.
for name in ("ishl", "ishr", "ushr"):
    rule(f"{name}(0, n)", "0")
    rule(f"{name}(a, K)", "a", f"(K & {COUNT}) == 0")
    rule(f"{name}(a, K)", f"{name}(a, K & {COUNT})", "uge(K, bits(a))")
    rule(f"{name}(a, n & K)", f"{name}(a, n)", f"(K & {COUNT}) == {COUNT}")
    rule(f"{name}({name}(a, J), K)", f"{name}(a, J + K)",
         f"ult((J & {COUNT}) + (K & {COUNT}), bits(a))")
rule("ishr(a, n)", "a >> n", "ige(most(a), 0)")
rule("a >> K", "0", "(most(a) >> K) == 0")
rule("a << K", "0", "(ones(a) << K) == 0")
rule("(a << K) >> K", "a & (-1 >> K)")
rule("(a >> K) << K", "a & (-1 << K)")
rule("ishr(a, K) << K", "a & (-1 << K)")
rule("(a >> J) << K", "a << (K - J)", "ult(J, K) and ult(K, bits(a)) and (ones(a) << -J) == 0")
rule("(a << J) >> K", "a << (J - K)", "ult(K, J) and ult(J, bits(a)) and (ones(a) >> -J) == 0")
rule("(a << J) >> K", "a >> (K - J)", "ult(J, K) and ult(K, bits(a)) and (ones(a) >> -J) == 0")
rule("once(a & J) >> K", "a >> K", "(~J >> K) == 0")
rule("once(a & J) << K", "a << K", "(~J << K) == 0")
rule("once(once(a << J) & M) << K", "(a << (J + K)) & (M << K)",
     "ult(J, bits(a)) and ult(K, bits(a) - J)")
rule("once(once(a >> K) & M) << K", "a & (M << K)")
rule("ishr(a, J) & K", "(a >> J) & K", "(K & ~(-1 >> J)) == 0")
rule("(a << J) | (a >> K)", "urol(a, J)", "(J + K) == bits(a)")

# Bit fields of constant shape become shifts and masks, which combine with their neighbours.
for name in ("ubitfield_extract", "ibitfield_extract"):
    rule(f"{name}(a, n, 0)", "0")
rule("ubitfield_extract(a, n, K)", "(a >> n) & (-1 >> -K)", "K != 0")
rule("ibitfield_extract(a, N, K)", "ishr(a << -(N + K), -K)", "K != 0")
rule("bitfield_insert(a, b, n, 0)", "a")
rule("bitfield_insert(a, b, N, K)", "(a & ~((-1 >> -K) << N)) | ((b << N) & ((-1 >> -K) << N))",
     "K != 0")
