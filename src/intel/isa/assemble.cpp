#include <cstring>

#include "intel/isa/codec.h"
#include "intel/isa/compaction.h"
#include "intel/isa/eu_isa.h"
#include "intel/isa/listing.h"
#include "util/diagnostic.h"

namespace caprock::intel {
namespace {

// The distance between elements, if it is the same throughout; otherwise -1.
int even_stride(const Operand& source, unsigned exec_size) {
  if (source.indirect) return -1;
  if (exec_size == 1) return 0;
  if (source.width == 1) return source.vstride;
  const bool even = exec_size <= source.width || source.vstride == source.width * source.hstride;
  return even ? source.hstride : -1;
}

void tidy_source(Encoding encoding, Operand& source, unsigned exec_size) {
  if (source.is_imm()) {
    source.imm = imm(source.type, source.imm).imm;
    return;
  }
  const int stride = even_stride(source, exec_size);
  if (stride == 0) {
    source = source.scalar();
  } else if (stride == 1 && encoding >= Encoding::xehp) {
    source = source.region(1, 1, 0);
  } else if (stride > 0 && source.width > exec_size) {
    source = source.region(exec_size * stride, exec_size, stride);
  }
}

void tidy_alu(Encoding encoding, Inst& inst) {
  const unsigned sources = source_count(inst);
  if (sources == 1) inst.src[1] = blank_operand(encoding);
  if (inst.align16) return;
  for (unsigned i = 0; i < sources; ++i) tidy_source(encoding, inst.src[i], inst.exec_size);
  if (inst.dst.hstride == 0) inst.dst.hstride = 1;
}

void tidy_ternary(Encoding encoding, Inst& inst) {
  inst.align16 = encoding == Encoding::gfx9;
  if (inst.dst.hstride == 0) inst.dst.hstride = 1;
  for (Operand& source : inst.src) {
    const int stride = even_stride(source, inst.exec_size);
    if (source.is_imm() || stride < 0) continue;
    if (stride == 0) {
      source = source.scalar();
    } else if (stride == 1 && encoding >= Encoding::xehp && &source != &inst.src[2]) {
      source = source.region(1, 1, 0);
    } else {
      source = source.region(8, 8 / stride, stride);
    }
  }
}

void tidy_jump(Encoding encoding, Inst& inst, Form form) {
  inst.dst = inst.src[0] = inst.src[1] = blank_operand(encoding);
  if (encoding != Encoding::gfx9) {
    inst.src[0] = imm(Type::uv, 0);
    return;
  }
  inst.dst.hstride = 1;
  (form == Form::jump_uip ? inst.src[0] : inst.src[1]) = imm(Type::d, 0);
  if (inst.opcode == Opcode::jmpi) {
    inst.dst = arf(Arf::ip, 0, Type::ud);
    inst.src[0] = inst.dst.scalar();
  }
}

void tidy_send(Encoding encoding, Inst& inst) {
  if (encoding == Encoding::gfx9) {
    inst.dst = {inst.dst.file, Type::ud, inst.dst.nr, 0, 0, 1, 1};
    inst.src[0] = {inst.src[0].file, Type::ud, inst.src[0].nr};
    if (inst.opcode < Opcode::sends && (!inst.src[1].is_null() || inst.ex_desc_in_a0)) {
      inst.opcode = inst.opcode == Opcode::send ? Opcode::sends : Opcode::sendsc;
    }
  }
  if (inst.ex_desc_in_a0) inst.ex_desc &= has_immediate_length(encoding, inst) ? 0x7c0 : 0;
}

void tidy_sync(Encoding encoding, Inst& inst) {
  inst.dst = inst.src[1] = blank_operand(encoding);
  inst.dst.hstride = 1;
  if (inst.opcode == Opcode::wait) {
    inst.dst = arf(Arf::notification, 0, Type::ud);
    inst.src[0] = inst.dst.scalar();
  } else if (inst.src[0].is_null()) {
    inst.src[0] = blank_operand(encoding);
  }
}

// What a format has no field for, and would drop without a word.
isaspec::Failure find_lost_member(const Inst& inst, Form form) {
  if (form == Form::ternary) {
    if (is_dpas(inst.opcode)) return nullptr;
    const bool is_integer = !is_float(inst.dst.type);
    for (const Operand& source : inst.src) {
      if (source.indirect || inst.dst.indirect) return "an indirect operand";
      if (is_float(source.type) == is_integer) return "a mix of integer and float types";
    }
    if (inst.align16 && (!inst.dst.is_grf() || inst.dst.hstride != 1)) return "the destination";
  } else if (form == Form::binary || form == Form::math) {
    if (inst.src[0].is_imm() && source_count(inst) == 2) return "an immediate first source";
    if (inst.src[1].is_imm() && type_bytes(inst.src[1].type) == 8) return "a 64-bit immediate";
  }
  return nullptr;
}

// A math macro's operands start on registers, and their sub-register fields name the mme.
void store_mme(Inst& inst) {
  for (Operand* operand : {&inst.dst, &inst.src[0], &inst.src[1], &inst.src[2]})
    if (operand->mme) operand->subnr = 2 * (operand->mme - 1);
}

isaspec::Failure encode(Encoding encoding, const Inst& inst, Form form, isaspec::Bits& bits) {
  if (const isaspec::Failure failure = find_lost_member(inst, form)) return failure;
  switch (form) {
    case Form::ternary: return eu::encode_ternary(encoding, inst, bits);
    case Form::send: return eu::encode_send(encoding, inst, bits);
    case Form::jump:
    case Form::jump_uip: return eu::encode_jump(encoding, inst, bits);
    default: return eu::encode_alu(encoding, inst, bits);
  }
}

class Assembler {
 public:
  Assembler(const DeviceInfo& device, std::span<const Inst> program, Compaction compaction)
      : device_(device), program_(program), compaction_(compaction) {}

