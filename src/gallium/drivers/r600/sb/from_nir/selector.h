#pragma once

// Instruction selection. Each family of NIR instructions has its own source file.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "compiler/nir/analysis/range.h"
#include "compiler/nir/nir.h"
#include "compiler/program/compile_context.h"
#include "gallium/drivers/r600/sb/builder.h"
#include "gallium/drivers/r600/sb/from_nir/bindings.h"

namespace caprock::r600::sb {

// An entry of one of the hardware's tables, and what is added to it at run time.
struct TableIndex {
  IndexMode mode() const { return offset.is_none() ? IndexMode::none : IndexMode::index0; }

  uint32_t entry = 0;
  Operand offset;
};

class Selector {
 public:
  Selector(nir::Shader& source, const CompileContext& context, Shader& shader, LaunchState& launch);

  void run();

 private:
  // from_nir.cpp
  void select_block(nir::Block& block);
  void enter_next(nir::Block& block);
  void finish_phis();
  void select_intrinsic(nir::Intrinsic& intrinsic);

  // Booleans are zero or all ones.
  Operand get(const nir::Def& def, unsigned component = 0) const {
    if (const auto* constant = def.as<nir::LoadConst>())
      return Operand::literal(def.bit_size == 1 ? -constant->value[component]
                                                : constant->value[component]);
    if (def.kind == nir::InstrKind::undef) return Operand::literal(0);
    return operands_[first_operand_[def.index] + component];
  }
  Operand get(const nir::Src& src, unsigned component = 0) const {
    return get(*src.def, component);
  }
  // Room for the operands of its components, which stays valid until the next call.
  std::span<Operand> define(const nir::Def& def);
  void define(const nir::Def& def, std::span<const Operand> components);
  void define(const nir::Def& def, Operand scalar) { define(def, {&scalar, 1}); }
  void define_results(const nir::Def& def, const Instr& instr, unsigned first = 0);

  // alu.cpp
  void select_alu(nir::Alu& alu);
  Operand select_scalar(nir::Alu& alu, Operand a, Operand b, Operand c);
  Operand select_float(const nir::Alu& alu, Operand a, Operand b, Operand c);
  Operand select_multiply(nir::Alu& alu, Operand a, Operand b);
  Operand turns(Operand radians);

  // io.cpp
  bool select_io(nir::Intrinsic& intrinsic);
  bool select_system_value(const nir::Intrinsic& intrinsic);
  bool select_pixel_control(const nir::Intrinsic& intrinsic);
  Components input(InputKind kind, uint32_t index = 0);
  void assign_input_registers();
  unsigned parameter(uint32_t slot);
  Components barycentric(const nir::Intrinsic& intrinsic);
  Components sample_position(Operand sample);
  void interpolate(const nir::Intrinsic& intrinsic);
  Instr& gradient(FetchOp op, bool fine, const Components& values);
  void maintain_helper_flag();
  void export_vector(ExportType type, unsigned base, const Components& values);
  void export_vertex();
  void export_pixel();

  // memory.cpp
  bool select_memory(nir::Intrinsic& intrinsic);
  SlotRange slots_at(Space space, Operand slot) const;
  TableIndex resource_at(Space space, Operand slot);
  TableIndex rat_at(Space space, Operand slot);
  void load_uniform(const nir::Intrinsic& load, Space space, Operand slot, Operand offset,
                    uint32_t base);
  void load_buffer(const nir::Intrinsic& load, const TableIndex& resource, Operand offset,
                   uint32_t base);
  Instr& fetch_dwords(const TableIndex& resource, Operand index, unsigned count,
                      uint32_t offset = 0);
  void store_buffer(const nir::Intrinsic& store);
  void write_rat(RatOp op, const TableIndex& rat, const Components& data,
                 const Components& address);
  Instr& exchange_with_rat(RatOp op, Space space, Operand slot, Components data,
                           const Components& address);
  void rat_atomic(const nir::Intrinsic& atomic, Space space, const Components& address,
                  unsigned first_data);
  bool select_image(const nir::Intrinsic& intrinsic);
  void select_barrier(const nir::Intrinsic& barrier);

  // local_memory.cpp
  bool select_local_memory(const nir::Intrinsic& intrinsic);
  void lds_atomic(const nir::Intrinsic& atomic);
  void lay_out_scratch();
  void access_scratch(const nir::Intrinsic& access);

  // texture.cpp
  void select_texture(const nir::Tex& tex);
  void select_texture_query(const nir::Tex& tex, FetchInst fetch, const TableIndex& resource);
  void select_texel_fetch(const nir::Tex& tex, FetchInst fetch, const TableIndex& resource);
  unsigned add_sampling_sources(const nir::Tex& tex, const TableIndex& resource, FetchInst& fetch,
                                std::span<Operand> sources);
  void define_size(const nir::Def& def, nir::ImageDim dim, bool is_array,
                   const TableIndex& resource, Operand level);
  TableIndex texture_at(Space space, uint32_t first, const nir::Def* offset);
  Components texture_coords(const nir::Tex& tex);
  Components cube_coords(const nir::Tex& tex);
  Operand stored_sample(FetchInst fetch, const TableIndex& resource, const Components& coords);
  void gradients_for_level(const nir::Tex& tex, const TableIndex& resource,
                           std::span<Operand> sources);

  struct Input {
    InputKind kind;
    uint32_t index;
    Components values;
  };
  struct PendingPhi {
    const nir::Phi* phi;
    Instr* instr;
    uint8_t component;
  };

  nir::Shader& source_;
  const CompileContext& context_;
  Shader& shader_;
  LaunchState& launch_;
  Builder b_;
  Bindings bindings_;
  nir::RangeAnalysis ranges_;

  std::vector<uint32_t> first_operand_;  // By NIR's definition.
  std::vector<Operand> operands_;
  std::vector<nir::Block*> origins_;  // By our block.
  std::vector<PendingPhi> phis_;
  std::vector<Region*> loops_;

  std::vector<Input> inputs_;
  std::array<Components, kMaxVaryingSlots> outputs_{};
  uint64_t outputs_written_ = 0;
  std::vector<Instr*> kills_;
  Operand helper_flag_;  // An array element, if the shader asks which pixels are helpers by now.
  bool scratch_in_registers_ = false;
  uint32_t scratch_stride_ = 0;  // The bytes of NIR's scratch in each slot or register.
};

// A fetch with the fields that all texture instructions share.
FetchInst texture_fetch(FetchOp op, const TableIndex& resource);

}  // namespace caprock::r600::sb
