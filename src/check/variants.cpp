#include "check/variants.h"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/nir/nir.h"
#include "compiler/spirv/reflect.h"
#include "util/diagnostic.h"

namespace caprock::check {
namespace {

constexpr uint64_t kLikelyWidth = 32;
constexpr uint64_t kLikelyTileWidth = 256;
constexpr uint8_t kLikelySubgroupSize = 32;
constexpr unsigned kMaxProbes = 32;

// Of the first axis; 0 if the shader does not translate that way.
uint32_t workgroup_width(std::span<const uint32_t> words, const spirv::TranslateOptions& options) {
  try {
    const auto shader = spirv::to_nir(words, options);
    return shader->info.stage == Stage::compute ? shader->info.workgroup_size[0] : 0;
  } catch (const Error&) {
    return 0;
  }
}

// In the first, constants that share an id have one value, the largest, and a constant that makes
// the workgroup 1 wide makes it 32. In the second, the other constants that are 1 are also 2. The
// third is the first, 256 wide.
std::vector<spirv::TranslateOptions> likely_specializations(std::span<const uint32_t> words,
                                                            const spirv::TranslateOptions& given) {
  const spirv::Reflection reflection = spirv::reflect(words);
  std::map<uint32_t, std::set<uint64_t>> defaults;
  for (const spirv::ReflectedSpecConstant& constant : reflection.spec_constants)
    if (constant.type.ends_with("int32") && !constant.default_value.starts_with('-'))
      defaults[constant.id].insert(std::stoull(constant.default_value));
  for (const spirv::Specialization& chosen : given.specializations) defaults.erase(chosen.id);

  spirv::TranslateOptions options = given;
  for (const auto& [id, values] : defaults)
    if (values.size() > 1) options.specializations.push_back({id, *values.rbegin()});
  bool has_width = false;
  unsigned probes = !defaults.empty() && workgroup_width(words, options) == 1 ? kMaxProbes : 0;
  for (const auto& [id, values] : defaults) {
    if (!probes || *values.rbegin() != 1) continue;
    --probes;
    options.specializations.push_back({id, kLikelyWidth});
    has_width = workgroup_width(words, options) == kLikelyWidth;
    if (has_width) break;
    options.specializations.pop_back();
  }
  std::vector<spirv::TranslateOptions> result;
  const auto offer_if_new = [&] {
    const size_t before = (result.empty() ? given : result.back()).specializations.size();
    if (options.specializations.size() > before && workgroup_width(words, options))
      result.push_back(options);
  };
  offer_if_new();
  for (const auto& [id, values] : defaults)
    if (*values.rbegin() == 1 &&
        !std::ranges::count(options.specializations, id, &spirv::Specialization::id))
      options.specializations.push_back({id, 2});
  offer_if_new();
  if (!has_width) return result;
  options = result.front();
  options.specializations.back().bits = kLikelyTileWidth;
  if (workgroup_width(words, options)) result.push_back(options);
  return result;
}

bool is_settled(const Report& report) {
  return report.verdict == Verdict::different ||
         5 * uint64_t{report.blocks_run} >= 4 * uint64_t{report.blocks};
}

bool tells_more(const Report& one, const Report& other) {
  return one.verdict == Verdict::different ||
         uint64_t{one.blocks_run} * other.blocks > uint64_t{other.blocks_run} * one.blocks;
}

}  // namespace

Report check_module(std::span<const uint32_t> words, const spirv::TranslateOptions& entry,
                    const Target* target, const CompileContext& context,
                    const SearchOptions& options) {
  Report best = check_compile(*spirv::to_nir(words, entry), target, context, options);
  if (is_settled(best)) return best;

  std::vector<spirv::TranslateOptions> variants = likely_specializations(words, entry);
  CompileContext varied = context;
  const bool widens = !context.key.required_subgroup_size && best.subgroup_size_seen &&
                      best.subgroup_size_seen < kLikelySubgroupSize;
  if (widens) {
    varied.key.required_subgroup_size = kLikelySubgroupSize;
    if (variants.empty()) variants.push_back(entry);
  }
  for (const spirv::TranslateOptions& variant : variants) {
    std::string flags = widens ? fmt::format(" --simd {}", kLikelySubgroupSize) : "";
    for (const auto& [id, bits] :
         std::span(variant.specializations).subspan(entry.specializations.size()))
      flags += fmt::format(" --spec {}={}", id, bits);
    try {
      Report report = check_compile(*spirv::to_nir(words, variant), target, varied, options);
      report.variant = flags.substr(1);
      if (tells_more(report, best)) best = std::move(report);
    } catch (Error& error) {
      // A guess may be beyond the target's limits, but it may not break the compiler.
      if (error.status != Status::finding) continue;
      error.message += fmt::format(" (with{})", flags);
      throw;
    }
    if (is_settled(best)) break;
  }
  return best;
}

}  // namespace caprock::check
