// caprock reduce
#include "reduce/reduce.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <optional>

#include "compiler/nir/nir.h"
#include "targets/registry.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/shader_input.h"
#include "tools/table.h"
#include "util/file.h"

namespace caprock::tools {
namespace {

// A shell command that finds each shader in the file that `$1` names.
class UsersTest {
 public:
  explicit UsersTest(std::string command)
      : command_(std::move(command)),
        folder_((std::filesystem::temp_directory_path() / "caprock-XXXXXX").string()) {
    if (!mkdtemp(folder_.data()))
      fail_bad_input("cannot make a temporary folder: {}", std::strerror(errno));
  }
  UsersTest(const UsersTest&) = delete;
  UsersTest& operator=(const UsersTest&) = delete;
  ~UsersTest() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  bool passes(const std::string& text) const {
    const std::string path = folder_ + "/shader.nir";
    write_file(path, text);
    const char* const arguments[] = {"sh", "-c", command_.c_str(), "sh", path.c_str(), nullptr};
    posix_spawn_file_actions_t silence;
    posix_spawn_file_actions_init(&silence);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
      posix_spawn_file_actions_addopen(&silence, stream, "/dev/null", O_RDWR, 0);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, "sh", &silence, nullptr, const_cast<char* const*>(arguments), environ);
    posix_spawn_file_actions_destroy(&silence);
    if (error) fail_bad_input("cannot start sh: {}", std::strerror(error));
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
  }

 private:
  std::string command_;
  std::string folder_;
};

class ReduceCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"reduce", "Shrink a shader while a finding, a crash or a wrong result persists",
            "caprock reduce -t tgl --simd 16 blur.frag -o small.nir\n"
            "caprock reduce blur.frag --command 'caprock compile -t tgl --emit asm \"$1\" | grep "
            "math'"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("FILE", "", path_, "The shader");
    arguments.text("-t,--target", "TARGET", target_name_,
                   "The target that gets it wrong, or nir for the NIR passes alone");
    arguments.text("--command", "COMMAND", command_,
                   "Instead, keep what makes this exit with 0; \"$1\" is the shader, as NIR text");
    arguments.text("-o,--output", "FILE", output_, "Where the result goes (default: stdout)");
    arguments.number("--seed", 0, UINT32_MAX, seed_, "Chooses the inputs, as for check");
    arguments.number("--effort", 1, 50, effort_, "Search this many times as long for inputs");
    arguments.number("--seconds", 1, UINT32_MAX, seconds_,
                     "Stop after about this long, with the smallest shader so far");
    shader_.declare(arguments);
    compile_.declare(arguments);
  }

  Status run() override {
    require_validators("reducing");
    if (target_name_.empty() && command_.empty())
      fail_bad_input("name the target with -t, or a test of your own with --command");
    std::error_code missing;
    if (std::filesystem::equivalent(path_, output_, missing))
      fail_bad_input("-o names the input, which would be lost");
    const InputFile file = InputFile::named(path_);
    reduce::Problem problem{.context = compile_.make_context(file),
                            .search = {.exact = compile_.exact, .seed = seed_, .effort = effort_}};
    if (!target_name_.empty() && target_name_ != "nir") problem.target = &find_target(target_name_);
    std::optional<UsersTest> test;
    if (!command_.empty()) {
      test.emplace(command_);
      problem.users_test = [&](const std::string& text) { return test->passes(text); };
    }
    return run_one(file.label(), [&](Outcome& outcome) { shrink(file, problem, outcome); });
  }

 private:
  void shrink(const InputFile& file, const reduce::Problem& problem, Outcome& outcome) const {
    const ShaderInput input(file, shader_);
    if (input.is_from_mesa() && !problem.users_test)
      fail_unsupported("compiling Mesa's dumps; reduce takes them with --command");
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds_);
    const bool is_terminal = isatty(STDERR_FILENO);
    const reduce::Reduction reduction =
        reduce::reduce_shader(*input.to_nir(), problem, [&](size_t instructions) {
          if (is_terminal) fmt::print(stderr, "\033[K[{} instructions]\r", instructions);
          return !seconds_ || std::chrono::steady_clock::now() < deadline;
        });
    if (is_terminal) fmt::print(stderr, "\033[K");
    write_file(output_, reduction.text);
    outcome.messages +=
        printable(fmt::format("{}: from {} instructions to {} in {} tries: {}", file.label(),
                              reduction.instructions_before, reduction.instructions,
                              reduction.tries, reduction.problem)) +
        '\n';
  }

  std::string path_;
  std::string target_name_;
  std::string command_;
  std::string output_ = "-";
  uint32_t seed_ = 1;
  uint32_t effort_ = 1;
  uint32_t seconds_ = 0;
  ShaderArguments shader_;
  CompileArguments compile_;
};

}  // namespace

std::unique_ptr<Command> make_reduce_command() { return std::make_unique<ReduceCommand>(); }

}  // namespace caprock::tools
