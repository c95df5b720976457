// The brw.mem-* rules.
#include "intel/compiler/ir/logical.h"
#include "intel/compiler/validate/report.h"

#ifndef NDEBUG

namespace caprock::brw::validator {
namespace {

using intel::LscDataSize;
using intel::LscOp;

bool check_immediates(Report& report, const Inst& inst) {
  struct Field {
    mem::Src source;
    std::string_view name;
    uint32_t least;
    uint32_t most;
  };
  constexpr Field kFields[] = {
      {mem::kOperation, "operation", 0, static_cast<uint32_t>(LscOp::fence)},
      {mem::kMode, "mode", 0, static_cast<uint32_t>(mem::Mode::constant)},
      {mem::kBindingType, "binding type", 0, static_cast<uint32_t>(intel::LscAddressType::bti)},
      {mem::kCoordComponents, "coordinate count", 1, 4},
      {mem::kAlignment, "alignment", 0, UINT32_MAX},
      {mem::kDataSize, "data size", 0, static_cast<uint32_t>(LscDataSize::d16u32)},
      {mem::kComponents, "component count", 1, 64},
      {mem::kFlags, "flags", 0, mem::kTranspose | mem::kIncludeHelpers},
  };
  const size_t before = report.findings.size();
  for (const Field& field : kFields) {
    const Reg& reg = inst.src[field.source];
    if (reg.is_imm() && reg.type == Type::ud && reg.nr >= field.least && reg.nr <= field.most)
      continue;
    report.add("brw.mem-immediates", &inst,
               fmt::format("the {} is not a :ud immediate from {} to {}", field.name, field.least,
                           field.most));
  }
  return report.findings.size() == before;
}

void check_legacy(Report& report, const Inst& inst, bool transposed) {
  const auto size = static_cast<LscDataSize>(inst.src[mem::kDataSize].nr);
  report.require(size != LscDataSize::d8 && size != LscDataSize::d16, "brw.mem-legacy", inst,
                 "the data port has no packed 8 or 16-bit data");
  const uint32_t least = inst.src[mem::kMode] == imm_enum(mem::Mode::shared) ? 16 : 4;
  const uint32_t alignment = inst.src[mem::kAlignment].nr;
  if (transposed && alignment < least)
    report.add("brw.mem-legacy", &inst, "the block's alignment", fmt::format("at least {}", least),
               std::to_string(alignment));
}

void check_data(Report& report, const Inst& inst) {
  const unsigned bytes = register_bytes(static_cast<LscDataSize>(inst.src[mem::kDataSize].nr));
  const Reg& first = inst.src[mem::kData0];
  const Reg& second = inst.src[mem::kData1];
  if (inst.dst.is_register())
    report.require_equal(type_bytes(inst.dst.type), bytes, "brw.mem-data", inst,
                         "the destination's bytes per element");
  if (second.exists())
    report.require(first.exists() && first.type == second.type, "brw.mem-data", inst,
                   "the data sources' types differ");
  for (const Reg* data : {&first, &second}) {
    if (!data->exists()) continue;
    report.require_equal(type_bytes(data->type), bytes, "brw.mem-data", inst,
                         "the data's bytes per element");
    const unsigned components = inst.src[mem::kComponents].nr;
    const bool has_all = data->is_vgrf() && data->nr < report.shader.vgrfs.size()
                             ? data->offset + span_of(*data, components * inst.exec_size) <=
                                   report.shader.vgrfs[data->nr].bytes
                             : components == 1 || data->is_register();
    report.require(has_all, "brw.mem-data", inst, "the data has fewer components than the count");
  }
}

void check_operation(Report& report, const Inst& inst) {
  const auto op = static_cast<LscOp>(inst.src[mem::kOperation].nr);
  const unsigned data_sources = inst.src[mem::kData0].exists() + inst.src[mem::kData1].exists();
  const bool is_load = inst.opcode == Opcode::memory_load_logical;
  const bool atomic = inst.opcode == Opcode::memory_atomic_logical;
  const bool of_class = is_load  ? op == LscOp::load || op == LscOp::load_cmask
                        : atomic ? is_atomic(op)
                                 : is_store(op);
  if (!of_class)
    return report.add("brw.mem-op", &inst, "the operation is not of the opcode's class");
  report.require_equal(data_sources, atomic ? atomic_operand_count(op) : !is_load, "brw.mem-op",
                       inst, "the number of data sources");
  if (!atomic) return;
  report.require_equal(inst.src[mem::kComponents].nr, 1, "brw.mem-op", inst,
                       "an atomic's components");
  report.require(!(inst.src[mem::kFlags].nr & mem::kIncludeHelpers), "brw.mem-op", inst,
                 "an atomic includes helper lanes");
}

}  // namespace

void check_memory_access(Report& report, const Inst& inst) {
  if (!check_immediates(report, inst)) return;
  const uint32_t flags = inst.src[mem::kFlags].nr;
  const bool transposed = flags & mem::kTranspose;
  if (!report.device.has_lsc) check_legacy(report, inst, transposed);
  if (transposed) {
    const auto op = static_cast<LscOp>(inst.src[mem::kOperation].nr);
    report.require(!(flags & mem::kIncludeHelpers), "brw.mem-transpose", inst,
                   "a transposed access includes helper lanes");
    report.require(op == LscOp::load || op == LscOp::store, "brw.mem-transpose", inst,
                   "the operation cannot transpose");
  }
  if (inst.src[mem::kBindingType] == imm_enum(intel::LscAddressType::flat))
    report.require(!inst.src[mem::kBinding].exists(), "brw.mem-flat", inst,
                   "a flat address has a binding");
  check_data(report, inst);
  check_operation(report, inst);
}

}  // namespace caprock::brw::validator

#endif
