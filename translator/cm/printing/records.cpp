#include "translator/cm/printing/records.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cctype>

namespace cl2cm::cm {
namespace {

using Kind = Expression::Kind;

constexpr const char* kSizeName = "kBytes";

bool isNumber(const Expression& expression) { return expression.kind == Kind::Number; }

// The names are unsigned, which changes no bit of a sum or a product.
void nameSize(Expression& sum, uint32_t size, const Expression& name) {
  if (sum.is(Kind::Binary, "+")) {
    for (Expression& term : sum.operands) nameSize(term, size, name);
  } else if (sum.is(Kind::Binary, "*") && isNumber(sum.operands[1]) && sum.operands[1].literal == size) {
    sum.operands[1] = name;
  }
}

}  // namespace

Records::Record& Records::recordOf(const ArgInfo& argument, Names& names) {
  llvm::StringRef type = llvm::StringRef(argument.typeName).rtrim("* ");
  type.consume_front("struct ");
  const auto known = std::ranges::find_if(records_, [&](const Record& record) {
    const auto offsetOf = [](const Member& member) { return member.field.offset; };
    return record.sourceName == type && record.size == argument.size &&
           std::ranges::equal(record.members, argument.fields, {}, offsetOf, &ElementField::offset);
  });
  if (known != records_.end()) return *known;
  Record record{type.str(), names.global(type), argument.size};
  Names members;
  members.local(record.name);
  members.local(kSizeName);
  for (const ElementField& field : argument.fields)
    record.members.push_back({field, members.local(field.name), field.name.find('[') == std::string::npos});
  return records_.emplace_back(std::move(record));
}

Expression Records::named(Expression offset, const FieldAccess& access, Names& names) {
  const auto& [argument, field, inRecord] = access;
  // The fields of a union, or of a structure from SPIR-V, have no names.
  if (field->name.empty() || std::isdigit(static_cast<unsigned char>(field->name[0])) != 0) return offset;
  const bool endsInNumber = offset.is(Kind::Binary, "+") && isNumber(offset.operands[1]);
  const auto number = static_cast<int64_t>((endsInNumber ? offset.operands[1] : offset).literal.value_or(0));
  if (number % argument->size != inRecord) return offset;

  Record& record = recordOf(*argument, names);
  Member& member = record.members[field - argument->fields.data()];
  member.isListed = true;
  Expression sum = word(record.name + "::" + member.name, CType::UInt);
  if (!offset.literal) {
    Expression start = std::move(endsInNumber ? offset.operands[0] : offset);
    nameSize(start, record.size, word(record.name + "::" + kSizeName, CType::UInt));
    sum = binary(std::move(start), "+", std::move(sum));
  }
  return number == field->offset ? sum : binary(std::move(sum), "+", cm::number(number - field->offset));
}

void Records::write(Writer& writer) const {
  for (const Record& record : records_) {
    writer.verbatim("\n");
    writer.comment("Where the fields of the source's " + record.sourceName + " lie, in bytes.");
    writer.verbatim(fmt::format("struct {} {{\n", record.name));
    for (const auto& [field, name, isListed] : record.members) {
      if (!isListed) continue;
      const std::string count = field.count > 1 ? fmt::format("[{}]", field.count) : "";
      writer.verbatim(
          fmt::format("  static constexpr uint {} = {};  // {}{}\n", name, field.offset, field.type, count));
    }
    writer.verbatim(fmt::format("  static constexpr uint {} = {};\n}};\n", kSizeName, record.size));
  }
}

}  // namespace cl2cm::cm
