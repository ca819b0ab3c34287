#include "translator/cm/printing/helpers.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <ranges>
#include <vector>

namespace cl2cm::cm {
namespace {

constexpr llvm::StringRef kHeaderText =
#include "helpers_text.inc"
    ;

struct Helper {
  llvm::StringRef name;
  llvm::StringRef text;
};

// Each is a paragraph of the header that opens with "// NAME: ", and stands after those that it uses.
const std::vector<Helper>& helpers() {
  static const std::vector<Helper> kHelpers = [] {
    std::vector<Helper> all;
    for (const llvm::StringRef text : llvm::split(kHeaderText, "\n\n")) {
      const llvm::StringRef name = text.drop_front(3).take_while(llvm::isAlnum);
      if (text.starts_with(("// " + name + ": ").str())) all.push_back({name, text.rtrim()});
    }
    return all;
  }();
  return kHelpers;
}

}  // namespace

bool isHelper(std::string_view name) {
  return std::ranges::count(helpers(), llvm::StringRef(name), &Helper::name) != 0;
}

std::string helperDefinitions(std::set<std::string> names) {
  std::string text;
  for (const Helper& helper : helpers() | std::views::reverse) {
    if (!names.contains(helper.name.str())) continue;
    text.insert(0, "\n" + helper.text.str() + "\n");
    for (const Helper& other : helpers()) {
      const auto has = [&](const char* before, const char* after) {
        return helper.text.contains((before + other.name + after).str());
      };
      if (has(" ", "<") || has("(", "<") || has("(", "(") || has("(", ")")) names.insert(other.name.str());
    }
  }
  return text;
}

}  // namespace cl2cm::cm
