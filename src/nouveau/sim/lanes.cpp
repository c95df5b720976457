#include <algorithm>
#include <bit>

#include "nouveau/sim/warp.h"

namespace caprock::nouveau {

void Warp::run_shuffle(const Step& step) {
  const Lanes value = read(step.first);
  const Lanes choices = step.has_immediate_lane() ? Lanes::splat(step.shift) : read(step.second);
  const Lanes bounds = step.has_immediate_bounds() ? Lanes::splat(step.imm) : read(step.third);
  Lanes result{};
  Flags inside{0, choices.known & bounds.known};
  for (unsigned lane : set_bits(enabled_)) {
    const int own = static_cast<int>(lane);
    const int choice = static_cast<int>(choices[lane] & 31);
    const int segment = static_cast<int>(bounds[lane] >> 8 & 31);
    const int limit = (own & segment) | (static_cast<int>(bounds[lane] & 31) & ~segment);
    const int sources[] = {(own & segment) | (choice & ~segment), own - choice, own + choice,
                           own ^ choice};
    int source = sources[static_cast<int>(step.shuffle)];
    if (step.shuffle == ShuffleMode::up ? source >= limit : source <= limit)
      inside.set |= 1U << lane;
    else
      source = own;
    result[lane] = value[source];
    // A lane that is elsewhere gives nothing dependable.
    result.known |= ((value.known & enabled_) >> source & 1) << lane;
  }
  result.known &= inside.known;
  write(step.d, result);
  write_predicate(step.pd[0], inside);
}

void Warp::run_vote(const Step& step) {
  const Flags votes = read(step.ps[0], false);
  const LaneMask ballot = votes.set & enabled_;
  const LaneMask known = enabled_ & ~votes.known ? 0 : kAllLanes;
  const bool answers[] = {ballot == enabled_, ballot != 0, ballot == enabled_ || ballot == 0};
  write(step.d, Lanes::splat(ballot, known));
  write_predicate(step.pd[0], {answers[static_cast<int>(step.vote)] ? kAllLanes : 0, known});
}

void Warp::run_reduction(const Step& step) {
  const Lanes values = read(step.first);
  const uint32_t bias = step.is_signed ? 0x80000000 : 0;
  uint32_t result = values[std::countr_zero(enabled_)];
  for (unsigned lane : set_bits(enabled_ & (enabled_ - 1))) {
    const uint32_t value = values[lane];
    const uint32_t results[] = {result & value,
                                result | value,
                                result ^ value,
                                result + value,
                                std::min(result ^ bias, value ^ bias) ^ bias,
                                std::max(result ^ bias, value ^ bias) ^ bias};
    result = results[static_cast<int>(step.reduction)];
  }
  write(step.d, Lanes::splat(result, enabled_ & ~values.known ? 0 : kAllLanes));
}

void Warp::run_special(const Step& step) {
  const auto value_in = [&](unsigned lane) -> uint32_t {
    const std::array<uint32_t, 3> id =
        sim::local_id(first_lane_ + lane, machine_.program.workgroup_size);
    const uint32_t own = 1U << lane;
    switch (step.special) {
      case Special::laneid: return lane;
      case Special::thread_kill: return helpers_ & own ? ~0U : 0;
      case Special::tid: return id[0] | id[1] << 16 | id[2] << 26;
      case Special::tid_x: return id[0];
      case Special::tid_y: return id[1];
      case Special::tid_z: return id[2];
      case Special::ctaid_x: return workgroup_.id[0];
      case Special::ctaid_y: return workgroup_.id[1];
      case Special::ctaid_z: return workgroup_.id[2];
      case Special::eqmask: return own;
      case Special::ltmask: return own - 1;
      case Special::lemask: return own | (own - 1);
      case Special::gtmask: return ~(own | (own - 1));
      case Special::gemask: return ~(own - 1);
      default: return 0;
    }
  };
  WideLanes result{{}, kAllLanes};
  for (unsigned lane : set_bits(enabled_)) result[lane] = value_in(lane);
  write(step.d, result);
}

}  // namespace caprock::nouveau
