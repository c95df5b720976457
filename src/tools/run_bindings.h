#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "check/interface.h"
#include "sim/resources.h"
#include "tools/command.h"

namespace caprock::tools {

// The options of `run` that give a shader its resources.
struct BindingArguments {
  void declare(Arguments& arguments);

  std::vector<std::string> buffers;
  std::vector<std::string> images;
  std::vector<std::string> samplers;
  std::string push;
};

// What an option names: `SET.BINDING`, `SET.BINDING[ELEMENT]`, or `push.OFFSET` for a buffer whose
// device address goes into the push constants.
struct BindingName {
  bool operator==(const BindingName&) const = default;
  std::string describe() const;

  DescriptorId id;
  std::optional<uint32_t> push_offset;
};

struct Assignment {
  // `NAME=VALUE`; the value may be left out if there is a fallback.
  static Assignment parse(std::string_view option, const std::string& text,
                          std::string_view fallback = {});

  BindingName name;
  std::string value;
};

struct BoundResource {
  // An image becomes a PNG.
  std::string file_contents() const;

  BindingName name;
  std::vector<uint8_t> bytes;
  std::optional<sim::ImageShape> picture_shape;
};

// Copies of the user's files, bound for a run.
class RunBindings {
 public:
  // Without an interface, as for machine code, what is missing shows only when the shader uses it.
  RunBindings(const BindingArguments& arguments, const check::Interface* interface);
  RunBindings(const RunBindings&) = delete;
  RunBindings& operator=(const RunBindings&) = delete;

  const sim::Resources& resources() const { return resources_; }
  const BoundResource& find(std::string_view option, const BindingName& name) const;
  const std::vector<std::string>& files_read() const { return files_read_; }

 private:
  const check::Binding* declared(const BindingName& name) const;
  BoundResource& add(const BindingName& name);
  std::string read(const BindingName& name, const std::string& path);
  void bind_buffer(const Assignment& given);
  void bind_image(const Assignment& given);
  void bind_sampler(const Assignment& given);
  void complete();

  const check::Interface* interface_;
  std::deque<BoundResource> bound_;
  std::vector<std::string> files_read_;
  sim::Memory memory_;
  sim::Resources resources_;
};

}  // namespace caprock::tools
