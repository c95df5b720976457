// Shaders are built from patterns, in which a `$` and a letter stand for a random part:
//   $u $i $f $b $v  a uint, int, float, bool or uvec4 expression
//   $U $F $B $V     a variable that may be assigned
//   $k a constant, $n a small count, $A an array element, $S a block, $L a loop body, $c its
//   counter
// Floats only ever hold small integers, so that no rounding or fusing can change them.
#include "check/generator.h"

#include <span>
#include <string_view>

#include <fmt/core.h>

#include "check/random.h"

namespace caprock::check {
namespace {

using Patterns = std::span<const std::string_view>;

// clang-format off
constexpr std::string_view kUints[] = {
    "($u + $u)", "($u + $k)", "($u - $u)", "($u * $u)", "($u * $k)", "($u & $u)", "($u & $k)",
    "($u | $u)", "($u ^ $u)", "~$u", "($u << ($u & 31u))", "($u >> ($u & 31u))", "($u << $nu)",
    "($u >> $nu)", "($u / ($u | 1u))", "($u % ($u | 1u))", "($u / ($k | 1u))", "($u % ($k | 1u))",
    "min($u, $u)", "max($u, $k)", "($b ? $u : $u)", "($b ? $k : $u)", "uint($b)", "uint($i)",
    "uint($i)", "uint(int($f))", "uint(bitCount($u))", "uint(findLSB($u))", "uint(findMSB($u))",
    "bitfieldReverse($u)", "bitfieldExtract($u, $n, $n)", "bitfieldInsert($u, $u, $n, $n)",
    "bitfieldExtract($u, int($u & 15u), int($u % 17u))", "high($u, $u)", "$v.y", "$v[$u & 3u]",
    "$A", "src[$u & 63u]", "src[id]", "mine[id]", "uniforms.words[$u & 3u].z", "uniforms.words[2].x",
    "table[$u % 5u]", "(($u >> 8u) & 255u)", "($u & 65535u)", "packHalf2x16(vec2($f, $f) + 512.0)",
};
constexpr std::string_view kWideUints[] = {
    "uint(uint16_t($u) * uint16_t($u))", "uint(uint8_t($u) + uint8_t($u))", "uint(int(int8_t($u)))",
    "uint(int16_t($u) >> int16_t($n))", "uint(uint16_t($u) / (uint16_t($u) | 1us))",
    "uint((uint64_t($u) * uint64_t($u)) >> $nul)", "uint((pack64(uvec2($u, $u)) + uint64_t($i)) >> 32ul)",
    "uint(pack64(uvec2($u, $u)) >> uint64_t($u & 63u))", "uint(int64_t($i) * 5l < int64_t($u))",
    "uint(min(int16_t($u), int16_t($u)))", "uint(pack64(uvec2($u, $u)) % uint64_t($u | 1u))",
};
constexpr std::string_view kInts[] = {
    "int($u)", "int($u)", "(-$i)", "abs($i)", "($i >> $n)", "($i >> int($u & 31u))", "min($i, $i)",
    "clamp($i, -$n, $n)", "sign($i)", "($i / int(($u & 255u) + 2u))", "($i / -($n + 2))",
    "findMSB($i)", "bitfieldExtract($i, $n, $n)", "($b ? $i : -$i)",
};
constexpr std::string_view kFloats[] = {
    "float($u & 127u)", "float($i >> 25)", "float($b)", "(-$f)", "abs($f)", "min($f, $f)",
    "max($f, $n.0)", "clamp($f, 0.0, 1.0)", "floor(($f + $f) * 0.5)", "trunc(($f * $f + $f) / 256.0)",
    "ceil(($f - $f) * 0.25)", "($b ? $f : $f)", "sign($f)", "step($f, $f)", "(fract($f * 0.25) * 4.0)",
};
constexpr std::string_view kBools[] = {
    "($u < $u)", "($u >= $k)", "($u == $u)", "(($u & $k) != 0u)", "(($u & 3u) == 0u)", "($i < $i)",
    "($i >= 0)", "($i == 0)", "($f < $f)", "($f >= 0.0)", "($f != $f)", "!$b", "($b && $b)",
    "($b || $b)", "($b != $b)", "($b ? $b : $b)", "any(lessThan($v, $v))", "(id < $nu)",
    "(uniforms.words[1].y < $k)",
};
constexpr std::string_view kVectors[] = {
    "uvec4($u, $u, $u, $u)", "($v + $v)", "($v ^ $u)", "$v.wzxy", "$v.yyzx", "($b ? $v : $v)",
    "mix($v, $v, lessThan($v, $v))", "uniforms.words[$u & 3u]",
};
constexpr std::string_view kAssignments[] = {
    "$U = $u;", "$U = $u;", "$U += $u;", "$U ^= $u;", "$F = $f;", "$B = $b;", "$V = $v;",
    "$V.zx = $v.yw;", "$V[$u & 3u] = $u;", "$A = $u;", "$A += $u;", "mine[id] = $u;",
    "dst[id + 32u * ($u & 1u)] += $u;", "atomicAdd(dst[64u + ($u & 3u)], $u);",
    "atomicMax(dst[68], $u);", "{ uint t = u0; u0 = u1; u1 = t; }",
    "{ uint t = u2; u2 = u1; u1 = u0; u0 = t; }", "{ uint carry; $U = uaddCarry($u, $u, carry); $U += carry; }",
};
constexpr std::string_view kCompounds[] = {
    "if ($b) {$S}", "if ($b) {$S}", "if ($b) {$S} else {$S}", "if ($b) {$S} else {$S}",
    "for (uint $c = 0u, end = $u & 3u; $c < end; ++$c) {$L}",
    "for (uint $c = 0u; $c < 3u; ++$c) {$L}",
    "for (uint $c = 9u; $c != 0u; $c -= 3u, $U += $u) {$L}",
    "{ uint $c = $u & 7u; do {$L} while (($c >>= 1u) != 0u && $b); }",
    "{ uint $c = 0u; while (true) { if (++$c > 3u || $b) break;$L} }",
    "switch ($u & 3u) { case 0u: {$S} break; case 2u: {$S} case 1u: {$S} break; default: {$S} }",
    "switch ($u % 3u) { case 1u: if ($b) break; {$S} }",
};
constexpr std::string_view kLoopExits[] = {
    "if ($b) break;", "if ($b) continue;", "if ($b) {$S break; }", "if ($b) {$S continue; }",
};
constexpr std::string_view kConstants[] = {
    "0u", "1u", "2u", "3u", "7u", "16u", "255u", "256u", "1000u", "65535u", "65536u", "0x12345u",
    "0x7fffffffu", "0x80000000u", "0xffff8000u", "0xfffffff0u", "0xffffffffu",
};
// clang-format on

constexpr std::string_view kDeclarations = R"(layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { uint src[64]; };
layout(binding = 1) buffer Out { uint dst[72]; uvec4 results[32]; };
layout(binding = 2) uniform Uniforms { uvec4 words[4]; } uniforms;
const uint table[5] = uint[](3u, 0x80000001u, 77u, 65536u, 9u);
shared uint mine[32];
uint id;
uint high(uint a, uint b) { uint upper, lower; umulExtended(a, b, upper, lower); return upper; }
)";

class Generator {
 public:
  explicit Generator(const GeneratorOptions& options) : options_(options), random_(options.seed) {}

