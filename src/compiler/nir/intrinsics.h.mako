// Generated from intrinsics.py.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace caprock::nir {

enum class IntrinsicOp : uint16_t {
% for intrinsic in intrinsics:
  ${intrinsic.name},
% endfor
};

enum class Index : uint8_t {
% for name in indices:
  ${name},
% endfor
};

inline constexpr unsigned kNumIntrinsics = ${len(intrinsics)};
inline constexpr unsigned kNumIndices = ${len(indices)};
inline constexpr unsigned kMaxIntrinsicSrcs = ${max(len(i.srcs) for i in intrinsics)};
inline constexpr unsigned kMaxIntrinsicIndices = ${max(len(i.indices) for i in intrinsics)};

struct IntrinsicInfo {
  std::string_view name;
  uint8_t num_srcs;
  std::array<int8_t, kMaxIntrinsicSrcs> src_components;  // 0: the intrinsic's own count; -1: any.
  bool has_dest;
  uint8_t dest_components;  // 0: any.
  uint8_t dest_bit_size;    // 0: any.
  bool can_eliminate;
  bool can_reorder;
  bool cross_lane;
  uint8_t stages;  // A bit for each Stage.
  uint8_t num_indices;
  std::array<Index, kMaxIntrinsicIndices> indices;
  std::array<uint8_t, kNumIndices> index_slots;  // Place in `indices`, plus one; 0 if absent.
};

extern const std::array<IntrinsicInfo, kNumIntrinsics> kIntrinsicInfos;

inline const IntrinsicInfo& intrinsic_info(IntrinsicOp op) {
  return kIntrinsicInfos[static_cast<unsigned>(op)];
}

std::optional<IntrinsicOp> intrinsic_from_name(std::string_view name);
std::string_view index_name(Index index);

}  // namespace caprock::nir
