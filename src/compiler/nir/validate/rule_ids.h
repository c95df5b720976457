#pragma once

#include <string_view>

namespace caprock::nir::rule {

inline constexpr std::string_view kSsaDominance = "nir.ssa-dominance";
inline constexpr std::string_view kUseList = "nir.use-list";
inline constexpr std::string_view kPhi = "nir.phi";
inline constexpr std::string_view kCfg = "nir.cfg";
inline constexpr std::string_view kAluType = "nir.alu-type";
inline constexpr std::string_view kIntrinsic = "nir.intrinsic";
inline constexpr std::string_view kDeref = "nir.deref";
inline constexpr std::string_view kMetadata = "nir.metadata";

}  // namespace caprock::nir::rule
