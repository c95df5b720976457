// dpas: each channel is a column of the result.

#include <bit>
#include <cmath>

#include "intel/sim/thread.h"
#include "sim/fault.h"
#include "util/bits.h"
#include "util/half.h"

namespace caprock::intel {
namespace {

float from_bfloat(uint32_t bits) { return std::bit_cast<float>(bits << 16); }

uint16_t to_bfloat(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return std::isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// Every element, and every product of two, is exact in a double.
double element_value(Precision precision, uint32_t bits) {
  switch (precision) {
    case Precision::s8:
    case Precision::s4:
    case Precision::s2: return static_cast<double>(sign_extend(bits, precision_bits(precision)));
    case Precision::hf: return half_to_float(bits);
    case Precision::bf: return from_bfloat(bits);
    case Precision::tf32: return std::bit_cast<float>(bits & 0xffffe000);
    default: return bits;
  }
}

class Dpas {
 public:
  Dpas(Thread& thread, const Op& op)
      : thread_(thread),
        registers_(thread.registers),
        inst_(op.inst),
        shape_(op.inst.systolic),
        grf_bytes_(thread.device.grf_bytes) {}

  void compute(uint32_t lanes) {
    for (unsigned row = 0; row < shape_.repeat; ++row) {
      for (const unsigned lane : set_bits(lanes)) {
        is_poisoned_ = false;
        const uint32_t bits = shape_.is_float() ? float_sum(row, lane) : integer_sum(row, lane);
        results_[row][lane] = {bits, is_poisoned_};
      }
    }
  }

  void write(uint32_t lanes) {
    const unsigned size = type_bytes(inst_.dst.type);
    for (unsigned row = 0; row < shape_.repeat; ++row) {
      for (const unsigned lane : set_bits(lanes)) {
        const unsigned address = sum_address(inst_.dst, row, lane);
        registers_.define_bytes(address, &results_[row][lane].bits, size);
        if (results_[row][lane].is_poisoned) registers_.set_poison(address, size, low_bits(size));
      }
    }
  }

 private:
  struct Result {
    uint32_t bits;
    bool is_poisoned;
  };

  unsigned start_of(const Operand& operand) const {
    return operand.nr * grf_bytes_ + operand.subnr;
  }
  unsigned sum_address(const Operand& operand, unsigned row, unsigned lane) const {
    return start_of(operand) + (row * inst_.exec_size + lane) * type_bytes(operand.type);
  }

  uint32_t read(const RegisterFile& registers, unsigned address, unsigned size) {
    is_poisoned_ |= registers.poison(address, size) != 0;
    return registers.get<uint32_t>(address) & low_bits(8 * size);
  }

  static double element(uint32_t dword, Precision precision, unsigned index) {
    const unsigned bits = precision_bits(precision);
    return element_value(precision, dword >> (index * bits % 32) & low_bits(bits));
  }

  double weight(unsigned lane, unsigned index) {
    const unsigned dword = index * precision_bits(shape_.weights) / 32;
    return element(read(registers_, start_of(inst_.src[1]) + dword * grf_bytes_ + 4 * lane, 4),
                   shape_.weights, index);
  }

  // For dpasw, the first thread of a pair holds half of the registers, rounded up, and the second
  // the rest.
  double activation(unsigned row, unsigned index) {
    unsigned offset =
        row * shape_.row_bytes() + index * precision_bits(shape_.activations) / 32 * 4;
    const Thread* holder = &thread_;
    if (inst_.opcode == Opcode::dpasw) {
      const unsigned half = align_up(shape_.repeat * shape_.row_bytes(), 2 * grf_bytes_) / 2;
      if ((offset >= half) != thread_.is_second_of_pair) holder = thread_.fused;
      offset %= half;
    }
    return element(read(holder->registers, start_of(inst_.src[2]) + offset, 4), shape_.activations,
                   index);
  }

  // One stage of the array.
  double dot(unsigned row, unsigned lane, unsigned stage) {
    double sum = 0;
    for (unsigned k = stage * shape_.ops_per_channel(); k < (stage + 1) * shape_.ops_per_channel();
         ++k)
      sum += weight(lane, k) * activation(row, k);
    return sum;
  }

  uint32_t addend(unsigned row, unsigned lane) {
    const Operand& source = inst_.src[0];
    return source.is_null()
               ? 0
               : read(registers_, sum_address(source, row, lane), type_bytes(source.type));
  }

  uint32_t integer_sum(unsigned row, unsigned lane) {
    uint32_t sum = addend(row, lane);
    for (unsigned stage = 0; stage < shape_.depth; ++stage)
      sum += static_cast<int32_t>(dot(row, lane, stage));
    return sum;
  }

  // The sum is rounded to a float after each stage.
  uint32_t float_sum(unsigned row, unsigned lane) {
    const uint32_t bits = addend(row, lane);
    const Type type = inst_.src[0].type;
    float sum = type == Type::bf   ? from_bfloat(bits)
                : type == Type::hf ? half_to_float(bits)
                                   : std::bit_cast<float>(bits);
    for (unsigned stage = 0; stage < shape_.depth; ++stage)
      sum = static_cast<float>(sum + dot(row, lane, stage));
    if (inst_.dst.type == Type::bf) return to_bfloat(sum);
    return inst_.dst.type == Type::hf ? to_half(sum) : std::bit_cast<uint32_t>(sum);
  }

  Thread& thread_;
  RegisterFile& registers_;
  const Inst& inst_;
  const Systolic& shape_;
  unsigned grf_bytes_;
  bool is_poisoned_ = false;
  std::array<std::array<Result, kMaxLanes>, 8> results_;
};

// The first thread to arrive waits, and the second executes it for both.
void execute_in_pair(Thread& thread, const Op& op, uint32_t lanes) {
  if (!thread.fused)
    sim::fault(sim::FaultKind::barrier,
               "dpasw needs a pair of threads, and this one has no partner");
  Thread& other = *thread.fused;
  if (other.state != Thread::State::at_dpasw) {
    thread.state = Thread::State::at_dpasw;
    return;
  }
  if (&other.current() != &op)
    sim::fault(sim::FaultKind::barrier, "its fused thread waits at another dpasw, {}",
               other.place());
  const uint32_t other_lanes = other.enabled_lanes(op);
  Dpas own(thread, op);
  Dpas theirs(other, op);
  own.compute(lanes);
  theirs.compute(other_lanes);
  own.write(lanes);
  theirs.write(other_lanes);
  other.state = Thread::State::running;
  if (other.traced_channel) trace(other, op, other_lanes);
}

}  // namespace

uint32_t execute_dpas(Thread& thread, const Op& op) {
  thread.issue(op.issue);
  const uint32_t lanes = thread.enabled_lanes(op);
  if (op.inst.opcode == Opcode::dpasw) {
    execute_in_pair(thread, op, lanes);
    return lanes;
  }
  Dpas dpas(thread, op);
  dpas.compute(lanes);
  dpas.write(lanes);
  return lanes;
}

}  // namespace caprock::intel
