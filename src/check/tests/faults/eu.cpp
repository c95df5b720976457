#include "check/tests/faults/planter.h"
#include "intel/isa/codec.h"

namespace caprock::check::faults {

bool drop_eu_wait(std::string_view target, std::vector<uint8_t>& code, Random& random) {
  using intel::SbidMode;
  const intel::DeviceInfo& device =
      *intel::find_device(target.substr(target.starts_with("visa-") ? 5 : 0));
  std::vector<intel::Inst> program = intel::decode(device, code).insts;
  intel::Inst* inst = pick_where(pointers_to(program), random, [](const intel::Inst& candidate) {
    return candidate.swsb.distance || candidate.swsb.mode > SbidMode::set;
  });
  if (!inst) return false;
  intel::Swsb& swsb = inst->swsb;
  const bool is_alone = !swsb.distance || swsb.mode == SbidMode::none;
  const bool weakens = is_alone && random.one_in(3);
  if (swsb.mode > SbidMode::set && (!swsb.distance || random.one_in(2))) {
    if (weakens && swsb.mode == SbidMode::dst)
      swsb.mode = SbidMode::src;
    else
      swsb = {swsb.pipe, swsb.distance};
  } else if (weakens && swsb.distance < 7) {
    ++swsb.distance;
  } else {
    swsb = {intel::Pipe::none, 0, swsb.sbid, swsb.mode};
  }
  code = intel::assemble(device, program, intel::Compaction::as_marked);
  return true;
}

}  // namespace caprock::check::faults
