#include "intel/compiler/generate.h"

#include <algorithm>

#include "intel/compiler/ir/logical.h"
#include "util/diagnostic.h"

namespace caprock::brw {
namespace {

using Hw = intel::Opcode;
using intel::Operand;

// Fills in the targets of structured jumps. JIP is where to go when no lane is left on: the end of
// the innermost construct. UIP is where the lanes that jump come back.
class JumpLinker {
 public:
  explicit JumpLinker(std::vector<intel::Inst>& code) : code_(code) {}

  void begin_loop() { levels_.push_back({size(), awaiting_end_.size(), loop_exits_.size()}); }

  // For the jump that was just appended.
  void link_last() {
    const int32_t ip = size() - 1;
    switch (code_[ip].opcode) {
      case Hw::if_: levels_.push_back({ip, awaiting_end_.size()}); break;
      case Hw::else_:
        end_construct(ip);
        levels_.back().else_ip = ip;
        break;
      case Hw::endif: end_branch(ip); break;
      case Hw::while_: end_loop(ip); break;
      default:
        (code_[ip].opcode == Hw::halt ? halts_ : loop_exits_).push_back(ip);
        if (!levels_.empty()) awaiting_end_.push_back(ip);
    }
  }

  bool has_halts() const { return !halts_.empty(); }

  void end_halts() {
    for (int32_t ip : halts_) {
      code_[ip].uip = size();
      if (!code_[ip].jip) code_[ip].jip = size();
    }
    halts_.clear();
  }

 private:
  struct Level {
    int32_t start;
    size_t first_awaiting;
    size_t first_exit = 0;
    int32_t else_ip = -1;
  };

  int32_t size() const { return static_cast<int32_t>(code_.size()); }

  void end_construct(int32_t ip) {
    for (; awaiting_end_.size() > levels_.back().first_awaiting; awaiting_end_.pop_back())
      code_[awaiting_end_.back()].jip = ip;
  }

  void end_branch(int32_t ip) {
    end_construct(ip);
    const Level level = levels_.back();
    levels_.pop_back();
    code_[level.start].jip = level.else_ip < 0 ? ip : level.else_ip + 1;
    code_[level.start].uip = ip;
    if (level.else_ip >= 0) code_[level.else_ip].jip = code_[level.else_ip].uip = ip;
    code_[ip].jip = ip + 1;
    if (!levels_.empty()) awaiting_end_.push_back(ip);
  }

  void end_loop(int32_t ip) {
    end_construct(ip);
    for (; loop_exits_.size() > levels_.back().first_exit; loop_exits_.pop_back())
      code_[loop_exits_.back()].uip = ip;
    code_[ip].jip = levels_.back().start;
    levels_.pop_back();
  }

  std::vector<intel::Inst>& code_;
  std::vector<Level> levels_;
  std::vector<int32_t> awaiting_end_;
  std::vector<int32_t> loop_exits_;
  std::vector<int32_t> halts_;
};

class Generator {
 public:
  explicit Generator(const Shader& shader)
      : shader_(shader), grf_(shader.device.grf_bytes), jumps_(code_) {}

  std::vector<intel::Inst> run(std::vector<uint32_t>* lines) {
    code_.reserve(shader_.insts.size() + 4);
    for (const Inst* inst : shader_.insts) {
      generate(*inst);
      if (lines) lines->resize(code_.size(), inst->line);
    }
    return std::move(code_);
  }

 private:
  Operand place_of(const Reg& reg) const {
    Operand operand;
    operand.type = reg.type;
    operand.subnr = reg.offset;
    if (reg.file == File::grf) operand.file = intel::RegFile::grf;
    operand.nr = reg.file == File::address ? static_cast<uint32_t>(Arf::address) : reg.nr;
    return operand;
  }

  Operand destination(const Reg& reg) const {
    Operand operand = place_of(reg);
    operand.hstride = std::max<uint8_t>(reg.stride, 1);
    return operand;
  }

  // Only the step from row to row may cross into the next register.
  Operand source(const Reg& reg, unsigned exec_size) const {
    if (reg.is_imm()) return intel::imm(reg.type, reg.nr);
    Operand operand = place_of(reg);
    operand.negate = reg.negate;
    operand.abs = reg.abs;
    if (reg.is_uniform() || exec_size == 1) return operand;
    if (reg.width) return operand.region(reg.vstride, reg.width, reg.stride);
    const unsigned width = std::min({exec_size, 8U, grf_ / reg.lane_pitch()});
    if (reg.offset % (width * reg.lane_pitch()) >= reg.lane_pitch())
      return operand.region(reg.stride, 1, 0);
    return operand.region(width * reg.stride, width, reg.stride);
  }

