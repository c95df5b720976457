#include <algorithm>

#include "api/diagnostics.h"
#include "api/program.h"
#include "sim/executor.h"

namespace caprock::api {
namespace {

using Contents = ProgramAccess::Contents;

DescriptorType type_of(const Buffer& buffer, const Contents& contents) {
  const std::string name = sim::describe({buffer.set, buffer.binding, buffer.element});
  const auto declared = std::ranges::find_if(contents.bindings, [&](const auto& binding) {
    return binding.set == buffer.set && binding.binding == buffer.binding &&
           (!binding.count || buffer.element < binding.count);
  });
  if (declared == contents.bindings.end()) fail_bad_input("the shader has no {}", name);
  if (declared->type != DescriptorType::uniform_buffer &&
      declared->type != DescriptorType::storage_buffer)
    fail_bad_input("{} is a {}, not a buffer", name, descriptor_type_name(declared->type));
  return declared->type;
}

sim::Profile run_or_throw(const Contents& contents, const RunOptions& options) {
  if (contents.program.stage != caprock::Stage::compute)
    fail_bad_input("this is a {} shader, and run takes compute shaders",
                   stage_name(contents.program.stage));
  const auto& groups = options.groups;
  if (static_cast<double>(groups[0]) * groups[1] * groups[2] > UINT32_MAX)
    fail_bad_input("a dispatch has fewer than 2^32 workgroups");

  sim::Memory memory;
  sim::Resources resources;
  resources.memory = &memory;
  for (const std::byte byte : options.push_constants)
    resources.push_constants.push_back(std::to_integer<uint8_t>(byte));
  for (const Buffer& buffer : options.buffers) {
    const std::span bytes(reinterpret_cast<uint8_t*>(buffer.bytes.data()), buffer.bytes.size());
    resources.bind({{buffer.set, buffer.binding, buffer.element},
                    type_of(buffer, contents),
                    memory.map(bytes)});
  }
  const sim::RunSettings settings{.strict = options.strict && !contents.robust,
                                  .step_limit = options.step_limit,
                                  .threads = options.threads};
  return contents.target->make_executor(contents.program)
      ->run_compute({groups}, resources, settings);
}

}  // namespace

RunResult run(const Program& program, const RunOptions& options) {
  const Contents& contents = ProgramAccess::of(program);
  RunResult result;
  result.status = attempt(contents.name, result.diagnostics, [&] {
    result.instructions = run_or_throw(contents, options).instructions;
  });
  return result;
}

}  // namespace caprock::api
