// Caches, executables, threads, leaks, options, and what goes wrong.

#include <malloc.h>

#include <fstream>
#include <thread>

#include <gmock/gmock.h>

#include "util/diagnostic.h"
#include "util/file.h"
#include "vulkan/tests/fixture.h"
#include "vulkan/tests/scene.h"

namespace caprock::vk::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::internal::CaptureStderr;
using testing::internal::GetCapturedStderr;
using Bytes = std::vector<uint8_t>;

const std::vector<uint32_t>& storing(const std::string& value) {
  return module_of(Stage::compute,
                   "layout(constant_id = 4) const uint kSize = 1; layout(binding = 0) buffer Out { "
                   "uint words[]; };"
                   "uint spin() { uint n = 0; while (words[0] != 9) n += words[0] + 1; return n; }"
                   "void main() { words[0] = " +
                       value + "; }");
}

BoundResources one_word(Client& client) {
  return client.make_resources({{0, DescriptorType::storage_buffer, {}, Bytes(4)}});
}

VkResult dispatch(Client& client, VkPipeline pipeline) {
  vkCmdBindPipeline(client.commands(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdDispatch(client.commands(), 1, 1, 1);
  return client.submit();
}

uint32_t stored_by(Client& client, const std::string& value, VkPipelineCache cache = nullptr) {
  const BoundResources bound = one_word(client);
  check(dispatch(client, client.make_compute_pipeline(storing(value), bound.layout, cache)));
  return bound.buffers[0].words()[0];
}

VkPipelineCache make_cache(Client& client, const Bytes& data = {}) {
  return client.make(vkCreatePipelineCache, vkDestroyPipelineCache,
                     {TYPE(PIPELINE_CACHE_CREATE_INFO), nullptr, 0, data.size(), data.data()});
}

Bytes data_of(Client& client, VkPipelineCache cache) {
  size_t size = 0;
  check(vkGetPipelineCacheData(client.device, cache, &size, nullptr));
  Bytes data(size);
  check(vkGetPipelineCacheData(client.device, cache, &size, data.data()));
  return data;
}

std::vector<std::string> machine_names() {
  std::vector<std::string> names = device_names();
  names.pop_back();
  return names;
}

class EachMachine : public testing::TestWithParam<std::string> {
 protected:
  std::unique_ptr<Client> client_ = Client::open(GetParam());
};

INSTANTIATE_TEST_SUITE_P(Vulkan, EachMachine, testing::ValuesIn(machine_names()),
                         [](const auto& info) { return info.param; });

TEST_P(EachMachine, RunsProgramsFromACache) {
  VkPipelineCache first = make_cache(*client_);
  const size_t empty = data_of(*client_, first).size();
  EXPECT_EQ(stored_by(*client_, "11", first), 11U);
  const Bytes data = data_of(*client_, first);
  EXPECT_GT(data.size(), empty);

  VkPipelineCache second = make_cache(*client_, data);
  EXPECT_EQ(data_of(*client_, second), data);
  EXPECT_EQ(stored_by(*client_, "11", second), 11U);
  EXPECT_EQ(data_of(*client_, second), data);
  EXPECT_EQ(stored_by(*client_, "12", second), 12U);
  check(vkMergePipelineCaches(client_->device, first, 1, &second));
  EXPECT_EQ(data_of(*client_, first), data_of(*client_, second));
}

TEST_P(EachMachine, IgnoresAForeignOrDamagedCache) {
  VkPipelineCache cache = make_cache(*client_);
  const Bytes empty = data_of(*client_, cache);
  stored_by(*client_, "11", cache);
  const Bytes data = data_of(*client_, cache);

  std::vector<Bytes> damaged = {random_bytes(data.size())};
  for (size_t at = 0; at < data.size(); at += 7) {
    damaged.emplace_back(data.begin(), data.begin() + at);
    damaged.emplace_back(data)[at] ^= 0x10;
  }
  for (const Bytes& bytes : damaged)
    EXPECT_EQ(data_of(*client_, make_cache(*client_, bytes)), empty);
  const auto other = Client::open(machine_names()[GetParam() == machine_names()[0]]);
  EXPECT_EQ(data_of(*other, make_cache(*other, data)).size(), empty.size());
}

// Under ThreadSanitizer this is the check for races.
TEST_P(EachMachine, CreatesPipelinesFromSeveralThreads) {
  constexpr uint32_t kThreads = 4;
  constexpr uint32_t kEach = 6;
  VkDescriptorSet set = nullptr;
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                             VK_SHADER_STAGE_ALL};
  const VkComputePipelineCreateInfo common{
      .sType = TYPE(COMPUTE_PIPELINE_CREATE_INFO),
      .stage = client_->make_stage(VK_SHADER_STAGE_COMPUTE_BIT, storing("kSize * 3")),
      .layout = client_->make_layout({&binding, 1}, set)};
  VkPipelineCache cache = make_cache(*client_);
  std::vector<VkPipeline> pipelines(kThreads * kEach);
  const auto create = [&](uint32_t thread) {
    for (uint32_t i = 0; i < kEach; ++i) {
      const uint32_t size = thread + i;
      const VkSpecializationMapEntry entry{4, 0, 4};
      const VkSpecializationInfo constants{1, &entry, 4, &size};
      VkComputePipelineCreateInfo info = common;
      info.stage.pSpecializationInfo = &constants;
      vkCreateComputePipelines(client_->device, cache, 1, &info, nullptr,
                               &pipelines[thread * kEach + i]);
    }
  };
  {
    std::vector<std::jthread> threads;
    for (uint32_t thread = 0; thread < kThreads; ++thread) threads.emplace_back(create, thread);
  }
  for (uint32_t i = 0; i < pipelines.size(); ++i) {
    const BoundResources bound = one_word(*client_);
    ASSERT_NE(pipelines[i], nullptr);
    check(dispatch(*client_, client_->own(pipelines[i], vkDestroyPipeline)));
    EXPECT_THAT(bound.buffers[0].words(), ElementsAre((i / kEach + i % kEach) * 3));
  }
}

// The heap's count includes the few chunks that each thread keeps for reuse, hence the slack.
TEST_P(EachMachine, LeaksNothingInALoopOfCreatingDrawingAndDestroying) {
  constexpr int kRounds = 24;
  const auto pages = [] {
    long count = 0;
    std::ifstream("/proc/self/statm") >> count;
    return count;
  };
  const Scene scene;
  for (int round = 0; round < kRounds / 2; ++round) render(*client_, scene);
  const long heap = static_cast<long>(mallinfo2().uordblks);
  const long mapped = pages();
  for (int round = 0; round < kRounds; ++round) render(*client_, scene);
  EXPECT_LT(static_cast<long>(mallinfo2().uordblks) - heap, 16 << 10);
  EXPECT_LT(pages() - mapped, 4 * kRounds);
}

TEST_P(EachMachine, ShowsItsExecutables) {
  const VkPipelineInfoKHR pipeline{
      TYPE(PIPELINE_INFO_KHR), nullptr,
      client_->make_compute_pipeline(
          storing("spin()"), one_word(*client_).layout, nullptr,
          VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
              VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR)};
  uint32_t count = 1;
  VkPipelineExecutablePropertiesKHR properties{TYPE(PIPELINE_EXECUTABLE_PROPERTIES_KHR)};
  check(EXTENDED(*client_, vkGetPipelineExecutablePropertiesKHR)(client_->device, &pipeline, &count,
                                                                 &properties));
  EXPECT_EQ(properties.stages, VK_SHADER_STAGE_COMPUTE_BIT);

  const VkPipelineExecutableInfoKHR executable{TYPE(PIPELINE_EXECUTABLE_INFO_KHR), nullptr,
                                               pipeline.pipeline};
  std::vector statistics(count = 32,
                         VkPipelineExecutableStatisticKHR{TYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)});
  check(EXTENDED(*client_, vkGetPipelineExecutableStatisticsKHR)(client_->device, &executable,
                                                                 &count, statistics.data()));
  EXPECT_STREQ(statistics[4].name, "Loops");
  EXPECT_EQ(statistics[4].value.u64, 1U);

  const auto get = EXTENDED(*client_, vkGetPipelineExecutableInternalRepresentationsKHR);
  std::vector forms(count = 3, VkPipelineExecutableInternalRepresentationKHR{
                                   TYPE(PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR)});
  check(get(client_->device, &executable, &count, forms.data()));
  ASSERT_EQ(count, 3U);
  std::vector<std::string> texts(3);
  for (int i = 0; i < 3; ++i) forms[i].pData = texts[i].assign(forms[i].dataSize, '?').data();
  check(get(client_->device, &executable, &count, forms.data()));
  EXPECT_THAT(texts[0], HasSubstr("// caprock nir"));
  EXPECT_THAT(texts[1], HasSubstr("// caprock "));
  EXPECT_EQ(texts[2].find('\0'), texts[2].size() - 1);
  forms[2].dataSize = 5;
  EXPECT_EQ(get(client_->device, &executable, &count, forms.data()), VK_INCOMPLETE);
}

