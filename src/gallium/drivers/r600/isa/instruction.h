#pragma once

// The typed form of each kind of instruction. r600.xml says where their members lie in the bits.

#include <array>
#include <cstdint>

#include "gallium/drivers/r600/isa/chip.h"
#include "gallium/drivers/r600/isa/opcodes.h"

namespace caprock::r600 {

// What an ALU source selects, above the registers.
namespace sel {
inline constexpr uint16_t kKcache0 = 128;  // Sets 0 and 1, 32 constants each.
inline constexpr uint16_t kLdsQueueA = 219;
inline constexpr uint16_t kLdsQueueAPop = 221;
inline constexpr uint16_t kWaveId = 231;
inline constexpr uint16_t kShaderEngineId = 233;
inline constexpr uint16_t kZero = 248;
inline constexpr uint16_t kOne = 249;
inline constexpr uint16_t kOneInt = 250;
inline constexpr uint16_t kMinusOneInt = 251;
inline constexpr uint16_t kHalf = 252;
inline constexpr uint16_t kLiteral = 253;
inline constexpr uint16_t kPreviousVector = 254;
inline constexpr uint16_t kPreviousScalar = 255;
inline constexpr uint16_t kKcache2 = 256;  // Sets 2 and 3.
inline constexpr uint16_t kParameter0 = 448;

// The bits of kZero to kHalf.
inline constexpr std::array<uint32_t, 5> kInlineValues = {0, 0x3f800000, 1, 0xffffffff, 0x3f000000};

constexpr uint16_t kcache(unsigned set, unsigned index) {
  return (set < 2 ? kKcache0 : kKcache2) + 32 * (set % 2) + index;
}
}  // namespace sel

struct AluSource {
  bool is_gpr() const { return sel < kNumGprs; }
  bool is_kcache() const {
    return (sel >= sel::kKcache0 && sel < sel::kKcache0 + 64) ||
           (sel >= sel::kKcache2 && sel < sel::kKcache2 + 64);
  }
  bool is_inline_constant() const { return sel >= sel::kZero && sel <= sel::kHalf; }
  bool is_literal() const { return sel == sel::kLiteral; }
  bool is_previous() const { return sel == sel::kPreviousVector || sel == sel::kPreviousScalar; }
  bool is_parameter() const {
    return sel >= sel::kParameter0 && sel < sel::kParameter0 + kNumParameters;
  }
  unsigned kcache_set() const { return (sel >= sel::kKcache2 ? 2 : 0) + sel / 32 % 2; }
  unsigned kcache_index() const { return sel % 32; }

  uint16_t sel = 0;
  uint8_t chan = 0;
  bool rel = false;  // The address register is added to the register number.
  bool neg = false;
  bool abs = false;
};

enum class PredicateSelect : uint8_t { off = 0, zero = 2, one = 3 };

// Where Cayman's MOVA_INT writes, in place of a register number.
inline constexpr uint8_t kMovaToIndex0 = 2;

struct AluInst {
  const AluInfo& info() const { return alu_info(op); }
  // Three-source instructions have no write mask.
  bool writes_gpr() const { return !is_lds(info()) && (write || info().sources == 3); }

  AluOp op = AluOp::nop;
  std::array<AluSource, 3> src{};
  uint8_t dst_gpr = 0;
  uint8_t dst_chan = 0;
  bool dst_rel = false;
  bool write = false;
  bool clamp = false;
  uint8_t omod = 0;  // Times 1, 2, 4 or 0.5.
  uint8_t bank_swizzle = 0;
  uint8_t index_mode = 0;  // 0 is the address register.
  PredicateSelect pred_sel = PredicateSelect::off;
  bool update_exec_mask = false;
  bool update_pred = false;
  bool last = false;       // Of its group.
  uint8_t lds_offset = 0;  // Dwords between the two addresses of a _REL operation.
};

// Component selectors of fetches and exports, after the four channels.
inline constexpr uint8_t kSelectZero = 4;
inline constexpr uint8_t kSelectOne = 5;
inline constexpr uint8_t kSelectMask = 7;
inline constexpr std::string_view kSelectNames = "xyzw01?_";

// Which index register is added to a resource, sampler or constant buffer number.
enum class IndexMode : uint8_t { none, index0, index1 };

enum class NumFormat : uint8_t { norm, integer, scaled };

struct FetchInst {
  const FetchInfo& info() const { return fetch_info(op); }

