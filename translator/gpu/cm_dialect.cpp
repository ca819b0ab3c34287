#include "translator/gpu/cm_dialect.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cl2cm::toolchain {
namespace {

std::string stringLiteral(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c == '\n' || c == '\r' ? ' ' : c;
  }
  return result + "\"";
}

std::string parameterCheck(const CmContract& contract) {
  std::vector<std::string> codes;
  std::vector<std::string> expected;
  for (const CmParam& param : contract.params) {
    const bool isSampler = param.kind == CmParamKind::Sampler;
    codes.push_back(param.isSurface() ? "cm_detail::kSurfaceParameter"
                    : isSampler       ? "cm_detail::kSamplerParameter"
                                      : std::to_string(param.size));
    expected.push_back((param.isSurface() ? "SurfaceIndex "
                        : isSampler       ? "SamplerIndex "
                                          : fmt::format("{}-byte ", param.size)) +
                       param.name);
  }
  return fmt::format(
      "static_assert(__is_same(decltype(cm_detail::parametersOf(::{0})), cm_detail::Parameters<{1}>*),\n"
      "\"the parameters of {0} do not fit its contract, which has ({2})\");\n",
      contract.kernel, fmt::join(codes, ", "), fmt::join(expected, ", "));
}

}  // namespace

std::string checkedText(const CmSource& source) {
  std::string text = "#line 1 " + stringLiteral(source.name) + "\n" + source.text + "\n\n#line 1 \"contract\"\n";
  for (const CmContract& contract : source.contracts) text += parameterCheck(contract);
  return text;
}

std::vector<std::string> dialectOptions(const CmSource& source, const GpuTarget& target) {
  std::vector<std::string> options{"-std=c++20",        "-w",
                                   "-ffp-contract=on",  "-isystem",
                                   cmHeaderDirectory(), fmt::format("-DCM_GENX={}", target.generation)};
  if (source.contracts[0].version == 1) options.insert(options.end(), {"-fwrapv", "-DCM_DETAIL_VERSION_1"});
  return options;
}

}  // namespace cl2cm::toolchain
