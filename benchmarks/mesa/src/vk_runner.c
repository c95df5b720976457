/* Compiles SPIR-V modules with the one Vulkan driver the loader finds.
 *
 * Job:     STAGE_BIT SUBGROUP_SIZE REPEAT CAPTURE COUNT {SET BINDING TYPE LENGTH}... ENTRY
 * Replies: time NS | executable NAME WIDTH | stat NAME VALUE | error TEXT
 * CAPTURE also writes the files "cache" and "<executable number>.<text number>". */
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "protocol.h"
#include "vk_pipeline.h"

#define DEVICE_FUNCTION(name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

enum { MAX_SETS = 8, MAX_BINDINGS = 1024, MAX_ITEMS = 32, PUSH_CONSTANT_BYTES = 256 };

struct job {
  unsigned stage, subgroup_size, repeat, capture;
  unsigned set_count;
  unsigned binding_count[MAX_SETS];
  VkDescriptorSetLayoutBinding bindings[MAX_SETS][MAX_BINDINGS];
  char entry[1024];
};

static VkDevice device;

static void require(VkResult result, const char* message) {
  if (result < VK_SUCCESS) die(message);
}

/* Enables every core feature except robust access, which adds bounds checks. */
static void create_device(VkPhysicalDevice physical) {
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
  VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT,
      .pNext = &executables};
  VkPhysicalDeviceVulkan13Features v13 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = &libraries};
  VkPhysicalDeviceVulkan12Features v12 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &v13};
  VkPhysicalDeviceVulkan11Features v11 = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12};
  VkPhysicalDeviceFeatures2 core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                    .pNext = &v11};
  vkGetPhysicalDeviceFeatures2(physical, &core);
  core.features.robustBufferAccess = VK_FALSE;
  v13.robustImageAccess = VK_FALSE;
  v11.protectedMemory = VK_FALSE;

  const char* const extensions[] = {
      VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME,
      VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
      VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME,
  };
  const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = &core,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos =
          &(VkDeviceQueueCreateInfo){
              .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
              .queueCount = 1,
              .pQueuePriorities = &(float){1},
          },
      .enabledExtensionCount = sizeof extensions / sizeof *extensions,
      .ppEnabledExtensionNames = extensions,
  };
  require(vkCreateDevice(physical, &info, NULL, &device), "cannot create the device");
}

static void open_driver(void) {
  const VkInstanceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
      .pApplicationInfo =
          &(VkApplicationInfo){
              .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
              .apiVersion = VK_API_VERSION_1_3,
          },
  };
  VkInstance instance;
  require(vkCreateInstance(&info, NULL, &instance), "cannot create the instance");
  VkPhysicalDevice physical;
  uint32_t count = 1;
  if (vkEnumeratePhysicalDevices(instance, &count, &physical) < VK_SUCCESS || !count)
    die("the driver offers no device");
  create_device(physical);

  VkPhysicalDeviceDriverProperties driver = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                            .pNext = &driver};
  vkGetPhysicalDeviceProperties2(physical, &properties);
  reply("device\t%s\t%s", properties.properties.deviceName, driver.driverInfo);
  reply_end();
}

static bool read_job(struct job* job) {
  unsigned count;
  *job = (struct job){0};
  if (scanf("%u %u %u %u %u", &job->stage, &job->subgroup_size, &job->repeat, &job->capture,
            &count) != 5)
    return false;
  while (count--) {
    unsigned set, binding, type, length;
    if (scanf("%u %u %u %u", &set, &binding, &type, &length) != 4 || set >= MAX_SETS ||
        job->binding_count[set] == MAX_BINDINGS)
      die("malformed binding");
    job->bindings[set][job->binding_count[set]++] = (VkDescriptorSetLayoutBinding){
        .binding = binding,
        .descriptorType = type,
        .descriptorCount = length,
        .stageFlags = job->stage,
    };
    if (set >= job->set_count) job->set_count = set + 1;
  }
  return scanf(" %1023[^\n]", job->entry) == 1;
}

static VkPipelineLayout create_layout(const struct job* job, VkDescriptorSetLayout sets[]) {
  for (unsigned set = 0; set < job->set_count; set++) {
    const VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = job->binding_count[set],
        .pBindings = job->bindings[set],
    };
    require(vkCreateDescriptorSetLayout(device, &info, NULL, &sets[set]),
            "cannot create a set layout");
  }
  const VkPipelineLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = job->set_count,
      .pSetLayouts = sets,
      .pushConstantRangeCount = 1,
      .pPushConstantRanges = &(VkPushConstantRange){job->stage, 0, PUSH_CONSTANT_BYTES},
  };
  VkPipelineLayout layout;
  require(vkCreatePipelineLayout(device, &info, NULL, &layout), "cannot create the layout");
  return layout;
}

