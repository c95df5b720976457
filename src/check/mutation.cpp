#include "check/mutation.h"

#include <algorithm>

#include <cmath>

#include "check/solver.h"
#include "compiler/nir/float_ops.h"

namespace caprock::check {
namespace {

using nir::interp::Condition;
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

  bool is_bulk_data() const {
    return region_->kind == Region::descriptor && region_->layout->in_array(offset_);
  }
  uint64_t get() const { return read_field(region_->bytes, offset_, field.bytes); }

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

// Returns whether it changed any.
bool flip(Inputs& inputs, const Observation& seen, size_t condition, Random& random,
          uint64_t& work) {
  std::vector<Field> fields;
  for (const Observation::Read& read : seen.path_reads) {
    Field field = read.size ? Knob(inputs, read).field : Field{0, 0, FieldKind::address};
    if (read.size && field.kind == FieldKind::address && !inputs.interface->uses_addresses)
      field.kind = FieldKind::integer;
    fields.push_back(field);
  }
  const Solution solution = flip_condition(seen.path, condition, fields, random);
  work += solution.work;
  for (const Solution::Change& change : solution.changes)
    Knob(inputs, seen.path_reads[change.input]).set(change.value, random);
  return !solution.changes.empty();
}

}  // namespace

bool steer(Inputs& inputs, const Observation& seen, uint32_t decision, Random& random,
           uint64_t& work) {
  std::vector<size_t> occasions;
  for (size_t n = 0; n < seen.path.conditions.size(); ++n)
    if (const Condition& condition = seen.path.conditions[n];
        condition.kind != Condition::in_bounds && condition.decision == decision)
      occasions.push_back(n);
  return !occasions.empty() &&
         flip(inputs, seen, occasions[random.one_in(2) ? 0 : random.below(occasions.size())],
              random, work);
}

bool bring_in_bounds(Inputs& inputs, const Observation& seen, Random& random, uint64_t& work) {
  const auto& conditions = seen.path.conditions;
  const auto stray = std::ranges::find_if(conditions, [&](const Condition& condition) {
    return condition.kind == Condition::in_bounds && !seen.path.terms[condition.term].value;
  });
  return stray != conditions.end() && flip(inputs, seen, stray - conditions.begin(), random, work);
}

void shake(Inputs& inputs, const Observation& seen, Origins origins, Random& random) {
  const std::vector<Knob> knobs = knobs_behind(inputs, seen, origins, random);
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
    if (knob.field.is_real() || looks_real(knob.get()) || knob.get() == 0) continue;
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
