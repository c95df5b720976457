#include "vulkan/options.h"

#include <cctype>
#include <cerrno>
#include <cstdlib>

#include "util/diagnostic.h"
#include "util/driconf.h"
#include "util/file.h"
#include "util/lexer.h"
#include "vulkan/log.h"

namespace caprock::vk {
namespace {

DriconfOptions read_files(const VkApplicationInfo* application) {
  DriconfClient client{.driver = "caprock", .executable = program_invocation_short_name};
  if (application) {
    if (application->pApplicationName) client.application = application->pApplicationName;
    if (application->pEngineName) client.engine = application->pEngineName;
    client.application_version = application->applicationVersion;
    client.engine_version = application->engineVersion;
  }
  DriconfOptions options;
  for (const std::string& file : driconf_files()) {
    try {
      read_driconf(read_file(file), client, options);
    } catch (const Error& error) {
      report("{}; the file is ignored", error.describe(file));
    }
  }
  return options;
}

class OptionReader {
 public:
  explicit OptionReader(DriconfOptions given) : given_(std::move(given)) {}

  // The variable has the option's name in capitals.
  std::string text(const std::string& name) {
    std::string value = std::move(given_[name]);
    given_.erase(name);
    std::string variable = name;
    for (char& letter : variable) letter = static_cast<char>(std::toupper(letter));
    const char* override = std::getenv(variable.c_str());
    return override && *override ? override : value;
  }

  void flag(const std::string& name, bool& value) {
    const std::string given = text(name);
    if (given == "true" || given == "1" || given == "false" || given == "0")
      value = given == "true" || given == "1";
    else if (!given.empty())
      report("warning: {} takes true or false, not '{}'", name, given);
  }

  template <class Number>
  void number(const std::string& name, uint64_t most, Number& value) {
    const std::string given = text(name);
    if (const auto parsed = parse_unsigned(given); parsed && *parsed <= most)
      value = *parsed;
    else if (!given.empty())
      report("warning: {} takes a number up to {}, not '{}'", name, most, given);
  }

  void warn_of_the_rest() const {
    for (const auto& option : given_)
      if (option.first.starts_with("caprock_"))
        report("warning: there is no driconf option {}", option.first);
  }

 private:
  DriconfOptions given_;
};

}  // namespace

Options read_options(const VkApplicationInfo* application) {
  OptionReader reader(read_files(application));
  Options options{.target = reader.text("caprock_target")};
  reader.flag("caprock_strict", options.run.strict);
  reader.number("caprock_step_limit", INT64_MAX, options.run.step_limit);
  reader.number("caprock_threads", 1024, options.run.threads);
  reader.flag("caprock_validate", options.validate);
  reader.flag("caprock_exact", options.exact);
  reader.number("caprock_register_limit", 256, options.register_limit);
  reader.number("caprock_simd", 32, options.simd_width);
  reader.warn_of_the_rest();
  return options;
}

}  // namespace caprock::vk
