#include "util/driconf.h"

#include <expat.h>
#include <regex.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>

#include "util/diagnostic.h"

namespace caprock {
namespace {

using Attributes = std::map<std::string_view, const char*>;

class Reader {
 public:
  explicit Reader(const DriconfClient& client) : client_(client) {
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* name, const char** attributes) {
          static_cast<Reader*>(self)->open(name, attributes);
        },
        [](void* self, const char*) { static_cast<Reader*>(self)->applies_.pop_back(); });
  }

  DriconfOptions read(std::string_view xml) {
    if (XML_Parse(parser_.get(), xml.data(), static_cast<int>(xml.size()), true) != XML_STATUS_OK)
      complain(XML_ErrorString(XML_GetErrorCode(parser_.get())));
    if (error_) throw Error(*error_);
    return std::move(options_);
  }

 private:
  // Expat is C, so an error waits until it returns.
  bool complain(const std::string& message) {
    const SourceLocation where{
        .line = static_cast<uint32_t>(XML_GetCurrentLineNumber(parser_.get())),
        .column = static_cast<uint32_t>(XML_GetCurrentColumnNumber(parser_.get()) + 1)};
    if (!error_) error_.emplace(Status::bad_input, message, where);
    return false;
  }

  bool matches(const char* pattern, const std::string& text) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
      return complain(fmt::format("'{}' is not a regular expression", pattern));
    const bool found = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
    regfree(&compiled);
    return found;
  }

  bool is_in_range(const char* range, uint32_t version) {
    unsigned first = 0;
    unsigned last = 0;
    const int count = std::sscanf(range, "%u:%u", &first, &last);
    if (count < 1) return complain(fmt::format("'{}' is not a range such as 1:4", range));
    return first <= version && version <= (count == 2 ? last : first);
  }

  bool holds(std::string_view attribute, const char* value) {
    if (attribute == "name") return true;
    if (attribute == "driver") return client_.driver == value;
    if (attribute == "executable") return client_.executable == value;
    if (attribute == "executable_regexp") return matches(value, client_.executable);
    if (attribute == "application_name_match") return matches(value, client_.application);
    if (attribute == "engine_name_match") return matches(value, client_.engine);
    if (attribute == "application_versions") return is_in_range(value, client_.application_version);
    if (attribute == "engine_versions") return is_in_range(value, client_.engine_version);
    return false;  // A screen, a kernel driver or a hash, none of which we have.
  }

  void open(std::string_view element, const char** pairs) {
    Attributes attributes;
    for (; *pairs; pairs += 2) attributes[pairs[0]] = pairs[1];
    bool applies = applies_.back();
    if (element != "option") {
      for (const auto& [attribute, value] : attributes)
        applies = applies && holds(attribute, value);
    } else if (!attributes["name"] || !attributes["value"]) {
      complain("an option needs a name and a value");
    } else if (applies) {
      options_[attributes["name"]] = attributes["value"];
    }
    applies_.push_back(applies);
  }

  const DriconfClient& client_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate(nullptr),
                                                                  XML_ParserFree};
  std::vector<bool> applies_{true};  // For each open element.
  DriconfOptions options_;
  std::optional<Error> error_;
};

}  // namespace

std::vector<std::string> driconf_files() {
  namespace fs = std::filesystem;
  const char* folder = std::getenv("DRIRC_CONFIGDIR");
  std::vector<std::string> files;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder ? folder : "/usr/share/drirc.d", absent))
    if (entry.path().extension() == ".conf") files.push_back(entry.path());
  std::ranges::sort(files);
  if (!folder) files.emplace_back("/etc/drirc");
  if (const char* home = std::getenv("HOME")) files.push_back(fs::path(home) / ".drirc");
  std::erase_if(files, [&](const std::string& file) { return !fs::exists(file, absent); });
  return files;
}

void read_driconf(std::string_view xml, const DriconfClient& client, DriconfOptions& options) {
  for (auto& [name, value] : Reader(client).read(xml)) options[name] = std::move(value);
}

}  // namespace caprock
