// caprock exec

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "targets/registry.h"
#include "tools/commands.h"
#include "tools/version.h"

namespace caprock::tools {
namespace {

namespace fs = std::filesystem;

fs::path find_manifest() {
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  for (const char* place : {"../vulkan", CAPROCK_LIBDIR_FROM_BINDIR})
    if (fs::exists(folder / place / "libvulkan_caprock.so"))
      return fs::weakly_canonical(folder / place / "caprock_icd.json");
  fail_bad_input("the Vulkan driver, libvulkan_caprock.so, is not built or not installed");
}

void set_environment(const std::string& target) {
  const fs::path manifest = find_manifest();
  const std::pair<const char*, const char*> variables[] = {
      {"CAPROCK_TARGET", target.c_str()},      {"VK_DRIVER_FILES", manifest.c_str()},
      {"VK_ICD_FILENAMES", manifest.c_str()},  // For loaders before 1.3.207.
      {"MESA_LOADER_DRIVER_OVERRIDE", "zink"}, {"GALLIUM_DRIVER", "zink"},
      {"LIBGL_ALWAYS_SOFTWARE", "1"},  // Or Zink refuses a device of type CPU.
      {"__GLX_VENDOR_LIBRARY_NAME", "mesa"},
  };
  for (const auto& [name, value] : variables) setenv(name, value, true);
  // On a CPU device Zink would compile a new shader for each value of a uniform in a branch.
  setenv("ZINK_INLINE_UNIFORMS", "false", false);
}

class ExecCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"exec", "Run a Vulkan or OpenGL program on a target's simulator",
            "caprock exec -t tgl -- vkcube\n"
            "INTEL_DEBUG=fs caprock exec -t dg2 -- glxgears -info"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("-t,--target", "TARGET", target_, "The device, or nir for the interpreter");
    arguments.list("PROGRAM", "", program_, "After --, the program and its arguments");
  }

  std::vector<std::string>* words_after_dashes() override { return &program_; }

  Status run() override {
    if (target_.empty()) fail_bad_input("-t names the target; 'caprock targets' lists them");
    if (target_ != "nir" && !find_target(target_).device_traits())
      fail_bad_input("{} has no graphics stages, so it is not a Vulkan device", target_);
    set_environment(target_);

    std::vector<char*> words;
    for (std::string& word : program_) words.push_back(word.data());
    words.push_back(nullptr);
    execvp(words[0], words.data());
    fail_bad_input("cannot run '{}': {}", words[0], std::strerror(errno));
  }

 private:
  std::string target_;
  std::vector<std::string> program_;
};

}  // namespace

std::unique_ptr<Command> make_exec_command() { return std::make_unique<ExecCommand>(); }

}  // namespace caprock::tools
