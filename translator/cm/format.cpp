#include "translator/cm/format.h"

#include <clang/Format/Format.h>

namespace cl2cm::cm {
namespace {

constexpr size_t kLongestFormattedText = size_t{256} * 1024;

}  // namespace

std::string format(const std::string& code) {
  if (code.size() > kLongestFormattedText) return code;
  clang::format::FormatStyle style = clang::format::getGoogleStyle(clang::format::FormatStyle::LK_Cpp);
  style.ColumnLimit = 120;
  style.DerivePointerAlignment = false;
  // A reflowed source comment could come to look like a contract line.
  style.ReflowComments = clang::format::FormatStyle::RCS_Never;
  style.BreakTemplateDeclarations = clang::format::FormatStyle::BTDS_MultiLine;
  style.AllowShortFunctionsOnASingleLine = clang::format::FormatStyle::SFS_None;
  const auto changes = clang::format::reformat(style, code, {clang::tooling::Range(0, code.size())});
  auto formatted = clang::tooling::applyAllReplacements(code, changes);
  if (formatted) return std::move(*formatted);
  llvm::consumeError(formatted.takeError());
  return code;
}

}  // namespace cl2cm::cm
