#include "intel/visa/g4/def_use.h"
#include "intel/visa/opt/access_log.h"
#include "intel/visa/opt/opt.h"

namespace caprock::visa::g4 {
namespace {

bool only_saturates(const Inst& move) {
  return move.op == Op::mov && move.saturate && !move.has(kCondMod) && is_float(move.dst().type) &&
         move.dst().type == move.src(0).type && move.src(0).modifier == Modifier::none;
}

// A response takes whole registers, or a variable of its own.
bool can_take_response(const Kernel& kernel, const Inst& send, const Inst& move) {
  const Operand& dst = move.dst();
  const unsigned grf_bytes = kernel.platform.grf_bytes();
  return send.lanes.no_mask == move.lanes.no_mask &&
         (send.lanes.no_mask || send.lanes == move.lanes) && !move.saturate && dst.is_grf() &&
         dst.is_dense && !dst.root()->is_fixed && dst.bounds.left % grf_bytes == 0 &&
         (dst.bounds.size() % grf_bytes == 0 || dst.bounds.size() == dst.root()->size);
}

// Hardware conformity would only put the move back.
bool can_take_result(const Kernel& kernel, const Inst& def, const Inst& move) {
  const Operand& dst = move.dst();
  if (!is_alu(def.op) || def.op == Op::madw || def.dst().mme || def.dst().size() != dst.size())
    return false;
  if (def.lanes.size != move.lanes.size) return false;
  const bool is_tied =
      def.has(kPredicate) || def.has(kCondMod) || def.has(kAccDst) || def.src(0).is_accumulator();
  if (is_tied && def.lanes != move.lanes) return false;
  if (move.saturate &&
      (def.dst().type != dst.type || !has_trait(def.op, Trait::saturates) || def.has(kCondMod)))
    return false;
  if (!dst.is_grf())
    return dst.is_in(File::address) && def.sources().size() < 3 && def.op != Op::math && !is_tied;
  const bool is_plain = dst.stride() == 1 && dst.bounds.left % kernel.platform.grf_bytes() == 0;
  const bool keeps_layout = kernel.platform.device->has_aligned_float_regions &&
                            (is_float(def.dst().type) || def.dst().size() == 8);
  return is_plain || !(def.has(kAccDst) || (keeps_layout && def.lanes.size > 1));
}

bool hoist(Kernel& kernel, const AccessLog& log, Inst& move) {
  if ((!move.is_raw_move() && !only_saturates(move)) || move.has(kPredicate) ||
      !move.src(0).is_grf())
    return false;
  Inst* def = exclusive_def(move, kSrc0);
  if (!def || !def->dst().is_grf() || !move.dst().is_direct()) return false;
  const Operand& value = move.src(0);
  const bool takes_all =
      value.bounds == def->dst().bounds && value.region.is_linear() &&
      (move.lanes.size == 1 ||
       (def->op == Op::send ? value.stride() == 1 : value.pitch() == def->dst().pitch()));
  if (!takes_all || log.is_touched_after(move.dst(), *def)) return false;
  if (def->op == Op::send ? !can_take_response(kernel, *def, move)
                          : !can_take_result(kernel, *def, move))
    return false;

  if (def->op != Op::send) def->lanes = move.lanes;
  def->saturate |= move.saturate;
  kernel.set(*def, kDst,
             move.dst().retyped(def->op == Op::send ? move.dst().type : def->dst().type));
  def->is_overwritten = move.is_overwritten;
  transfer_uses(kernel, move, *def);
  remove_with_edges(move);
  return true;
}

}  // namespace

bool hoist_definitions(Kernel& kernel) {
  AccessLog log(kernel);
  return log.walk([&](Inst& inst) { return inst.op == Op::mov && hoist(kernel, log, inst); });
}

}  // namespace caprock::visa::g4
