#include "tests/generator/printer.h"

#include <cstring>
#include <map>
#include <set>

#include "tests/generator/operations.h"

namespace cl2cm::generator {
namespace {

using Form = Operation::Form;
using std::to_string;

std::string substitute(std::string_view pattern, const std::map<char, std::string>& values) {
  std::string text;
  for (char letter : pattern) {
    const auto found = values.find(letter);
    text += found == values.end() ? std::string(1, letter) : found->second;
  }
  return text;
}

std::string constant(Type type, int64_t number) {
  std::string text = to_string(number);
  if (type.isFloat()) {
    text = to_string(asFloat(number)) + "f";
  } else if (type.bytes >= 4 && type.isSigned() && number == type.lowest()) {
    text = type.bytes == 4 ? "INT_MIN" : "LONG_MIN";
  } else if (type.bytes >= 4) {
    text = (type.isSigned() ? text : to_string(static_cast<uint64_t>(type.wrap(number))) + "u") +
           (type.bytes == 8 ? "L" : "");
  } else {
    text = "(" + type.withLanes(1).name() + ")" + text;
  }
  return type.lanes > 1 ? "((" + type.name() + ")(" + text + "))" : text;
}

class Printer {
 public:
  explicit Printer(const Program& program) : program_(program) {}

  std::string run() {
    std::string functions = function(0);
    // A helper calls only later ones.
    for (size_t i = 1; i < program_.functions.size(); ++i) {
      if (usedFunctions_.contains(i)) functions = function(i) + "\n" + functions;
    }
    const char* extension = program_.isVersion2 ? "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" : "";
    return launchComment() + extension + "#pragma OPENCL FP_CONTRACT OFF\n" + kRecordType + "\n" +
           declarations(Space::Constant, 0, "") + "\n" + functions;
  }

 private:
  std::string launchComment() const {
    const auto pair = [](const std::array<size_t, 2>& size) { return to_string(size[0]) + "," + to_string(size[1]); };
    std::string text = "// global " + pair(program_.globalSize) + " local " + pair(program_.localSize) + " offset " +
                       pair(program_.globalOffset) + "\n//";
    for (const Region& region : program_.regions) {
      if (region.space == Space::Global) text += " " + to_string(region.initial.size()) + " bytes,";
      if (region.space != Space::Argument) continue;
      int32_t value;
      std::memcpy(&value, region.initial.data(), sizeof value);
      text += " " + region.declaration + " = " + to_string(value) + ",";
    }
    text.back() = '\n';
    return text;
  }

  std::string declarations(Space space, int owner, const std::string& indent) const {
    std::string text;
    for (int index : usedRegions_) {
      const Region& region = program_.regions[index];
      if (region.space == space && region.function == owner) text += indent + region.declaration + ";\n";
    }
    return text;
  }

  std::string function(int index) {
    const Function& function = program_.functions[index];
    const std::string body = block(function.body, "  ");
    std::string parameters;
    for (int region : function.parameters) {
      parameters += program_.regions[region].declaration + ", ";
      usedRegions_.erase(region);
    }
    if (index > 0) {
      return function.result.name() + " helper" + to_string(index) + "(" + parameters +
             program_.regions[0].declaration + ") {\n" + declarations(Space::Private, index, "  ") + body +
             "  return 0;\n}\n";
    }
    parameters.resize(parameters.size() - 2);
    return std::string("__kernel void ") + kKernelName + "(" + parameters + ") {\n" +
           declarations(Space::Local, 0, "  ") + declarations(Space::Private, 0, "  ") + body + "}\n";
  }

  const View& use(int view) {
    usedRegions_.insert(program_.views[view].region);
    return program_.views[view];
  }

  std::string index(const Expr& access) {
    const View& view = program_.views[access.target];
    if (!view.count) return {};
    const Expr& value = access.operands[0];
    if (!access.guarded) return expr(value);
    return "clamp(" + expr(value) + ", " + constant(value.type, 0) + ", " +
           constant(value.type, std::min<Wide>(view.count - 1, value.type.highest())) + ")";
  }

