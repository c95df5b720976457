#include "tools/run_kernel.h"

#include <algorithm>
#include <vector>

#include "tools/target_choice.h"
#include "util/file.h"
#include "util/lexer.h"

namespace caprock::tools {
namespace {

KernelGrid parse_grid(const std::string& local_size, uint32_t dimensions) {
  constexpr uint64_t kMaxSize = 1024;
  KernelGrid grid{.dimensions = dimensions};
  if (local_size.empty()) return grid;
  const std::vector<std::string> sizes = split_at_commas({local_size});
  grid.local_size.fill(1);
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const uint64_t size = parse_unsigned(sizes[axis]).value_or(0);
    if (axis == grid.local_size.size() || size == 0 || size > kMaxSize)
      fail_bad_input("--local-size takes X, X,Y or X,Y,Z, each from 1 to {}, not '{}'", kMaxSize,
                     local_size);
    grid.local_size[axis] = size;
  }
  grid.dimensions = std::max<uint32_t>(dimensions, sizes.size());
  return grid;
}

}  // namespace

void KernelArguments::declare(Arguments& arguments) {
  arguments.group("OpenCL kernels");
  arguments.text("--zeinfo", "FILE", zeinfo,
                 "The zebin or .ze_info that describes FILE, a kernel's vISA or machine code");
  arguments.text("--local-size", "X,Y,Z", local_size,
                 "The workgroup (default: the kernel's required size, or one thread)");
}

bool KernelArguments::apply_to(std::string_view path) const {
  const bool is_kernel = !zeinfo.empty() || path.ends_with(".zebin");
  if (!is_kernel && !local_size.empty())
    fail_bad_input("--local-size is for a .zebin file, or a kernel with --zeinfo");
  return is_kernel;
}

LoadedKernel KernelArguments::load(const InputFile& file, std::string_view bytes,
                                   std::string_view name, uint32_t dimensions, const Target* target,
                                   CompileContext& context) const {
  const auto* loader = dynamic_cast<const KernelLoader*>(target);
  if (!loader) fail_bad_input("only the visa- targets run OpenCL kernels");
  const KernelGrid grid = parse_grid(local_size, dimensions);
  if (zeinfo.empty()) return loader->load_kernel({bytes, name}, grid, context);
  const std::string container = read_file(zeinfo);
  KernelFiles files{container, name};
  (classify_input(file.path, bytes) == InputKind::visa ? files.source : files.code) = bytes;
  return loader->load_kernel(files, grid, context);
}

}  // namespace caprock::tools
