#include "tools/picture.h"

#include <png.h>

#include "util/diagnostic.h"

namespace caprock::tools {

Picture decode_png(std::string_view bytes) {
  png_image image{.version = PNG_IMAGE_VERSION};
  if (!png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()))
    fail_bad_input("not a readable PNG: {}", image.message);
  if (image.width > kMaxPictureExtent || image.height > kMaxPictureExtent) {
    png_image_free(&image);
    fail_bad_input("an image may be at most {0} by {0}", kMaxPictureExtent);
  }
  image.format = PNG_FORMAT_RGBA;
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;  // Narrow such samples without a change of gamma.
  Picture picture{image.width, image.height, std::vector<uint8_t>(PNG_IMAGE_SIZE(image))};
  if (!png_image_finish_read(&image, nullptr, picture.pixels.data(), 0, nullptr))
    fail_bad_input("not a readable PNG: {}", image.message);
  return picture;
}

std::string encode_png(const Picture& picture) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = picture.width,
                  .height = picture.height,
                  .format = PNG_FORMAT_RGBA};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (!png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.pixels.data(), 0, nullptr))
    fail_bad_input("cannot make a PNG: {}", image.message);
  bytes.resize(size);
  return bytes;
}

}  // namespace caprock::tools
