#pragma once

// The state of the translation from NIR to vISA, shared by its files.
//
// A value is a constant, a scalar, or has an element for each channel. Booleans are dwords of all
// ones or all zeros. A phi always has an element for each channel, written under the mask.

#include <optional>

#include "compiler/nir/nir.h"
#include "intel/common/binding_table.h"
#include "intel/visa/from_nir/emitter.h"

namespace caprock::visa {

class Selector {
 public:
  Selector(nir::Shader& shader, const intel::DeviceInfo& device, Kernel& kernel,
           intel::LaunchState& launch);
  void run();

 private:
  using Table = intel::BindingTable::Table;
  using Operands = InlineVector<Operand, 16>;

  struct Condition {
    Operand predicate;
    bool inverse = false;
    bool is_uniform = false;
  };
  struct LoopLabels {
    Operand next_trip;
    Operand exit;
  };
  enum class Space : uint8_t { buffer, shared, scratch, global, image };
  // One message's worth of a load, store or atomic.
  struct Access {
    Space space = Space::buffer;
    Operand surface;
    Operands address;
    Operands data;
    unsigned results = 0;
    unsigned bytes = 4;  // Of each component.
    std::optional<nir::AtomicOp> atomic;
    bool is_uniform = false;
  };

  // from_nir.cpp
  Operand value(nir::Scalar scalar);
  Operand typed(nir::Scalar scalar, nir::BaseType base);
  Operand source(const nir::Instr& instr, unsigned index, uint8_t comp = 0) {
    return value({instr.src[index].def, comp});
  }
  void define(const nir::Def& def, unsigned comp, Operand operand);
  void select_list(const nir::CfList& list);
  void select_block(const nir::Block& block);
  void select_if(const nir::If& branch);
  void select_loop(const nir::Loop& loop);
  void copy_to_phis(const nir::Block& from, const nir::Block& to);
  void jump(const Operand& label, bool is_uniform, const Condition* condition = nullptr);
  void place(const Operand& label) { out_.emit(Op::label, {}, {label}); }
  void set_float_mode(uint32_t mask, uint32_t bits);

  // select_alu.cpp
  void select_alu(const nir::Alu& alu);
  Operand input(const nir::Alu& alu, unsigned index);
  Operand in_variable(const Operand& operand);
  std::optional<Operand> select_plain(const nir::Alu& alu, Type type);
  Operand select_conversion(const nir::Alu& alu, Type type);
  Operand select_special(const nir::Alu& alu, Type type);
  Operand pack(Type type, const Operand& low, const Operand& high);
  Condition condition(nir::Scalar boolean, const nir::Block* block);

  // select_system.cpp
  void select_intrinsic(const nir::Intrinsic& instr);
  bool select_subgroup(const nir::Intrinsic& instr);
  void select_barrier(const nir::Intrinsic& instr);
  void select_local_id(const nir::Intrinsic& instr);
  void prepare_thread();
  Operand r0(unsigned index) const;
  Operand ballot(const Operand& boolean);
  Operand read_channel(const Operand& vector, const Operand& channel);
  Operand uniform(const Operand& operand);
  Operand divide(const Operand& small, uint32_t divisor);
  Operand add(const Operand& operand, uint32_t constant);

  // select_memory.cpp
  bool select_memory(const nir::Intrinsic& instr);
  void select_access(const nir::Intrinsic& instr, Space space, const Operand& surface,
                     const Operand& address);
  void select_atomic(const nir::Intrinsic& instr, Access access);
  Operand scratch_address(const Operand& offset, bool is_aligned);
  Operand table_index(Table table, nir::Def* slot, uint32_t base = 0);
  Operand state_variable(VariableKind kind, const Operand& index);
  Operand gather(Lanes lanes, std::span<const Operand> parameters);
  void take_results(Lanes lanes, const Operand& response, unsigned count, Operands& results);
  Operands emit_access(const Access& access);
  void emit_lsc(const Access& access, Lanes lanes, const Operand& response);
  void emit_data_port(const Access& access, Lanes lanes, const Operand& response);

  // select_texture.cpp
  void select_texture(const nir::Tex& tex);
  bool select_image(const nir::Intrinsic& instr);
  Operands sample(Op op, std::string_view channels, const Operand& surface, const Operand* sampler,
                  uint32_t offsets, const Operands& parameters);
  Operands query_size(const Operand& surface, const Operand& level) {
    return sample(Op::resinfo, "RGBA", surface, nullptr, 0, {level});
  }

  nir::Shader& shader_;
  const intel::DeviceInfo& device_;
  Kernel& kernel_;
  intel::LaunchState& launch_;
  intel::BindingTable bindings_;
  Emitter out_;
  std::vector<uint32_t> first_value_;
  std::vector<Operand> values_;
  std::vector<LoopLabels> loops_;
  uint32_t float_mode_ = 0;
  uint32_t threads_ = 1;
  Operand channels_;  // Each channel's number.
  Operand thread_;
  Operand invocation_;
};

// cr0.0.
inline constexpr uint32_t kRoundTowardZero = 3 << 4;

}  // namespace caprock::visa
