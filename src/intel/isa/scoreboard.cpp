// One walk, with no fixed point. Jumps drain the in-order pipes, which costs little as they wait
// for their flag anyway, so distances never cross one. Tokens flow along forward jumps, and those
// still pending at a backward jump are waited for at its target.
#include "intel/isa/scoreboard.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <utility>

#include "intel/isa/messages.h"
#include "intel/isa/swsb.h"
#include "util/bits.h"

namespace caprock::intel {
namespace {

constexpr unsigned kGrfs = 128;
constexpr unsigned kAddress = kGrfs;
constexpr unsigned kAccumulator = kGrfs + 1;
constexpr unsigned kTracked = kGrfs + 2;
constexpr unsigned kPipes = static_cast<unsigned>(Pipe::all);
constexpr unsigned kMaxTokens = 32;
constexpr uint8_t kMaxDistance = 7;

struct Run {
  uint8_t first = 0;
  uint8_t count = 0;
};

struct Footprint {
  std::array<Run, 6> reads;
  std::array<Run, 2> writes;
};

Run run_of(const DeviceInfo& device, const Operand& operand, unsigned last_element) {
  if (operand.is(Arf::address)) return {kAddress, 1};
  if (operand.is(Arf::accumulator)) return {kAccumulator, 1};
  if (!operand.is_grf()) return {};
  if (operand.indirect) return {0, kGrfs};
  const unsigned bytes = operand.subnr + (last_element + 1) * type_bytes(operand.type);
  const unsigned count = div_round_up<unsigned>(bytes, device.grf_bytes);
  return {operand.nr, static_cast<uint8_t>(std::min(count, kGrfs - operand.nr))};
}

Footprint send_footprint(const Inst& inst) {
  const auto payload = [](const Operand& operand, unsigned length) {
    return operand.is_grf() ? Run{operand.nr, static_cast<uint8_t>(length)} : Run{};
  };
  Footprint footprint;
  footprint.reads[0] = payload(inst.src[0], message_length(inst.desc));
  footprint.reads[1] = payload(inst.src[1], extended_length(inst.ex_desc));
  if (inst.desc_in_a0 || inst.ex_desc_in_a0) footprint.reads[2] = {kAddress, 1};
  footprint.writes[0] = payload(inst.dst, response_length(inst.desc));
  return footprint;
}

Footprint dpas_footprint(const DeviceInfo& device, const Inst& inst) {
  const auto matrix = [&](Operand operand, unsigned source) {
    operand.type = Type::ub;
    return run_of(device, operand, dpas_operand_bytes(inst, source) - 1);
  };
  Footprint footprint;
  for (unsigned i = 0; i < 3; ++i) footprint.reads[i] = matrix(inst.src[i], i);
  footprint.writes[0] = matrix(inst.dst, 3);
  return footprint;
}

Footprint footprint_of(const DeviceInfo& device, const Inst& inst) {
  if (is_dpas(inst.opcode)) return dpas_footprint(device, inst);
  if (is_send(inst.opcode)) return send_footprint(inst);
  Footprint footprint;
  const unsigned last = inst.exec_size - 1;
  bool indirect = inst.dst.indirect;
  for (unsigned i = 0, count = source_count(inst); i < count; ++i) {
    const Operand& src = inst.src[i];
    footprint.reads[i] =
        run_of(device, src, last / src.width * src.vstride + last % src.width * src.hstride);
    indirect |= src.indirect;
  }
  if (indirect) footprint.reads[3] = {kAddress, 1};
  const Opcode op = inst.opcode;
  if (op == Opcode::mac || op == Opcode::mach || op == Opcode::macl)
    footprint.reads[4] = {kAccumulator, 1};
  footprint.writes[0] = run_of(device, inst.dst, last * inst.dst.hstride);
  if (inst.acc_write || op == Opcode::mach || op == Opcode::addc || op == Opcode::subb)
    footprint.writes[1] = {kAccumulator, 1};
  return footprint;
}

// For each register, the tokens of the instructions that have yet to read or write it.
struct Tokens {
  void merge(const Tokens& other) {
    for (unsigned r = 0; r < kGrfs; ++r) {
      reading[r] |= other.reading[r];
      writing[r] |= other.writing[r];
    }
    any_reading |= other.any_reading;
    any_writing |= other.any_writing;
  }