  std::string run() {
    text_ = "#version 450\n";
    if (options_.mixed_bit_sizes)
      text_ += "#extension GL_EXT_shader_explicit_arithmetic_types : require\n";
    text_ += kDeclarations;
    declare_variables();
    for (const unsigned count = random_.below(3); functions_ < count; ++functions_) {
      text_ += fmt::format("void function{}(inout uint result) {{", functions_);
      may_return_ = true;
      statements_left_ = random_.between(2, 8);
      expand("$Sresult += $u;\n}\n");
    }
    may_return_ = false;
    write_main();
    return std::move(text_);
  }

 private:
  void declare_variables() {
    // Now and then, more than any register file holds.
    uints_ = random_.one_in(6) ? random_.between(30, 140) : random_.between(3, 8);
    array_length_ = random_.one_in(3) ? random_.between(17, 40) : random_.between(2, 6);
    for (unsigned i = 0; i < uints_; ++i) text_ += fmt::format("uint u{};\n", i);
    text_ +=
        fmt::format("float f0, f1;\nbool b0, b1;\nuvec4 v0, v1;\nuint array[{}];\n", array_length_);
  }

  void write_main() {
    text_ += "void main() {\nid = gl_LocalInvocationIndex;\nmine[id] = src[63u - id];\n";
    for (unsigned i = 0; i < uints_; ++i) {
      text_ += fmt::format("u{} = ", i);
      expand(random_.one_in(5) ? "$k;\n" : "src[(id + $nu) & 63u] * 0x9e3779b1u + id * $k;\n");
    }
    text_ += fmt::format(
        "f0 = float(id); f1 = -3.0; b0 = (id & 2u) != 0u; b1 = false;\n"
        "v0 = uvec4(id, u0, 5u, u1); v1 = uniforms.words[0];\n"
        "for (uint i = 0u; i < {}u; ++i) array[i] = i ^ id;",
        array_length_);
    for (unsigned parts = random_.between(1, 3); parts; --parts) {
      statements_left_ = random_.between(3, 20);
      expand("$S");
      if (random_.one_in(3)) expand("barrier(); $U += mine[(id + $nu) & 31u]; barrier();");
    }
    text_ += "\nuint sum = mine[id];\n";
    for (unsigned i = 0; i < uints_; ++i) text_ += fmt::format("sum = sum * 31u + u{};\n", i);
    text_ += fmt::format(
        "for (uint i = 0u; i < {}u; ++i) sum = sum * 5u + array[i];\n"
        "results[id] = v0 * 3u + v1 + uvec4(sum, int(f0), int(f1), uint(b0) + 2u * "
        "uint(b1));\n}}\n",
        array_length_);
  }

