#include "nouveau/codegen/select/selector.h"

#include "util/diagnostic.h"

namespace caprock::nouveau {

const nir::CompilerOptions& nir_options() {
  static constexpr nir::CompilerOptions kOptions = [] {
    using enum nir::Op;
    nir::CompilerOptions options;
    options.alu_ops.add({iabs,
                         iadd3,
                         imad,
                         uadd_carry,
                         usub_borrow,
                         urol,
                         uror,
                         find_lsb,
                         ifind_msb,
                         bfm,
                         bitfield_select,
                         extract_u8,
                         extract_i8,
                         extract_u16,
                         extract_i16,
                         slt,
                         sge,
                         seq,
                         sne,
                         sdot_4x8_iadd,
                         udot_4x8_uadd,
                         sudot_4x8_iadd,
                         pack_half_2x16_split,
                         unpack_half_2x16_split_x,
                         unpack_half_2x16_split_y},
                        32);
    options.alu_ops.add({fltu, fgeu, fneo, fequ, ford, funord}, 32 | 64);
    options.alu_ops.remove({ffract}).remove({fdiv, frcp, frsq, fsqrt, fsat}, 64);
    options.has_float64 = true;
    options.align_vector_accesses = true;
    options.subgroup_size = kWarpSize;
    options.has_relative_shuffles = options.has_quad_operations = true;
    options.has_subgroup_scans = false;
    options.lower_txd_shadow = options.lower_txd_3d = true;
    options.normalize_cube_coords = true;
    return options;
  }();
  return kOptions;
}

void select_instructions(nir::Shader& shader, const Settings& settings, Function& function,
                         LaunchState& launch) {
  Selector(shader, settings, function, launch).run();
}

Selector::Selector(nir::Shader& shader, const Settings& settings, Function& function,
                   LaunchState& launch)
    : shader_(shader),
      settings_(settings),
      function_(function),
      launch_(launch),
      banks_(settings.chip, shader, settings.for_cuda, launch),
      b_(function, settings.level >= 1),
      first_word_(shader.entry->num_defs) {
  words_.reserve(256);
  function.values.reserve(256);
}

void Selector::run() {
  launch_.header = ProgramHeader(shader_.info.stage);
  launch_.shades_samples = shader_.info.uses_sample_shading;
  function_.array_bytes = align_up(shader_.info.scratch_size, 16U);
  enter(function_.make_block());
  if (settings_.for_cuda) {
    Instruction& load =
        b_.make(Op::ld, DataType::u32, {Operand::constant(0, banks_.stack_pointer())});
    function_.stack_pointer = fixed_register(File::uniform, kZeroUniform - 1, 4);
    load.defs.push_back(function_.stack_pointer);
    ++function_.values[function_.stack_pointer].uses;  // Spills may need it.
    at_entry(load);
  }
  select_list(shader_.entry->body, true);
  if (b_.block()) {
    std::vector<Operand> registers;
    if (shader_.info.stage == Stage::vertex) export_vertex();
    if (shader_.info.stage == Stage::fragment) export_pixel(registers);
    b_.insert(b_.make(Op::exit, DataType::none, registers));
  }
  function_.update_cfg();
  finish_phis();
}

std::span<Operand> Selector::define(const nir::Def& def) {
  first_word_[def.index] = words_.size();
  for (unsigned i = words_in(def); i > 0; --i) words_.push_back(kZero);
  return std::span(words_).subspan(first_word_[def.index]);
}

ValueId Selector::fixed_register(File file, unsigned number, unsigned bytes) {
  const ValueId id = function_.add_value(file, bytes);
  function_.values[id].reg = static_cast<int32_t>(number);
  return id;
}

Instruction& Selector::at_entry(Instruction& instruction) {
  function_.note(instruction);
  function_.blocks[0]->code.insert_after(prologue_end_, &instruction);
  return *(prologue_end_ = &instruction);
}

void Selector::select(const nir::Instr& instr) {
  switch (instr.kind) {
    case nir::InstrKind::alu: return select(*instr.as<nir::Alu>());
    case nir::InstrKind::intrinsic: return select(*instr.as<nir::Intrinsic>());
    case nir::InstrKind::tex: return select(*instr.as<nir::Tex>());
    case nir::InstrKind::jump: return select_jump(*instr.as<nir::Jump>());
    case nir::InstrKind::undef: define(instr); return;
    case nir::InstrKind::load_const: {
      const std::span<Operand> words = define(instr);
      const unsigned shift = instr.bit_size == 64;
      for (unsigned i = 0; i < words.size(); ++i)
        words[i].bits = instr.as<nir::LoadConst>()->value[i >> shift] >> 32 * (i & shift);
      return;
    }
    default: fail_bad_input("the nouveau back end takes NIR without variables and calls");
  }
}

void Selector::select(const nir::Intrinsic& intrinsic) {
  if (select_memory(intrinsic) || select_io(intrinsic) || select_system_value(intrinsic) ||
      select_lanes(intrinsic) || select_image(intrinsic))
    return;
  fail_unsupported("{} on NVIDIA targets", intrinsic.info().name);
}

}  // namespace caprock::nouveau
