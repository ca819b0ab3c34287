#include "translator/cm/helpers.h"

#include <algorithm>
#include <stdexcept>

#include "translator/cm/helper_library.h"

namespace cl2cm::cm {
namespace {

bool calls(std::string_view body, std::string_view name) {
  for (size_t at = body.find(name); at != body.npos; at = body.find(name, at + 1)) {
    const char before = body[at - 1];
    const char after = body[at + name.size()];
    if ((before == ' ' || before == '(') && (after == '<' || after == '(')) return true;
  }
  return false;
}

}  // namespace

bool isHelper(std::string_view name) {
  return std::ranges::find(helperLibrary(), name, &Helper::name) != helperLibrary().end();
}

std::string_view Helpers::use(std::string_view name) {
  const auto library = helperLibrary();
  const auto helper = std::ranges::find(library, name, &Helper::name);
  if (helper == library.end()) throw std::logic_error("no CM helper is named " + std::string(name));
  if (!used_.insert(helper - library.begin()).second) return helper->name;
  for (const Helper& other : library) {
    if (calls(helper->body, other.name)) use(other.name);
  }
  return helper->name;
}

std::string Helpers::declarations() const {
  std::string text;
  for (const size_t index : used_) text += std::string(helperLibrary()[index].signature) + ";\n";
  return text;
}

std::string Helpers::definitions() const {
  std::string text;
  for (const size_t index : used_) {
    const Helper& helper = helperLibrary()[index];
    text += "\n// " + std::string(helper.comment) + "\n" + std::string(helper.signature) + " {";
    text += std::string(helper.body) + "}\n";
  }
  return text;
}

}  // namespace cl2cm::cm
