// Random nests of ifs, loops and switches with every kind of early exit. A direct evaluation of the
// same tree gives the expected results.

#include <array>
#include <random>

#include <gtest/gtest.h>
#include <spirv-tools/optimizer.hpp>

#include "compiler/nir/lower/lower.h"
#include "compiler/spirv/tests/shader_files.h"
#include "compiler/spirv/tests/workgroup_run.h"
#include "compiler/spirv/to_nir.h"

namespace caprock::spirv::test {
namespace {

enum class Kind { assign, if_, for_, do_, switch_, break_, continue_, return_ };

struct Statement {
  Kind kind;
  uint32_t a, b, c;
  std::vector<std::vector<Statement>> bodies;
};
using Body = std::vector<Statement>;

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  Body body(unsigned depth, bool in_loop, bool can_break, unsigned exit_odds) {
    Body result;
    for (uint32_t n = below(4); n > 0; --n) result.push_back(statement(depth, in_loop, can_break));
    if (below(10) >= exit_odds) return result;
    const uint32_t choice = below(5);
    const Kind exit = choice < 2 && in_loop     ? Kind::continue_
                      : choice < 4 && can_break ? Kind::break_
                                                : Kind::return_;
    result.push_back({exit, below(4), 0, 0});
    return result;
  }

  Statement statement(unsigned depth, bool in_loop, bool can_break) {
    constexpr Kind kKinds[] = {Kind::assign, Kind::assign, Kind::if_, Kind::if_,
                               Kind::if_,    Kind::for_,   Kind::do_, Kind::switch_};
    Statement s{depth ? kKinds[below(8)] : Kind::assign, below(4), below(4), below(24)};
    if (s.kind == Kind::if_)
      for (const unsigned odds : {5, 2})
        s.bodies.push_back(body(depth - 1, in_loop, can_break, odds));
    if (s.kind == Kind::for_ || s.kind == Kind::do_)
      s.bodies.push_back(body(depth - 1, true, true, 1));
    for (uint32_t n = s.kind == Kind::switch_ ? 2 + below(3) : 0; n > 0; --n)
      s.bodies.push_back(body(depth - 1, in_loop, true, 6));
    return s;
  }

 private:
  uint32_t below(uint32_t limit) { return random_() % limit; }

  std::mt19937 random_;
};

// A switch's case `b` is its default, if it has that many.
std::string print(const Body& body) {
  std::string text;
  for (const Statement& s : body) {
    const std::string bits = fmt::format("(v[{}] >> {} & 3u)", s.a, s.c);
    switch (s.kind) {
      case Kind::assign:
        text += fmt::format("v[{0}] = v[{0}] * 33u + (v[{1}] >> 3) + {2}u;\n", s.a, s.b, s.c);
        break;
      case Kind::if_:
        text += fmt::format("if ({} < 2u) {{\n{}}} else {{\n{}}}\n", bits, print(s.bodies[0]),
                            print(s.bodies[1]));
        break;
      case Kind::for_:
        text += fmt::format("for (uint i = {}; i > 0u; --i, v[{}] += i) {{\n{}}}\n", bits, s.b,
                            print(s.bodies[0]));
        break;
      case Kind::do_:
        text += fmt::format("{{ uint i = {}; do {{\n{}}} while (i-- > 0u); }}\n", bits,
                            print(s.bodies[0]));
        break;
      case Kind::switch_:
        text += fmt::format("switch ({}) {{\n", bits);
        for (uint32_t i = 0; i < s.bodies.size(); ++i)
          text += (i == s.b ? "default" : fmt::format("case {}u", i)) + ": v[0] += 1u;\n" +
                  print(s.bodies[i]);
        text += "}\n";
        break;
      case Kind::break_: text += "break;\n"; break;
      case Kind::continue_: text += "continue;\n"; break;
      case Kind::return_: text += fmt::format("return v[{}] ^ v[0];\n", s.a); break;
    }
  }
  return text;
}

struct Evaluator {
  // Returns the kind of exit taken, or assign for none.
  Kind run(const Body& body) {
    for (const Statement& s : body)
      if (const Kind exit = run(s); exit != Kind::assign) return exit;
    return Kind::assign;
  }

  Kind run(const Statement& s) {
    uint32_t i = v[s.a] >> s.c & 3;
    Kind exit = Kind::assign;
    const auto goes_on = [&] {
      exit = run(s.bodies[0]);
      return exit == Kind::assign || exit == Kind::continue_;
    };
    switch (s.kind) {
      case Kind::assign: v[s.a] = v[s.a] * 33 + (v[s.b] >> 3) + s.c; return exit;
      case Kind::if_: return run(s.bodies[i >= 2]);
      case Kind::for_:
        while (i > 0 && goes_on()) v[s.b] += --i;
        break;
      case Kind::do_:
        while (goes_on() && i-- > 0) continue;
        break;
      case Kind::switch_:
        for (i = i < s.bodies.size() ? i : s.b; i < s.bodies.size() && exit == Kind::assign; ++i) {
          ++v[0];
          exit = run(s.bodies[i]);
        }
        return exit == Kind::break_ ? Kind::assign : exit;
      case Kind::return_: result = v[s.a] ^ v[0]; [[fallthrough]];
      default: return s.kind;
    }
    return exit == Kind::return_ ? exit : Kind::assign;
  }

