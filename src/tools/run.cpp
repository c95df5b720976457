// caprock run

#include <bit>
#include <deque>
#include <optional>

#include "check/values.h"
#include "compiler/nir/interp/interpreter.h"
#include "compiler/nir/nir.h"
#include "compiler/spirv/reflect.h"
#include "targets/registry.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/output_paths.h"
#include "tools/program_file.h"
#include "tools/run_bindings.h"
#include "tools/run_kernel.h"
#include "tools/shader_input.h"
#include "tools/table.h"
#include "tools/target_choice.h"
#include "util/file.h"
#include "util/lexer.h"

namespace caprock::tools {
namespace {

// Vulkan promises at least 65535 along each axis.
constexpr uint64_t kMaxGroups = 1 << 24;

sim::Dispatch parse_groups(const std::string& text) {
  const std::vector<std::string> counts = split_at_commas({text});
  sim::Dispatch dispatch;
  bool valid = !counts.empty() && counts.size() <= dispatch.groups.size();
  double total = 1;
  for (size_t axis = 0; valid && axis < counts.size(); ++axis) {
    const uint64_t count = parse_unsigned(counts[axis]).value_or(UINT64_MAX);
    dispatch.groups[axis] = count;
    total *= static_cast<double>(count);
    valid = count <= kMaxGroups && total <= UINT32_MAX;
  }
  if (!valid)
    fail_bad_input(
        "--groups takes X, X,Y or X,Y,Z, each at most {} and together below 2^32, not '{}'",
        kMaxGroups, text);
  return dispatch;
}

std::optional<uint64_t> parse_count(std::string_view option, const std::string& text) {
  const std::optional<uint64_t> count = parse_unsigned(text);
  if (!count && !text.empty()) fail_bad_input("{} takes a number, not '{}'", option, text);
  return count;
}

std::string format_word(std::string_view type, uint32_t word) {
  if (type == "int") return fmt::format("{}\n", static_cast<int32_t>(word));
  if (type == "uint") return fmt::format("{}\n", word);
  if (type == "float") return fmt::format("{}\n", std::bit_cast<float>(word));
  if (type == "hex") return fmt::format("{:08x}\n", word);
  fail_bad_input("--print takes int, uint, float or hex, not '{}'", type);
}

std::string format_words(std::string_view type, std::span<const uint8_t> bytes) {
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint32_t))
    text += format_word(
        type, check::read_field(bytes, at, std::min(sizeof(uint32_t), bytes.size() - at)));
  return text;
}

std::string format_profile(const sim::Profile& profile) {
  return Table{{"executed", "count"},
               {{"instructions", profile.instructions},
                {"lane instructions", profile.lane_instructions},
                {"loads", profile.loads},
                {"stores", profile.stores},
                {"atomics", profile.atomics},
                {"shared accesses", profile.shared_accesses},
                {"scratch accesses", profile.scratch_accesses},
                {"image accesses", profile.image_accesses},
                {"barriers", profile.barriers}}}
      .to_text();
}

void require_compute(Stage stage) {
  if (stage != Stage::compute)
    fail_bad_input(
        "this is a {} shader, and run takes compute shaders; 'caprock check' runs all stages",
        stage_name(stage));
}

struct Runnable {
  std::unique_ptr<sim::Executor> executor;
  std::array<uint32_t, 3> workgroup_size;
  std::optional<check::Interface> interface;
};

// NIR has only the variables that the entry point reaches, but the user sees all that are declared.
void add_unused_bindings(std::span<const uint32_t> words, check::Interface& interface) {
  for (const spirv::ReflectedBinding& declared : spirv::reflect(words).bindings) {
    if (interface.find(declared.set, declared.binding)) continue;
    interface.bindings.push_back(
        {declared.set, declared.binding, declared.count, declared.type, declared.name});
  }
}

class RunCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"run", "Run a compute shader on a simulator or the NIR interpreter",
            "caprock run -t tgl saxpy.comp --groups 4 --buffer 0.0=x.bin --buffer 0.1=y.bin --push "
            "a.bin --print 0.1=float\n"
            "caprock run -t nir blur.comp --groups 8,8 --image 0.0=in.png --image 0.1=zeros:64x64 "
            "--save 0.1=out.png"};
  }

  void declare(Arguments& arguments) override {
    arguments.text("FILE", "", path_,
                   "A compute shader, or machine code or a listing with its JSON beside it");
    arguments.text("-t,--target", "TARGET", target_name_,
                   "The simulator, or nir for the interpreter");
    arguments.text("--groups", "X,Y,Z", groups_, "Workgroups to dispatch (default: 1,1,1)");
    arguments.text("--step-limit", "N", step_limit_,
                   "Instructions that a thread may run (default: 50000000)");
    arguments.flag("--no-strict", lenient_,
                   "Behave as hardware does on accesses out of bounds and unwritten registers");
    arguments.number("-j,--jobs", 1, kMaxJobs, jobs_,
                     "Host threads to spread workgroups over (default: 1)");
    bindings_.declare(arguments);
    kernel_.declare(arguments);
    arguments.group("Results");
    arguments.list("--save", "SET.BINDING=FILE", saves_,
                   "Write a buffer's bytes, or an image as a PNG");
    arguments.list("--print", "SET.BINDING[=TYPE]", prints_,
                   "Print each word as int, uint, float or hex (the default)");
    arguments.flag("--profile", profile_, "Count executed instructions and memory accesses");
    arguments.text("--trace", "LANE", trace_,
                   "Show what this invocation executes: workgroup * its size + local index");
    shader_.declare(arguments);
    compile_.declare(arguments);
  }

  Status run() override {
    if (target_name_.empty())
      fail_bad_input("name a target with -t, or the interpreter with -t nir");
    target_ = target_name_ == "nir" ? nullptr : &find_target(target_name_);
    dispatch_ = parse_groups(groups_);
    settings_.strict = !lenient_;
    settings_.threads = jobs_;
    settings_.step_limit = parse_count("--step-limit", step_limit_).value_or(settings_.step_limit);
    settings_.trace_lane = parse_count("--trace", trace_);
    settings_.trace = [](std::string_view line) { print_output(printable(line) + '\n'); };
    const InputFile file = InputFile::named(path_);
    return run_one(file.label(), [&](Outcome& outcome) { run_file(file, outcome); });
  }

 private:
  Runnable load(const InputFile& file) const {
    const std::string bytes = file.read();
    if (kernel_.apply_to(file.path)) {
      CompileContext context = compile_.make_context(file);
      LoadedKernel kernel = kernel_.load(file, bytes, shader_.entry,
                                         split_at_commas({groups_}).size(), target_, context);
      return {std::move(kernel.executor), kernel.local_size};
    }
    if (is_program(classify_input(file.path, bytes))) {
      if (!target_) fail_bad_input("the interpreter runs no machine code; name its target with -t");
      const Program program = read_program(file.path, bytes, *target_);
      require_compute(program.stage);
      return {target_->make_executor(program), program.workgroup_size};
    }
    const ShaderInput input(file, bytes, shader_);
    if (input.is_visa() && target_) {
      CompileContext context = compile_.make_context(file);
      const Program program = input.compile(*target_, context);
      return {target_->make_executor(program), program.workgroup_size};
    }
    const std::unique_ptr<nir::Shader> shader = input.to_nir();
    require_compute(shader->info.stage);
    Runnable runnable{nullptr, shader->info.workgroup_size, check::Interface(*shader)};
    if (!input.words().empty()) add_unused_bindings(input.words(), *runnable.interface);
    CompileContext context = compile_.make_context(file);
    const unsigned width = context.key.required_subgroup_size;
    runnable.executor = target_
                            ? target_->make_executor(input.compile(*target_, context))
                            : std::make_unique<nir::Interpreter>(
                                  *shader, width ? width : nir::Interpreter::kDefaultSubgroupSize);
    return runnable;
  }

  void run_file(const InputFile& file, Outcome& outcome) {
    const Runnable runnable = load(file);
    const auto& size = runnable.workgroup_size;
    const uint64_t invocations = dispatch_.group_count() * size[0] * size[1] * size[2];
    if (settings_.trace_lane && *settings_.trace_lane >= invocations)
      fail_bad_input("--trace names lane {}, and there are {}", *settings_.trace_lane, invocations);
    const RunBindings bindings(bindings_, runnable.interface ? &*runnable.interface : nullptr);

    // Mistakes in these should not wait for a long run.
    std::vector<std::pair<const BoundResource*, std::string>> saves;
    std::vector<std::pair<const BoundResource*, std::string>> prints;
    for (const std::string& text : saves_) {
      const Assignment save = Assignment::parse("--save", text);
      refuse_to_overwrite(save.value, file);
      for (const std::string& input : bindings.files_read())
        refuse_to_overwrite(save.value, InputFile::named(input));
      saves.emplace_back(&bindings.find("--save", save.name), save.value);
    }
    for (const std::string& text : prints_) {
      const Assignment print = Assignment::parse("--print", text, "hex");
      format_word(print.value, 0);
      prints.emplace_back(&bindings.find("--print", print.name), print.value);
    }

    // A robust shader's accesses out of bounds are defined.
    settings_.strict &= !compile_.robust;
    const sim::Profile profile =
        runnable.executor->run_compute(dispatch_, bindings.resources(), settings_);

    std::deque<StagedFile> staged;
    for (const auto& [resource, path] : saves) staged.emplace_back(path, resource->file_contents());
    for (StagedFile& output : staged) output.commit();
    for (const auto& [resource, type] : prints) {
      if (prints.size() > 1) outcome.output += fmt::format("# {}\n", resource->name.describe());
      outcome.output += format_words(type, resource->bytes);
    }
    if (profile_) outcome.output += format_profile(profile);
  }

  std::string path_;
  std::string target_name_;
  std::string groups_ = "1";
  std::string step_limit_;
  std::string trace_;
  bool lenient_ = false;
  bool profile_ = false;
  uint32_t jobs_ = 1;
  std::vector<std::string> saves_;
  std::vector<std::string> prints_;
  BindingArguments bindings_;
  KernelArguments kernel_;
  ShaderArguments shader_;
  CompileArguments compile_;

  const Target* target_ = nullptr;
  sim::Dispatch dispatch_;
  sim::RunSettings settings_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<RunCommand>(); }

}  // namespace caprock::tools
