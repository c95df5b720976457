// caprock targets

#include "targets/registry.h"
#include "tools/batch.h"
#include "tools/commands.h"
#include "tools/table.h"

namespace caprock::tools {
namespace {

class TargetsCommand final : public Command {
 public:
  CommandHelp help() const override {
    return {"targets", "List the targets that -t takes", "caprock targets"};
  }

  void declare(Arguments& arguments) override { arguments.flag("--json", json_, "Print JSON"); }

  Status run() override {
    Table table{{"target", "backend", "description"}};
    for (const Target* target : targets()) {
      table.rows.push_back({std::string(target->name()), std::string(target->backend()),
                            std::string(target->description())});
    }
    print_output(json_ ? table.to_json() : table.to_text());
    return Status::ok;
  }

 private:
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_targets_command() { return std::make_unique<TargetsCommand>(); }

}  // namespace caprock::tools
