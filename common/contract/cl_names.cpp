#include "common/contract/cl_names.h"

#include <CL/cl_gl.h>

#include <algorithm>
#include <span>

#include "common/contract/specialization.h"

namespace cl2cm {
namespace {

struct NamedConstant {
  int64_t value;
  const char* name;
};

#define NAMED(constant) {constant, #constant}

constexpr NamedConstant kErrors[] = {NAMED(CL_SUCCESS),
                                     NAMED(CL_DEVICE_NOT_FOUND),
                                     NAMED(CL_DEVICE_NOT_AVAILABLE),
                                     NAMED(CL_COMPILER_NOT_AVAILABLE),
                                     NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                     NAMED(CL_OUT_OF_RESOURCES),
                                     NAMED(CL_OUT_OF_HOST_MEMORY),
                                     NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
                                     NAMED(CL_MEM_COPY_OVERLAP),
                                     NAMED(CL_IMAGE_FORMAT_MISMATCH),
                                     NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
                                     NAMED(CL_BUILD_PROGRAM_FAILURE),
                                     NAMED(CL_MAP_FAILURE),
                                     NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
                                     NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                                     NAMED(CL_COMPILE_PROGRAM_FAILURE),
                                     NAMED(CL_LINKER_NOT_AVAILABLE),
                                     NAMED(CL_LINK_PROGRAM_FAILURE),
                                     NAMED(CL_DEVICE_PARTITION_FAILED),
                                     NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
                                     NAMED(CL_INVALID_VALUE),
                                     NAMED(CL_INVALID_DEVICE_TYPE),
                                     NAMED(CL_INVALID_PLATFORM),
                                     NAMED(CL_INVALID_DEVICE),
                                     NAMED(CL_INVALID_CONTEXT),
                                     NAMED(CL_INVALID_QUEUE_PROPERTIES),
                                     NAMED(CL_INVALID_COMMAND_QUEUE),
                                     NAMED(CL_INVALID_HOST_PTR),
                                     NAMED(CL_INVALID_MEM_OBJECT),
                                     NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
                                     NAMED(CL_INVALID_IMAGE_SIZE),
                                     NAMED(CL_INVALID_SAMPLER),
                                     NAMED(CL_INVALID_BINARY),
                                     NAMED(CL_INVALID_BUILD_OPTIONS),
                                     NAMED(CL_INVALID_PROGRAM),
                                     NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
                                     NAMED(CL_INVALID_KERNEL_NAME),
                                     NAMED(CL_INVALID_KERNEL_DEFINITION),
                                     NAMED(CL_INVALID_KERNEL),
                                     NAMED(CL_INVALID_ARG_INDEX),
                                     NAMED(CL_INVALID_ARG_VALUE),
                                     NAMED(CL_INVALID_ARG_SIZE),
                                     NAMED(CL_INVALID_KERNEL_ARGS),
                                     NAMED(CL_INVALID_WORK_DIMENSION),
                                     NAMED(CL_INVALID_WORK_GROUP_SIZE),
                                     NAMED(CL_INVALID_WORK_ITEM_SIZE),
                                     NAMED(CL_INVALID_GLOBAL_OFFSET),
                                     NAMED(CL_INVALID_EVENT_WAIT_LIST),
                                     NAMED(CL_INVALID_EVENT),
                                     NAMED(CL_INVALID_OPERATION),
                                     NAMED(CL_INVALID_GL_OBJECT),
                                     NAMED(CL_INVALID_BUFFER_SIZE),
                                     NAMED(CL_INVALID_MIP_LEVEL),
                                     NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
                                     NAMED(CL_INVALID_PROPERTY),
                                     NAMED(CL_INVALID_IMAGE_DESCRIPTOR),
                                     NAMED(CL_INVALID_COMPILER_OPTIONS),
                                     NAMED(CL_INVALID_LINKER_OPTIONS),
                                     NAMED(CL_INVALID_DEVICE_PARTITION_COUNT),
                                     NAMED(CL_INVALID_PIPE_SIZE),
                                     NAMED(CL_INVALID_DEVICE_QUEUE),
                                     NAMED(CL_INVALID_SPEC_ID),
                                     NAMED(CL_MAX_SIZE_RESTRICTION_EXCEEDED)};
constexpr NamedConstant kOrders[] = {
    NAMED(CL_R),    NAMED(CL_A),     NAMED(CL_RG),    NAMED(CL_RA),        NAMED(CL_RGB),
    NAMED(CL_RGBA), NAMED(CL_BGRA),  NAMED(CL_ARGB),  NAMED(CL_INTENSITY), NAMED(CL_LUMINANCE),
    NAMED(CL_Rx),   NAMED(CL_RGx),   NAMED(CL_RGBx),  NAMED(CL_DEPTH),     NAMED(CL_DEPTH_STENCIL),
    NAMED(CL_sRGB), NAMED(CL_sRGBx), NAMED(CL_sRGBA), NAMED(CL_sBGRA),     NAMED(CL_ABGR)};
constexpr NamedConstant kTypes[] = {NAMED(CL_SNORM_INT8),       NAMED(CL_SNORM_INT16),       NAMED(CL_UNORM_INT8),
                                    NAMED(CL_UNORM_INT16),      NAMED(CL_UNORM_SHORT_565),   NAMED(CL_UNORM_SHORT_555),
                                    NAMED(CL_UNORM_INT_101010), NAMED(CL_SIGNED_INT8),       NAMED(CL_SIGNED_INT16),
                                    NAMED(CL_SIGNED_INT32),     NAMED(CL_UNSIGNED_INT8),     NAMED(CL_UNSIGNED_INT16),
                                    NAMED(CL_UNSIGNED_INT32),   NAMED(CL_HALF_FLOAT),        NAMED(CL_FLOAT),
                                    NAMED(CL_UNORM_INT24),      NAMED(CL_UNORM_INT_101010_2)};
constexpr NamedConstant kAddressing[] = {{0, "CLK_ADDRESS_NONE"},
                                         {kSamplerClampToEdge, "CLK_ADDRESS_CLAMP_TO_EDGE"},
                                         {kSamplerClamp, "CLK_ADDRESS_CLAMP"},
                                         {kSamplerRepeat, "CLK_ADDRESS_REPEAT"},
                                         {kSamplerMirroredRepeat, "CLK_ADDRESS_MIRRORED_REPEAT"}};

std::string nameIn(std::span<const NamedConstant> table, int64_t value) {
  const auto found = std::ranges::find(table, value, &NamedConstant::value);
  return found != table.end() ? found->name : std::to_string(value);
}

}  // namespace

std::string errorName(int32_t code) { return nameIn(kErrors, code); }
std::string channelOrderName(uint32_t order) { return nameIn(kOrders, order); }
std::string channelTypeName(uint32_t type) { return nameIn(kTypes, type); }

std::string samplerName(uint32_t bits) {
  return std::string(bits & kSamplerNormalized ? "CLK_NORMALIZED_COORDS_TRUE | " : "CLK_NORMALIZED_COORDS_FALSE | ") +
         nameIn(kAddressing, bits & (kSamplerRepeat | kSamplerMirroredRepeat)) +
         (bits & kSamplerLinear ? " | CLK_FILTER_LINEAR" : " | CLK_FILTER_NEAREST");
}

}  // namespace cl2cm
