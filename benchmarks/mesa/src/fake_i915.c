/* Preloaded stand-in for an Intel GPU: enough of libdrm and the i915 ioctls for
 * ANV to create a device and compile. Nothing executes.
 *
 * FAKE_I915 = "PCI_ID SUBSLICES EUS_PER_SUBSLICE HAS_VRAM" describes the part.
 * The render node is /dev/zero, so mapping a buffer yields fresh zeroed memory. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <i915_drm.h>
#include <xf86drm.h>

#define GIB (UINT64_C(1) << 30)
#define QUERY_BYTES 512

static unsigned subslices, eus_per_subslice, has_vram;
static drmPciBusInfo pci_bus = {.dev = 2};
static drmPciDeviceInfo pci_device = {.vendor_id = 0x8086};
static char* nodes[DRM_NODE_MAX] = {"/dev/zero", "/dev/zero", "/dev/zero"};
static drmDevice device = {
    .nodes = nodes,
    .available_nodes = 1 << DRM_NODE_RENDER,
    .bustype = DRM_BUS_PCI,
    .businfo.pci = &pci_bus,
    .deviceinfo.pci = &pci_device,
};

/* A late stepping, so that workarounds for early silicon stay off. */
enum { REVISION = 8 };

__attribute__((constructor)) static void read_description(void) {
  const char* text = getenv("FAKE_I915");
  if (!text ||
      sscanf(text, "%hx %u %u %u", &pci_device.device_id, &subslices, &eus_per_subslice,
             &has_vram) != 4 ||
      subslices > 32 || eus_per_subslice > 16) {
    fputs("fake_i915: FAKE_I915 is missing or malformed\n", stderr);
    _exit(EXIT_FAILURE);
  }
  pci_device.revision_id = REVISION;
}

int drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int capacity) {
  (void)flags;
  if (devices && capacity > 0) devices[0] = &device;
  return 1;
}

int drmGetDevice2(int fd, uint32_t flags, drmDevicePtr* result) {
  (void)fd, (void)flags;
  *result = &device;
  return 0;
}

drmVersionPtr drmGetVersion(int fd) {
  static drmVersion version = {.version_major = 1, .name_len = 4, .name = "i915"};
  (void)fd;
  return &version;
}

void drmFreeDevice(drmDevicePtr* unused) { (void)unused; }
void drmFreeDevices(drmDevicePtr unused[], int count) { (void)unused, (void)count; }
void drmFreeVersion(drmVersionPtr unused) { (void)unused; }

static uint32_t new_handle(void) {
  static _Atomic uint32_t last;
  return ++last;
}

static int refuse(void) {
  errno = EINVAL;
  return -1;
}

static int get_parameter(const drm_i915_getparam_t* request) {
  switch (request->param) {
    case I915_PARAM_CHIPSET_ID: *request->value = pci_device.device_id; return 0;
    case I915_PARAM_REVISION: *request->value = REVISION; return 0;
    case I915_PARAM_CS_TIMESTAMP_FREQUENCY: *request->value = 19200000; return 0;
    case I915_PARAM_MMAP_GTT_VERSION: *request->value = 4; return 0;
    case I915_PARAM_MMAP_VERSION:
    case I915_PARAM_HAS_CONTEXT_ISOLATION:
    case I915_PARAM_HAS_EXECBUF2:
    case I915_PARAM_HAS_EXEC_FENCE_ARRAY:
    case I915_PARAM_HAS_EXEC_SOFTPIN:
    case I915_PARAM_HAS_EXEC_TIMELINE_FENCES:
    case I915_PARAM_HAS_WAIT_TIMEOUT: *request->value = 1; return 0;
    default: return refuse();
  }
}

static void set_bits(uint8_t* bytes, unsigned count) {
  for (unsigned bit = 0; bit < count; bit++) bytes[bit / 8] |= 1u << bit % 8;
}

