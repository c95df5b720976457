#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace caprock::vk {

using Digest = std::array<uint8_t, 20>;

// SHA-1, by which Mesa's variables name a shader.
Digest digest_of(std::string_view bytes);
std::string to_hex(std::span<const uint8_t> bytes);

}  // namespace caprock::vk
