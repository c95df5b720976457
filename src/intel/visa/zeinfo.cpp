#include "intel/visa/zeinfo.h"

#include <algorithm>
#include <cstring>

#include "intel/isa/launch_state.h"
#include "intel/isa/messages.h"
#include "util/bits.h"
#include "util/diagnostic.h"
#include "util/lexer.h"

namespace caprock::visa {
namespace {

constexpr uint32_t kMaxPayloadBytes = 4096;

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
    if (key == "size" && list_ == "per_thread_memory_buffers" && is_scratch_)
      kernel_->scratch_bytes += number(2 << 20);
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

uint32_t cross_thread_bytes(const KernelInterface& interface) {
  uint32_t end = 0;
  for (const PayloadArgument& argument : interface.arguments)
    end = std::max(end, argument.offset + argument.size);
  return align_up(end, 32);
}

}  // namespace

std::map<std::string, KernelInterface> read_zeinfo(std::string_view text) {
  return ZeinfoReader(text).read();
}

Program adapt_kernel(const intel::DeviceInfo& device, const KernelInterface& interface,
                     std::span<const uint8_t> code) {
  const auto launch = std::make_shared<intel::LaunchState>();
  launch->first_push_register = 1;
  const uint32_t own = device.has_compute_walker
                           ? interface.per_thread_bytes
                           : std::max<uint32_t>(interface.per_thread_bytes, device.grf_bytes);
  launch->compute.kernel_payload = {true, static_cast<uint16_t>(align_up(own, device.grf_bytes)),
                                    static_cast<uint16_t>(cross_thread_bytes(interface)),
                                    static_cast<uint8_t>(interface.inline_bytes)};
  for (const auto& [index, argument] : interface.surfaces) {
    launch->binding_table.resize(index + 1);
    launch->binding_table[index] = {intel::SurfaceKind::descriptor, {0, argument}};
  }
  return {.simd_width = interface.simd_width,
          .code = {code.begin(), code.end()},
          .shared_bytes = interface.shared_bytes,
          .scratch_bytes = interface.scratch_bytes,
          .launch = launch};
}

std::vector<uint8_t> cross_thread_data(const KernelInterface& interface,
                                       const KernelLaunch& launch) {
  std::vector<uint8_t> data(cross_thread_bytes(interface));
  std::array<uint32_t, 3> global_size{};
  for (unsigned axis = 0; axis < 3; ++axis)
    global_size[axis] = launch.groups[axis] * launch.local_size[axis];
  for (const PayloadArgument& argument : interface.arguments) {
    const auto put = [&](const void* bytes, size_t size) {
      std::memcpy(data.data() + argument.offset, bytes, std::min<size_t>(size, argument.size));
    };
    const auto given = [&]() -> const KernelArgument& {
      const auto found = launch.arguments.find(argument.index);
      if (found == launch.arguments.end())
        fail_bad_input("argument {} has no value", argument.index);
      return found->second;
    };
    const std::string& type = argument.type;
    if (type == "arg_byvalue") {
      const std::span<const uint8_t> rest =
          given().value.subspan(std::min<size_t>(argument.source_offset, given().value.size()));
      if (!rest.empty()) put(rest.data(), rest.size());
    } else if (type == "arg_bypointer" || type == "buffer_address") {
      put(&given().address, 8);
    } else if (type == "local_size" || type == "enqueued_local_size") {
      put(launch.local_size.data(), 12);
    } else if (type == "global_id_offset" || type == "group_count" || type == "global_size") {
      put((type == "global_id_offset" ? launch.global_offset
           : type == "group_count"    ? launch.groups
                                      : global_size)
              .data(),
          12);
    } else if (type == "work_dimensions") {
      put(&launch.dimensions, 4);
    } else if (type == "private_base_stateless") {
      put(&launch.private_memory, 8);
    } else if (type != "buffer_offset") {
      fail_unsupported("a kernel argument of the type {}", type);
    }
  }
  return data;
}

}  // namespace caprock::visa
