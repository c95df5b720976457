// vISA text through the finalizer and the simulator.

#include <bit>
#include <random>

#include <gtest/gtest.h>

#include "intel/visa/target.h"
#include "sim/executor.h"
#include "util/file.h"
#include "util/half.h"

namespace caprock::visa {
namespace {

using Words = std::vector<uint32_t>;

const Target& target_named(std::string_view name) {
  return **std::ranges::find(targets(), name, &Target::name);
}

// Buffer N is surface N.
void run(std::string_view target_name, std::string_view text, std::span<Words> buffers,
         uint32_t groups = 1, const char* options = "") {
  const Target& target = target_named(target_name);
  CompileContext context{.options = {.visa_options = options}};
  const Program program = target.compile_visa(text, context);
  sim::Resources resources;
  for (uint32_t i = 0; i < buffers.size(); ++i)
    resources.bind(
        {.id = {0, i},
         .buffer = {{reinterpret_cast<uint8_t*>(buffers[i].data()), 4 * buffers[i].size()}}});
  target.make_executor(program)->run_compute({{groups, 1, 1}}, resources, {});
}

uint32_t bits(float value) { return std::bit_cast<uint32_t>(value); }

TEST(VisaExecution, TheExampleAgreesWithAPlainMatrixMultiply) {
  std::mt19937 random(1);
  std::array<Words, 3> matrices{Words(256), Words(256), Words(128)};
  // Eighths from -8 to 8 are bfloat16 values; what is added to them must be rounded away.
  std::array<std::vector<float>, 3> exact;
  for (size_t m = 0; m < 3; ++m) {
    for (uint32_t& word : matrices[m]) {
      exact[m].push_back(static_cast<float>(static_cast<int>(random() % 129) - 64) / 8);
      word = bits(exact[m].back() * (m < 2 ? 0.9999F : 1));
    }
  }
  run("visa-dg2",
      read_file(std::string(std::getenv("CAPROCK_SOURCE_DIR")) + "/examples/matmul_bf16.visaasm"),
      matrices, 2);
  for (size_t i = 0; i < 128; ++i) {
    float sum = exact[2][i];
    for (size_t k = 0; k < 16; ++k)
      sum += exact[0][i / 8 * 16 + k] * exact[1][i / 64 * 128 + k * 8 + i % 8];
    EXPECT_EQ(std::bit_cast<float>(matrices[2][i]), sum) << i;
  }
}

struct Packing {
  std::string_view name;
  unsigned width;

