// In memory, at r0.0, come the cross-thread inputs and then each thread's own. In registers the
// thread's own come first.

#include <algorithm>
#include <bit>
#include <vector>

#include "intel/visa/g4/builder.h"
#include "intel/visa/g4/footprint.h"
#include "intel/visa/opt/opt.h"

namespace caprock::visa::g4 {
namespace {

std::vector<bool> find_read_registers(const Kernel& kernel) {
  const unsigned grf_bytes = kernel.platform.grf_bytes();
  std::vector<bool> is_read(div_round_up(kernel.payload->size, grf_bytes),
                            kernel.payload->address_taken);
  for (const Block* block : kernel.blocks) {
    for (const Inst& inst : block->insts) {
      for_each_read(inst, [&](Slot, const Operand& operand) {
        if (operand.root() != kernel.payload) return;
        for (uint32_t r = operand.bounds.left / grf_bytes; r <= operand.bounds.right / grf_bytes;
             ++r)
          is_read[r] = true;
      });
    }
  }
  return is_read;
}

class Loader {
 public:
  explicit Loader(Kernel& kernel)
      : kernel_(kernel),
        builder_(kernel, *kernel.blocks[0], kernel.blocks[0]->insts.first(), Lanes::scalar()),
        grf_bytes_(kernel.platform.grf_bytes()),
        is_read_(find_read_registers(kernel)) {}

  bool run(bool has_inline_data) {
    const uint32_t end = is_read_.size();
    const uint32_t shared_start = std::min(1 + kernel_.per_thread_input_bytes / grf_bytes_, end);
    const uint32_t inline_registers = has_inline_data && shared_start < end ? 1 : 0;
    const bool moves_inline_data = inline_registers && shared_start > 1 && is_read_[shared_start];
    if (moves_inline_data) builder_.copy_bytes(in_payload(shared_start), in_payload(1), grf_bytes_);
    const bool reads_own = reads_any(1, shared_start);
    if (!reads_own && !reads_any(shared_start + inline_registers, end)) return moves_inline_data;

    const Operand start =
        builder_.compute(Op::and_, Type::ud, {in_payload(0).scalar(), immediate(Type::ud, ~0x3fU)});
    load(shared_start + inline_registers, end, start, 0);
    if (!reads_own) return true;
    const Operand thread = builder_.compute(
        Op::and_, Type::uw,
        {in_payload(0).retyped(Type::uw).plus_bytes(8).scalar(), immediate(Type::uw, 0xff)});
    const Operand own = builder_.compute(
        Op::mad, Type::ud, {start, thread, immediate(Type::uw, kernel_.per_thread_input_bytes)});
    const uint32_t shared_bytes = kernel_.cross_thread_input_bytes;
    load(1, shared_start, own,
         shared_bytes - std::min(shared_bytes, inline_registers * grf_bytes_));
    return true;
  }

 private:
  Operand in_payload(uint32_t number) const {
    return direct(kernel_.payload, Type::ud, number * grf_bytes_);
  }

  bool reads_any(uint32_t first, uint32_t end) const {
    return std::find(is_read_.begin() + first, is_read_.begin() + end, true) !=
           is_read_.begin() + end;
  }

  // Register `first` is `offset` bytes from `address`.
  void load(uint32_t first, uint32_t end, const Operand& address, uint32_t offset) const {
    constexpr uint32_t kMaxBlockBytes = 256;
    uint32_t last = end;
    while (last > first && !is_read_[last - 1]) --last;
    for (uint32_t r = first; r < last;) {
      // Leading registers that nothing reads are cheaper to load than to step over.
      if (!is_read_[r] && (r > first || offset)) {
        ++r;
        continue;
      }
      const uint32_t count =
          std::min({std::bit_ceil(last - r), std::bit_floor(end - r), kMaxBlockBytes / grf_bytes_});
      const uint32_t distance = offset + (r - first) * grf_bytes_;
      const intel::Message message = intel::encode(
          *kernel_.platform.device,
          intel::LscMessage{.components = static_cast<uint8_t>(count * grf_bytes_ / 4),
                            .transpose = true,
                            .surface = intel::kBtiStateless});
      builder_.send(
          message.with_lengths(1, 0, count), in_payload(r), 0,
          distance ? builder_.compute(Op::add, Type::ud, {address, immediate(Type::uw, distance)})
                   : address);
      r += count;
    }
  }

  Kernel& kernel_;
  Builder builder_;
  unsigned grf_bytes_;
  std::vector<bool> is_read_;
};

}  // namespace

bool load_thread_payload(Kernel& kernel, bool has_inline_data) {
  const bool has_inputs = kernel.payload->size > kernel.platform.grf_bytes();
  return kernel.platform.device->has_compute_walker && has_inputs &&
         Loader(kernel).run(has_inline_data);
}

}  // namespace caprock::visa::g4
