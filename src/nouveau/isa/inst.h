#pragma once

#include <array>
#include <cstdint>

#include "nouveau/isa/encoding.h"
#include "util/bits.h"

namespace caprock::nouveau {

inline constexpr uint32_t kInstBytes = 16;
inline constexpr uint32_t kWarpSize = 32;
inline constexpr uint8_t kZeroRegister = 255;
inline constexpr uint8_t kZeroUniform = 63;
inline constexpr uint8_t kTruePredicate = 7;
inline constexpr uint8_t kScoreboards = 6;
inline constexpr uint8_t kNoScoreboard = 7;
inline constexpr uint8_t kConvergenceBarriers = 16;
inline constexpr uint8_t kMaxStall = 15;

struct Predicate {
  uint8_t index = kTruePredicate;
  bool negate = false;

  bool is_true() const { return index == kTruePredicate && !negate; }
};
inline constexpr Predicate kFalse{kTruePredicate, true};

struct Source {
  uint8_t reg = 0;
  bool neg = false;  // Bitwise where the opcode has no arithmetic negation, and under .X.
  bool abs = false;
  uint8_t select = 0;  // Which byte or half.
};

// What hardware leaves to the compiler.
struct Control {
  uint8_t stall = 1;  // Cycles before the next instruction issues.
  bool keeps_issuing = true;
  uint8_t write_barrier = kNoScoreboard;  // Counts until the results are written.
  uint8_t read_barrier = kNoScoreboard;   // Counts until the sources are read.
  uint8_t wait_mask = 0;
  uint8_t reuse = 0;

  bool operator==(const Control&) const = default;
};

// One machine instruction. encoding.xml says which members each opcode has.
struct Inst {
  const OpcodeInfo& info() const { return opcode_info(op); }
  Layout layout() const { return info().layout; }
  // The opcode that computes the same on other registers or widths.
  Opcode runs_as() const { return info().runs_as.value_or(op); }
  bool is_bindless() const { return runs_as() != op; }  // Of a texture instruction.
  bool swaps_sources() const { return form == Form::rri || form == Form::rrc || form == Form::rru; }
  // A shuffle gives the forms meanings of its own.
  bool has_immediate_lane() const { return form == Form::rir || form == Form::rru; }
  bool has_immediate_bounds() const { return form == Form::rri || form == Form::rru; }
  // The source in bits 71:64, which is always a register.
  Source& narrow() { return swaps_sources() ? b : c; }
  const Source& narrow() const { return swaps_sources() ? b : c; }

  Opcode op = Opcode::nop;
  Form form = Form::rrr;
  Predicate guard;
  Control control;

  uint8_t rd = 0;
  Source a, b, c;
  std::array<uint8_t, 2> pd{kTruePredicate, kTruePredicate};
  std::array<Predicate, 3> ps{};
  bool reads_uniform = false;
  uint8_t ur = 0;
  uint8_t bank = 0;
  uint32_t imm = 0;
  int64_t offset = 0;  // In bytes: in a bank, from an address, or from the next instruction.

  // Arithmetic.
  Round round = Round::rn;
  Compare compare = Compare::f;
  Combine combine = Combine::and_;
  MathFunction function = MathFunction::cos;
  ShiftType shift_type = ShiftType::u32;
  bool ftz = false;
  bool fmz = false;  // Zero times anything is zero.
  bool sat = false;
  bool nan_to_zero = false;
  bool is_signed = false;
  bool b_is_signed = false;
  bool extended = false;  // Takes a carry.
  bool high = false;
  bool wrap = false;
  bool right = false;
  bool in_halves = false;
  int8_t scale = 0;
  uint8_t shift = 0;
  uint8_t lut = 0;
  uint8_t second_lut = 0;
  uint8_t source_log2 = 2;  // Of a conversion's sizes in bytes.
  uint8_t result_log2 = 2;

  // Memory and attributes.
  AccessSize size = AccessSize::b32;
  Eviction eviction = Eviction::normal;
  AtomicOp atomic = AtomicOp::add;
  AtomicType atomic_type = AtomicType::u32;
  CacheOp cache = CacheOp::ivall;
  FenceScope scope = FenceScope::cta;
  InterpolationMode interpolation = InterpolationMode::pass;
  SamplePlace place = SamplePlace::center;
  uint8_t order = 0;  // See memory_order.
  uint8_t components = 1;
  bool is_64bit = false;
  bool has_wide_register = false;  // With a uniform register: `a` is 64 bits too.
  bool has_descriptor = false;     // The uniform register is no part of the address.
  bool is_uniform_load = false;
  bool all = false;

  // Textures and surfaces.
  TextureDim dim = TextureDim::d2;
  LodMode lod = LodMode::implicit;
  TextureQuery query = TextureQuery::dimension;
  SurfaceDim surface_dim = SurfaceDim::d2;
  uint8_t surface_clamp = 0;
  uint8_t mask = 0xf;
  uint8_t component = 0;
  bool has_offset = false;
  bool has_reference = false;
  bool has_sample = false;
  bool no_divergence = false;
  bool no_dependency = false;

  // Lanes and control flow.
  Special special = Special::zero;
  ShuffleMode shuffle = ShuffleMode::idx;
  VoteMode vote = VoteMode::all;
  Reduction reduction = Reduction::and_;
  PixelValue pixel = PixelValue::count;
  uint8_t barrier = 0;
  uint8_t branch_mode = 0;
  bool defer_blocking = false;
  bool clear = false;
};

inline Unit unit_on(Chip chip, const Inst& inst) {
  const OpcodeInfo& info = inst.info();
  if (chip != Chip::sm90) return info.unit;
  if (inst.op == Opcode::r2ur) return Unit::uniform;
  return info.number == Number::f64 ? Unit::fast_fp64 : info.unit;
}

inline constexpr uint8_t kBranchIfDiverged = 2;
inline constexpr uint8_t kBranchIfConverged = 3;

enum class MemoryOrder : uint8_t { weak, constant, strong_gpu };

constexpr uint8_t memory_order(Chip chip, MemoryOrder order) {
  constexpr uint8_t kCodes[2][3] = {{7, 3, 10}, {0, 4, 7}};
  return kCodes[chip != Chip::sm75][static_cast<int>(order)];
}

constexpr unsigned access_bytes(AccessSize size) {
  constexpr uint8_t kBytes[] = {1, 1, 2, 2, 4, 8, 16};
  return kBytes[static_cast<int>(size)];
}

// What LOP3 computes. Bit 4a + 2b + c of `lut` is the result for those inputs.
constexpr uint32_t look_up(uint8_t lut, uint32_t a, uint32_t b, uint32_t c) {
  uint32_t result = 0;
  for (unsigned row : set_bits(lut))
    result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

constexpr bool is_array(TextureDim dim) { return dim >= TextureDim::array_1d; }

// Coordinates without the layer.
constexpr unsigned axes(TextureDim dim) {
  constexpr uint8_t kAxes[] = {1, 2, 3, 3, 1, 2, 3};
  return kAxes[static_cast<int>(dim)];
}

}  // namespace caprock::nouveau
