// Generated from vk.xml by registry_gen.py.
#include "vulkan/registry.h"

#include <new>

namespace caprock::vk {
namespace {

% for command in commands:
  % if command.result == "VkResult" or command.name.startswith("Cmd"):
${command.result} guarded_${command.name}(${command.parameters}) try {
  return ${command.name}(${command.arguments});
} catch (const std::bad_alloc&) {
  return ${"VK_ERROR_OUT_OF_HOST_MEMORY" if command.result == "VkResult" else "note_out_of_memory(commandBuffer)"};
}
  % else:
constexpr auto guarded_${command.name} = ${command.name};
  % endif
% endfor

}  // namespace

std::span<const Extension> instance_extensions() {
  static constexpr Extension kExtensions[] = {
% for name in instance_extensions:
      {{"${name}", ${spec_versions[name]}}, nullptr},
% endfor
  };
  return kExtensions;
}

std::span<const Extension> device_extensions() {
  static constexpr Extension kExtensions[] = {
% for name, needs in device_extensions.items():
      {{"${name}", ${spec_versions[name]}}, ${f"&DeviceTraits::{needs}" if needs else "nullptr"}},
% endfor
  };
  return kExtensions;
}

std::span<const EntryPoint> entry_points() {
  static const EntryPoint kEntryPoints[] = {
% for entry in entry_points:
      {"${entry.name}", reinterpret_cast<PFN_vkVoidFunction>(guarded_${entry.command.name}),
       Level::${entry.command.level}, "${entry.extension}"},
% endfor
  };
  return kEntryPoints;
}

uint32_t feature_count(VkStructureType type) {
  switch (type) {
% for name, count in feature_counts.items():
    case kStructureType<${name}>: return ${count};
% endfor
    default: return 0;
  }
}

}  // namespace caprock::vk