  std::vector<uint8_t> run(std::vector<uint32_t>& offsets) {
    std::vector<uint8_t> code(program_.size() * 16);
    offsets.resize(program_.size() + 1);
    bool has_jumps = false;
    uint32_t size = 0;
    for (size_t i = 0; i < program_.size(); ++i) {
      offsets[i] = size;
      if (is_jump(program_[i].opcode)) {
        has_jumps = true;
        size += compaction_ == Compaction::as_marked && program_[i].compacted ? 8 : 16;
      } else {
        size += emit(i, program_[i], &code[size]);
      }
    }
    offsets.back() = size;
    for (size_t i = 0; has_jumps && i < program_.size(); ++i) {
      if (is_jump(program_[i].opcode)) emit(i, with_distances(i, offsets), &code[offsets[i]]);
    }
    code.resize(size);
    return code;
  }

 private:
  [[noreturn]] void refuse(size_t index, isaspec::Failure failure) const {
    fail_finding("{} cannot encode {} of instruction {}: {}", device_.name, failure, index,
                 to_string(device_, program_[index]));
  }

  Inst with_distances(size_t index, const std::vector<uint32_t>& offsets) const {
    Inst inst = program_[index];
    const uint32_t origin = offsets[index + jumps_from_next(device_.encoding, inst.opcode)];
    const auto distance = [&](int32_t target) {
      if (static_cast<uint32_t>(target) >= offsets.size()) refuse(index, "the target");
      return static_cast<int32_t>(offsets[target] - origin);
    };
    inst.jip = distance(inst.jip);
    if (form_of(inst.opcode) == Form::jump_uip) inst.uip = distance(inst.uip);
    return inst;
  }

  // Returns the size.
  unsigned emit(size_t index, Inst inst, uint8_t* out) const {
    const Form form = form_of(inst.opcode);
    const bool as_marked = compaction_ == Compaction::as_marked;
    if (!as_marked) tidy(device_.encoding, inst, form);
    if (is_math_macro(inst)) store_mme(inst);
    isaspec::Bits bits;
    if (const isaspec::Failure failure = encode(device_.encoding, inst, form, bits))
      refuse(index, failure);

    // Intel's own tools give sends, jumps, nop, bfn and, from Gfx12, math no compact form.
    const bool has_compact_form = (form != Form::math || device_.encoding == Encoding::gfx9) &&
                                  form != Form::bare && form < Form::send &&
                                  inst.opcode != Opcode::bfn;
    if (as_marked ? inst.compacted : compaction_ != Compaction::never && has_compact_form) {
      uint64_t word = 0;
      const isaspec::Failure failure = compact(device_.encoding, inst, form, bits, word);
      if (!failure) {
        std::memcpy(out, &word, sizeof word);
        return sizeof word;
      }
      if (as_marked) refuse(index, failure);
    }
    std::memcpy(out, bits.data(), sizeof bits);
    return sizeof bits;
  }

  const DeviceInfo& device_;
  std::span<const Inst> program_;
  Compaction compaction_;
};

}  // namespace

void tidy(Encoding encoding, Inst& inst, Form form) {
  if (inst.opcode == Opcode::call || inst.opcode == Opcode::ret) return;
  switch (form) {
    case Form::bare: inst.dst = inst.src[0] = inst.src[1] = blank_operand(encoding); break;
    case Form::sync: tidy_sync(encoding, inst); break;
    case Form::ternary: tidy_ternary(encoding, inst); break;
    case Form::send: tidy_send(encoding, inst); break;
    case Form::jump:
    case Form::jump_uip: tidy_jump(encoding, inst, form); break;
    default: tidy_alu(encoding, inst);
  }
}

isaspec::Failure encode_uncompacted(Encoding encoding, const Inst& inst, isaspec::Bits& bits) {
  Inst stored = inst;
  if (is_math_macro(stored)) store_mme(stored);
  return encode(encoding, stored, form_of(stored.opcode), bits);
}

std::vector<uint8_t> assemble(const DeviceInfo& device, std::span<const Inst> program,
                              Compaction compaction, std::vector<uint32_t>* offsets) {
  if (device.encoding == Encoding::none) fail_unsupported("machine code for {}", device.name);
  std::vector<uint32_t> own_offsets;
  return Assembler(device, program, compaction).run(offsets ? *offsets : own_offsets);
}

}  // namespace caprock::intel
