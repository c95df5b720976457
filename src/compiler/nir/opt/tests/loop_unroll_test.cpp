#include "compiler/nir/opt/loop_unroll.h"

#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "compiler/nir/analysis/loop_analysis.h"
#include "compiler/nir/interp/interpreter.h"
#include "compiler/nir/lower/lower.h"
#include "compiler/nir/opt/opt.h"
#include "compiler/nir/tests/fixture.h"

namespace caprock::nir::test {
namespace {

const CompilerOptions kOptions;

bool unroll_and_fold(Shader& shader) {
  if (!unroll_loops(*shader.entry, kOptions)) return false;
  expect_valid(shader);
  simplify(*shader.entry, {kOptions}, Steps::fold | Steps::phis | Steps::dead_cf);
  eliminate_dead_code(*shader.entry);
  return true;
}

// Stores in each of `trips` iterations.
std::string counted(std::string_view trips, std::string_view control = "",
                    std::string_view body = "") {
  return fmt::format(R"(
    decl_var uint[40] table
    %n = load_push_constant 0
    loop {} {{
      %i = phi 0, %next
      %done = ige %i, {}
      if %done {{ break }}
      store_ssbo %i, 0, 0
      {}
      %next = iadd %i, 1
    }}
    store_ssbo %i, 1, 0
  )",
                     control, trips, body);
}

std::string decision_for(const std::string& text) {
  std::vector<LoopDecision> log;
  const std::unique_ptr<Shader> shader = parse_shader(text);
  unroll_loops(*shader->entry, kOptions, &log);
  expect_valid(*shader);
  return fmt::format("{}: {}", log.at(0).action, log.at(0).reason);
}

TEST(LoopUnroll, KnownCountLeavesNoControlFlow) {
  const std::string head = "decl_var uint[40] table\n";
  expect_pass(unroll_and_fold, counted("2"),
              head + "store_ssbo 0, 0, 0\nstore_ssbo 1, 0, 0\nstore_ssbo 2, 1, 0");
  expect_pass(unroll_and_fold, counted("1"), head + "store_ssbo 0, 0, 0\nstore_ssbo 1, 1, 0");
  expect_pass(unroll_and_fold, counted("0"), head + "store_ssbo 0, 1, 0");
  expect_no_progress(unroll_and_fold, counted("%n"));
}

TEST(LoopUnroll, OtherExitsBecomeIfs) {
  expect_pass(unroll_and_fold, counted("2", "", "%hit = ieq %n, %i\nif %hit { break }"), R"(
    decl_var uint[40] table
    %n = load_push_constant 0
    store_ssbo 0, 0, 0
    %hit0 = ieq %n, 0
    if %hit0 { } else {
      store_ssbo 1, 0, 0
      %hit1 = ieq %n, 1
      if %hit1 { }
      %inner = phi 1, 2
    }
    %i = phi 0, %inner
    store_ssbo %i, 1, 0
  )");
}

TEST(LoopUnroll, HintsAndLimitsDecide) {
  std::string costly;
  for (int i = 0; i < 30; ++i) costly += "store_ssbo %i, 2, 0\n";
  const std::string indexes = "store_deref &table[%i], %n";
  const std::string cases[][2] = {
      {counted("32"), "unroll: 32 copies take only 96 instructions"},
      {counted("33"), "keep: 33 trips are above the limit of 32"},
      {counted("30", "", costly),
       "keep: 30 copies would take 990 instructions, above the limit of 832"},
      {counted("40", "", indexes), "unroll: constant indices keep an array in registers"},
      {counted("%n", "", indexes), "partial: constant indices keep an array in registers"},
      {counted("200", "unroll"), "unroll: the shader asks for it (Unroll)"},
      {counted("100000", "unroll"), "keep: 100000 trips are above the limit of 1024"},
      {counted("%n", "unroll"), "keep: the limit is not a constant"},
      {counted("2", "dont_unroll"), "keep: the shader asks for it (DontUnroll)"},
      {counted("0", "dont_unroll"), "remove: it never repeats"},
  };
  for (const auto& [text, decision] : cases) EXPECT_EQ(decision_for(text), decision);
}

TEST(LoopUnroll, GuessedCountPutsTheArrayInRegisters) {
  const std::unique_ptr<Shader> shader =
      parse_shader(counted("%n", "", "store_deref &table[%i], %i") +
                   "%x = load_deref &table[7]\nstore_ssbo %x, 2, 0");
  ASSERT_TRUE(unroll_and_fold(*shader));
  lower_vars_to_ssa(*shader);
  EXPECT_EQ(count(*shader, "store_deref"), 0U);
  EXPECT_EQ(count(*shader, "loop"), 1U);
  EXPECT_FALSE(unroll_loops(*shader->entry, kOptions));
}

// Loops with nested ifs and exits, whose lanes leave at different times. Each lane stores a hash of
// what it ran, and how many back edges of the outermost loop it took.
class RandomLoops {
 public:
  static constexpr unsigned kLanes = 16;

