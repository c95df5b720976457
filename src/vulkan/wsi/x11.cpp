// Surfaces on X11 windows. Pictures go through the connection, so any server takes them.

#include <cstdlib>
#include <memory>

#include "vulkan/wsi/surface.h"

// From <X11/Xlib-xcb.h>, which would bring in Xlib's macros.
extern "C" xcb_connection_t* XGetXCBConnection(Display* display);

namespace caprock::vk {
namespace {

template <class Reply>
std::unique_ptr<Reply, void (*)(void*)> own(Reply* reply) {
  return {reply, std::free};
}

// Whether a pixel of the visual is our blue, green, red and alpha bytes.
bool takes_our_pixels(xcb_connection_t* connection, xcb_visualid_t id) {
  const xcb_setup_t* setup = xcb_get_setup(connection);
  if (!setup || setup->image_byte_order != XCB_IMAGE_ORDER_LSB_FIRST) return false;
  for (auto screen = xcb_setup_roots_iterator(setup); screen.rem; xcb_screen_next(&screen))
    for (auto depth = xcb_screen_allowed_depths_iterator(screen.data); depth.rem;
         xcb_depth_next(&depth))
      for (auto visual = xcb_depth_visuals_iterator(depth.data); visual.rem;
           xcb_visualtype_next(&visual))
        if (visual.data->visual_id == id)
          return visual.data->red_mask == 0xff0000 && visual.data->blue_mask == 0xff;
  return false;
}

class WindowSurface final : public VkSurfaceKHR_T {
 public:
  WindowSurface(xcb_connection_t* connection, xcb_window_t window)
      : connection_(connection), window_(window) {}

  bool is_supported() const override {
    const auto attributes = own(xcb_get_window_attributes_reply(
        connection_, xcb_get_window_attributes(connection_, window_), nullptr));
    return attributes && takes_our_pixels(connection_, attributes->visual);
  }

  std::optional<VkExtent2D> size() const override {
    const auto shape = geometry();
    return shape ? std::optional(VkExtent2D{shape->width, shape->height}) : std::nullopt;
  }

  void show(const sim::ImageLevel& picture) const override {
    const auto shape = geometry();
    if (!shape) return;
    const xcb_gcontext_t context = xcb_generate_id(connection_);
    xcb_create_gc(connection_, context, window_, 0, nullptr);
    // A big request has one more word for its length.
    const size_t room = 4 * (size_t{xcb_get_maximum_request_length(connection_)} - 1) -
                        sizeof(xcb_put_image_request_t);
    const size_t most_rows = std::max<size_t>(room / picture.row_pitch, 1);
    for (size_t y = 0; y < picture.extent[1]; y += most_rows) {
      const size_t rows = std::min(most_rows, picture.extent[1] - y);
      xcb_put_image(connection_, XCB_IMAGE_FORMAT_Z_PIXMAP, window_, context, picture.extent[0],
                    rows, 0, y, 0, shape->depth, rows * picture.row_pitch,
                    picture.data + y * picture.row_pitch);
    }
    xcb_free_gc(connection_, context);
    xcb_flush(connection_);
  }

 private:
  std::unique_ptr<xcb_get_geometry_reply_t, void (*)(void*)> geometry() const {
    return own(
        xcb_get_geometry_reply(connection_, xcb_get_geometry(connection_, window_), nullptr));
  }

  xcb_connection_t* connection_;
  xcb_window_t window_;
};

}  // namespace

VkResult CreateXcbSurfaceKHR(VkInstance, const VkXcbSurfaceCreateInfoKHR* info,
                             const VkAllocationCallbacks*, VkSurfaceKHR* surface) {
  *surface = new WindowSurface(info->connection, info->window);
  return VK_SUCCESS;
}

VkResult CreateXlibSurfaceKHR(VkInstance, const VkXlibSurfaceCreateInfoKHR* info,
                              const VkAllocationCallbacks*, VkSurfaceKHR* surface) {
  *surface = new WindowSurface(XGetXCBConnection(info->dpy), info->window);
  return VK_SUCCESS;
}

VkBool32 GetPhysicalDeviceXcbPresentationSupportKHR(VkPhysicalDevice, uint32_t,
                                                    xcb_connection_t* connection,
                                                    xcb_visualid_t visual) {
  return takes_our_pixels(connection, visual);
}

VkBool32 GetPhysicalDeviceXlibPresentationSupportKHR(VkPhysicalDevice, uint32_t, Display* display,
                                                     VisualID visual) {
  return takes_our_pixels(XGetXCBConnection(display), visual);
}

}  // namespace caprock::vk
