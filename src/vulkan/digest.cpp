#include "vulkan/digest.h"

#include <sha1.h>

#include <fmt/core.h>

namespace caprock::vk {

Digest digest_of(std::string_view bytes) {
  SHA1_CTX context;
  SHA1Init(&context);
  SHA1Update(&context, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  Digest digest;
  SHA1Final(digest.data(), &context);
  return digest;
}

std::string to_hex(std::span<const uint8_t> bytes) {
  std::string text;
  for (const uint8_t byte : bytes) text += fmt::format("{:02x}", byte);
  return text;
}

}  // namespace caprock::vk
