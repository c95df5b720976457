#pragma once

// What the lowerings of logical messages share.

#include <span>

#include "intel/compiler/ir/builder.h"

namespace caprock::brw {

struct Send {
  intel::Message message;
  Builder::Payload first;
  Builder::Payload second;
  Reg desc_bits;  // Scalars to or into the descriptors at run time.
  Reg ex_desc_bits;
};

// A send with the destination, predicate and effects of `logical`.
Inst* emit_send(const Builder& bld, const Inst& logical, const Send& send);

// Gives `send` these parameters, split between its two payloads where that saves most copies.
void set_parameters(const Builder& bld, Send& send, std::span<const Reg> parameters);

// The extended descriptor of an LSC message to the thread's scratch surface, in a dword of a0.
Reg scratch_surface(const Builder& bld, unsigned dword, unsigned data_registers);

void lower_sampler_send(const Builder& bld, const Inst& inst);
// `scratch_header` serves the data port's stateless messages.
void lower_memory_send(const Builder& bld, const Inst& inst, const Reg& scratch_header);
void lower_fb_write(const Builder& bld, const Inst& inst);
void lower_urb_write(const Builder& bld, const Inst& inst);
void lower_interpolator_send(const Builder& bld, const Inst& inst);

// The widest SIMD that the message of a tex_logical can have.
unsigned max_sampler_width(const intel::DeviceInfo& device, const Inst& inst);

}  // namespace caprock::brw
