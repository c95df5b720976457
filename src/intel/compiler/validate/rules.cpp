#include "intel/compiler/validate/validate.h"

namespace caprock::brw {

std::span<const Rule> ir_rules() {
  static constexpr Rule kRules[] = {
      {"brw.cfg", "control flow nests, and blocks, edges and instruction numbering agree",
       "liveness and jump targets are derived from them"},
      {"brw.phase-logical",
       "logical messages and subgroup opcodes are gone from AFTER_EARLY_LOWERING on",
       "later passes do not know their sources, and they have no encoding"},
      {"brw.phase-payload", "load_payload is gone from AFTER_MIDDLE_LOWERING on",
       "it has no encoding"},
      {"brw.send-desc", "both descriptors of send and send_gather are uniform",
       "one message serves all lanes"},
      {"brw.send-gather", "send_gather needs Gfx30",
       "earlier chips have no scalar register for its list"},
      {"brw.mov-sources", "mov has one source",
       "a pass that turned another opcode into mov left a source behind"},
      {"brw.mem-immediates",
       "a logical memory access has unsigned 32-bit immediates for operation, mode, binding type, "
       "coordinate count, alignment, data size, component count and flags",
       "they become bits of the descriptor"},
      {"brw.mem-legacy",
       "without LSC, the data size is D8U32, D16U32, D32 or D64, and a transposed access is "
       "aligned to 16 "
       "in shared memory, else to 4",
       "the data port has no other messages"},
      {"brw.mem-transpose",
       "a transposed access excludes helper lanes and is a plain load or store",
       "it has no lanes to mask, and atomics and channel masks have no block form"},
      {"brw.mem-flat", "flat addressing has no binding", "the binding would be ignored"},
      {"brw.mem-data",
       "data sources match the component count and each other's type; data and destination types "
       "match "
       "the data size",
       "the message's lengths are computed from these"},
      {"brw.mem-op",
       "the operation is of the opcode's class: a load has no data, a store one data source, and "
       "an atomic "
       "as many as it takes, one component and no helper lanes",
       "the opcode decides what may be removed or reordered"},
      {"brw.acc-write",
       "from Gfx20, only an accumulator destination, addc, mach or subb writes the accumulator",
       "the AccWrEn bit is gone"},
      {"brw.3src-types", "three-source operands are all integer or all float",
       "one bit of the encoding gives the class of all four types"},
      {"brw.3src-vstride",
       "from Gfx10, a three-source register operand's vertical stride is 0, 4, 8 or 16; 1 from "
       "Gfx12; 2 up to Gfx11",
       "the field has two bits"},
      {"brw.3src-align16",
       "before Gfx10, once registers are allocated, a three-source operand is no immediate, and is "
       "packed, or "
       "has stride 0 and at most 4 bytes (a value marked scalar is exempt)",
       "align16 has only a replicate bit"},
      {"brw.vgrf-bounds", "reads and writes stay inside their virtual register",
       "the allocator reserves nothing beyond it"},
      {"brw.dst-stride", "a virtual destination of more than one lane has a non-zero stride",
       "all lanes would write one place"},
      {"brw.address",
       "an address operand has a non-zero number; each 2-byte slot read was last written under "
       "that number, "
       "in this block; a read consumes it; an implicit use clears all 16 slots",
       "there is one address register, and nothing allocates it"},
      {"brw.wa-14014617373",
       "where it applies, an accumulator destination at offset 0 has stride 1",
       "a hardware workaround"},
      {"brw.wa-22016140776",
       "where it applies, math does not broadcast a half-float source (a value marked scalar is "
       "exempt)",
       "a hardware workaround"},
      {"brw.ra-value",
       "after allocation and spilling, each source holds the value it had before, under divergent "
       "control flow too",
       "a clobber shows only as a wrong result, in some lanes"},
  };
  return kRules;
}

}  // namespace caprock::brw
