#include "translator/cm/printing/cm_file.h"

#include "translator/cm/printing/helpers.h"

namespace cl2cm::cm {
namespace {

void findHelpers(const Expressions& expressions, std::set<std::string>& found) {
  for (const Expression& expression : expressions) {
    const std::string name = expression.spelling.substr(0, expression.spelling.find('<'));
    const bool isName = expression.kind == Expression::Kind::Call || expression.kind == Expression::Kind::Word;
    if (isName && isHelper(name)) found.insert(name);
    findHelpers(expression.operands, found);
  }
}

void findHelpers(const Statements& statements, std::set<std::string>& found) {
  for (const Statement& statement : statements) {
    findHelpers(statement.head, found);
    findHelpers(statement.body, found);
    findHelpers(statement.otherwise, found);
  }
}

}  // namespace

std::string CmFile::addNumber(const std::string& wantedName, Expression value) {
  for (const Number& known : numbers_) {
    if (known.wantedName == wantedName && known.value == value) return known.name;
  }
  numbers_.push_back({wantedName, names.number(wantedName), std::move(value)});
  return numbers_.back().name;
}

std::string CmFile::addArray(const std::string& wantedName, CType type, Expressions elements) {
  for (const Array& array : arrays_) {
    if (array.type == type && array.elements == elements) return array.name;
  }
  arrays_.push_back({names.global(wantedName), type, std::move(elements)});
  return arrays_.back().name;
}

std::string CmFile::addFunction(const std::string& wantedName, Definition function) {
  for (const Entry& entry : entries_) {
    function.name = entry.function.name;
    if (entry.wantedName == wantedName && entry.function == function) return function.name;
  }
  function.name = names.function(wantedName);
  entries_.push_back({wantedName, std::move(function)});
  return entries_.back().function.name;
}

void CmFile::addKernel(Definition kernel, std::optional<Definition> edge) {
  if (edge)
    entries_.push_back(
        {"", {.specifiers = edge->specifiers, .name = edge->name, .parameters = edge->parameters}, true});
  entries_.push_back({"", std::move(kernel)});
  if (edge) entries_.push_back({"", std::move(*edge)});
}

bool CmFile::splitsRange(const LoweredKernel& kernel) const {
  return options.splitsRanges || kernel.scratchBytesPerThread != 0 || kernel.simd.specialization.large;
}

void CmFile::write(Writer& writer) const {
  std::set<std::string> helpers;
  for (const Entry& entry : entries_) findHelpers(entry.function.body, helpers);
  writer.verbatim("#include <cm/cm.h>\n");
  if (!helpers.empty())
    writer.verbatim(options.standalone ? helperDefinitions(helpers) : fmt::format("#include \"{}\"\n", kHelperHeader));
  if (!numbers_.empty())
    writer.verbatim("\n// From the source. Sizes, and what was computed from these, do not follow a change.\n");
  for (const auto& [wanted, name, value] : numbers_) {
    const std::string text = value.isNegated() ? "(-" + value.operands[0].spelling + ")" : value.spelling;
    writer.verbatim(looksLikeMacro(name) ? fmt::format("#define {} {}\n", name, text)
                                         : fmt::format("const {} {} = {};\n", spell(value.type), name, text));
  }
  records.write(writer);
  if (!arrays_.empty()) writer.verbatim("\n");
  for (const Array& array : arrays_)
    writer.array(fmt::format("const {} {}[{}]", spell(array.type), array.name, array.elements.size()), array.elements);
  for (const Entry& entry : entries_) {
    writer.verbatim("\n");
    entry.isPrototype ? writer.prototype(entry.function) : writer.define(entry.function);
  }
}

}  // namespace cl2cm::cm