  intel::Inst& emit(Hw opcode, const Inst& like) {
    intel::Inst& out = code_.emplace_back();
    out.opcode = opcode;
    out.exec_size = like.exec_size;
    out.channel_offset = like.group;
    out.no_mask = like.no_mask;
    out.predicate = like.predicate;
    out.predicate_inverse = like.predicate_inverse;
    if (like.predicate != Predicate::none || like.writes_flag()) out.flag = like.flag;
    return out;
  }

  void generate_alu(const Inst& inst) {
    intel::Inst& out = emit(info_of(inst.opcode).hardware, inst);
    out.cond_mod = inst.cond_mod;
    out.saturate = inst.saturate;
    out.math = inst.math;
    out.acc_write = inst.acc_write && shader_.device.has_acc_write_control;
    out.dst = destination(inst.dst);
    for (unsigned i = 0; i < inst.num_srcs; ++i) out.src[i] = source(inst.src[i], inst.exec_size);
    if (inst.opcode == Opcode::math && inst.num_srcs == 1)
      out.src[1] = intel::null_reg(inst.dst.type);
  }

  void generate_send(const Inst& inst) {
    intel::Inst& out = emit(inst.waits_for_pixels ? Hw::sendc : Hw::send, inst);
    out.sfid = inst.sfid;
    out.eot = inst.eot;
    out.dst = destination(inst.dst);
    for (unsigned i : {0, 1})
      if (inst.payload_bytes[i]) out.src[i] = place_of(inst.src[send::kPayload0 + i]);

    const Reg& desc = inst.src[send::kDesc];
    const Reg& ex_desc = inst.src[send::kExDesc];
    const intel::Message lengths = intel::Message{}.with_lengths(
        inst.payload_bytes[0] / grf_, inst.payload_bytes[1] / grf_, inst.size_written / grf_);
    out.desc_in_a0 = !desc.is_imm();
    out.desc = desc.is_imm() ? desc.nr : lengths.desc;
    out.ex_desc_in_a0 = !ex_desc.is_imm();
    out.ex_desc = ex_desc.is_imm() ? ex_desc.nr : lengths.ex_desc;
    if (!ex_desc.is_imm()) out.ex_desc_subnr = ex_desc.offset / 4;
  }

  void generate_indirect_move(const Inst& inst) {
    const Operand addresses = intel::arf(Arf::address, 0, Type::uw);
    const Operand base = intel::imm(Type::uw, inst.src[0].nr * grf_ + inst.src[0].offset);
    // Hardware fetches through the addresses of lanes that are off, too.
    if (!inst.no_mask) {
      intel::Inst& clear = emit(Hw::mov, inst);
      clear.no_mask = true;
      clear.dst = addresses;
      clear.src[0] = base;
    }
    intel::Inst& add = emit(Hw::add, inst);
    add.dst = addresses;
    add.src = {source(subscript(inst.src[1], Type::uw, 0), inst.exec_size), base};

    intel::Inst& move = emit(Hw::mov, inst);
    move.dst = destination(inst.dst);
    move.src[0] = intel::grf(0, inst.dst.type).region(inst.exec_size == 1 ? 0 : intel::kVxH, 1, 0);
    move.src[0].indirect = true;
  }

  void generate(const Inst& inst) {
    if (is_alu(inst.opcode)) return generate_alu(inst);
    switch (inst.opcode) {
      case Opcode::send: return generate_send(inst);
      case Opcode::mov_indirect: return generate_indirect_move(inst);
      case Opcode::undef: return;
      case Opcode::do_: return jumps_.begin_loop();
      case Opcode::halt_target:
        // Once one lane has halted to a place, all must.
        if (!jumps_.has_halts()) return;
        emit(Hw::halt, inst);
        jumps_.link_last();
        return jumps_.end_halts();
      case Opcode::scheduling_fence:
        for (const Reg& response : inst.srcs()) {
          intel::Inst& wait = emit(Hw::mov, inst);
          wait.dst = intel::null_reg();
          wait.src[0] = source(response, 1);
        }
        return;
      case Opcode::barrier_wait:
        emit(shader_.device.has_swsb() ? Hw::sync : Hw::wait, inst).sync =
            shader_.device.has_swsb() ? intel::SyncFunction::bar : intel::SyncFunction::nop;
        return;
      default:
        if (!is_control_flow(inst.opcode))
          fail_finding("{} was not lowered", info_of(inst.opcode).name);
        emit(info_of(inst.opcode).hardware, inst);
        return jumps_.link_last();
    }
  }

  const Shader& shader_;
  unsigned grf_;
  std::vector<intel::Inst> code_;
  JumpLinker jumps_;
};

}  // namespace

std::vector<intel::Inst> generate(const Shader& shader, std::vector<uint32_t>* lines) {
  return Generator(shader).run(lines);
}

}  // namespace caprock::brw
