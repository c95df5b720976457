#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "intel/isa/messages.h"
#include "intel/sim/thread.h"

namespace caprock::intel {

// One message on its way. Offsets are bytes into the two sources joined, or into the response.
class Send {
 public:
  Send(Thread& sender, const Inst& instruction, const Message& descriptors, uint32_t enabled);

  // The size of a parameter: whole registers.
  unsigned stride(unsigned lane_count, unsigned lane_bytes = 4) const;
  // The next so many bytes of the payload. It is a fault if there are fewer.
  unsigned take(unsigned bytes);
  unsigned remaining() const { return size_ - taken_; }

  // Up to 8 bytes, within what has been taken.
  uint64_t read(unsigned offset, unsigned size = 4) const;
  uint8_t poison(unsigned offset, unsigned size = 4) const;
  // In strict mode it is a fault if the value, which `what` names, is poisoned.
  uint64_t require(unsigned offset, unsigned size, std::string_view what) const;

  unsigned response_bytes() const { return response_bytes_; }
  void respond(unsigned offset, uint64_t value, unsigned size = 4, uint8_t poisoned = 0);
  // For a response that only says that the message is done.
  void acknowledge();

  bool is_helper(unsigned lane) const {
    return !inst.no_mask && !(thread.lit >> (inst.channel_offset + lane) & 1);
  }
  [[noreturn]] void refuse(std::string_view reason) const;

  Thread& thread;
  const Inst& inst;
  const Message message;
  uint32_t lanes;

 private:
  static constexpr unsigned kMaxBytes = (15 + 31) * 64;

  void append(const Operand& source, unsigned registers);

  std::array<uint8_t, kMaxBytes + 8> payload_;
  std::array<uint8_t, kMaxBytes / 8 + 1> poison_;
  unsigned size_ = 0;
  unsigned first_size_ = 0;
  unsigned taken_ = 0;
  unsigned response_bytes_ = 0;
};

// The shared functions. Each is false for a message that is not for it.
bool receive_sampler(Send& send);
bool receive_data_port(Send& send);
bool receive_lsc(Send& send);

}  // namespace caprock::intel