  // Those that hold some register here that they do not hold in `other`.
  uint32_t beyond(const Tokens& other) const {
    uint32_t tokens = 0;
    for (unsigned r = 0; r < kGrfs; ++r)
      tokens |= (reading[r] & ~other.reading[r]) | (writing[r] & ~other.writing[r]);
    return tokens;
  }

  void retire(uint32_t src, uint32_t dst) {
    src |= dst;
    if (!(src & any_reading) && !(dst & any_writing)) return;
    for (unsigned r = 0; r < kGrfs; ++r) {
      reading[r] &= ~src;
      writing[r] &= ~dst;
    }
    any_reading &= ~src;
    any_writing &= ~dst;
  }

  std::array<uint32_t, kTracked> reading{};
  std::array<uint32_t, kTracked> writing{};
  uint32_t any_reading = 0;
  uint32_t any_writing = 0;
};

struct Waits {
  uint32_t src = 0;
  uint32_t dst = 0;
};

struct Annotation {
  Waits on_entry;  // For what comes round a loop.
  Waits tokens;
  Pipe pipe = Pipe::none;
  uint8_t distance = 0;
  uint8_t token = 0;
  bool sets_token = false;
};

class Analysis {
 public:
  Analysis(const DeviceInfo& device, std::span<const Inst> program, bool stall)
      : device_(device), program_(program), stall_(stall), annotations_(program.size()) {}

  std::vector<Annotation> run() {
    for (uint32_t ip = 0; ip < program_.size(); ++ip) {
      if (!incoming_.empty() && incoming_.begin()->first == ip) join(ip);
      visit(ip);
    }
    return std::move(annotations_);
  }

 private:
  // For each pipe, how many instructions it had taken when it last used a register; 0 is never.
  using Stamps = std::array<uint32_t, kPipes>;

  void join(uint32_t ip) {
    const Tokens& arriving = incoming_.begin()->second;
    // A jump may land inside a loop, whose head then has not seen what it brings.
    for (unsigned token : set_bits(arriving.beyond(tokens_))) pending_since_[token] = ip;
    tokens_.merge(arriving);
    incoming_.erase(incoming_.begin());
  }

  static void need(Stamps& needed, const Stamps& stamps, Pipe except) {
    for (unsigned p = 1; p < kPipes; ++p)
      if (p != static_cast<unsigned>(except)) needed[p] = std::max(needed[p], stamps[p]);
  }

  void find_hazards(const Footprint& footprint, Pipe pipe, Stamps& needed, Waits& waits) const {
    for (const Run& run : footprint.reads)
      for (unsigned r = run.first; r < run.first + run.count; ++r) {
        need(needed, written_[r], r == kAccumulator ? pipe : Pipe::none);
        waits.dst |= tokens_.writing[r];
      }
    for (const Run& run : footprint.writes)
      for (unsigned r = run.first; r < run.first + run.count; ++r) {
        need(needed, written_[r], pipe);
        need(needed, read_[r], pipe);
        waits.dst |= tokens_.writing[r];
        waits.src |= tokens_.reading[r];
      }
  }

  void set_distance(Annotation& annotation, const Stamps& needed) const {
    for (unsigned p = 1; p < kPipes; ++p) {
      const uint32_t back = issued_[p] - needed[p] + 1;
      if (needed[p] <= drained_[p] || back > pipe_depth(static_cast<Pipe>(p))) continue;
      const auto distance = static_cast<uint8_t>(std::min<uint32_t>(back, kMaxDistance));
      annotation.pipe = annotation.distance ? Pipe::all : static_cast<Pipe>(p);
      annotation.distance =
          annotation.distance ? std::min(annotation.distance, distance) : distance;
    }
  }