  int value(uint32_t seed) const {
    const int span = std::min(1 << std::min(width, 8U), 200);
    return static_cast<int>(seed % span) - (name[0] == 'u' ? 0 : span / 2);
  }
  uint32_t encode(int number) const {
    if (name == "hf") return to_half(number);
    if (width >= 16) return bits(static_cast<float>(number)) >> (32 - width);
    return number & ((1 << width) - 1);
  }
};

void check_dpas(std::string_view target, unsigned columns, Packing a, Packing b,
                const char* options) {
  constexpr unsigned kRows = 4;
  const unsigned depth = 8 * 32 / std::max({a.width, b.width, 4U});
  const bool is_float = a.width >= 16;
  std::array<Words, 3> buffers{Words(128), Words(128), Words(128)};
  std::vector<int> sums(size_t{kRows} * columns);
  for (unsigned k = 0; k < depth; ++k) {
    for (unsigned i = 0; i < sums.size(); ++i) {
      const unsigned place = i / columns * depth + k;
      const int left = a.value(place * 37 + 11);
      const int right = b.value(k * 53 + i % columns * 29);
      buffers[0][place * a.width / 32] |= a.encode(left) << (place * a.width % 32);
      buffers[1][k * b.width / 32 * columns + i % columns] |= b.encode(right) << (k * b.width % 32);
      sums[i] += left * right;
    }
  }
  std::string text =
      fmt::format(".kernel k\n.decl C v_type=G type={} num_elts=128\n", is_float ? "f" : "d");
  text += ".decl A v_type=G type=d num_elts=128\n.decl B v_type=G type=d num_elts=128\n";
  for (unsigned i = 0; i < 8; ++i)
    text += fmt::format("lsc_load.ugm (M1_NM, 1) {}.{}:d32x32t bti({})[OFFSET{}]:a32\n",
                        "AB"[i / 4], i % 4 * 128, i / 4, i % 4);
  text += fmt::format("dpas.{}.{}.8.{} (M1, {}) C.0 %null.0 B.0 A(0,0)\n", b.name, a.name, kRows,
                      columns);
  text += fmt::format("lsc_store.ugm (M1_NM, 1) bti(2)[OFFSET0]:a32 C:d32x{}t\nret (M1, 1)\n",
                      sums.size());
  for (unsigned i = 0; i < 4; ++i)
    text.insert(10, fmt::format(".decl OFFSET{0} v_type=G type=ud num_elts=1\nmov (M1_NM, 1) "
                                "OFFSET{0}(0,0)<1> {1}:ud\n",
                                i, 128 * i));
  run(target, text, buffers, 1, options);
  for (size_t i = 0; i < sums.size(); ++i)
    ASSERT_EQ(buffers[2][i], is_float ? bits(static_cast<float>(sums[i])) : sums[i])
        << target << ' ' << a.name << ' ' << b.name << ' ' << i;
}

TEST(VisaExecution, DpasMultipliesEachPrecision) {
  const std::pair<Packing, Packing> packings[] = {
      {{"s8", 8}, {"s8", 8}}, {{"u8", 8}, {"s8", 8}},   {{"s4", 4}, {"u8", 8}},
      {{"u4", 4}, {"s2", 2}}, {{"hf", 16}, {"hf", 16}}, {{"bf", 16}, {"bf", 16}}};
  for (const auto& [a, b] : packings) {
    check_dpas("visa-dg2", 8, a, b, "");
    check_dpas("visa-pvc", 16, a, b, "");
  }
  check_dpas("visa-pvc", 16, {"tf32", 32}, {"tf32", 32}, "");
  check_dpas("visa-pvc", 16, {"bf", 16}, {"bf", 16}, "-forcespills");
  check_dpas("visa-dg2", 8, {"s8", 8}, {"s8", 8}, "-forcespills");
}

// X starts as each channel's number, and is stored at the end.
struct Snippet {
  std::string_view body;
  uint32_t (*expected)(uint32_t x);
};

constexpr std::string_view kFrame = R"(.kernel k
.decl W v_type=G type=uw num_elts=16
.decl AT v_type=G type=ud num_elts=16
.decl X v_type=G type=ud num_elts=16
.decl Y v_type=G type=ud num_elts=32
.decl P v_type=P num_elts=16
.decl Q v_type=P num_elts=16
.decl A0 v_type=A num_elts=16
.decl T6 v_type=T num_elts=1
.kernel_attr SimdSize=16
mov (M1_NM, 8) W(0,0)<1> 0x76543210:uv
add (M1_NM, 8) W(0,8)<1> W(0,0)<1;1,0> 8:uw
mov (M1, 16) X(0,0)<1> W(0,0)<1;1,0>
shl (M1, 16) AT(0,0)<1> X(0,0)<1;1,0> 2:ud
{}
movs (M1_NM, 1) T6(0) 0:ud
scatter4_scaled.R (M1, 16) T6 0:ud AT.0 X.0
ret (M1, 1)
.function "triple_odd"
and (M1, 16) Y(0,0)<1> X(0,0)<1;1,0> 1:ud
cmp.eq (M1, 16) Q Y(0,0)<1;1,0> 0:ud
(Q) ret (M1, 16)
mul (M1, 16) X(0,0)<1> X(0,0)<1;1,0> 3:ud
ret (M1, 16)
)";

const Snippet kSnippets[] = {
    {"call (M1, 16) triple_odd\ncmp.lt (M1, 16) P X(0,0)<1;1,0> 10:ud\n(P) call (M1, 16) "
     "triple_odd",
     [](uint32_t x) { return x % 2 == 0 ? x
                             : x < 4    ? 9 * x
                                        : 3 * x; }},
    {"again:\nadd (M1, 16) X(0,0)<1> X(0,0)<1;1,0> 5:ud\ncmp.lt (M1, 16) P X(0,0)<1;1,0> "
     "20:ud\n(P) goto (M1, 16) again",
     [](uint32_t x) { return 20 + x % 5; }},
    {"add (M1, 16) X(0,0)<1> X(0,0)<1;1,0> 0xfffffff8:ud\nmulh (M1, 16) X(0,0)<1> X(0,0)<1;1,0> "
     "X(0,0)<1;1,0>",
     [](uint32_t x) { return static_cast<uint32_t>(uint64_t{x - 8} * (x - 8) >> 32); }},
    {"addc (M1, 16) X(0,0)<1> Y(0,0)<1> X(0,0)<1;1,0> 0xfffffffa:ud\nmad (M1, 16) X(0,0)<1> "
     "Y(0,0)<1;1,0> 0x12345:ud X(0,0)<1;1,0>",
     [](uint32_t x) { return x - 6 + (x >= 6 ? 0x12345 : 0); }},
    {"xor (M1, 16) W(0,0)<1> AT(0,0)<1;1,0> 60:uw\naddr_add (M1, 16) A0(0)<1> &X "
     "W(0,0)<1;1,0>\nmov (M1, 16) X(0,0)<1> r[A0(0),0]<1,0>:ud",
     [](uint32_t x) { return 15 - x; }},
    {"cmp.eq (M1, 16) P X(0,0)<1;1,0> 7:ud\n(P.any) add (M1, 16) X(0,0)<1> X(0,0)<1;1,0> "
     "1:ud\n(P.all) mov (M1, 16) X(0,0)<1> 0:ud",
     [](uint32_t x) { return x + 1; }},
    // The channels that skip the `not` keep their bits.
    {"cmp.lt (M1, 16) P X(0,0)<1;1,0> 4:ud\ncmp.ge (M1, 16) Q X(0,0)<1;1,0> 8:ud\n(Q) goto (M1, "
     "16) past\nnot (M1, 16) P P\npast:\n(P) mov (M1, 16) X(0,0)<1> 99:ud",
     [](uint32_t x) { return x / 4 == 1 ? 99 : x; }},
    // Memory starts as zeros, so the comparison succeeds.
    {"movs (M1_NM, 1) T6(0) 0:ud\nmov (M1, 16) Y(0,0)<1> 0:ud\n"
     "dword_atomic.cmpxchg (M1, 16) T6 AT.0 X.0 Y.0 %null.0\ngather4_scaled.R (M1, 16) T6 0:ud "
     "AT.0 X.0",
     [](uint32_t x) { return x; }},
    {"bfi (M1, 16) X(0,0)<1> 3:ud X(0,0)<1;1,0> 5:ud 0xffffffff:ud",
     [](uint32_t x) { return ~(2U << x); }},
};

TEST(VisaExecution, SnippetsGiveTheirResults) {
  for (const Snippet& snippet : kSnippets) {
    Words expected;
    for (uint32_t x = 0; x < 16; ++x) expected.push_back(snippet.expected(x));
    for (const Target* target : targets()) {
      for (const char* options : {"", "-forcespills -nocopyprop -noschedule"}) {
        Words result(16);
        run(target->name(), fmt::format(fmt::runtime(kFrame), snippet.body), {&result, 1}, 1,
            options);
        EXPECT_EQ(result, expected) << target->name() << options << '\n' << snippet.body;
      }
    }
  }
}

}  // namespace
}  // namespace caprock::visa