static VkShaderModule load_module(void) {
  VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
  uint32_t* code = read_input(&info.codeSize);
  info.pCode = code;
  VkShaderModule module;
  require(vkCreateShaderModule(device, &info, NULL, &module), "cannot create the module");
  free(code);
  return module;
}

static void report_statistics(const VkPipelineExecutableInfoKHR* executable) {
  VkPipelineExecutableStatisticKHR items[MAX_ITEMS] = {0};
  uint32_t count = MAX_ITEMS;
  for (uint32_t i = 0; i < count; i++)
    items[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
  DEVICE_FUNCTION(vkGetPipelineExecutableStatisticsKHR)(device, executable, &count, items);
  for (uint32_t i = 0; i < count; i++)
    reply("stat\t%s\t%" PRIu64, items[i].name, items[i].value.u64);
}

static void save_texts(const VkPipelineExecutableInfoKHR* executable) {
  const PFN_vkGetPipelineExecutableInternalRepresentationsKHR get =
      DEVICE_FUNCTION(vkGetPipelineExecutableInternalRepresentationsKHR);
  VkPipelineExecutableInternalRepresentationKHR items[MAX_ITEMS] = {0};
  uint32_t count = MAX_ITEMS;
  for (uint32_t i = 0; i < count; i++)
    items[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR;
  get(device, executable, &count, items);
  for (uint32_t i = 0; i < count; i++) items[i].pData = allocate(items[i].dataSize);
  get(device, executable, &count, items);
  for (uint32_t i = 0; i < count; i++) {
    char name[32];
    snprintf(name, sizeof name, "%u.%u", executable->executableIndex, i);
    write_file(name, items[i].pData, items[i].dataSize - 1);
    free(items[i].pData);
  }
}

static void save_cache(VkPipelineCache cache) {
  size_t size = 0;
  vkGetPipelineCacheData(device, cache, &size, NULL);
  void* data = allocate(size);
  require(vkGetPipelineCacheData(device, cache, &size, data), "cannot read the cache");
  write_file("cache", data, size);
  free(data);
}

static void report_executables(VkPipeline pipeline, bool with_texts) {
  const VkPipelineInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                                  .pipeline = pipeline};
  VkPipelineExecutablePropertiesKHR items[MAX_ITEMS] = {0};
  uint32_t count = MAX_ITEMS;
  for (uint32_t i = 0; i < count; i++)
    items[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR;
  DEVICE_FUNCTION(vkGetPipelineExecutablePropertiesKHR)(device, &info, &count, items);
  for (uint32_t i = 0; i < count; i++) {
    const VkPipelineExecutableInfoKHR executable = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
        .pipeline = pipeline,
        .executableIndex = i,
    };
    reply("executable\t%s\t%u", items[i].name, items[i].subgroupSize);
    report_statistics(&executable);
    if (with_texts) save_texts(&executable);
  }
}

/* A capturing compile is not timed: it also prints and serialises the shader. */
static bool compile(const struct lone_shader* shader, bool capture, bool report) {
  VkPipelineCreateFlags flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
  VkPipelineCache cache = VK_NULL_HANDLE;
  if (capture) {
    const VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    require(vkCreatePipelineCache(device, &info, NULL, &cache), "cannot create a cache");
    flags |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
  }
  VkPipeline pipeline = VK_NULL_HANDLE;
  uint64_t elapsed_ns;
  const VkResult result = create_pipeline(device, shader, flags, cache, &pipeline, &elapsed_ns);
  if (result != VK_SUCCESS) {
    reply("error\tVkResult %d", result);
  } else {
    if (report) report_executables(pipeline, capture);
    if (capture)
      save_cache(cache);
    else
      reply("time\t%" PRIu64, elapsed_ns);
  }
  vkDestroyPipeline(device, pipeline, NULL);
  vkDestroyPipelineCache(device, cache, NULL);
  return result == VK_SUCCESS;
}

static void run_job(const struct job* job) {
  VkDescriptorSetLayout sets[MAX_SETS];
  const struct lone_shader shader = {
      .stage = job->stage,
      .module = load_module(),
      .entry = job->entry,
      .layout = create_layout(job, sets),
      .subgroup_size = job->subgroup_size,
  };
  for (unsigned i = 0; i < job->repeat && compile(&shader, job->capture, i == 0); i++) continue;
  vkDestroyShaderModule(device, shader.module, NULL);
  vkDestroyPipelineLayout(device, shader.layout, NULL);
  for (unsigned set = 0; set < job->set_count; set++)
    vkDestroyDescriptorSetLayout(device, sets[set], NULL);
  reply_end();
}

int main(void) {
  static struct job job;
  protocol_open();
  open_driver();
  while (read_job(&job)) run_job(&job);
  return EXIT_SUCCESS;
}