  explicit RandomLoops(unsigned seed) : random_(seed) {
    text_ =
        "workgroup_size: 16\ndecl_var uint hash\ndecl_var uint trips\ndecl_var uint[4] table\n"
        "decl_var uint c0\ndecl_var uint c1\n%lane = load_local_invocation_index\n"
        "store_deref &hash, %lane\nstore_deref &trips, -1\n";
    for (int i = 0; i < 4; ++i) add(fmt::format("store_deref &table[{}], %lane", i));
    loop(0);
    const std::string place = value("ishl %lane, 3");
    const std::string hash = value("load_deref &hash");
    const std::string counter = value("load_deref &c0");
    const std::string result = value(fmt::format("iadd {}, {}", hash, counter));
    const std::string trips = value("load_deref &trips");
    add(fmt::format("store_ssbo {}, 0, {}", value(fmt::format("vec2 {}, {}", result, trips)),
                    place));
  }

  const std::string& text() const { return text_; }

 private:
  unsigned below(unsigned count) { return random_() % count; }
  void add(const std::string& line) { text_ += line + '\n'; }
  std::string value(const std::string& operation) {
    const std::string name = fmt::format("%v{}", values_++);
    add(name + " = " + operation);
    return name;
  }
  std::string with_constant(std::string_view op, const std::string& a, int constant) {
    return value(fmt::format("{} {}, {}", op, a, constant));
  }
  std::string counter(unsigned level) { return value(fmt::format("load_deref &c{}", level)); }

  std::string small_number() {
    const unsigned kind = below(6);
    if (kind == 0) return with_constant("iand", "%lane", 3);
    if (kind == 1) return with_constant("umin", "%lane", static_cast<int>(below(5)));
    return value(fmt::format("mov {}", below(5)));
  }

  std::string condition(unsigned level, unsigned depth = 0) {
    constexpr const char* kCompares[] = {"ieq", "ine", "ilt", "ige", "ult", "uge"};
    const unsigned kind = below(depth < 2 ? 8 : 5);
    if (kind < 2)
      return with_constant("ieq", with_constant("iand", value("load_deref &hash"), 3), 1);
    const std::string a = kind < 5 ? counter(below(level + 1)) : condition(level, depth + 1);
    if (kind == 5) return value("inot " + a);
    const std::string b = kind < 5 ? small_number() : condition(level, depth + 1);
    return value(fmt::format("{} {}, {}",
                             kind < 5    ? kCompares[below(6)]
                             : kind == 6 ? "iand"
                                         : "ior",
                             a, b));
  }

  void mix(unsigned level) {
    std::string input = counter(level);
    if (below(3) == 0)
      input = value(fmt::format("load_deref &table[{}]", with_constant("iand", input, 3)));
    const std::string scaled =
        with_constant("imul", value("load_deref &hash"), static_cast<int>(below(50)) * 2 + 3);
    add("store_deref &hash, " +
        value(fmt::format("iadd {}, {}", with_constant("ushr", scaled, 1), input)));
  }