  FetchOp op = FetchOp::vfetch;
  uint8_t resource = 0;
  IndexMode resource_index = IndexMode::none;
  uint8_t src_gpr = 0;
  uint8_t dst_gpr = 0;
  bool src_rel = false;
  bool dst_rel = false;
  std::array<uint8_t, 4> src_sel{};
  std::array<uint8_t, 4> dst_sel{};
  bool whole_quad = false;
  bool alt_const = false;

  // Textures.
  uint8_t sampler = 0;
  IndexMode sampler_index = IndexMode::none;
  uint8_t inst_mod = 0;  // Fine gradients, the component to gather, or LD of the sample map.
  int8_t lod_bias = 0;
  std::array<int8_t, 3> texel_offset{};  // In half texels.
  std::array<bool, 4> normalized{};

  // Buffers and scratch.
  uint8_t fetch_type = 0;         // 2 adds no base vertex or instance to the index.
  uint16_t offset = 0;            // In bytes.
  bool use_const_fields = false;  // The resource's format replaces the four members below.
  uint8_t data_format = 0;
  NumFormat num_format = NumFormat::norm;
  bool format_signed = false;
  bool srf_mode = false;
  uint8_t endian_swap = 0;
  bool no_stride = false;
  bool mega_fetch = false;
  uint8_t mega_fetch_count = 0;
  uint8_t structured_read = 0;
  bool lds_request = false;
  bool coalesced = false;

  // Scratch.
  bool indexed = false;
  bool uncached = false;
  uint8_t elem_size = 0;
  uint8_t burst_count = 0;
  uint16_t array_base = 0;
  uint16_t array_size = 0;
};

inline constexpr uint8_t kFetchNoIndexOffset = 2;
inline constexpr uint8_t kVectorElement = 3;  // An element size of four dwords.
// The data formats of one to four 32-bit integers.
inline constexpr std::array<uint8_t, 4> kDwordFormats = {13, 29, 47, 34};

struct KcacheLock {
  bool operator==(const KcacheLock&) const = default;

  uint8_t bank = 0;
  uint8_t lines = 0;  // The mode: none, one or two. 3 follows the loop index.
  uint8_t first_line = 0;
  IndexMode bank_index = IndexMode::none;
};

enum class ExportType : uint8_t { pixel, position, parameter };

// The bits of a memory write's type.
inline constexpr uint8_t kWriteIndexed = 1;
inline constexpr uint8_t kWriteAcknowledged = 2;

// Which channel of a RAT exchange's data holds the value to compare with.
constexpr unsigned rat_compare_channel(Chip chip) { return chip == Chip::cayman ? 2 : 3; }

struct CfInst {
  const CfInfo& info() const { return cf_info(op); }

  CfOp op = CfOp::nop;
  uint32_t addr = 0;  // Of a clause or a jump's target, in 64-bit words.
  uint8_t count = 0;  // A clause's length, less one.
  uint8_t pop_count = 0;
  uint8_t cf_const = 0;
  uint8_t cond = 0;
  uint8_t jumptable_sel = 0;
  bool valid_pixel_mode = false;
  bool whole_quad_mode = false;
  bool end_of_program = false;
  bool barrier = false;

  // ALU clauses. Sets 2 and 3, and every bank index, are in an ALU_EXT before the instruction.
  std::array<KcacheLock, kKcacheSets> kcache{};
  bool alt_const = false;

  // Exports and memory writes.
  uint8_t type = 0;
  uint16_t array_base = 0;
  uint16_t array_size = 0;
  uint8_t gpr = 0;
  bool gpr_rel = false;
  uint8_t index_gpr = 0;
  uint8_t elem_size = 0;
  uint8_t burst_count = 0;  // Less one.
  uint8_t comp_mask = 0;
  std::array<uint8_t, 4> swizzle{};
  bool mark = false;
  uint8_t rat_id = 0;
  IndexMode rat_index = IndexMode::none;
  RatOp rat_op = RatOp::nop;
};

}  // namespace caprock::r600
