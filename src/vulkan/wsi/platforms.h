#pragma once

// Vulkan's declarations for X11, without Xlib's header, whose macros take names such as Status.

#include <xcb/xcb.h>

using Display = struct _XDisplay;
using Window = unsigned long;
using VisualID = unsigned long;

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>
#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>