  void statements(unsigned level, unsigned depth) {
    for (unsigned left = below(4); left; --left) {
      const unsigned kind = below(8);
      if (kind < 2 || depth == 3) {
        mix(level);
      } else if (kind == 2 && level == 0) {
        loop(1);
      } else {
        const unsigned jumping = below(4);
        add("if " + condition(level) + " {");
        for (unsigned side = 0; side < 2; ++side) {
          statements(level, depth + 1);
          if (side == jumping) add(below(40) ? "break" : "continue");
          add(side ? "}" : "} else {");
        }
      }
    }
  }

  void loop(unsigned level) {
    const std::string start = level && below(3) == 0 ? counter(0) : below(2) ? small_number() : "0";
    add(fmt::format("store_deref &c{}, {}", level, start));
    const std::string limit = small_number();
    add("loop {");
    if (!level) add("store_deref &trips, " + with_constant("iadd", value("load_deref &trips"), 1));
    const std::string before = counter(level);
    const std::string after = with_constant("iadd", before, static_cast<int>(below(2)) + 1);
    add(fmt::format("store_deref &c{}, {}", level, after));
    if (below(2)) mix(level);
    add("if " + value(fmt::format("ilt {}, {}", limit, below(2) ? before : after)) + " { break }");
    statements(level, level);
    if (below(8) == 0) add("break");
    add("}");
  }

  std::mt19937 random_;
  std::string text_;
  unsigned values_ = 0;
};

std::vector<uint32_t> run(const Shader& shader) {
  std::vector<uint32_t> words(size_t{2} * RandomLoops::kLanes);
  sim::Memory memory;
  sim::Resources resources;
  resources.memory = &memory;
  resources.bind(
      {.buffer = memory.map({reinterpret_cast<uint8_t*>(words.data()), words.size() * 4})});
  Interpreter(shader).run_compute({}, resources, {});
  return words;
}

void expect_bounds_hold(const LoopInfo& info, const std::vector<uint32_t>& results) {
  EXPECT_FALSE(info.infinite);
  for (unsigned lane = 0; lane < RandomLoops::kLanes; ++lane) {
    const uint32_t trips = results[2 * lane + 1];
    EXPECT_LE(trips, info.max_trip_count.value_or(0));
    EXPECT_TRUE(!info.exact_trip_count_known || trips == info.max_trip_count);
  }
}

void check_random_loops(unsigned seeds) {
  unsigned without_loops = 0;
  for (unsigned seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
    const std::string text =
        "decl_type struct B { uint[stride 4] words }\ndecl_var ssbo B b (~0, 0, 0)\n" +
        RandomLoops(seed).text();
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, text));
    const std::unique_ptr<Shader> shader = parse_shader(text);
    const std::vector<uint32_t> expected = run(*shader);
    CompileContext context;
    PassRunner runner(*shader, context);
    runner.run("vars_to_ssa", lower_vars_to_ssa);
    // Odd seeds reach the unroller as they are written, even ones in normal form.
    if (seed % 2 == 0) {
      simplify(*shader->entry, {kOptions}, Steps::all_main);
      simplify_branches(*shader->entry);
    }
    const std::vector<LoopInfo> loops = analyze_loops(*shader->entry);
    if (loops.size() == count(*parse_shader(text), "loop") && loops[0].max_trip_count)
      expect_bounds_hold(loops[0], expected);

    while (runner.run("unroll", [](Shader& s) { return unroll_loops(*s.entry, kOptions); }))
      EXPECT_EQ(run(*shader), expected);
    without_loops += count(*shader, "loop") == 0;
  }
  EXPECT_GT(without_loops, seeds / 2);
}

TEST(LoopUnroll, RandomLoopsKeepTheirResults) { check_random_loops(1000); }
TEST(LoopUnrollLong, RandomLoopsKeepTheirResults) { check_random_loops(50000); }

}  // namespace
}  // namespace caprock::nir::test