/* One slice with every subslice and EU enabled. */
static void describe_topology(struct drm_i915_query_topology_info* info) {
  info->max_slices = 1;
  info->max_subslices = subslices;
  info->max_eus_per_subslice = eus_per_subslice;
  info->subslice_offset = 1;
  info->subslice_stride = (subslices + 7) / 8;
  info->eu_offset = info->subslice_offset + info->subslice_stride;
  info->eu_stride = (eus_per_subslice + 7) / 8;
  set_bits(info->data, 1);
  set_bits(info->data + info->subslice_offset, subslices);
  for (unsigned i = 0; i < subslices; i++)
    set_bits(info->data + info->eu_offset + i * info->eu_stride, eus_per_subslice);
}

static void describe_memory(struct drm_i915_query_memory_regions* info) {
  info->num_regions = has_vram ? 2 : 1;
  for (unsigned i = 0; i < info->num_regions; i++) {
    info->regions[i].region.memory_class = i ? I915_MEMORY_CLASS_DEVICE : I915_MEMORY_CLASS_SYSTEM;
    info->regions[i].probed_size = info->regions[i].unallocated_size = 16 * GIB;
  }
}

static void describe_engines(struct drm_i915_query_engine_info* info) {
  info->num_engines = 1;
  info->engines[0].engine.engine_class = I915_ENGINE_CLASS_RENDER;
}

static void answer_query(struct drm_i915_query_item* item) {
  void* answer = calloc(1, QUERY_BYTES);
  if (!answer) abort();
  int length = QUERY_BYTES;
  switch (item->query_id) {
    case DRM_I915_QUERY_TOPOLOGY_INFO:
    case DRM_I915_QUERY_GEOMETRY_SUBSLICES: describe_topology(answer); break;
    case DRM_I915_QUERY_MEMORY_REGIONS: describe_memory(answer); break;
    case DRM_I915_QUERY_ENGINE_INFO: describe_engines(answer); break;
    default: length = -EINVAL;
  }
  if (length > 0 && item->length >= length)
    memcpy((void*)(uintptr_t)item->data_ptr, answer, (size_t)length);
  item->length = length;
  free(answer);
}

static int drm_ioctl(unsigned request, void* argument) {
  switch (request) {
    case DRM_IOCTL_I915_GETPARAM: return get_parameter(argument);
    case DRM_IOCTL_I915_QUERY: {
      const struct drm_i915_query* query = argument;
      for (unsigned i = 0; i < query->num_items; i++)
        answer_query((struct drm_i915_query_item*)(uintptr_t)query->items_ptr + i);
      return 0;
    }
    case DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM: {
      struct drm_i915_gem_context_param* parameter = argument;
      if (parameter->param != I915_CONTEXT_PARAM_GTT_SIZE) return refuse();
      parameter->value = UINT64_C(1) << 48;
      return 0;
    }
    case DRM_IOCTL_I915_GEM_CONTEXT_CREATE:
    case DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT:
      ((struct drm_i915_gem_context_create*)argument)->ctx_id = new_handle();
      return 0;
    case DRM_IOCTL_I915_GEM_CREATE:
    case DRM_IOCTL_I915_GEM_CREATE_EXT:
      ((struct drm_i915_gem_create*)argument)->handle = new_handle();
      return 0;
    case DRM_IOCTL_SYNCOBJ_CREATE:
      ((struct drm_syncobj_create*)argument)->handle = new_handle();
      return 0;
    case DRM_IOCTL_GET_CAP: ((struct drm_get_cap*)argument)->value = 1; return 0;
    default:
      /* Submissions, waits and frees succeed at once; map offsets stay 0. */
      return 0;
  }
}

int ioctl(int fd, unsigned long request, ...) {
  va_list arguments;
  va_start(arguments, request);
  void* argument = va_arg(arguments, void*);
  va_end(arguments);
  if (_IOC_TYPE(request) == DRM_IOCTL_BASE) return drm_ioctl((unsigned)request, argument);
  return (int)syscall(SYS_ioctl, fd, request, argument);
}
