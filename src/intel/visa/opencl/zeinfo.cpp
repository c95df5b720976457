#include "intel/visa/opencl/zeinfo.h"

#include "intel/isa/messages.h"

#include "util/lexer.h"

namespace caprock::visa {
namespace {

constexpr uint32_t kMaxPayloadBytes = 4096;
constexpr uint32_t kMaxPrivateBytes = 1 << 16;

// IGC writes one `key: value` to a line, and a dash before the first key of a list's item.
class ZeinfoReader {
 public:
  explicit ZeinfoReader(std::string_view text) : lexer_(text, {"zeinfo"}) {}

  std::map<std::string, KernelInterface> read() {
    for (; !lexer_.at_end(); lexer_.expect_line_end()) {
      if (lexer_.accept("---") || lexer_.accept("...")) continue;
      const bool starts_item = lexer_.accept("-");
      const uint32_t column = lexer_.peek().column;
      const std::string_view key = lexer_.expect_word("a key", ":");
      if (!lexer_.accept(":")) continue;
      if (column == 1) is_in_kernels_ = key == "kernels";
      if (is_in_kernels_ && !lexer_.at_line_end())
        read_value(key, starts_item);
      else if (lexer_.at_line_end())
        list_ = key;
      lexer_.rest_of_line();
    }
    return std::move(kernels_);
  }

 private:
  uint32_t number(uint32_t most = kMaxPayloadBytes) {
    return lexer_.expect_unsigned("a number", most);
  }

  void read_argument(std::string_view key, PayloadArgument& argument) {
    if (key == "arg_type") argument.type = lexer_.expect_identifier("a type");
    if (key == "addrmode") argument.address_mode = lexer_.expect_identifier("a mode");
    if (key == "addrspace") argument.address_space = lexer_.expect_identifier("a space");
    if (key == "offset") argument.offset = number();
    if (key == "size") argument.size = number();
    if (key == "arg_index") argument.index = number();
    if (key == "source_offset") argument.source_offset = number();
  }

  void read_value(std::string_view key, bool starts_item) {
    if (key == "name") kernel_ = &kernels_[std::string(lexer_.expect_word("a name", ""))];
    if (!kernel_) return;
    if (list_ == "payload_arguments" && key != "name") {
      if (starts_item || kernel_->arguments.empty()) kernel_->arguments.emplace_back();
      return read_argument(key, kernel_->arguments.back());
    }
    if (key == "simd_size") kernel_->simd_width = number(32);
    if (key == "slm_size") kernel_->shared_bytes = number(1 << 17);
    if (key == "inline_data_payload_size") kernel_->inline_bytes = number(64);
    if (key == "size" && list_ == "per_thread_payload_arguments")
      kernel_->per_thread_bytes += number();
    if (key == "type") is_scratch_ = lexer_.at("scratch");
    if (key == "size" && list_ == "per_thread_memory_buffers") {
      if (is_scratch_)
        kernel_->scratch_bytes += number(2 << 20);
      else
        kernel_->private_bytes = number(kMaxPrivateBytes);
    }
    if (key == "required_work_group_size" && lexer_.accept("["))
      for (uint32_t& size : kernel_->required_size) {
        size = number(1024);
        lexer_.accept(",");
      }
    if (key == "bti_value") surface_ = number(intel::kMaxBindingTableSize - 1);
    if (key == "arg_index" && list_ == "binding_table_indices")
      kernel_->surfaces[surface_] = number();
  }

  Lexer lexer_;
  std::map<std::string, KernelInterface> kernels_;
  KernelInterface* kernel_ = nullptr;
  std::string_view list_;
  uint32_t surface_ = 0;
  bool is_in_kernels_ = false;
  bool is_scratch_ = false;
};

}  // namespace

std::map<std::string, KernelInterface> read_zeinfo(std::string_view text) {
  return ZeinfoReader(text).read();
}

}  // namespace caprock::visa
