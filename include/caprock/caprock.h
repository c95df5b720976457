// Caprock as a library: compile a shader for a GPU, read its statistics, and run it on a simulator.
//
// Code written against this header keeps compiling and working with later releases. Enumerations
// gain values and structures gain members only at their ends, so give a `switch` a default and name
// the members that you initialise.
//
// Any number of threads may call anything here at once. What goes wrong with a shader is a result,
// never an exception. Nothing is printed unless a debug variable asks for it.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace caprock::api {

// As in "0.1.0".
std::string version();

// The names of the targets in this build, as in "tgl".
std::vector<std::string> targets();

// The values are the exit statuses of the `caprock` command.
enum class Status {
  ok,
  finding,      // A validator's rule is broken, or the simulator faults.
  bad_input,    // The shader or an option is wrong.
  unsupported,  // The shader is valid, and needs a feature that Caprock or the target lacks.
};

enum class Severity { error, remark };

struct Diagnostic {
  Severity severity = Severity::error;
  std::string file;
  uint32_t line = 0;  // From 1; 0 is unknown.
  uint32_t column = 0;
  std::string rule;  // The id of a broken rule, as `caprock rules` lists it; otherwise empty.
  std::string message;
};

// `file:line:column: error: message`, without the parts that are unknown.
std::string to_string(const Diagnostic& diagnostic);

enum class Stage { vertex, fragment, compute };

struct Specialization {
  uint32_t id = 0;
  std::string value;  // Read by the constant's type: "7", "-1", "0.5" or "true".
};

struct CompileOptions {
  std::string target;
  // For diagnostics and for `#include`. Its endings give the language and the stage of source text,
  // as in "blur.comp" or "sky.frag.hlsl".
  std::string name = "shader";
  std::optional<Stage> stage = std::nullopt;  // Overrides the name's.
  std::string entry = {};                     // By default the first, or `main` in HLSL.
  std::vector<std::string> defines = {};      // "NAME" or "NAME=VALUE".
  std::vector<std::string> include_folders = {};
  std::vector<Specialization> specializations = {};
  uint32_t simd_width = 0;  // 8, 16 or 32 on Intel's targets; 0 leaves it to the target.
  bool robust = false;      // Check the bounds of buffer accesses.
  bool exact = false;       // No inexact float rewrites and no fusing.
  bool validate = true;     // After each pass, in builds that have the validators.
  bool remarks = false;     // Say what went to scratch memory and which loops stayed.
};

// The columns of `caprock compile --stats`.
struct Statistics {
  uint32_t simd_width = 0;
  uint32_t instructions = 0;
  uint32_t registers = 0;
  uint32_t spills = 0;
  uint32_t loops = 0;
  uint64_t cycles = 0;
  uint32_t scratch_bytes = 0;
  uint32_t pressure_spills = 0;
};

// A compiled shader. It never changes, and its copies share their contents.
class Program {
 public:
  Stage stage() const;
  std::array<uint32_t, 3> workgroup_size() const;
  const Statistics& statistics() const;
  std::span<const std::byte> code() const;
  std::string disassembly() const;
  // The JSON that `caprock run` reads beside a file of `code()`.
  std::string launch_state() const;

 private:
  friend struct ProgramAccess;
  struct Contents;

  Program() = default;

  std::shared_ptr<const Contents> contents_;
};

struct CompileResult {
  Status status = Status::ok;
  std::vector<Diagnostic> diagnostics;
  std::optional<Program> program;  // Present if the status is `ok`.
};

// `source` is a file's bytes: SPIR-V, binary or as text, GLSL or HLSL. For all but binary SPIR-V
// this forks a child process, which keeps glslang and SPIRV-Tools within limits of time and memory.
CompileResult compile(std::string_view source, const CompileOptions& options);
CompileResult compile(std::span<const uint32_t> spirv, const CompileOptions& options);

// A uniform or storage buffer. The shader reads and writes `bytes` in place.
struct Buffer {
  uint32_t set = 0;
  uint32_t binding = 0;
  std::span<std::byte> bytes = {};
  uint32_t element = 0;  // In an array of buffers.
};

struct RunOptions {
  std::array<uint32_t, 3> groups = {1, 1, 1};
  std::vector<Buffer> buffers = {};
  std::span<const std::byte> push_constants = {};
  // Fault on an access out of bounds, and on an unwritten register that reaches a result. A program
  // compiled as `robust` never does.
  bool strict = true;
  uint64_t step_limit = 50'000'000;  // Instructions that one hardware thread may run.
  uint32_t threads = 1;              // On the host; 0 is one for each core.
};

struct RunResult {
  Status status = Status::ok;
  std::vector<Diagnostic> diagnostics;
  uint64_t instructions = 0;  // Executed, counting once for each hardware thread.
};

// Runs a compute shader's machine code on its target's simulator. After a fault, the buffers hold
// what was written until then.
RunResult run(const Program& program, const RunOptions& options);

}  // namespace caprock::api
