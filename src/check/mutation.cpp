#include "check/mutation.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/nir/constant_eval.h"
#include "compiler/nir/float_ops.h"
#include "util/bits.h"

namespace caprock::check {
namespace {

using nir::interp::Decision;
using nir::interp::Origins;

bool looks_real(uint64_t bits) {
  const double magnitude = std::abs(nir::float_ops::decode({32}, bits));
  return magnitude > 1e-6 && magnitude < 1e6;
}

// One scalar of the inputs that the shader read.
class Knob {
 public:
  Knob(Inputs& inputs, const Observation::Read& read)
      : region_(&inputs.regions[read.position.region]), offset_(read.position.offset) {
    const Field* declared = region_->layout->field_at(offset_);
    // The heap has no declared types, and a buffer may be read through another view.
    if (declared && declared->bytes == read.size && region_->kind != Region::heap)
      field = *declared;
    else if (region_->kind == Region::heap && read.size == sizeof(float) &&
             looks_real(read_field(region_->bytes, offset_, read.size)))
      field = {0, sizeof(float), FieldKind::real};
    else if (declared && declared->bytes > read.size)
      field = {0, static_cast<uint8_t>(read.size), FieldKind::integer};
    else
      field = {0, static_cast<uint8_t>(read.size),
               read.size == 8 ? FieldKind::address : FieldKind::integer};
  }

  bool is_real() const { return field.kind == FieldKind::real || field.kind == FieldKind::varying; }
  bool is_bulk_data() const {
    return region_->kind == Region::descriptor && region_->layout->in_array(offset_);
  }
  uint64_t get() const { return read_field(region_->bytes, offset_, field.bytes); }
  double real() const { return nir::float_ops::decode({field.bytes * 8U}, get()); }

  // A field of an array changes in all its elements, in every other one, or only here.
  void set(uint64_t value, Random& random) const {
    write_field(region_->bytes, offset_, field.bytes, value);
    if (!region_->layout->in_array(offset_) || region_->kind == Region::heap) return;
    const uint64_t apart = field.kind == FieldKind::varying ? 1 : random.pick({0, 1, 1, 2});
    const uint64_t stride = apart * region_->layout->stride;
    const uint64_t start = region_->layout->fixed_bytes;
    if (!stride) return;
    for (uint64_t at = start + (offset_ - start) % stride; at < region_->bytes.size(); at += stride)
      write_field(region_->bytes, at, field.bytes, value);
  }

  void redraw(const Style& style, Random& random) const {
    if (region_->layout->in_array(offset_) && region_->kind != Region::heap && !random.one_in(4))
      fill_array(*region_->layout, region_->bytes, style, random);
    else
      set(draw(field, style, random), random);
  }

  Field field{};