TEST_P(EachMachine, IsLostToAHang) {
  const Variable limit("CAPROCK_STEP_LIMIT", "10000");
  const auto client = Client::open(GetParam());
  CaptureStderr();
  EXPECT_EQ(
      dispatch(*client, client->make_compute_pipeline(storing("spin()"), one_word(*client).layout)),
      VK_ERROR_DEVICE_LOST);
  EXPECT_THAT(GetCapturedStderr(), HasSubstr(GetParam() + " is lost: compute-1: "));
  EXPECT_EQ(vkDeviceWaitIdle(client->device), VK_ERROR_DEVICE_LOST);
}

TEST_P(EachMachine, TakesReplacementsOfItsCode) {
  const ScratchFolder eleven;
  const ScratchFolder twelve;
  for (const auto& [folder, value] : {std::pair{&eleven, "11"}, {&twelve, "12"}}) {
    const Variable dump("CAPROCK_SHADER_DUMP_PATH", folder->path);
    stored_by(*client_, value);
  }
  const std::vector<std::string> files = eleven.files();
  ASSERT_THAT(files, ElementsAre(EndsWith(".asm"), EndsWith(".bin")));

  const Variable read("INTEL_SHADER_ASM_READ_PATH", eleven.path);
  for (size_t kind = 0; kind < files.size(); ++kind) {
    write_file(files[kind], read_file(twelve.files()[kind]));
    CaptureStderr();
    EXPECT_EQ(stored_by(*client_, "11"), 12U);
    EXPECT_THAT(GetCapturedStderr(), HasSubstr("is replaced by " + files[kind]));
    std::remove(files[kind].c_str());
  }
  write_file(files[1], as_text(random_bytes(64)));
  CaptureStderr();
  EXPECT_THROW(stored_by(*client_, "11"), Error);
  EXPECT_THAT(GetCapturedStderr(), HasSubstr("its replacement fails: " + files[1]));
}