  bool isAddressable(const Expr& node) const {
    if (node.kind != Expr::Kind::Load) return false;
    const View& view = program_.views[node.target];
    return view.hasAddress() && program_.regions[view.region].space != Space::Constant;
  }

  // From version 2.0 on the pointer is generic, and before that private.
  std::string address(const Expr& place) { return "(" + place.type.name() + "*)&" + expr(place); }

  std::string list(const std::vector<Expr>& exprs) {
    std::string text;
    for (const Expr& item : exprs) text += (text.empty() ? "" : ", ") + expr(item);
    return text;
  }

  std::string operation(const Expr& node) {
    const Operation& operation = operations()[node.target];
    const Type type = node.operands[0].type;
    const std::string lanes = type.lanes > 1 ? to_string(type.lanes) : "";
    std::map<char, std::string> values{
        {'T', type.name()}, {'H', "half" + lanes}, {'D', "double" + lanes}, {'W', "long" + lanes}};
    for (unsigned i = 0; i < operation.arity; ++i) values['A' + i] = expr(node.operands[i]);
    if (!node.guarded) return substitute(operation.spelling, values);
    if (operation.name == "clamp") return substitute("min(max(A, B), C)", values);
    if (operation.form == Form::Division) {
      values['Z'] = constant(type, 0);
      values['O'] = constant(type, 1);
      values['N'] = constant(type, -1);
      values['L'] = constant(type, type.lowest());
      values['B'] = substitute(type.isSigned() ? "(B == Z || (B == N && A == L) ? O : B)" : "(B == Z ? O : B)", values);
      return substitute(operation.spelling, values);
    }
    const std::string asUnsigned = "as_" + type.withKind(Type::Kind::Unsigned).name();
    for (unsigned i = 0; i < operation.arity; ++i) values['A' + i] = asUnsigned + "(" + values['A' + i] + ")";
    return "as_" + type.name() + substitute(operation.spelling, values);
  }

  std::string expr(const Expr& node) {
    static constexpr const char* kIds[] = {"global_id",  "local_id",   "group_id",     "global_size",
                                           "local_size", "num_groups", "global_offset"};
    const auto operand = [&](int i) { return expr(node.operands[i]); };
    switch (node.kind) {
      case Expr::Kind::Constant: return constant(node.type, node.number);
      case Expr::Kind::Id: return std::string("get_") + kIds[node.target] + "(" + to_string(node.number) + ")";
      case Expr::Kind::Load: return substitute(use(node.target).load, {{'@', index(node)}});
      case Expr::Kind::PickedLoad:
        return "(" + operand(1) + " ? &" + substitute(use(node.target).load, {{'@', "0"}}) + " : &" +
               substitute(use(node.number).load, {{'@', "0"}}) + ")[" + index(node) + "]";
      case Expr::Kind::Operation: return operation(node);
      case Expr::Kind::Convert:
        if (node.type.lanes == 1 && !node.number) return "(" + node.type.name() + ")" + operand(0);
        return "convert_" + node.type.name() + (node.number ? "_sat(" : "(") + operand(0) + ")";
      case Expr::Kind::Build: return "((" + node.type.name() + ")(" + list(node.operands) + "))";
      case Expr::Kind::Component: return operand(0) + "." + "xyzw"[node.number];
      case Expr::Kind::Conditional:
        if (node.number != 0 && isAddressable(node.operands[1]) && isAddressable(node.operands[2]))
          return "(*(" + operand(0) + " ? " + address(node.operands[1]) + " : " + address(node.operands[2]) + "))";
        // The arms of a narrow scalar are promoted.
        return (node.type.bytes < 4 && node.type.lanes == 1 ? "(" + node.type.name() + ")(" : "(") + operand(0) +
               " ? " + operand(1) + " : " + operand(2) + ")";
      case Expr::Kind::And: return "(" + operand(0) + " && " + operand(1) + ")";
      case Expr::Kind::Or: return "(" + operand(0) + " || " + operand(1) + ")";
      case Expr::Kind::Call:
        usedFunctions_.insert(node.target);
        return "helper" + to_string(node.target) + "(" + list(node.operands) + ", in0)";
    }
    return {};
  }

