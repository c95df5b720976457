#include "compiler/spirv/reflect.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <tuple>

#include "compiler/spirv/module.h"
#include "compiler/spirv/names.h"
#include "util/bits.h"
#include "util/diagnostic.h"
#include "util/half.h"

namespace caprock::spirv {
namespace {

using spv::Op;

uint64_t literal_bits(Instruction constant) {
  return constant[3] | (constant.size() > 4 ? uint64_t{constant[4]} << 32 : 0);
}

class Reflector {
 public:
  explicit Reflector(Words words) : module_(words), bytes_(module_.id_count()) {
    result_.version = fmt::format("{}.{}", words[1] >> 16, words[1] >> 8 & 0xff);
  }

  Reflection run() {
    for (const spv::Capability capability : module_.capabilities)
      result_.capabilities.push_back(name_of(capability));
    result_.extensions.assign(module_.extensions.begin(), module_.extensions.end());
    for (const Instruction inst : module_.declarations) declare(inst);
    for (const Instruction inst : module_.entry_points) add_entry_point(inst);
    std::ranges::stable_sort(result_.bindings, {}, [](const ReflectedBinding& binding) {
      return std::tuple(binding.set, binding.binding);
    });
    std::ranges::stable_sort(result_.spec_constants, {}, &ReflectedSpecConstant::id);
    return std::move(result_);
  }

 private:
  uint32_t default_value(Id id) const {
    const Instruction constant = module_.definition(id);
    const bool literal = constant.op() == Op::OpConstant || constant.op() == Op::OpSpecConstant;
    return literal ? constant[3] : 0;
  }

  uint32_t array_stride(Id type) const {
    return module_.decoration(type, spv::Decoration::ArrayStride).value_or(0);
  }

  void declare(Instruction inst) {
    switch (inst.op()) {
      case Op::OpTypeInt:
      case Op::OpTypeFloat: bytes_[inst[1]] = inst[2] / 8; break;
      case Op::OpTypePointer: bytes_[inst[1]] = 8; break;
      case Op::OpTypeVector: bytes_[inst[1]] = bytes_.at(inst[2]) * inst[3]; break;
      case Op::OpTypeStruct: bytes_[inst[1]] = struct_bytes(inst); break;
      case Op::OpVariable: add_variable(inst); break;
      case Op::OpSpecConstant:
      case Op::OpSpecConstantTrue:
      case Op::OpSpecConstantFalse: add_spec_constant(inst); break;
      case Op::OpConstantComposite:
      case Op::OpSpecConstantComposite:
        if (module_.decoration(inst[2], spv::Decoration::BuiltIn)) workgroup_size_ = inst;
        break;
      default: break;
    }
  }

  struct MemberLayout {
    uint32_t offset = 0;
    uint32_t matrix_stride = 0;
    bool row_major = false;
  };

  // Up to the last byte that the member uses.
  uint32_t member_end(Id type_id, const MemberLayout& layout) const {
    uint32_t end = layout.offset;
    Instruction type = module_.definition(type_id);
    for (; type.op() == Op::OpTypeArray; type = module_.definition(type[2]))
      end += (std::max(default_value(type[3]), 1U) - 1) * array_stride(type[1]);
    if (type.op() != Op::OpTypeMatrix) return end + bytes_[type[1]];
    const Instruction column = module_.definition(type[2]);
    const uint32_t vectors = layout.row_major ? column[3] : type[3];
    const uint32_t components = layout.row_major ? type[3] : column[3];
    return end + (vectors - 1) * layout.matrix_stride + components * bytes_.at(column[2]);
  }

  uint32_t struct_bytes(Instruction type) const {
    std::vector<MemberLayout> members(type.size() - 2);
    module_.for_each_decoration(type[1], [&](const Decoration& decoration) {
      if (decoration.member >= members.size()) return;
      MemberLayout& member = members[decoration.member];
      if (decoration.kind == spv::Decoration::Offset) member.offset = decoration.operand;
      if (decoration.kind == spv::Decoration::RowMajor) member.row_major = true;
      if (decoration.kind == spv::Decoration::MatrixStride)
        member.matrix_stride = decoration.operand;
    });
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < members.size(); ++i)
      bytes = std::max(bytes, member_end(type[2 + i], members[i]));
    return bytes;
  }

  void add_variable(Instruction variable) {
    Instruction type = module_.definition(module_.definition(variable[1])[3]);
    if (variable.as<spv::StorageClass>(3) == spv::StorageClass::PushConstant)
      result_.push_constant_bytes = std::max(result_.push_constant_bytes, bytes_[type[1]]);
    const std::optional<DescriptorType> descriptor = module_.descriptor_type(variable);
    if (!descriptor) return;

    ReflectedBinding binding{
        .name = std::string(module_.name(variable[2])),
        .set = module_.decoration(variable[2], spv::Decoration::DescriptorSet).value_or(0),
        .binding = module_.decoration(variable[2], spv::Decoration::Binding).value_or(0),
        .type = *descriptor};
    for (; type.op() == Op::OpTypeArray || type.op() == Op::OpTypeRuntimeArray;
         type = module_.definition(type[2]))
      binding.count *= type.op() == Op::OpTypeArray ? default_value(type[3]) : 0;
    if (binding.name.empty()) binding.name = module_.name(type[1]);
    if (type.op() == Op::OpTypeStruct && type.size() > 2) {
      binding.bytes = bytes_[type[1]];
      const Id last = type[type.size() - 1];
      if (module_.definition(last).op() == Op::OpTypeRuntimeArray)
        binding.runtime_array_stride = array_stride(last);
    }
    result_.bindings.push_back(std::move(binding));
  }