  uint8_t take_token() {
    const uint32_t busy = tokens_.any_reading | tokens_.any_writing;
    for (unsigned tries = 1; tries < device_.sbid_count && (busy >> next_token_ & 1); ++tries)
      next_token_ = (next_token_ + 1) % device_.sbid_count;
    return std::exchange(next_token_, (next_token_ + 1) % device_.sbid_count);
  }

  void issue_out_of_order(uint32_t ip, const Footprint& footprint) {
    Annotation& annotation = annotations_[ip];
    annotation.sets_token = true;
    annotation.token = take_token();
    const uint32_t bit = 1U << annotation.token;
    tokens_.retire(0, bit);
    pending_since_[annotation.token] = ip;
    const auto mark = [bit](std::span<const Run> runs, auto& registers, uint32_t& any) {
      for (const Run& run : runs)
        for (unsigned r = run.first; r < std::min<unsigned>(run.first + run.count, kGrfs); ++r) {
          registers[r] |= bit;
          any |= bit;
        }
    };
    mark(footprint.reads, tokens_.reading, tokens_.any_reading);
    mark(footprint.writes, tokens_.writing, tokens_.any_writing);
  }

  void issue_in_order(const Footprint& footprint, Pipe pipe) {
    const auto p = static_cast<unsigned>(pipe);
    const uint32_t stamp = ++issued_[p];
    for (const Run& run : footprint.reads)
      for (unsigned r = run.first; r < run.first + run.count; ++r) read_[r][p] = stamp;
    for (const Run& run : footprint.writes)
      for (unsigned r = run.first; r < run.first + run.count; ++r) written_[r][p] = stamp;
  }

  void follow_jump(uint32_t ip, uint32_t target) {
    const uint32_t pending = tokens_.any_reading | tokens_.any_writing;
    if (!pending || target == ip + 1 || target >= program_.size()) return;
    if (target > ip) return incoming_[target].merge(tokens_);
    Waits& waits = annotations_[target].on_entry;
    for (unsigned token : set_bits(pending))
      if (pending_since_[token] >= target)
        (tokens_.any_writing >> token & 1 ? waits.dst : waits.src) |= 1U << token;
  }

  void visit(uint32_t ip) {
    const Inst& inst = program_[ip];
    Annotation& annotation = annotations_[ip];
    const Footprint footprint = footprint_of(device_, inst);
    const Pipe pipe = execution_pipe(device_, inst);
    const bool jumps = is_jump(inst.opcode);
    // A change of rounding or denormal mode must neither pass nor be passed.
    const bool sets_mode = inst.dst.is(Arf::control);
    const bool drains = stall_ || jumps || sets_mode || after_mode_;
    after_mode_ = sets_mode;

    Stamps needed = drains ? issued_ : Stamps{};
    find_hazards(footprint, pipe, needed, annotation.tokens);
    if (stall_) annotation.tokens = {tokens_.any_reading, tokens_.any_writing};
    annotation.tokens.src &= ~annotation.tokens.dst;
    set_distance(annotation, needed);
    if (drains) drained_ = issued_;
    tokens_.retire(annotation.tokens.src, annotation.tokens.dst);

    // Jumps are left out of the count: a distance that is too short is still safe.
    if (jumps) {
      follow_jump(ip, inst.jip);
      if (form_of(inst.opcode) == Form::jump_uip) follow_jump(ip, inst.uip);
    } else if (is_out_of_order(device_, inst)) {
      if (!inst.eot) issue_out_of_order(ip, footprint);
    } else if (pipe != Pipe::none && inst.opcode != Opcode::nop) {
      issue_in_order(footprint, pipe);
    }
  }

  const DeviceInfo& device_;
  std::span<const Inst> program_;
  bool stall_;
  std::vector<Annotation> annotations_;

