#pragma once

// The state of instruction selection, shared by the files of this folder.
//
// Each component of a NIR value is an operand of 32 bits a lane, or two for 64 bits. Booleans are 0
// and ~0. A narrower value is the low part of such a lane, or a narrower view of any part of one.

#include <array>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "compiler/nir/nir.h"
#include "compiler/program/program.h"
#include "intel/common/binding_table.h"
#include "intel/compiler/ir/builder.h"
#include "intel/compiler/select/push_ranges.h"
#include "intel/compiler/select/survey.h"

namespace caprock::brw {

using intel::BindingTable;

// A flag register that holds a boolean, or its opposite.
struct Condition {
  uint8_t flag = 0;
  bool inverse = false;
};

inline Inst* predicated(Inst* inst, Condition condition) {
  inst->predicate = Predicate::normal;
  inst->predicate_inverse = condition.inverse;
  inst->flag = condition.flag;
  return inst;
}

// Set for lanes whose pixel is not lit: helpers, and those that were killed.
inline constexpr uint8_t kDeadPixelFlag = 2;

class Selection {
 public:
  Selection(const nir::Shader& nir, const Survey& survey, const StageKey& key, Shader& shader,
            intel::LaunchState& launch);

  const intel::DeviceInfo& device() const { return shader.device; }

  // ---- Values: values.cpp

  Reg value(nir::Scalar scalar, unsigned half = 0);
  Reg value(nir::Def* def, unsigned comp = 0) { return value({def, static_cast<uint8_t>(comp)}); }
  // With all 32 bits of the lane defined.
  Reg dword(nir::Scalar scalar, unsigned half = 0);
  // As `type`, which is as wide as the value.
  Reg typed(nir::Scalar scalar, Type type);
  // These fold negation and absolute value, or complement, into source modifiers.
  Reg arithmetic(nir::Scalar scalar, Type type);
  Reg logic(nir::Scalar scalar);
  // Hardware negates integers without wrapping, so a comparison folds only a float's modifiers.
  Reg compared(nir::Scalar scalar, Type type) {
    return is_float(type) ? arithmetic(scalar, type) : typed(scalar, type);
  }

  void define(const nir::Def& def, unsigned comp, const Reg& reg, unsigned half = 0);
  // The result of the last instruction, which a later one may extend with saturation or a
  // condition.
  void define_result(const nir::Def& def, const Builder& builder, Inst* inst);
  struct Producer {
    Inst* inst = nullptr;
    uint32_t ip = 0;
  };
  Producer producer(const nir::Def& def) const { return defs_[def.index].producer; }

  // Scalar if the sources are uniform and no user wants a value in every lane.
  Builder builder_for(const nir::Def& def, std::initializer_list<Reg> srcs) const;
  Reg in_register(const Reg& reg);
  // The value of the first live lane.
  Reg uniformize(const Reg& reg);
  // A binding table or sampler index.
  Reg table_index(BindingTable::Table table, nir::Def* slot, uint32_t first_slot = 0);

  // Values that are not NIR's, kept for as long as the code that made them dominates.
  enum class Cached : uint8_t {
    constant,
    uniform_block,
    pushed_block,
    channel_numbers,
    invocation_index,
    scratch_lanes
  };
  template <class Make>
  Reg cached(Cached kind, uint64_t detail, Make make) {
    const uint64_t key = detail << 3 | static_cast<unsigned>(kind);
    if (const auto found = cache_.find(key); found != cache_.end()) return found->second;
    const Reg reg = make();
    cache_keys_.push_back(key);
    return cache_[key] = reg;
  }
  Reg channel_numbers();

  // Brackets a branch or a loop body.
  void enter_scope();
  void leave_scope();
  void begin_basic_block() { block_start_ = shader.insts.size(); }

  // ---- Pushed data: uniforms.cpp

  void plan_push_ranges(unsigned input_bytes);
  // Gives pushed data and `inputs` their registers, once the literals are known.
  void place_payload(Program& program);
  std::optional<Reg> pushed_dword(uint32_t buffer, uint32_t offset);
  std::optional<Reg> literal(uint32_t bits);

  // ---- Booleans: booleans.cpp