  void add_spec_constant(Instruction inst) {
    const std::optional<uint32_t> id = module_.decoration(inst[2], spv::Decoration::SpecId);
    if (!id) return;
    ReflectedSpecConstant constant{.name = std::string(module_.name(inst[2])), .id = *id};
    const Instruction type = module_.definition(inst[1]);
    if (inst.op() != Op::OpSpecConstant) {
      constant.type = "bool";
      constant.default_value = inst.op() == Op::OpSpecConstantTrue ? "true" : "false";
    } else if (type.op() == Op::OpTypeFloat) {
      constant.type = fmt::format("float{}", type[2]);
      constant.default_value = type[2] == 64
                                   ? fmt::format("{}", std::bit_cast<double>(literal_bits(inst)))
                               : type[2] == 32 ? fmt::format("{}", std::bit_cast<float>(inst[3]))
                                               : fmt::format("{}", half_to_float(inst[3]));
    } else {
      constant.type = fmt::format("{}{}", type[3] ? "int" : "uint", type[2]);
      constant.default_value = type[3] ? std::to_string(sign_extend(literal_bits(inst), type[2]))
                                       : std::to_string(literal_bits(inst));
    }
    result_.spec_constants.push_back(std::move(constant));
  }

  void add_entry_point(Instruction inst) {
    const auto model = inst.as<spv::ExecutionModel>(1);
    ReflectedEntryPoint entry{std::string(inst.string(3)), name_of(model), stage_of(model)};
    for (const Instruction mode : module_.execution_modes) {
      const auto kind = mode.as<spv::ExecutionMode>(2);
      for (uint32_t i = 0; i < 3 && mode[1] == inst[2]; ++i) {
        if (kind == spv::ExecutionMode::LocalSize) entry.workgroup_size[i] = mode[3 + i];
        if (kind == spv::ExecutionMode::LocalSizeId)
          entry.workgroup_size[i] = default_value(mode[3 + i]);
      }
    }
    if (workgroup_size_ && entry.stage == Stage::compute)
      for (uint32_t i = 0; i < 3; ++i)
        entry.workgroup_size[i] = default_value(workgroup_size_[3 + i]);
    result_.entry_points.push_back(std::move(entry));
  }

  const Module module_;
  std::vector<uint32_t> bytes_;  // By type id, for types that are neither array nor matrix.
  Instruction workgroup_size_;
  Reflection result_;
};

template <class Number, class... Format>
std::optional<Number> parse_whole(std::string_view text, Format... format) {
  Number value{};
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value, format...);
  if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<uint64_t> parse_float(std::string_view text, uint32_t bits) {
  if (bits == 32) {
    const std::optional<float> value = parse_whole<float>(text);
    return value ? std::optional(std::bit_cast<uint32_t>(*value)) : std::nullopt;
  }
  const std::optional<double> value = parse_whole<double>(text);
  if (!value) return std::nullopt;
  return bits == 64 ? std::bit_cast<uint64_t>(*value) : to_half(*value);
}

std::optional<uint64_t> parse_integer(std::string_view text, uint32_t bits, bool is_signed) {
  if (text.starts_with('-')) {
    const std::optional<int64_t> value = parse_whole<int64_t>(text);
    if (!value || !is_signed || sign_extend(*value, bits) != *value) return std::nullopt;
    return *value & low_bits(bits);
  }
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  const auto value = hex ? parse_whole<uint64_t>(text.substr(2), 16) : parse_whole<uint64_t>(text);
  if (!value || *value > low_bits(is_signed && !hex ? bits - 1 : bits)) return std::nullopt;
  return value;
}

std::optional<uint64_t> parse_value(const std::string& type, const std::string& text) {
  if (type == "bool") {
    if (text == "true" || text == "1") return 1;
    if (text == "false" || text == "0") return 0;
    return std::nullopt;
  }
  const uint32_t bits = std::stoul(type.substr(type.find('t') + 1));
  return type[0] == 'f' ? parse_float(text, bits) : parse_integer(text, bits, type[0] == 'i');
}

}  // namespace

Reflection reflect(std::span<const uint32_t> words) { return Reflector(words).run(); }

PipelineLayout infer_layout(const Reflection& reflection) {
  PipelineLayout layout{.push_constant_bytes = reflection.push_constant_bytes};
  for (const ReflectedBinding& binding : reflection.bindings) {
    const uint32_t count = binding.count ? binding.count : kUnsizedDescriptorCount;
    LayoutBinding* last = layout.bindings.empty() ? nullptr : &layout.bindings.back();
    if (!last || last->set != binding.set || last->binding != binding.binding) {
      layout.bindings.push_back({binding.set, binding.binding, binding.type, count});
      continue;
    }
    // Variables may alias a binding, and an image and a sampler may split a combined one.
    last->count = std::max(last->count, count);
    if (last->type != binding.type &&
        std::max(last->type, binding.type) <= DescriptorType::sampled_image)
      last->type = DescriptorType::combined_image_sampler;
  }
  return layout;
}

uint64_t parse_spec_value(const Reflection& reflection, uint32_t id, const std::string& text) {
  const auto found = std::ranges::find(reflection.spec_constants, id, &ReflectedSpecConstant::id);
  if (found == reflection.spec_constants.end())
    fail_bad_input("the shader has no specialisation constant with id {}", id);
  const std::optional<uint64_t> bits = parse_value(found->type, text);
  if (!bits)
    fail_bad_input("specialisation constant {} is of type {}, which cannot hold '{}'", id,
                   found->type, text);
  return *bits;
}

}  // namespace caprock::spirv
