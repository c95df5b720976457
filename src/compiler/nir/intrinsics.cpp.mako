// Generated from intrinsics.py.
#include "compiler/nir/intrinsics.h"

#include <algorithm>
<%
def listed(items):
    return "{" + ", ".join(str(item) for item in items) + "}"
%>
namespace caprock::nir {

const std::array<IntrinsicInfo, kNumIntrinsics> kIntrinsicInfos = {{
% for i in intrinsics:
    {"${i.name}", ${len(i.srcs)}, ${listed(i.srcs)}, ${int(i.dest is not None)}, ${i.dest or 0}, ${i.bit_size},
% for flag in ("can_eliminate", "can_reorder", "cross_lane"):
     ${int(flag in i.flags)},
% endfor
     ${sum(1 << stages.index(stage) for stage in i.stages)}, ${len(i.indices)},
     ${listed("Index::" + name for name in i.indices)},
     ${listed(i.indices.index(name) + 1 if name in i.indices else 0 for name in indices)}},
% endfor
}};

std::optional<IntrinsicOp> intrinsic_from_name(std::string_view name) {
  const auto found = std::ranges::find(kIntrinsicInfos, name, &IntrinsicInfo::name);
  if (found == kIntrinsicInfos.end()) return std::nullopt;
  return static_cast<IntrinsicOp>(found - kIntrinsicInfos.begin());
}

std::string_view index_name(Index index) {
  static constexpr std::string_view kNames[] = ${listed('"' + name + '"' for name in indices)};
  return kNames[static_cast<unsigned>(index)];
}

}  // namespace caprock::nir