  Stamps issued_{};
  Stamps drained_{};
  std::array<Stamps, kTracked> written_{};
  std::array<Stamps, kTracked> read_{};
  bool after_mode_ = false;

  Tokens tokens_;
  std::map<uint32_t, Tokens> incoming_;
  std::array<uint32_t, kMaxTokens> pending_since_{};
  uint8_t next_token_ = 0;
};

class Writer {
 public:
  Writer(const DeviceInfo& device, std::span<const Inst> program) : device_(device) {
    out_.reserve(program.size() + program.size() / 4);
    split_channels_ = std::ranges::any_of(program, &Inst::channel_offset);
  }

  uint32_t size() const { return out_.size(); }
  std::vector<Inst> take() { return std::move(out_); }

  void write(Inst inst, Annotation annotation) {
    annotation.tokens.src |= annotation.on_entry.src;
    annotation.tokens.dst |= annotation.on_entry.dst;
    inst.swsb = {device_.has_alu_pipes ? annotation.pipe : Pipe::none, annotation.distance};
    if (annotation.sets_token) {
      if (!add_token(inst, annotation.token, SbidMode::set)) {
        sync(std::exchange(inst.swsb, {Pipe::none, 0, annotation.token, SbidMode::set}));
      }
    }
    // An instruction with no channel on may skip its wait, which another half relies on.
    bool may_hold_wait = (inst.no_mask || !split_channels_) && !is_out_of_order(device_, inst);
    const auto wait = [&](uint32_t tokens, SbidMode mode) {
      for (unsigned token : set_bits(tokens)) {
        if (may_hold_wait && add_token(inst, token, mode))
          may_hold_wait = false;
        else
          sync({Pipe::none, 0, static_cast<uint8_t>(token), mode});
      }
    };
    wait(annotation.tokens.dst, SbidMode::dst);
    wait(annotation.tokens.src & ~annotation.tokens.dst, SbidMode::src);
    out_.push_back(inst);
  }

 private:
  bool add_token(Inst& inst, unsigned token, SbidMode mode) const {
    const Pipe wanted = inst.swsb.pipe;
    for (Pipe pipe : {wanted, Pipe::none, Pipe::all}) {
      if (pipe == Pipe::none && wanted != pipe && wanted != implied_pipe(device_, inst)) continue;
      const Swsb swsb{pipe, inst.swsb.distance, static_cast<uint8_t>(token), mode};
      if (!can_encode(device_, inst.opcode, swsb)) continue;
      inst.swsb = swsb;
      return true;
    }
    return false;
  }

  void sync(Swsb swsb) {
    Inst& inst = out_.emplace_back();
    inst.opcode = Opcode::sync;
    inst.no_mask = true;
    inst.swsb = swsb;
  }

  const DeviceInfo& device_;
  std::vector<Inst> out_;
  bool split_channels_;
};

std::vector<Inst> annotate(const DeviceInfo& device, std::span<const Inst> program, bool stall) {
  const std::vector<Annotation> annotations = Analysis(device, program, stall).run();
  Writer writer(device, program);
  std::vector<uint32_t> new_index;
  new_index.reserve(program.size() + 1);
  for (uint32_t ip = 0; ip < program.size(); ++ip) {
    new_index.push_back(writer.size());
    writer.write(program[ip], annotations[ip]);
  }
  new_index.push_back(writer.size());

  std::vector<Inst> result = writer.take();
  for (Inst& inst : result) {
    if (!is_jump(inst.opcode)) continue;
    inst.jip = new_index[inst.jip];
    if (form_of(inst.opcode) == Form::jump_uip) inst.uip = new_index[inst.uip];
  }
  return result;
}

}  // namespace

std::vector<Inst> insert_scoreboard(const DeviceInfo& device, std::vector<Inst> program,
                                    bool stall) {
  if (!device.has_swsb()) return program;
  return annotate(device, program, stall);
}

}  // namespace caprock::intel
