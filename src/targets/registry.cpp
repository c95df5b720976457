#include "targets/registry.h"

#include <string>
#include <vector>

#include "util/diagnostic.h"

#ifdef CAPROCK_WITH_BRW
#include "intel/compiler/target.h"
#endif
#ifdef CAPROCK_WITH_R600
#include "gallium/drivers/r600/target.h"
#endif
#ifdef CAPROCK_WITH_NOUVEAU
#include "nouveau/codegen/target.h"
#endif
#ifdef CAPROCK_WITH_VISA
#include "intel/visa/target.h"
#endif

namespace caprock {
namespace {

std::vector<const Target*> collect_targets() {
  std::vector<const Target*> all;
  [[maybe_unused]] const auto add = [&](std::span<const Target* const> more) {
    all.insert(all.end(), more.begin(), more.end());
  };
#ifdef CAPROCK_WITH_BRW
  add(brw::targets());
#endif
#ifdef CAPROCK_WITH_R600
  add(r600::targets());
#endif
#ifdef CAPROCK_WITH_NOUVEAU
  add(nouveau::targets());
#endif
#ifdef CAPROCK_WITH_VISA
  add(visa::targets());
#endif
  return all;
}

}  // namespace

std::span<const Target* const> targets() {
  static const std::vector<const Target*> all = collect_targets();
  return all;
}

const Target& find_target(std::string_view name) {
  std::string known;
  for (const Target* target : targets()) {
    if (target->name() == name) return *target;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", target->name());
  }
  fail_bad_input("unknown target '{}'; the targets are {}", name, known);
}

}  // namespace caprock