TEST(Pipelines, FailWithADiagnosticAndDumpTheirSpirv) {
  const ScratchFolder folder;
  const Variable all("MESA_SPIRV_DUMP_PATH", folder.path);
  const Variable failed("MESA_SPIRV_FAIL_DUMP_PATH", folder.path);
  const auto client = open_any_device();
  const std::vector<uint32_t>& whole = storing("1");
  CaptureStderr();
  EXPECT_THROW(client->make_compute_pipeline(std::span(whole).first(40), one_word(*client).layout),
               Error);
  EXPECT_THAT(GetCapturedStderr(), HasSubstr("caprock: compute-1: error: "));
  EXPECT_EQ(stored_by(*client, "1"), 1U);
  ASSERT_THAT(folder.files(), ElementsAre(EndsWith("fail-1.spirv"), EndsWith("spirv-1.spirv"),
                                          EndsWith("spirv-2.spirv")));
  EXPECT_EQ(read_file(folder.files()[2]), as_text(bytes_of(whole)));

  CaptureStderr();
  EXPECT_EQ(dispatch(*client, nullptr), VK_ERROR_DEVICE_LOST);
  EXPECT_THAT(GetCapturedStderr(), HasSubstr("a dispatch has no pipeline bound"));
}

bool is_strict_under(const std::string& application, std::string& messages) {
  const ScratchFolder folder;
  const Variable files("DRIRC_CONFIGDIR", folder.path);
  write_file(
      folder.path + "/a.conf",
      "\xef\xbb\xbf<driconf>\r\n<device driver=\"caprock\"><application " + application +
          "><option name=\"caprock_strict\" value=\"true\"/></application></device></driconf>");
  CaptureStderr();
  const auto client = Client::open("nir");
  const VkResult result = dispatch(
      *client,
      client->make_compute_pipeline(storing("words[words[0] + 5]"), one_word(*client).layout));
  messages = GetCapturedStderr();
  return result == VK_ERROR_DEVICE_LOST;
}

TEST(Driconf, AppliesToTheApplicationsThatItNames) {
  std::string messages;
  EXPECT_TRUE(is_strict_under(R"(name="Ours" executable="vulkan_test")", messages));
  EXPECT_THAT(messages, HasSubstr("outside binding 0.0"));
  EXPECT_TRUE(is_strict_under(R"(application_name_match="^caprock t" application_versions="0:3")",
                              messages));
  EXPECT_FALSE(
      is_strict_under(R"(application_name_match="caprock" application_versions="1:3")", messages));
  EXPECT_FALSE(is_strict_under(R"(executable="another")", messages));
  EXPECT_EQ(messages, "");
}

TEST(Driconf, YieldsToTheEnvironment) {
  const Variable lenient("CAPROCK_STRICT", "false");
  std::string messages;
  EXPECT_FALSE(is_strict_under(R"(executable="vulkan_test")", messages));
}

TEST(Driconf, NamesTheLineOfAnErrorAndIgnoresTheFile) {
  for (const char* attributes : {"executable=vulkan_test", R"(executable_regexp="(")"}) {
    std::string messages;
    EXPECT_FALSE(is_strict_under(attributes, messages));
    EXPECT_THAT(messages, HasSubstr("a.conf:2:"));
  }
}

}  // namespace
}  // namespace caprock::vk::test
