#include "compiler/spirv/capabilities.h"

#include <algorithm>
#include <string_view>

#include "compiler/spirv/names.h"
#include "util/diagnostic.h"

namespace caprock::spirv {
namespace {

using enum spv::Capability;

// Geometry and Tessellation are what a fragment shader declares to read PrimitiveId.
constexpr spv::Capability kCapabilities[] = {Matrix,
                                             Shader,
                                             Float16,
                                             Float64,
                                             Int64,
                                             Int64Atomics,
                                             Int16,
                                             Int8,
                                             ImageGatherExtended,
                                             StorageImageMultisample,
                                             UniformBufferArrayDynamicIndexing,
                                             SampledImageArrayDynamicIndexing,
                                             StorageBufferArrayDynamicIndexing,
                                             StorageImageArrayDynamicIndexing,
                                             ClipDistance,
                                             CullDistance,
                                             ImageCubeArray,
                                             SampleRateShading,
                                             InputAttachment,
                                             MinLod,
                                             Sampled1D,
                                             Image1D,
                                             SampledCubeArray,
                                             SampledBuffer,
                                             ImageBuffer,
                                             ImageMSArray,
                                             StorageImageExtendedFormats,
                                             ImageQuery,
                                             DerivativeControl,
                                             InterpolationFunction,
                                             StorageImageReadWithoutFormat,
                                             StorageImageWriteWithoutFormat,
                                             MultiViewport,
                                             TransformFeedback,
                                             GroupNonUniform,
                                             GroupNonUniformVote,
                                             GroupNonUniformArithmetic,
                                             GroupNonUniformBallot,
                                             GroupNonUniformShuffle,
                                             GroupNonUniformShuffleRelative,
                                             GroupNonUniformClustered,
                                             GroupNonUniformQuad,
                                             ShaderLayer,
                                             ShaderViewportIndex,
                                             UniformDecoration,
                                             SubgroupBallotKHR,
                                             DrawParameters,
                                             SubgroupVoteKHR,
                                             StorageBuffer16BitAccess,
                                             UniformAndStorageBuffer16BitAccess,
                                             StoragePushConstant16,
                                             StorageInputOutput16,
                                             DeviceGroup,
                                             MultiView,
                                             VariablePointersStorageBuffer,
                                             VariablePointers,
                                             StorageBuffer8BitAccess,
                                             UniformAndStorageBuffer8BitAccess,
                                             StoragePushConstant8,
                                             DenormPreserve,
                                             DenormFlushToZero,
                                             SignedZeroInfNanPreserve,
                                             RoundingModeRTE,
                                             RoundingModeRTZ,
                                             StencilExportEXT,
                                             ShaderViewportIndexLayerEXT,
                                             ShaderNonUniform,
                                             RuntimeDescriptorArray,
                                             InputAttachmentArrayDynamicIndexing,
                                             UniformTexelBufferArrayDynamicIndexing,
                                             StorageTexelBufferArrayDynamicIndexing,
                                             UniformBufferArrayNonUniformIndexing,
                                             SampledImageArrayNonUniformIndexing,
                                             StorageBufferArrayNonUniformIndexing,
                                             StorageImageArrayNonUniformIndexing,
                                             InputAttachmentArrayNonUniformIndexing,
                                             UniformTexelBufferArrayNonUniformIndexing,
                                             StorageTexelBufferArrayNonUniformIndexing,
                                             VulkanMemoryModel,
                                             VulkanMemoryModelDeviceScope,
                                             PhysicalStorageBufferAddresses,
                                             DemoteToHelperInvocation,
                                             AtomicFloat32MinMaxEXT,
                                             AtomicFloat32AddEXT,
                                             DotProductInputAll,
                                             DotProductInput4x8Bit,
                                             DotProductInput4x8BitPacked,
                                             DotProduct,
                                             Geometry,
                                             Tessellation};

constexpr std::string_view kExtensions[] = {"SPV_AMD_gpu_shader_half_float",
                                            "SPV_AMD_gpu_shader_int16",
                                            "SPV_EXT_demote_to_helper_invocation",
                                            "SPV_EXT_descriptor_indexing",
                                            "SPV_EXT_physical_storage_buffer",
                                            "SPV_EXT_shader_atomic_float_add",
                                            "SPV_EXT_shader_atomic_float_min_max",
                                            "SPV_EXT_shader_stencil_export",
                                            "SPV_EXT_shader_viewport_index_layer",
                                            "SPV_GOOGLE_decorate_string",
                                            "SPV_GOOGLE_hlsl_functionality1",
                                            "SPV_GOOGLE_user_type",
                                            "SPV_KHR_16bit_storage",
                                            "SPV_KHR_8bit_storage",
                                            "SPV_KHR_device_group",
                                            "SPV_KHR_float_controls",
                                            "SPV_KHR_integer_dot_product",
                                            "SPV_KHR_maximal_reconvergence",
                                            "SPV_KHR_multiview",
                                            "SPV_KHR_no_integer_wrap_decoration",
                                            "SPV_KHR_non_semantic_info",
                                            "SPV_KHR_physical_storage_buffer",
                                            "SPV_KHR_relaxed_extended_instruction",
                                            "SPV_KHR_shader_ballot",
                                            "SPV_KHR_shader_draw_parameters",
                                            "SPV_KHR_storage_buffer_storage_class",
                                            "SPV_KHR_subgroup_uniform_control_flow",
                                            "SPV_KHR_subgroup_vote",
                                            "SPV_KHR_terminate_invocation",
                                            "SPV_KHR_variable_pointers",
                                            "SPV_KHR_vulkan_memory_model"};

}  // namespace

void check_capabilities(Words module) {
  for (const Instruction inst : Instructions(module)) {
    if (inst.op() == spv::Op::OpCapability) {
      const auto capability = inst.as<spv::Capability>(1);
      if (std::ranges::find(kCapabilities, capability) == std::end(kCapabilities))
        fail_unsupported("the SPIR-V capability {} is not supported", name_of(capability));
    } else if (inst.op() != spv::Op::OpExtension) {
      return;
    } else if (std::ranges::find(kExtensions, inst.string(1)) == std::end(kExtensions)) {
      fail_unsupported("the SPIR-V extension {} is not supported", inst.string(1));
    }
  }
}

}  // namespace caprock::spirv
