#pragma once

#include <vector>

#include "common/contract/specialization.h"
#include "runtime_shim/core/context.h"

namespace cl2cm::runtime {

class Sampler : public Object<Sampler, cl_sampler, ObjectKind::Sampler, CL_INVALID_SAMPLER> {
 public:
  explicit Sampler(Context& context) : context(&context) {}

  uint32_t bits() const {
    static_assert((CL_ADDRESS_MIRRORED_REPEAT - CL_ADDRESS_NONE) * 2 == kSamplerMirroredRepeat);
    return (normalized ? uint32_t{kSamplerNormalized} : 0) | (addressing - CL_ADDRESS_NONE) * 2 |
           (filter == CL_FILTER_LINEAR ? kSamplerLinear : kSamplerNearest);
  }

  const Ref<Context> context;
  cl_bool normalized = CL_TRUE;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
  cl_filter_mode filter = CL_FILTER_NEAREST;
  std::vector<cl_sampler_properties> properties;
};

}  // namespace cl2cm::runtime
