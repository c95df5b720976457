#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Per-application options, in the XML format of Mesa's drirc files.
namespace caprock {

struct DriconfClient {
  std::string driver;
  std::string executable;  // Without its folder.
  std::string application;
  std::string engine;
  uint32_t application_version = 0;
  uint32_t engine_version = 0;
};

using DriconfOptions = std::map<std::string, std::string>;

// The files that exist, in the order in which Mesa reads them.
std::vector<std::string> driconf_files();

// Sets the options that the text gives this client. A malformed text is bad input and sets none.
void read_driconf(std::string_view xml, const DriconfClient& client, DriconfOptions& options);

}  // namespace caprock