  std::array<uint32_t, 4> v;
  uint32_t result = 0;
};

uint32_t evaluate(const Body& body, uint32_t id) {
  const uint32_t x = id * 2654435761U;
  Evaluator evaluator{{x, x * x, ~x, x * 7}};
  const auto& v = evaluator.v;
  return evaluator.run(body) == Kind::return_ ? evaluator.result : v[0] + v[1] + v[2] + v[3];
}

std::vector<uint32_t> module_of(const std::vector<Body>& functions) {
  std::string text =
      "layout(local_size_x = 64) in; layout(binding = 1) buffer Out { uint results[]; };\n";
  std::string calls;
  for (size_t i = 0; i < functions.size(); ++i) {
    text += fmt::format(
        "uint f{}(uint x) {{\nuint v[4] = uint[](x, x * x, ~x, x * 7u);\n{}"
        "return v[0] + v[1] + v[2] + v[3];\n}}\n",
        i, print(functions[i]));
    calls += fmt::format("results[{} + id] = f{}(id * 2654435761u);\n", 64 * i, i);
  }
  return from_glsl(text + "void main() { uint id = gl_LocalInvocationIndex;\n" + calls + "}");
}

void expect_results(const nir::Shader& shader, const std::vector<Body>& functions) {
  const Binding results = interpret(shader, 32)[1];
  for (uint32_t i = 0; i < 64 * functions.size(); ++i)
    ASSERT_EQ(word_at(results, i), evaluate(functions[i / 64], i % 64)) << print(functions[i / 64]);
}

void expect_right_at_each_stage(const std::vector<uint32_t>& module,
                                const std::vector<Body>& functions) {
  const std::unique_ptr<nir::Shader> shader = to_nir(module);
  CompileContext context;
  nir::PassRunner runner(*shader, context);
  runner.validate_after("spirv_to_nir");
  expect_results(*shader, functions);
  nir::lower_early(runner, {});
  expect_results(*shader, functions);
  expect_results(*compiled(module), functions);
}

// --gtest_repeat with --gtest_shuffle tries further seeds.
TEST(ControlFlow, RandomProgramsGiveTheirResults) {
  const uint32_t round =
      GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0;
  for (uint32_t seed = round * 6; seed < round * 6 + 6; ++seed) {
    SCOPED_TRACE(seed);
    Generator generator(seed);
    std::vector<Body> functions(6);
    for (Body& body : functions)
      for (int i = 0; i < 2; ++i) body.push_back(generator.statement(3, false, false));
    const std::vector<uint32_t> module = module_of(functions);
    expect_right_at_each_stage(module, functions);
    std::vector<uint32_t> optimized;
    ASSERT_TRUE(spvtools::Optimizer(SPV_ENV_VULKAN_1_3)
                    .RegisterPerformancePasses()
                    .Run(module.data(), module.size(), &optimized));
    expect_right_at_each_stage(optimized, functions);
  }
}

TEST(ControlFlow, ManyEarlyExitsDoNotNestWithoutBound) {
  Body body;
  for (uint32_t i = 0; i < 100; ++i) {
    Statement rarely{Kind::return_, i % 4};
    for (const uint32_t shift : {0, 4, 8, 12, 16, 20})
      rarely = {Kind::if_, i % 4, 0, shift, {{rarely}, {}}};
    body.push_back(i % 3 ? rarely : Statement{Kind::if_, 1, 0, 30, {{{Kind::return_}}, {}}});
    body.push_back({Kind::assign, i % 4, i / 4 % 4, i % 24});
  }
  const std::vector<uint32_t> module = module_of({body});
  expect_right_at_each_stage(module, {body});
  const std::unique_ptr<nir::Shader> shader = to_nir(module);
  nir::inline_functions(*shader);
  for (const nir::Block& block : shader->entry->blocks()) {
    unsigned depth = 0;
    for (const nir::CfNode* node = block.parent; node; node = node->parent) ++depth;
    ASSERT_LT(depth, 40U);
  }
}

TEST(ControlFlow, LongSwitchesKeepTheirCasesApart) {
  std::string cases;
  for (uint32_t i = 0; i < 100; ++i)
    cases += fmt::format("case {}u: x += {}u; {}\n", i, i, i % 10 == 3 ? "" : "break;");
  const std::vector<uint32_t> module = from_glsl(
      "layout(local_size_x = 64) in; layout(binding = 1) buffer Out { uint results[]; };"
      "void main() { uint id = gl_LocalInvocationIndex, x = 1000u; switch (id * 2u + id / 7u) {" +
      cases + "default: x = 5u; } results[id] = x; }");
  const Binding results = interpret(*compiled(module), 32)[1];
  for (uint32_t id = 0; id < 64; ++id) {
    const uint32_t i = id * 2 + id / 7;
    EXPECT_EQ(word_at(results, id), i >= 100 ? 5 : 1000 + i + (i % 10 == 3 ? i + 1 : 0));
  }
}

}  // namespace
}  // namespace caprock::spirv::test
