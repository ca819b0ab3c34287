#include "common/gpu_binary/cisa_container.h"

#include <algorithm>

#include "common/system/tool.h"

namespace cl2cm {
namespace {

using support::ToolchainError;

constexpr uint32_t kOldestVersion = 304;  // earlier ones have narrower counts
constexpr uint32_t kWideNameVersion = 307;
constexpr uint32_t kImplicitKinds = 0xf8;

class Reader {
 public:
  Reader(std::string_view bytes, size_t offset) : rest_(bytes) { take(offset); }

  std::string_view take(size_t count) {
    if (count > rest_.size()) throw ToolchainError("the CISA container is cut short");
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  uint32_t number(size_t size) {
    const std::string_view bytes = take(size);
    uint32_t value = 0;
    for (size_t i = std::min<size_t>(size, 4); i-- > 0;) value = value << 8 | static_cast<uint8_t>(bytes[i]);
    return value;
  }

  std::string_view string() {
    const std::string_view text = take(rest_.find('\0'));
    take(1);
    return text;
  }

 private:
  std::string_view rest_;
};

void readBody(std::string_view container, uint32_t bodyOffset, uint32_t inputOffset, CisaKernel& kernel) {
  Reader body(container, bodyOffset);
  std::vector<std::string_view> strings;
  for (uint32_t count = body.number(4); count != 0; --count) strings.push_back(body.string());

  Reader reader(container, inputOffset);
  for (uint32_t count = reader.number(4); count != 0; --count) {
    const uint32_t kind = reader.number(1);
    reader.take(4);
    const uint32_t offset = reader.number(2);
    const uint32_t size = reader.number(2);
    kernel.inputBytes += size;
    ((kind & kImplicitKinds) == 0 ? kernel.inputs : kernel.implicitInputs)
        .push_back({static_cast<CisaInput::Kind>(kind), size, offset});
  }
  reader.take(8);
  for (uint32_t count = reader.number(2); count != 0; --count) {
    const uint32_t name = reader.number(4);
    const uint32_t value = reader.number(reader.number(1));
    // The driver reads one byte, as kilobytes.
    if (name < strings.size() && strings[name] == "SLMSize") kernel.slmBytes = (value & 0xff) * 1024;
    if (name < strings.size() && strings[name] == "NoBarrier") kernel.hasBarrier = false;
  }
}

}  // namespace

std::vector<CisaKernel> readCisa(std::string_view container) {
  if (!container.starts_with("CISA")) {
    throw ToolchainError(
        "the compiler made no CISA container, which CmDevice needs; it is too new for that format, so "
        "use the ocloc of Debian 12, or an older cmc");
  }
  Reader reader(container, 4);
  const uint32_t major = reader.number(1);
  const uint32_t version = 100 * major + reader.number(1);
  if (version < kOldestVersion)
    throw ToolchainError("the CISA container is older than version 3.4; use a newer compiler");
  std::vector<CisaKernel> kernels;
  for (uint32_t count = reader.number(2); count != 0; --count) {
    CisaKernel& kernel = kernels.emplace_back();
    kernel.name = reader.take(reader.number(version >= kWideNameVersion ? 2 : 1));
    const uint32_t bodyOffset = reader.number(4);
    reader.take(4);
    readBody(container, bodyOffset, reader.number(4), kernel);
    for (int table = 0; table < 2; ++table) reader.take(size_t{4} * reader.number(2));
    for (uint32_t binaries = reader.number(1); binaries != 0; --binaries) {
      const uint32_t platform = reader.number(1);
      const uint32_t offset = reader.number(4);
      kernel.machineCode[platform] = Reader(container, offset).take(reader.number(4));
    }
  }
  return kernels;
}

void checkAgainstContract(const std::vector<CisaKernel>& kernels, const CmContract& contract) {
  auto refuse = [&](const std::string& why) {
    throw ToolchainError("the binary of kernel " + contract.kernel + " does not fit its contract: " + why);
  };
  const auto kernel = std::ranges::find(kernels, contract.kernel, &CisaKernel::name);
  if (kernel == kernels.end()) refuse("it has no kernel of that name");
  if (kernel->inputs.size() != contract.params.size()) {
    refuse("it takes " + std::to_string(kernel->inputs.size()) + " parameters, not " +
           std::to_string(contract.params.size()));
  }
  for (size_t i = 0; i < contract.params.size(); ++i) {
    const CmParam& param = contract.params[i];
    const CisaInput& input = kernel->inputs[i];
    const CisaInput::Kind kind = param.isSurface()                    ? CisaInput::Surface
                                 : param.kind == CmParamKind::Sampler ? CisaInput::Sampler
                                                                      : CisaInput::Value;
    if (input.kind != kind || input.size != (param.isSurface() ? 4 : param.size)) {
      refuse("parameter " + param.name + " has another kind or size");
    }
  }
  if (kernel->inputBytes > kCmMaxParameterBytes) refuse("its parameters take more than CmDevice's 2016 bytes");
  if (kernel->slmBytes < contract.slmBytes) refuse("it has only " + std::to_string(kernel->slmBytes) + " bytes of SLM");
}

}  // namespace cl2cm
