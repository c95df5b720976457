#include <bit>

#include "compiler/nir/text/print.h"
#include "compiler/nir/text/spelling.h"
#include "compiler/nir/validate/checks.h"

#ifndef NDEBUG

namespace caprock::nir::validator {
namespace {

void expect_type(const Instr& instr, const Type* expected, const Type* actual, Report& report) {
  if (same_type(expected, actual)) return;
  report.error(rule::kDeref, at(instr), "the type is wrong");
  report.compare(type_name(*expected), type_name(*actual));
}

void expect_mode(const Deref& deref, VarMode expected, Report& report) {
  if (deref.mode == expected) return;
  report.error(rule::kDeref, at(deref), "the mode is wrong");
  report.compare(kModeNames(expected), kModeNames(deref.mode));
}

void check_link(const Deref& deref, const Deref& parent, Report& report) {
  expect_mode(deref, parent.mode, report);
  if (deref.deref_kind == DerefKind::struct_) {
    if (deref.field >= parent.type->fields.size())
      return report.error(rule::kDeref, at(deref), "{} has no such member",
                          type_name(*parent.type));
    return expect_type(deref, parent.type->fields[deref.field].type, deref.type, report);
  }

  const Def& index = *deref.array_index();
  if (index.num_components != 1 || index.bit_size == 1)
    report.error(rule::kDeref, at(deref), "the index is not one integer");
  if (deref.deref_kind == DerefKind::ptr_as_array)
    return expect_type(deref, parent.type, deref.type, report);
  if (!parent.type->element)
    return report.error(rule::kDeref, at(deref), "{} has no elements", type_name(*parent.type));
  constexpr VarMode kSizedByApplication =
      VarMode::ssbo | VarMode::global | VarMode::ubo | VarMode::uniform | VarMode::image;
  if (!parent.type->length && !has_any(parent.mode, kSizedByApplication))
    report.error(rule::kDeref, at(deref), "an array in {} memory has no size",
                 kModeNames(parent.mode));
  expect_type(deref, parent.type->element, deref.type, report);
}

void check_value(const Intrinsic& access, const Deref& deref, const Def& value, Report& report) {
  if (!deref.type->is_vector_or_scalar()) {
    return report.error(rule::kDeref, at(access), "a {} cannot be accessed as one value",
                        type_name(*deref.type));
  }
  report.expect_equal(rule::kDeref, at(access), deref.type->length, value.num_components,
                      "the value's component count is not the type's");
  report.expect_equal(rule::kDeref, at(access), deref.type->bit_size, value.bit_size,
                      "the value's bit size is not the type's");
}

void check_writable(const Intrinsic& access, const Deref& deref, Report& report) {
  constexpr VarMode kReadOnly =
      VarMode::shader_in | VarMode::uniform | VarMode::ubo | VarMode::push_const;
  if (has_any(deref.mode, kReadOnly))
    report.error(rule::kDeref, at(access), "{} memory is read-only", kModeNames(deref.mode));
}

const Deref* deref_source(const Intrinsic& access, unsigned i, Report& report) {
  const Deref* deref = access.src[i].def->as<Deref>();
  if (!deref) report.error(rule::kDeref, at(access), "source {} is not a dereference", i);
  return deref && deref->type ? deref : nullptr;
}

}  // namespace

void check_deref(const Deref& deref, const std::vector<const Variable*>& declared, Report& report) {
  const DerefKind kind = deref.deref_kind;
  const unsigned sources = kind == DerefKind::var                                  ? 0
                           : kind == DerefKind::struct_ || kind == DerefKind::cast ? 1
                                                                                   : 2;
  if (!report.expect_equal(rule::kDeref, at(deref), sources, deref.num_srcs,
                           "the number of sources is wrong"))
    return;
  if (!deref.type) return report.error(rule::kDeref, at(deref), "the dereference has no type");
  report.expect_equal(rule::kDeref, at(deref), 1, deref.num_components, "a pointer is no vector");
  report.expect_equal(rule::kDeref, at(deref), deref.mode == VarMode::global ? 64 : 32,
                      deref.bit_size, "the pointer's bit size is wrong");

  if (kind == DerefKind::var) {
    if (!deref.var || deref.var->index >= declared.size() ||
        declared[deref.var->index] != deref.var)
      return report.error(rule::kDeref, at(deref), "neither shader nor function has the variable");
    expect_mode(deref, deref.var->mode, report);
    expect_type(deref, deref.var->type, deref.type, report);
  } else if (kind == DerefKind::cast) {
    if (deref.mode == VarMode::none) report.error(rule::kDeref, at(deref), "the cast has no mode");
    if (deref.align_mul && !std::has_single_bit(deref.align_mul))
      report.error(rule::kDeref, at(deref), "the alignment is not a power of two");
  } else if (const Deref* parent = deref.parent_deref(); !parent) {
    report.error(rule::kDeref, at(deref), "the parent is not a dereference");
  } else if (parent->type) {
    check_link(deref, *parent, report);
  }
}

void check_deref_access(const Intrinsic& intrinsic, Report& report) {
  const Deref* deref = deref_source(intrinsic, 0, report);
  if (!deref) return;
  switch (intrinsic.op) {
    case IntrinsicOp::load_deref: return check_value(intrinsic, *deref, intrinsic, report);
    case IntrinsicOp::store_deref:
    case IntrinsicOp::deref_atomic:
    case IntrinsicOp::deref_atomic_swap:
      check_writable(intrinsic, *deref, report);
      return check_value(intrinsic, *deref, *intrinsic.src[1].def, report);
    case IntrinsicOp::copy_deref:
      check_writable(intrinsic, *deref, report);
      if (const Deref* from = deref_source(intrinsic, 1, report))
        expect_type(intrinsic, deref->type, from->type, report);
      return;
    case IntrinsicOp::interp_deref_at_centroid:
    case IntrinsicOp::interp_deref_at_sample:
    case IntrinsicOp::interp_deref_at_offset:
      return check_value(intrinsic, *deref, intrinsic, report);
    default:
      if (intrinsic.has(Index::image_dim) && !deref->type->is_opaque())
        report.error(rule::kDeref, at(intrinsic), "source 0 points at no image");
  }
}

}  // namespace caprock::nir::validator

#endif
