#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "gallium/drivers/r600/isa/r600_isa.h"

namespace caprock::r600 {

using AluInfo = AluOpInfo;
using CfInfo = CfOpInfo;
using FetchInfo = FetchOpInfo;

inline constexpr unsigned kNumAluOps = static_cast<unsigned>(AluOp::lds_ushort_read_ret) + 1;

// Passes ask at every step, so these index the generated tables without a call.
inline const AluInfo* const kAluInfos = alu_op_values().data();
inline const CfInfo* const kCfInfos = cf_op_values().data();
inline const FetchInfo* const kFetchInfos = fetch_op_values().data();
inline const AluInfo& alu_info(AluOp op) { return kAluInfos[static_cast<size_t>(op)]; }
inline const CfInfo& cf_info(CfOp op) { return kCfInfos[static_cast<size_t>(op)]; }
inline const FetchInfo& fetch_info(FetchOp op) { return kFetchInfos[static_cast<size_t>(op)]; }

inline Unit unit_of(Chip chip, const AluInfo& info) {
  return chip == Chip::cayman && info.cayman_unit != Unit::any ? info.cayman_unit : info.unit;
}

inline bool is_lds(const AluInfo& info) {
  return info.family == AluFamily::lds || info.family == AluFamily::lds_return;
}

inline std::string_view rat_name(RatOp op) { return rat_op_info(op).name; }
inline bool returns(RatOp op) { return op >= RatOp::nop_rtn; }

// An operation that returns has the code of the plain one, plus 32.
inline RatOp without_return(RatOp op) {
  return *rat_op_from_code(Chip::cayman, *rat_op_code(Chip::cayman, op) % 32);
}

}  // namespace caprock::r600
