#include "translator/cm/target.h"

#include <stdexcept>

#include "common/contract/cm_contract.h"
#include "translator/cm/resolve_pointers.h"
#include "translator/cm/split_pixels.h"

namespace cl2cm::cm {
namespace {

// Only native_ functions: CM states no error bounds for these built-ins.
constexpr std::pair<std::string_view, std::string_view> kIntrinsics[] = {
    {"native_exp2.float", "cm_exp"}, {"native_log2.float", "cm_log"},    {"native_sin.float", "cm_sin"},
    {"native_cos.float", "cm_cos"},  {"native_rsqrt.float", "cm_rsqrt"}, {"native_recip.float", "cm_inv"},
};

void legalize(ir::Module& module, ir::Function& function) {
  resolvePointers(module, function);
  splitPixels(function);
}

}  // namespace

passes::Target target() {
  passes::Target target{.registerBytes = kRegisterBytes,
                        .registerCount = kRegisterCount,
                        .freeRegions = true,
                        .freeMasks = true,
                        .keepHelpers = true,
                        .maxGangsPerGroup = kCmMaxThreadsPerGroup,
                        .legalize = legalize};
  for (const auto& [intrinsic, builtin] : kIntrinsics) target.intrinsics.emplace_back(intrinsic);
  return target;
}

std::string_view builtinFor(std::string_view intrinsic) {
  for (const auto& [name, builtin] : kIntrinsics) {
    if (name == intrinsic) return builtin;
  }
  throw std::logic_error("call to the unknown function " + std::string(intrinsic));
}

}  // namespace cl2cm::cm
