#include "intel/visa/g4/passes.h"

#include <algorithm>
#include <iterator>

namespace caprock::visa::g4 {
namespace {

constexpr std::string_view kNames[] = {
    "translate",          "processGoto",
    "cleanMessageHeader", "renameRegister",
    "localDefHoisting",   "localCopyPropagation",
    "reassociateConst",   "localInstCombine",
    "cselPeepHoleOpt",    "dce",
    "lowerPseudoLogic",   "mergeInstructions",
    "loadThreadPayload",  "HWConformityChk",
    "addrFlagRegAlloc",   "preRA_Schedule",
    "regAlloc",           "expandSpillFill",
    "addSWSBInfo",
};
static_assert(std::size(kNames) == static_cast<size_t>(Pass::add_swsb_info) + 1);

}  // namespace

std::string_view pass_name(Pass pass) { return kNames[static_cast<size_t>(pass)]; }

std::optional<Pass> find_pass(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  if (found == std::end(kNames)) return std::nullopt;
  return static_cast<Pass>(found - kNames);
}

}  // namespace caprock::visa::g4
