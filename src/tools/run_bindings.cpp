#include "tools/run_bindings.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tools/picture.h"
#include "tools/target_choice.h"
#include "util/file.h"
#include "util/lexer.h"

namespace caprock::tools {
namespace {

constexpr std::string_view kZeros = "zeros:";
constexpr uint64_t kMaxBufferBytes = uint64_t{1} << 30;
constexpr uint32_t kMaxPushOffset = 1 << 16;

std::optional<uint32_t> parse_number(std::string_view text, uint64_t limit = UINT32_MAX) {
  const std::optional<uint64_t> number = parse_unsigned(text);
  return number && *number <= limit ? std::optional<uint32_t>(*number) : std::nullopt;
}

// The second is empty without a separator.
std::pair<std::string_view, std::string_view> split(std::string_view text, char separator) {
  const size_t at = std::min(text.find(separator), text.size());
  return {text.substr(0, at), text.substr(std::min(at + 1, text.size()))};
}

std::optional<BindingName> parse_name(std::string_view text) {
  const auto [set_text, rest] = split(text, '.');
  if (set_text == "push") {
    const auto offset = parse_number(rest, kMaxPushOffset);
    return offset ? std::optional(BindingName{.push_offset = offset}) : std::nullopt;
  }
  const auto [binding_text, element_text] = split(rest, '[');
  const auto set = parse_number(set_text);
  const auto binding = parse_number(binding_text);
  if (!set || !binding) return std::nullopt;
  if (binding_text == rest) return BindingName{{*set, *binding}};
  const auto element = parse_number(element_text.substr(0, element_text.size() - 1));
  if (!element || !element_text.ends_with(']')) return std::nullopt;
  return BindingName{{*set, *binding, *element}};
}

bool is_texel_buffer(DescriptorType type) {
  return type == DescriptorType::uniform_texel_buffer ||
         type == DescriptorType::storage_texel_buffer;
}

bool takes_buffer(const check::Binding& binding) {
  return binding.is_buffer() || is_texel_buffer(binding.type);
}

// Integer images hold a picture's bytes as they are.
const sim::FormatInfo& picture_format(const sim::FormatInfo& image_format) {
  return sim::format_info(image_format.is_integer() ? sim::Format::r8g8b8a8_uint
                                                    : sim::Format::r8g8b8a8_unorm);
}

std::vector<uint8_t> convert(const std::vector<uint8_t>& texels, const sim::FormatInfo& from,
                             const sim::FormatInfo& to) {
  if (&from == &to) return texels;
  std::vector<uint8_t> result(texels.size() / from.bytes * to.bytes);
  for (size_t n = 0; n < texels.size() / from.bytes; ++n)
    sim::pack_texel(to, sim::unpack_texel(from, &texels[n * from.bytes]), &result[n * to.bytes]);
  return result;
}

Picture blank_picture(std::string_view size) {
  const auto [width_text, height_text] = split(size, 'x');
  const uint32_t width = parse_number(width_text, kMaxPictureExtent).value_or(0);
  const uint32_t height = parse_number(height_text, kMaxPictureExtent).value_or(0);
  if (!width || !height)
    fail_bad_input("a blank image is zeros:WIDTHxHEIGHT, each from 1 to {}", kMaxPictureExtent);
  return {width, height, std::vector<uint8_t>(size_t{4} * width * height)};
}

// Layers, faces and slices are squares, or the rows of a 1D array, stacked from the top.
void fit_shape(sim::ImageShape& shape, const Picture& picture) {
  if (shape.samples > 1) fail_unsupported("a multisampled image cannot be given as a PNG");
  const bool cube = shape.dim == sim::ImageDim::cube;
  const bool stacked = shape.arrayed || cube || shape.dim == sim::ImageDim::d3;
  const uint32_t height = shape.dim == sim::ImageDim::d1 ? 1
                          : stacked                      ? picture.width
                                                         : picture.height;
  const uint32_t count = picture.height / height;
  if (count * height != picture.height || (cube && count % 6) || (!stacked && count != 1) ||
      (cube && !shape.arrayed && count != 6))
    fail_bad_input("a picture of {} by {} is no stack of this image's layers", picture.width,
                   picture.height);
  shape.extent = {picture.width, height, shape.dim == sim::ImageDim::d3 ? count : 1};
  shape.layers = count / shape.extent[2];
}

}  // namespace

void BindingArguments::declare(Arguments& arguments) {
  arguments.group("Resources");
  arguments.list("--buffer", "SET.BINDING=FILE", buffers,
                 "A buffer's raw bytes, or zeros:BYTES. Named push.OFFSET, its address goes into "
                 "the push constants");
  arguments.list("--image", "SET.BINDING=FILE", images, "A PNG, or zeros:WIDTHxHEIGHT");
  arguments.list("--sampler", "SET.BINDING=MODES", samplers,
                 "linear or nearest, and repeat, mirror, clamp or border (default: linear,repeat)");
  arguments.text("--push", "FILE", push, "The push constants' raw bytes");
}

std::string BindingName::describe() const {
  return push_offset ? fmt::format("push.{}", *push_offset) : sim::describe(id);
}

Assignment Assignment::parse(std::string_view option, const std::string& text,
                             std::string_view fallback) {
  const auto [name_text, value] = split(text, '=');
  const std::optional<BindingName> name = parse_name(name_text);
  if (!name || (value.empty() && fallback.empty()))
    fail_bad_input("{} takes SET.BINDING=VALUE, not '{}'", option, text);
  return {*name, std::string(value.empty() ? fallback : value)};
}

std::string BoundResource::file_contents() const {
  if (!picture_shape) return std::string(as_text(bytes));
  const sim::FormatInfo& format = sim::format_info(picture_shape->format);
  const auto& extent = picture_shape->extent;
  return encode_png({extent[0], extent[1] * extent[2] * picture_shape->layers,
                     convert(bytes, format, picture_format(format))});
}

RunBindings::RunBindings(const BindingArguments& arguments, const check::Interface* interface)
    : interface_(interface) {
  resources_.memory = &memory_;
  if (!arguments.push.empty()) {
    const std::string bytes = read_file(files_read_.emplace_back(arguments.push));
    resources_.push_constants.assign(bytes.begin(), bytes.end());
  }
  for (const std::string& text : arguments.buffers)
    bind_buffer(Assignment::parse("--buffer", text));
  for (const std::string& text : arguments.images) bind_image(Assignment::parse("--image", text));
  for (const std::string& text : arguments.samplers)
    bind_sampler(Assignment::parse("--sampler", text));
  if (interface_) complete();
}

const BoundResource& RunBindings::find(std::string_view option, const BindingName& name) const {
  const auto found = std::ranges::find(bound_, name, &BoundResource::name);
  if (found == bound_.end())
    fail_bad_input("{} names {}, which no --buffer or --image gives", option, name.describe());
  return *found;
}

const check::Binding* RunBindings::declared(const BindingName& name) const {
  if (!interface_ || name.push_offset) return nullptr;
  std::string known;
  for (const check::Binding& binding : interface_->bindings) {
    if (binding.set == name.id.set && binding.binding == name.id.binding &&
        (!binding.count || name.id.element < binding.count))
      return &binding;
    known += fmt::format("{}{}.{}", known.empty() ? "" : ", ", binding.set, binding.binding);
  }
  fail_bad_input("the shader has no {}; it has {}", name.describe(),
                 known.empty() ? "none" : known);
}

BoundResource& RunBindings::add(const BindingName& name) {
  if (std::ranges::count(bound_, name, &BoundResource::name))
    fail_bad_input("{} is given twice", name.describe());
  return bound_.emplace_back(BoundResource{name});
}

std::string RunBindings::read(const BindingName& name, const std::string& path) {
  try {
    return read_file(files_read_.emplace_back(path), kMaxBufferBytes);
  } catch (Error& error) {
    error.message = fmt::format("{}: {}", name.describe(), error.message);
    throw;
  }
}

void RunBindings::bind_buffer(const Assignment& given) {
  const std::string name = given.name.describe();
  const check::Binding* binding = declared(given.name);
  if (binding && !takes_buffer(*binding))
    fail_bad_input("{} is a {}, not a buffer", name, descriptor_type_name(binding->type));
  std::vector<uint8_t>& bytes = add(given.name).bytes;
  if (given.value.starts_with(kZeros)) {
    const auto size =
        parse_number(std::string_view(given.value).substr(kZeros.size()), kMaxBufferBytes);
    if (!size)
      fail_bad_input("{}: zeros: takes a number of bytes, up to {}", name, kMaxBufferBytes);
    bytes.resize(*size);
  } else {
    const std::string contents = read(given.name, given.value);
    bytes.assign(contents.begin(), contents.end());
  }
  if (binding && bytes.size() < binding->layout.fixed_bytes)
    fail_bad_input("{} ({}) needs at least {} bytes, and {} has {}", name, binding->name,
                   binding->layout.fixed_bytes, given.value, bytes.size());

  sim::Descriptor descriptor{
      given.name.id, binding ? binding->type : DescriptorType::storage_buffer, memory_.map(bytes)};
  if (const auto offset = given.name.push_offset) {
    std::vector<uint8_t>& push = resources_.push_constants;
    push.resize(std::max<size_t>(push.size(), *offset + sizeof(uint64_t)));
    std::memcpy(&push[*offset], &descriptor.buffer.address, sizeof(uint64_t));
    return;
  }
  if (is_texel_buffer(descriptor.type)) {
    sim::ImageShape shape = binding->shape;
    if (!binding->declares_format && shape.format == sim::Format::r8g8b8a8_unorm)
      shape.format = sim::Format::r32g32b32a32_sfloat;
    shape.extent[0] = bytes.size() / sim::format_info(shape.format).bytes;
    if (!shape.extent[0]) fail_bad_input("{} needs at least one texel", name);
    descriptor.image = sim::view_of(shape, bytes.data());
  }
  resources_.bind(descriptor);
}

void RunBindings::bind_image(const Assignment& given) {
  const std::string name = given.name.describe();
  const check::Binding* binding = declared(given.name);
  if (given.name.push_offset ||
      (binding && (takes_buffer(*binding) || binding->type == DescriptorType::sampler)))
    fail_bad_input("{} is a {}, not an image", name,
                   binding ? descriptor_type_name(binding->type) : "buffer");
  BoundResource& image = add(given.name);
  sim::ImageShape shape =
      binding ? binding->shape : sim::ImageShape{.format = sim::Format::r8g8b8a8_unorm};
  const bool blank = given.value.starts_with(kZeros);
  const std::string contents =
      blank ? given.value.substr(kZeros.size()) : read(given.name, given.value);
  try {
    const Picture picture = blank ? blank_picture(contents) : decode_png(contents);
    fit_shape(shape, picture);
    const sim::FormatInfo& format = sim::format_info(shape.format);
    image.bytes = convert(picture.pixels, picture_format(format), format);
  } catch (const Error& error) {
    throw Error(error.status, fmt::format("{}: {}", name, error.message),
                {blank ? "" : given.value});
  }
  image.picture_shape = shape;
  resources_.bind({.id = given.name.id,
                   .type = binding ? binding->type : DescriptorType::combined_image_sampler,
                   .image = sim::view_of(shape, image.bytes.data())});
}

void RunBindings::bind_sampler(const Assignment& given) {
  const check::Binding* binding = declared(given.name);
  if (given.name.push_offset || (binding && binding->type > DescriptorType::combined_image_sampler))
    fail_bad_input("{} has no sampler", given.name.describe());
  const sim::Descriptor* existing = resources_.find(given.name.id);
  sim::Descriptor descriptor =
      existing ? *existing : sim::Descriptor{given.name.id, DescriptorType::sampler};
  constexpr std::string_view kWraps[] = {"repeat", "mirror", "clamp", "border"};
  for (const std::string& mode : split_at_commas({given.value})) {
    sim::Sampler& sampler = descriptor.sampler;
    if (const auto* wrap = std::ranges::find(kWraps, mode); wrap != std::end(kWraps))
      sampler.wrap.fill(static_cast<sim::Wrap>(wrap - kWraps));
    else if (mode == "linear" || mode == "nearest")
      sampler.mag_filter = sampler.min_filter =
          mode == "linear" ? sim::Filter::linear : sim::Filter::nearest;
    else
      fail_bad_input("{}: '{}' is no filter or wrap mode", given.name.describe(), mode);
  }
  resources_.bind(descriptor);
}

void RunBindings::complete() {
  for (const check::Binding& binding : interface_->bindings) {
    const BindingName name{{binding.set, binding.binding}};
    if (binding.type == DescriptorType::sampler) {
      for (DescriptorId id = name.id; id.element < std::clamp(binding.count, 1U, 4096U);
           ++id.element)
        if (!resources_.find(id)) resources_.bind({id, DescriptorType::sampler});
      continue;
    }
    const bool given = std::ranges::any_of(bound_, [&](const BoundResource& resource) {
      return !resource.name.push_offset && resource.name.id.set == binding.set &&
             resource.name.id.binding == binding.binding;
    });
    if (binding.used && !given)
      fail_bad_input("{} ({}) is missing: give it with {} {}.{}=FILE", name.describe(),
                     binding.name, takes_buffer(binding) ? "--buffer" : "--image", binding.set,
                     binding.binding);
  }
  const uint32_t needed = interface_->push_constants.fixed_bytes;
  if (interface_->uses_push_constants && resources_.push_constants.size() < needed)
    fail_bad_input("the push constants need {} bytes, and --push gives {}", needed,
                   resources_.push_constants.size());
}

}  // namespace caprock::tools
