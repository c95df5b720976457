#include "check/specialize.h"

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

}  // namespace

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

}  // namespace caprock::check