  void pick(Patterns patterns) { expand(patterns[random_.below(patterns.size())]); }
  void variable(char kind, unsigned count) {
    text_ += fmt::format("{}{}", kind, random_.below(count));
  }

  void expression(Patterns patterns, std::string_view leaf) {
    constexpr unsigned kMaxDepth = 3;
    if (random_.below(kMaxDepth + 1) <= expression_depth_) return expand(leaf);
    ++expression_depth_;
    pick(patterns);
    --expression_depth_;
  }

  void uint_expression() {
    if (loops_ && random_.one_in(8))
      text_ += fmt::format("c{}", random_.below(loops_));
    else
      expression(options_.mixed_bit_sizes && random_.one_in(4) ? Patterns(kWideUints) : kUints,
                 "$U");
  }

  void statement() {
    constexpr unsigned kMaxNesting = 5;
    const bool nests = statements_left_ > 0 && nesting_ < kMaxNesting;
    if (nests && random_.one_in(3))
      pick(kCompounds);
    else if (nests && loops_ && random_.one_in(4))
      pick(kLoopExits);
    else if (may_return_ && random_.one_in(8))
      expand("if ($b) { result ^= $u; return; }");
    else if (functions_ && loops_ < 2 && random_.one_in(10))
      expand(fmt::format("function{}($U);", random_.below(functions_)));
    else
      pick(kAssignments);
  }

  void block() {
    ++nesting_;
    for (unsigned count = nesting_ == 1 ? statements_left_ : random_.between(1, 3); count;
         --count) {
      --statements_left_;
      text_ += '\n';
      statement();
    }
    text_ += '\n';
    --nesting_;
  }

  void part(char kind) {
    switch (kind) {
      case 'u': return uint_expression();
      case 'i': return expression(kInts, "int($U)");
      case 'f': return expression(kFloats, "$F");
      case 'b': return expression(kBools, random_.one_in(3) ? "$B" : "($U < $U)");
      case 'v': return expression(kVectors, "$V");
      case 'U': return variable('u', uints_);
      case 'F': return variable('f', 2);
      case 'B': return variable('b', 2);
      case 'V': return variable('v', 2);
      case 'k': return pick(kConstants);
      case 'n': text_ += fmt::format("{}", random_.below(16)); return;
      case 'c': text_ += fmt::format("c{}", loops_); return;
      case 'A':
        return expand(
            fmt::format("array[{} % {}u]", random_.one_in(3) ? "$k" : "$u", array_length_));
      case 'L':
        ++loops_;
        block();
        --loops_;
        return;
      default: return block();
    }
  }

  void expand(std::string_view pattern) {
    for (size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] == '$')
        part(pattern[++i]);
      else
        text_ += pattern[i];
    }
  }

  GeneratorOptions options_;
  Random random_;
  std::string text_;
  unsigned uints_ = 0;
  unsigned array_length_ = 0;
  unsigned functions_ = 0;
  bool may_return_ = false;
  int statements_left_ = 0;
  unsigned nesting_ = 0;
  unsigned loops_ = 0;
  unsigned expression_depth_ = 0;
};

}  // namespace

std::string generate_shader(const GeneratorOptions& options) { return Generator(options).run(); }

}  // namespace caprock::check
