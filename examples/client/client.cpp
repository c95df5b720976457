// Compiles a shader for the first target, and runs its machine code on the simulator.

#include <cstdio>

#include <caprock/caprock.h>

namespace api = caprock::api;

constexpr const char* kShader = R"(#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint data[]; };
void main() { data[gl_GlobalInvocationID.x] *= data[gl_GlobalInvocationID.x]; }
)";

int report(api::Status status, const std::vector<api::Diagnostic>& diagnostics) {
  for (const api::Diagnostic& diagnostic : diagnostics)
    std::fprintf(stderr, "%s\n", to_string(diagnostic).c_str());
  return static_cast<int>(status);
}

int main() {
  const api::CompileResult compiled =
      api::compile(kShader, {.target = api::targets().front(), .name = "square.comp"});
  if (!compiled.program) return report(compiled.status, compiled.diagnostics);
  std::printf("%u instructions\n", compiled.program->statistics().instructions);

  uint32_t data[] = {1, 2, 3, 4};
  const api::RunResult ran =
      api::run(*compiled.program, {.buffers = {{0, 0, std::as_writable_bytes(std::span(data))}}});
  std::printf("%u %u %u %u\n", data[0], data[1], data[2], data[3]);
  return report(ran.status, ran.diagnostics);
}
