#include <bit>

#include "compiler/nir/text/spelling.h"
#include "compiler/nir/validate/checks.h"
#include "compiler/nir/validate/source_types.h"

#ifndef NDEBUG

namespace caprock::nir::validator {
namespace {

bool is_reduction(Op op) {
  return static_cast<unsigned>(op) < kNumOps &&
         (op_info(op).associative || op == Op::fadd || op == Op::fmul);
}

// `data` is what the intrinsic loads or stores.
bool is_legal_index(const Intrinsic& intrinsic, Index index, const Def* data) {
  const uint32_t value = intrinsic.get(index);
  switch (index) {
    case Index::write_mask: return value && (!data || value >> data->num_components == 0);
    case Index::align_mul: return std::has_single_bit(value);
    case Index::align_offset: return value == 0 || value < intrinsic.align_mul();
    // An intrinsic with a component is an input or output, and its base is a slot.
    case Index::base: return !intrinsic.has(Index::component) || value < kMaxVaryingSlots;
    case Index::component: return value < 4 && (!data || value + data->num_components <= 4);
    case Index::cluster_size: return value == 0 || std::has_single_bit(value);
    case Index::reduction_op: return is_reduction(static_cast<Op>(value));
    case Index::atomic_op:
      if ((intrinsic.atomic_op() == AtomicOp::cmpxchg) != intrinsic.info().name.ends_with("_swap"))
        return false;
      [[fallthrough]];
    default: {
      const Spelling* spelling = index_spelling(index);
      return !spelling || spelling->covers(value);
    }
  }
}

void check_param(const Intrinsic& load, Report& report) {
  const std::span<const Parameter> params = load.block->function->params;
  if (load.param_idx() >= params.size())
    return report.error(rule::kIntrinsic, at(load), "the function has no such parameter");
  const Parameter param = params[load.param_idx()];
  if (param.num_components != load.num_components || param.bit_size != load.bit_size)
    report.error(rule::kIntrinsic, at(load), "the result is not of the parameter's size");
}

}  // namespace

void check_intrinsic(const Intrinsic& intrinsic, Report& report) {
  const IntrinsicInfo& info = intrinsic.info();
  const Shader& shader = *intrinsic.block->function->shader;
  const auto expect = [&](unsigned expected, unsigned actual, const char* what, unsigned i = 0) {
    return report.expect_equal(rule::kIntrinsic, at(intrinsic), expected, actual, what, i);
  };
  if (intrinsic.op == IntrinsicOp::opaque) {
    if (intrinsic.param_idx() >= shader.opaque_operations.size())
      report.error(rule::kIntrinsic, at(intrinsic), "the shader has no such opaque operation");
    return;
  }
  if (!expect(info.num_srcs, intrinsic.num_srcs, "the number of sources is wrong") ||
      !expect(info.has_dest, intrinsic.has_def(), "the number of results is wrong"))
    return;
  if (!(info.stages >> static_cast<int>(shader.info.stage) & 1)) {
    report.error(rule::kIntrinsic, at(intrinsic), "a {} shader has no {}",
                 stage_name(shader.info.stage), info.name);
  }
  if (info.dest_components)
    expect(info.dest_components, intrinsic.num_components, "the result's component count is wrong");
  if (info.dest_bit_size)
    expect(info.dest_bit_size, intrinsic.bit_size, "the result's bit size is wrong");

  const Def* data = info.has_dest ? &intrinsic : nullptr;
  for (unsigned i = 0; i < info.num_srcs; ++i) {
    const Def& source = *intrinsic.src[i].def;
    const SourceType type = source_type(intrinsic.op, i);
    if (type == SourceType::data && !data) data = &source;
    if (const int wanted = info.src_components[i]; wanted >= 0) {
      expect(wanted ? wanted : data->num_components, source.num_components,
             "the component count of source {} is wrong", i);
    }
    if (const unsigned bits = type == SourceType::data ? data->bit_size : required_bits(type))
      expect(bits, source.bit_size, "the bit size of source {} is wrong", i);
  }
  for (const Index index : std::span(info.indices.data(), info.num_indices)) {
    if (!is_legal_index(intrinsic, index, data))
      report.error(rule::kIntrinsic, at(intrinsic), "{} does not fit", index_key(index));
  }

  if (intrinsic.op == IntrinsicOp::load_param) check_param(intrinsic, report);
  if (info.num_srcs && source_type(intrinsic.op, 0) == SourceType::deref)
    check_deref_access(intrinsic, report);
}

void check_call(const Call& call, Report& report) {
  const Function& caller = *call.block->function;
  if (!call.callee || call.callee == &caller || caller.shader->functions.size() == 1)
    return report.error(rule::kCfg, at(call), "the callee is no other function of the shader");
  const std::span<const Parameter> params = call.callee->params;
  if (!report.expect_equal(rule::kIntrinsic, at(call), params.size(), call.num_srcs,
                           "the number of arguments is wrong"))
    return;
  for (unsigned i = 0; i < call.num_srcs; ++i) {
    const Def& argument = *call.src[i].def;
    if (params[i].num_components != argument.num_components ||
        params[i].bit_size != argument.bit_size)
      report.error(rule::kIntrinsic, at(call), "argument {} is not of its parameter's size", i);
  }
}

}  // namespace caprock::nir::validator

#endif