 private:
  Region* region_;
  uint32_t offset_;
};

// Settings come before the data that they select, since there is less of them.
std::vector<Knob> knobs_behind(Inputs& inputs, const Observation& seen, Origins origins,
                               Random& random) {
  std::vector<Knob> knobs;
  for (const Observation::Read& read : seen.reads)
    if (read.origin & origins && inputs.regions[read.position.region].layout)
      knobs.emplace_back(inputs, read);
  if (!std::ranges::all_of(knobs, &Knob::is_bulk_data) && !random.one_in(4))
    std::erase_if(knobs, [](const Knob& knob) { return knob.is_bulk_data(); });
  return knobs;
}

Style any_style(const Inputs& inputs, Random& random) {
  Style style = Style::random(random);
  style.addresses = inputs.interface->uses_addresses;
  return style;
}

// The input is taken to reach the operand unchanged, shifted or scaled.
double steered_real(double input, double operand, double wanted, Random& random) {
  const double past =
      wanted == operand ? random.pick({-1.0, 1.0}) : std::copysign(1.0, wanted - operand);
  const double goal =
      wanted + past * random.pick({0.0, 0.125, 0.125, 1.0}) * std::max(std::abs(wanted), 0.5);
  if (input == operand) return goal;
  const double guess = random.pick(
      {input + (goal - operand), input * goal / operand, -input, 0.0, input * 16, input / 16});
  return std::isfinite(guess) && std::abs(guess) < 1e6 ? guess : 0;
}

// A value near the other operand that gives the comparison its other outcome.
uint64_t flipping_operand(const Decision& decision, unsigned side, Random& random) {
  std::array<uint64_t, 2> operands = decision.operands;
  const auto outcome = [&] {
    return nir::evaluate_scalar(decision.op, decision.bit_size, operands);
  };
  const auto before = outcome();
  for (const int64_t distance : {random.pick({0, 0, 0, 3, -3}), 0, 1, -1}) {
    operands[side] = (decision.operands[side ^ 1] + distance) & low_bits(decision.bit_size);
    if (outcome() != before) break;
  }
  return operands[side];
}

// The input is taken to reach the operand as a field of bits, or moved, or scaled.
uint64_t steered_integer(uint64_t input, uint64_t operand, uint64_t goal,
                         nir::interp::BitField field, Random& random) {
  if (field.mask != ~0U && (input & field.mask) >> field.shift == operand) {
    const uint64_t placed = goal << field.shift;
    return (input & ~uint64_t{field.mask}) |
           ((placed & ~uint64_t{field.mask} ? ~input : placed) & field.mask);
  }
  if (input == operand || !random.one_in(3)) return input + ((goal - operand) << field.shift);
  if (operand && goal < 1 << 16 && random.one_in(2))
    return std::max<uint64_t>(input, 1) * goal / operand;
  return random.one_in(4) ? random.bits()
                          : std::max<uint64_t>(random.pick({input, goal}), 1) << random.below(12);
}

bool steer_comparison(Inputs& inputs, const Observation& seen, const Decision& decision,
                      Random& random) {
  unsigned side = random.below(2);
  if (!decision.origins[side]) side ^= 1;
  const nir::interp::BitField field = decision.fields[side];
  const std::vector<Knob> knobs =
      knobs_behind(inputs, seen,
                   field.input && !random.one_in(4) ? field.input : decision.origins[side], random);
  if (knobs.empty()) return false;
  const uint64_t operand = decision.operands[side];
  const uint64_t wanted = decision.operands[side ^ 1];
  const auto direct = std::ranges::find_if(
      knobs, [&](const Knob& knob) { return (knob.get() & field.mask) >> field.shift == operand; });
  const Knob& knob =
      direct != knobs.end() && random.one_in(2) ? *direct : knobs[random.below(knobs.size())];
  const bool is_float = nir::op_info(decision.op).input_types[0].base == nir::BaseType::float_;
  const auto number = [&](uint64_t bits) {
    return is_float ? nir::float_ops::decode({decision.bit_size}, bits)
                    : static_cast<double>(sign_extend(bits, decision.bit_size));
  };
  if (knob.is_real())
    knob.set(
        encode_real(knob.field, steered_real(knob.real(), number(operand), number(wanted), random)),
        random);
  else if (is_float)
    knob.redraw(any_style(inputs, random), random);
  else
    knob.set(steered_integer(knob.get(), operand, flipping_operand(decision, side, random), field,
                             random),
             random);
  return true;
}

// A branch may wait for several comparisons at once. They come shortly before it, and read no input
// that it does not.
bool steer_condition(Inputs& inputs, const Observation& seen, const Decision& branch,
                     Random& random) {
  constexpr unsigned kReach = 8;
  bool changed = false;
  const Decision* decision = &branch;
  for (unsigned back = 0; back < kReach && decision != seen.decisions.data(); ++back) {
    --decision;
    const Origins origins = decision->origins[0] | decision->origins[1];
    const bool feeds = !decision->is_branch && origins && !(origins & ~branch.origins[0]);
    if (feeds && (decision->outcomes == branch.outcomes || random.one_in(3)))
      changed |= steer_comparison(inputs, seen, *decision, random);
  }
  return changed;
}

}  // namespace

void steer(Inputs& inputs, const Observation& seen, const Decision& decision, Random& random) {
  if (decision.is_branch ? !random.one_in(4) && steer_condition(inputs, seen, decision, random)
                         : steer_comparison(inputs, seen, decision, random))
    return;
  const std::vector<Knob> knobs =
      knobs_behind(inputs, seen, decision.origins[0] | decision.origins[1], random);
  if (knobs.empty() || random.one_in(8)) vary_launch(inputs, random);
  const Style style = any_style(inputs, random);
  for (uint64_t changes = knobs.empty() ? 0 : random.between(1, std::min<int64_t>(knobs.size(), 6));
       changes > 0; --changes)
    knobs[random.below(knobs.size())].redraw(style, random);
}

bool learn_floats(Interface& interface, Inputs& inputs, const Observation& seen, Random& random) {
  const Style style = Style::random(random);
  bool learned = false;
  for (const Observation::Read& read : seen.reads) {
    Region& region = inputs.regions[read.position.region];
    if (!(read.origin & seen.misread) || !region.layout || read.size != sizeof(float)) continue;
    const Knob knob(inputs, read);
    if (knob.is_real() || looks_real(knob.get()) || knob.get() == 0) continue;
    const Field as_real{0, sizeof(float), FieldKind::real};
    knob.set(draw(as_real, style, random), random);
    learned = true;
    if (region.kind == Region::push_constants)
      interface.push_constants.make_real(read.position.offset);
    if (region.binding)
      interface.find(region.binding->set, region.binding->binding)
          ->layout.make_real(read.position.offset);
  }
  return learned;
}

void widen(Inputs& inputs, const Observation& seen, Random& random) {
  const uint64_t share = random.pick<uint64_t>({1, 2, 3, 6});
  for (const Knob& knob : knobs_behind(inputs, seen, seen.limiters, random))
    if (knob.field.kind == FieldKind::integer && !knob.is_bulk_data() && knob.get() < 1024 &&
        random.one_in(share))
      knob.set((knob.get() << random.between(1, 4)) + random.below(2), random);
}

void repair(Inputs& inputs, const Observation& seen, Random& random) {
  const std::vector<Knob> knobs = knobs_behind(inputs, seen, seen.suspects, random);
  if (knobs.empty() || random.one_in(8)) vary_launch(inputs, random);
  // Faults come of large integers; races and idle shaders more often of small ones.
  const bool shrink = seen.fault ? seen.fault != sim::FaultKind::barrier : seen.may_fault;
  Style style = any_style(inputs, random);
  using enum IntegerStyle;
  style.integers =
      shrink ? random.pick({tiny, counts}) : random.pick({counts, small, sizes, sizes});
  if (shrink && style.addresses && random.one_in(2)) style.integers = offsets;
  const uint64_t share = random.pick<uint64_t>({1, 2, 4});
  unsigned bulk_changes = 0;
  for (const Knob& knob : knobs) {
    const bool stray = knob.field.kind == FieldKind::address && style.addresses &&
                       knob.get() - kHeapAddress >= kHeapBytes;
    const bool huge = knob.field.kind == FieldKind::integer && knob.get() > 1024;
    if (!(shrink && (stray || huge)) && !random.one_in(std::min<uint64_t>(share, knobs.size())))
      continue;
    if (!knob.is_bulk_data() || bulk_changes++ < 4) knob.redraw(style, random);
  }
}

}  // namespace caprock::check
