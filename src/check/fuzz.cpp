#include "check/fuzz.h"

#include <algorithm>

#include "check/check.h"
#include "check/compiled.h"
#include "check/generator.h"
#include "check/nir_generator.h"
#include "compiler/backend/device_traits.h"
#include "compiler/nir/nir.h"
#include "compiler/nir/text/parse.h"
#include "compiler/nir/text/print.h"
#include "compiler/spirv/source.h"
#include "compiler/spirv/to_nir.h"

namespace caprock::check {
namespace {

constexpr unsigned kRounds = 2;
constexpr uint64_t kStepLimit = 2'000'000;
constexpr uint64_t kSeedsToRepeat = 6;

// With fully defined behaviour, equal bytes settle it, and the interpreter need not track what is
// known. That is several times faster.
bool give_equal_bytes(const Inputs& inputs, const sim::Executor& reference,
                      const sim::Executor& candidate) {
  Trial expected(inputs);
  Trial actual(inputs);
  try {
    expected.run(reference, {.step_limit = kStepLimit});
    actual.run(candidate, {.strict = true, .step_limit = 50 * kStepLimit});
  } catch (const sim::Fault&) {
    return false;
  }
  for (uint32_t region = 0; region < inputs.regions.size(); ++region)
    if (!std::ranges::equal(expected.bytes(region), actual.bytes(region))) return false;
  return true;
}

// One shader on one target.
class Attempt {
 public:
  Attempt(const nir::Shader& shader, const Target& target, CompileContext& context)
      : shader_(shader), target_(target), context_(context) {}

  void run(uint64_t seed, FuzzResult& result) {
    const Compiled compiled = compile_within_reason();
    result.instructions = compiled.instructions;
    const nir::Interpreter reference(shader_, compiled.subgroup_size);
    const Interface interface(shader_);
    Random random(seed);
    for (unsigned i = 0; i < kRounds; ++i) {
      Round round{generate_inputs(interface, random.below(8), random)};
      round.inputs.dispatch = {};
      if (give_equal_bytes(round.inputs, reference, *compiled.executor)) continue;
      round.reference = observe(reference, round.inputs, context_.options.exact, kStepLimit);
      const Comparison comparison =
          round.reference.known_results ? compare(round, *compiled.executor) : Comparison{};
      if (!comparison.difference.empty())
        return explain(compiled, round, comparison.difference, result);
      if (comparison.values) continue;
      result.end = FuzzResult::End::inconclusive;
      result.failure.message = round.reference.doubt;
    }
  }

  // With which `check` sees the failure; 0 if its inputs miss it.
  uint64_t check_seed() const { return check_seed_; }

 private:
  // A target may lack the width, or need more registers than the limit for one instruction.
  Compiled compile_within_reason() {
    for (;;) {
      try {
        return compile_copy(shader_, &target_, context_);
      } catch (const Error& error) {
        if (error.status == Status::finding) throw;
        if (context_.key.required_subgroup_size)
          context_.key.required_subgroup_size = 0;
        else if (context_.options.register_limit)
          context_.options.register_limit = 0;
        else
          throw;
      }
    }
  }

  void explain(const Compiled& compiled, const Round& round, const std::string& difference,
               FuzzResult& result) {
    const std::string pass =
        find_wrong_pass(shader_, &target_, context_, compiled.subgroup_size, round).name;
    result.end = FuzzResult::End::failed;
    result.failure = {Status::finding, fmt::format("first wrong after {}: {}", pass, difference),
                      fmt::format("{}: {}", pass, kind_of_difference(difference))};
    for (check_seed_ = 1; check_seed_ <= kSeedsToRepeat; ++check_seed_) {
      const SearchOptions options{.exact = context_.options.exact, .seed = check_seed_};
      if (check_compile(shader_, &target_, context_, options).verdict == Verdict::different) return;
    }
    check_seed_ = 0;
  }

  const nir::Shader& shader_;
  const Target& target_;
  CompileContext& context_;
  uint64_t check_seed_ = 1;
};

}  // namespace

FuzzCase::FuzzCase(uint64_t seed, FuzzLanguage language, CompileContext base)
    : seed_(seed), context_(std::move(base)) {
  Random random(~seed);
  const bool is_glsl = random.one_in(32);
  const bool mixed_bit_sizes = random.one_in(4);
  if (language == FuzzLanguage::mixed ? is_glsl : language == FuzzLanguage::glsl)
    glsl_ = generate_shader({seed, mixed_bit_sizes});
  stage_ = random.pick({Stage::vertex, Stage::fragment, Stage::fragment, Stage::compute,
                        Stage::compute, Stage::compute, Stage::compute, Stage::compute});
  context_.key.required_subgroup_size = random.pick({0, 8, 16, 16, 32});
  context_.key.robust_buffer_access = random.one_in(6);
  CompileOptions& options = context_.options;
  options.register_limit = random.one_in(2) ? 0 : random.between(8, 64);
  options.exact = random.one_in(3);
  // Later passes then meet code that the earlier ones would have spared them.
  if (random.one_in(6)) options.pass_limit.last_pass = random.below(70);
}

std::shared_ptr<const nir::Shader> FuzzCase::shader_for(const Target& target) {
  if (glsl_.empty()) {
    const DeviceTraits traits = target.device_traits() ? *target.device_traits() : DeviceTraits{};
    return generate_nir({.seed = seed_,
                         .stage = target.compiles(stage_) ? stage_ : Stage::compute,
                         .doubles = target.nir_options().has_float64,
                         .narrow_storage = traits.has_narrow_storage,
                         .subgroups = traits.subgroup_size > 1});
  }
  if (!translated_) translated_ = spirv::to_nir(spirv::load_source(glsl_, {.name = "a.comp"}));
  return translated_;
}

std::string FuzzCase::text_of(const nir::Shader* shader, std::string_view command) const {
  const std::string comment = fmt::format("// {}\n", command);
  if (!glsl_.empty() || !shader) return comment + glsl_;
  return nir::print_shader(*shader).insert(nir::kTextFormat.header().size(), comment);
}

FuzzResult FuzzCase::check(const Target& target) {
  FuzzResult result;
  result.file_name = fmt::format("{}-{}.{}", seed_, target.name(), glsl_.empty() ? "nir" : "comp");
  CompileContext context = context_;
  context.name = result.file_name;
  std::shared_ptr<const nir::Shader> shader;
  uint64_t check_seed = 1;
  const std::optional<Failure> failure = failure_of(result.file_name, [&] {
    shader = shader_for(target);
    Attempt attempt(*shader, target, context);
    attempt.run(seed_, result);
    check_seed = attempt.check_seed();
  });
  if (failure) {
    result.failure = *failure;
    result.end = failure->status == Status::unsupported ? FuzzResult::End::unsupported
                                                        : FuzzResult::End::failed;
  }
  if (result.end != FuzzResult::End::failed) return result;
  result.file = text_of(
      shader.get(), check_seed ? fmt::format("{} {}", check_command(&target, context, check_seed),
                                             result.file_name)
                               : fmt::format("caprock fuzz -t {} --language {} --seed {} --count 1",
                                             target.name(), glsl_.empty() ? "nir" : "glsl", seed_));
  return result;
}

}  // namespace caprock::check
