#include <cstdio>
#include <memory>
#include <mutex>

#include "intel/visa/dump.h"
#include "intel/visa/verify/verifier.h"

#ifndef NDEBUG

namespace caprock::visa::g4 {
namespace {

// The one state that compiles share: it keeps their reports whole, and numbered in order.
struct Journal {
  std::mutex mutex;
  uint64_t next_index = 0;
};

}  // namespace

void report_findings(const Findings& findings, std::string_view name, const Options& options,
                     bool is_first) {
  if (options.verify_mode == VerifyMode::warn) {
    for (const Finding& finding : findings)
      fmt::print(stderr, "{}: warning: {}\n", name, finding.describe());
    return;
  }
  const bool empties = is_first && options.verify_mode == VerifyMode::new_dump;
  if (findings.empty() && !empties) return;

  static Journal journal;
  const std::lock_guard lock(journal.mutex);
  const std::string path = dump_path(options, name, ".g4verify.dump.txt");
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), empties ? "w" : "a"),
                                                   std::fclose);
  if (!file) fail_bad_input("cannot write {}", path);
  for (const Finding& finding : findings)
    fmt::print(file.get(), "Index: {}\n{}\n\n", journal.next_index++, finding.describe());
}

}  // namespace caprock::visa::g4

#endif