  void find_lazy_booleans();
  // A lazy boolean has no register, and is computed into a flag where it is needed.
  bool is_lazy(const nir::Def& def) const { return defs_[def.index].lazy_depth != 0; }
  Condition condition(nir::Scalar boolean);
  // Computes a comparison or a logic operation of booleans into a register.
  Reg compute_boolean(const nir::Alu& alu);
  // flag = boolean, in the lanes that `where` selects from the same flag.
  void update_flag(Condition where, nir::Scalar boolean);
  uint8_t scratch_flag();
  void forget_flags();

  const nir::Shader& nir;
  const Survey& survey;
  const StageKey& key;
  Shader& shader;
  intel::LaunchState& launch;
  BindingTable bindings;
  Builder bld;

  Reg inputs;  // Vertex attributes, or fragment setup data.
  intel::FragmentPayload fragment_payload;
  std::array<std::array<Reg, 4>, kMaxVaryingSlots> outputs;
  bool has_halt = false;

 private:
  static constexpr uint32_t kNoSlot = UINT32_MAX;
  struct DefState {
    uint32_t first_slot = kNoSlot;
    uint8_t lazy_depth = 0;
    Producer producer;
  };
  struct FlagState {
    const nir::Def* holds = nullptr;
    bool inverse = false;
    uint32_t scope_depth = 0;
    uint32_t last_use = 0;  // An instruction number, plus one.
  };
  struct Comparison;

  Reg& slot(const nir::Def& def, unsigned comp, unsigned half);
  Reg interleave(const Reg& low, const Reg& high);
  bool is_transparent(const nir::Alu& alu) const;

  Comparison comparison_of(const nir::Alu& alu);
  Condition remember(const nir::Def& def, Condition condition);
  Condition compare_into_flag(const nir::Alu& alu);
  Condition combine_into_flag(const nir::Alu& alu);
  std::optional<uint8_t> fold_condition(const nir::Def& def, CondMod condition, Type type);
  const nir::Alu* direct_comparison(nir::Scalar boolean, bool& invert) const;

  std::vector<DefState> defs_;
  std::vector<Reg> slots_;
  std::unordered_map<uint64_t, Reg> cache_;
  std::vector<uint64_t> cache_keys_;
  std::vector<size_t> scopes_;
  uint32_t block_start_ = 0;

  std::vector<PushedRange> push_ranges_;
  Reg pushed_;
  Reg literal_pool_;
  std::vector<uint32_t> literals_;

  std::array<FlagState, 8> flags_;
};

void select_control_flow(Selection& s);
void select_alu(Selection& s, const nir::Alu& alu);
// Each returns whether the instruction is of its family.
bool select_conversion(Selection& s, const nir::Alu& alu);
bool select_uniform_load(Selection& s, const nir::Intrinsic& instr);
bool select_memory(Selection& s, const nir::Intrinsic& instr);
bool select_image(Selection& s, const nir::Intrinsic& instr);
bool select_subgroup(Selection& s, const nir::Intrinsic& instr);
bool select_derivative(Selection& s, const nir::Intrinsic& instr);
bool select_vertex(Selection& s, const nir::Intrinsic& instr);
bool select_fragment_input(Selection& s, const nir::Intrinsic& instr);
bool select_kill(Selection& s, const nir::Intrinsic& instr);
bool select_compute(Selection& s, const nir::Intrinsic& instr);
void select_texture(Selection& s, const nir::Tex& tex);
void select_barrier(Selection& s, const nir::Intrinsic& instr);

void begin_fragment(Selection& s);
void end_vertex(Selection& s);
void end_fragment(Selection& s);
void end_compute(Selection& s);

// By a reciprocal of 21 bits, which is exact for values up to 2048 and divisors up to 1024.
Reg divide_small(Selection& s, const Reg& value, uint32_t divisor);

bool is_comparison(nir::Op op);
CondMod comparison_condition(nir::Op op, bool operands_swapped);
// Sets bits of the control register's first dword, where the float modes are.
void set_float_mode(const Builder& bld, uint32_t mask, uint32_t bits);
uint32_t float_mode_of(const nir::FloatControls& controls);
Type type_of(nir::BaseType base, unsigned bit_size);

}  // namespace caprock::brw
