#include "translator/passes/sampled_reads.h"

#include "common/contract/image_formats.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

// For red, green, blue and alpha: the byte of the pixel that holds it, or else z for zero and u for one.
std::string_view sourcesOfColour(uint32_t order) {
  switch (order) {
    case kOrderR: return "0zzu";
    case kOrderA: return "zzz0";
    case kOrderLuminance: return "000u";
    case kOrderIntensity: return "0000";
    case kOrderRGBA: return "0123";
    case kOrderBGRA: return "2103";
    case kOrderARGB: return "1230";
    default: return "";
  }
}

}  // namespace

// OpenCL leaves the precision of a linear filter open. The sampler's weights are as fine as channels of eight bits, so
// wider ones keep the library's. A nearest read is exact only there, and costs less as a block.
std::optional<Values> readBySampler(const PassContext& context, Simplifier& b, std::string_view callee,
                                    const Values& arguments) {
  if (!context.device.hasSampler || callee != "read_imagef.image2d.sampler.float2") return std::nullopt;
  Value* image = arguments[0];
  if (!image->isConstant() || image->bits[0] >= context.specialization.args.size() || !arguments[1]->isConstant())
    return std::nullopt;
  const auto argument = static_cast<uint32_t>(image->bits[0]);
  const auto sampler = static_cast<uint32_t>(arguments[1]->bits[0]);
  const uint32_t addressing = sampler & ~(kSamplerNormalized | kSamplerLinear);
  const bool isNormalized = (sampler & kSamplerNormalized) != 0;
  const bool wraps = addressing == kSamplerRepeat || addressing == kSamplerMirroredRepeat;
  const std::string_view sources = sourcesOfColour(context.specialization.args[argument].channelOrder);
  if ((sampler & kSamplerLinear) == 0 || (addressing != kSamplerClampToEdge && !(wraps && isNormalized)) ||
      sources.empty() || context.specialization.args[argument].channelType != kUnormInt8)
    return std::nullopt;

  const auto real = [&](double number) { return b.function().constant(Scalar::F32, fromDouble(number, Scalar::F32)); };
  const auto position = [&](Value* coordinate, ImageField extent) {
    if (isNormalized) return coordinate;
    Value* size = b.convert(Op::SToF, b.emit(Op::ImageInfo, Scalar::I32, {image}, ImageAttrs{extent}), Scalar::F32);
    return b.binary(Op::FMul, coordinate, b.binary(Op::FDiv, real(1), size));
  };
  const Values at{position(arguments[2], ImageField::Width), position(arguments[3], ImageField::Height)};
  const uint32_t pixelBytes = sources.find('3') != std::string_view::npos ? 4 : 1;
  Values colour;
  for (const char source : sources) {
    const SampleAttrs channel{argument, pixelBytes, addressing, static_cast<uint32_t>(source - '0')};
    colour.push_back(source > '3' ? real(source == 'u' ? 1 : 0) : b.emit(Op::Sample, Scalar::F32, at, channel));
  }
  return colour;
}

}  // namespace cl2cm::passes
