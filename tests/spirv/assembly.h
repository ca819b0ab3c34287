#pragma once

#include <spirv-tools/libspirv.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace cl2cm::test {

struct ModuleText {
  std::string entryPoints = "OpEntryPoint Kernel %k \"k\" %ids\n";
  std::string decorations;
  std::string declarations;
  std::string functions;
};

// Starts the kernel k(global uint* out), with %mine for this work-item's element, and %id for its number.
inline constexpr const char* kKernelStart = R"(
  %k = OpFunction %void None %kernel
  %out = OpFunctionParameter %global
  %start = OpLabel
  %id3 = OpLoad %ulong3 %ids
  %index = OpCompositeExtract %ulong %id3 0
  %id = OpUConvert %uint %index
  %mine = OpInBoundsPtrAccessChain %global %out %index
)";

inline std::string assemble(const ModuleText& parts) {
  const std::string text = R"(
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Linkage
    OpCapability Int64
    OpCapability Int8
    OpExtension "SPV_KHR_linkonce_odr"
    OpMemoryModel Physical64 OpenCL
  )" + parts.entryPoints + "OpDecorate %ids BuiltIn GlobalInvocationId\n" +
                           parts.decorations + R"(
    %void = OpTypeVoid
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %ulong = OpTypeInt 64 0
    %ulong3 = OpTypeVector %ulong 3
    %input = OpTypePointer Input %ulong3
    %global = OpTypePointer CrossWorkgroup %uint
    %kernel = OpTypeFunction %void %global
    %ids = OpVariable %input Input
  )" + parts.declarations + parts.functions;
  spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_2);
  std::string complaint;
  tools.SetMessageConsumer([&](auto, auto, const auto&, const char* message) { complaint = message; });
  std::vector<uint32_t> words;
  if (!tools.Assemble(text, &words)) throw std::runtime_error(complaint);
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

}  // namespace cl2cm::test
