#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "check/interface.h"
#include "check/values.h"
#include "sim/dispatch.h"
#include "sim/fragment.h"
#include "sim/sampler.h"

namespace caprock::check {

// Bytes that a shader reads or writes.
struct Region {
  enum Kind : uint8_t { heap, descriptor, push_constants, stage_inputs, stage_outputs };

  Kind kind;
  std::vector<uint8_t> bytes;
  const BlockLayout* layout = nullptr;  // Null in images and outputs.
  const Binding* binding = nullptr;
  uint32_t element = 0;
  sim::ImageShape shape;
  sim::Sampler sampler;
};

// Everything that one run depends on. It refers to the Interface that it was made for.
struct Inputs {
  const Interface* interface = nullptr;
  std::vector<Region> regions;
  sim::Dispatch dispatch;
  uint32_t instance_index = 0;
  bool front_facing = true;
  std::vector<sim::FragmentQuad> quads;
  uint32_t followed = 0;  // The invocation whose path is observed; it changes no result.
};

// The elements of a descriptor array that have their own region; later ones share these.
inline constexpr uint32_t kDistinctDescriptors = 16;
uint32_t descriptor_count(const Binding& binding);

// Early rounds use mild values, which suit most shaders; later ones mix all styles.
Inputs generate_inputs(const Interface& interface, unsigned round, Random& random);

// Draws the launch again: workgroups, quads, the instance.
void vary_launch(Inputs& inputs, Random& random);

}  // namespace caprock::check