  std::string store(const Stmt& node) {
    const Expr& place = node.exprs[0];
    const View& view = use(place.target);
    return substitute(view.store.empty() ? view.load + " = $" : view.store,
                      {{'@', index(place)}, {'$', expr(node.exprs[1])}});
  }

  std::string block(const Block& nodes, const std::string& indent) {
    std::string text;
    for (const Stmt& node : nodes) text += indent + stmt(node, indent) + "\n";
    return text;
  }

  std::string stmt(const Stmt& node, const std::string& indent) {
    const auto value = [&](int i) { return expr(node.exprs[i]); };
    const auto braced = [&](int i) { return "{\n" + block(node.blocks[i], indent + "  ") + indent + "}"; };
    const std::string label = "label" + to_string(node.number);
    const std::string nextLine = "\n" + indent;
    switch (node.kind) {
      case Stmt::Kind::Store: return store(node) + ";";
      case Stmt::Kind::PickedStore:
        return "*(" + value(3) + " ? " + address(node.exprs[0]) + " : " + address(node.exprs[1]) + ") = " + value(2) +
               ";";
      case Stmt::Kind::Copy: return value(0) + " = " + value(1) + ";";
      case Stmt::Kind::Collective:
        return value(0) + " = " + substitute(collectives()[node.number].spelling, {{'A', value(1)}}) + ";";
      case Stmt::Kind::Atomic:
        return std::string(operations()[node.number].atomic) + "(&" + value(0) + ", " + value(1) + ");";
      case Stmt::Kind::If:
        return "if (" + value(0) + ") " + braced(0) + (node.blocks[1].empty() ? "" : " else " + braced(1));
      case Stmt::Kind::For:
        return "for (; " + value(0) + "; " + (node.blocks[1].empty() ? "" : store(node.blocks[1][0])) + ") " +
               braced(0);
      case Stmt::Kind::While: return "while (" + value(0) + ") " + braced(0);
      case Stmt::Kind::DoWhile: return "do " + braced(0) + " while (" + value(0) + ");";
      case Stmt::Kind::GotoLoop:
        return "if (" + value(1) + ") goto " + label + "b;" + nextLine + label + "a: " + braced(0) + nextLine + label +
               "b: " + braced(1) + nextLine + "if (" + value(0) + ") goto " + label + "a;";
      case Stmt::Kind::Switch: {
        std::string text = "switch (" + value(0) + ") {";
        for (size_t i = 0; i < node.blocks.size(); ++i) {
          text += nextLine + (i + 1 < node.blocks.size() ? "case " + to_string(i) : "default") + ": " + braced(i);
        }
        return text + nextLine + "}";
      }
      case Stmt::Kind::Labelled: return braced(0) + nextLine + label + ":;";
      case Stmt::Kind::Goto: return "goto " + label + ";";
      case Stmt::Kind::Break: return "break;";
      case Stmt::Kind::Continue: return "continue;";
      case Stmt::Kind::Return: return node.exprs.empty() ? "return;" : "return " + value(0) + ";";
      case Stmt::Kind::Barrier: return "barrier(CLK_LOCAL_MEM_FENCE);";
    }
    return {};
  }

  const Program& program_;
  std::set<int> usedRegions_;
  std::set<size_t> usedFunctions_;
};

}  // namespace

std::string print(const Program& program) { return Printer(program).run(); }

}  // namespace cl2cm::generator
