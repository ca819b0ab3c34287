// Accesses to registers, SLM and surfaces.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "translator/cm/function_printer.h"

namespace cl2cm::cm {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Value;

namespace {

std::string_view nameOf(ir::AtomicOp op) {
  constexpr std::string_view kNames[] = {"ADD", "SUB", "XCHG", "CMPXCHG", "MINSINT", "MAXSINT",
                                         "MIN", "MAX", "AND",  "OR",      "XOR"};
  return kNames[static_cast<size_t>(op)];
}

bool takesRow(const Instruction& access) { return access.op == Op::LoadRow || access.op == Op::StoreRow; }

// The region of an array that a block access reaches.
std::string blockIn(const std::string& array, const Instruction& access, const std::string& index) {
  return takesRow(access) ? fmt::format("{}.row({})", array, index)
                          : fmt::format("{}.select<{}, 1>({})", array, access.dataType().count(), index);
}

bool fitsOneMessage(unsigned lanes) { return lanes == 8 || lanes == 16 || lanes == 32; }

}  // namespace

std::string FunctionPrinter::argument(const Value* value, CType type) {
  const Expression source = expression(value);
  // A scalar mask may become a vector of one element: see cast().
  return source.type == CType::Bool && type != CType::Bool ? cast(source, type, {}).text : converted(source, type);
}

std::string FunctionPrinter::mask(const Instruction& access) {
  return access.isMasked() ? argument(access.operands[ir::kMaskOperand], CType::UShort) : "1";
}

CType FunctionPrinter::storedType(const Expression& value, ir::Type type) const {
  const bool fits = bitsOf(value.type) == ir::bitsOf(type.scalar);
  return elementOf(type, fits ? !isUnsigned(value.type) : type.scalar != Scalar::I8);
}

void FunctionPrinter::declareArray(const Instruction& variable) {
  const ir::Placement place = kernel_.placeOf(variable.result());
  if (place.kind != ir::Placement::Kind::Registers) return;
  const std::string& wanted = variable.result()->name;
  const Declared& array = arrays_[&variable] = {names_.local(wanted.empty() ? "array" : wanted),
                                                cTypeOf(place.element, place.element != Scalar::I8)};
  const unsigned count = place.size / ir::bytesOf(place.element);
  line(place.rowElements == 0 ? fmt::format("vector<{}, {}> {};", spell(array.type), count, array.name)
                              : fmt::format("matrix<{}, {}, {}> {};", spell(array.type), count / place.rowElements,
                                            place.rowElements, array.name));
}

const FunctionPrinter::Declared& FunctionPrinter::arrayOf(const Value* object) {
  if (object->isOp(Op::Variable)) return arrays_.at(object->def);
  const ir::GlobalVariable& global = kernel_.simd.module.globalAt(object);
  const auto [table, isNew] = constantTables_.try_emplace(global.name);
  if (!isNew) return table->second;

  const ir::Placement place = kernel_.placeOf(object);
  const unsigned size = ir::bytesOf(place.element);
  std::vector<uint64_t> bits(place.size / size);
  for (size_t i = 0; i < global.bytes.size(); ++i) bits[i / size] |= uint64_t{global.bytes[i]} << (i % size * 8);
  Scalar scalar = place.element;
  const auto isFinite = [&](uint64_t each) { return std::isfinite(ir::toDouble(each, scalar)); };
  if (ir::isFloat(scalar) && !std::ranges::all_of(bits, isFinite)) scalar = ir::integerOfBytes(size);
  const CType type = cTypeOf(scalar, scalar != Scalar::I8);
  const std::string wanted = global.sourceName.empty() ? "table" : global.sourceName;
  const std::string array = constantArray(scalar, type, bits, wanted);
  table->second = {names_.local(wanted), type};
  prologue_ += takeComments(object->def->location);
  prologue_ += fmt::format("  vector<{}, {}> {}({});\n", spell(type), bits.size(), table->second.name, array);
  return table->second;
}

// The registers of an access, as elements of its type.
std::pair<std::string, CType> FunctionPrinter::arrayView(const Instruction& access) {
  const Declared& array = arrayOf(access.operands[ir::kBaseOperand]);
  const Scalar scalar = access.dataType().scalar;
  const CType type = cTypeOf(scalar, scalar != Scalar::I8);
  const bool fits = kernel_.placeOf(access.operands[ir::kBaseOperand]).rowElements == 0 || takesRow(access);
  return {type == array.type && fits ? array.name : fmt::format("{}.format<{}>()", array.name, spell(type)), type};
}

Expression FunctionPrinter::registerLoad(const Instruction& access) {
  const auto [array, type] = arrayView(access);
  const unsigned count = access.dataType().count();
  const Expression index = expression(access.operands[ir::kOffsetOperand]);
  if (access.op != Op::Load) return {.text = blockIn(array, access, index.text), .type = type};
  if (index.isScalar) return {.text = fmt::format("{}[{}]", array, index.text), .type = type, .isScalar = true};
  return {.text = fmt::format("{}.iselect(vector<ushort, {}>({}))", array, count, index.text), .type = type};
}

void FunctionPrinter::printRegisterStore(const Instruction& access) {
  const auto [array, type] = arrayView(access);
  const ir::Type data = access.dataType();
  const std::string index = argument(access.operands[ir::kOffsetOperand], CType::Int);
  const std::string value = argument(access.operands[ir::kValueOperand], type);
  if (access.op == Op::Store && !data.isScalar()) {
    const unsigned size = kernel_.placeOf(access.operands[ir::kBaseOperand]).size / ir::bytesOf(data.scalar);
    return line(fmt::format("{}<{}, {}, {}>({}, {}, {}, {});", context_.file.helpers.use("assignIndexed"), spell(type),
                            size, data.count(), mask(access), array, index, value));
  }
  const std::string target = data.isScalar() ? fmt::format("{}[{}]", array, index) : blockIn(array, access, index);
  if (!access.isMasked()) return line(fmt::format("{} = {};", target, value));
  const Expression active = expression(access.operands[ir::kMaskOperand]);
  line(active.isScalar ? fmt::format("if ({}) {} = {};", active.text, target, value)
                       : fmt::format("{}.merge({}, {});", target, value, active.text));
}

void FunctionPrinter::printBlockAccess(const Instruction& access) {
  const ir::Type data = access.dataType();
  const bool isTile = access.op == Op::ReadTile || access.op == Op::WriteTile;
  const ir::OwordForm form = isTile ? ir::OwordForm::Aligned : access.as<ir::OwordAttrs>().form;
  Interface& interface = context_.interface;
  const std::string& surface =
      use(isTile ? interface.view(access.as<ir::ViewAttrs>()) : interface.surface(access.operands[0]));
  std::string position = argument(access.operands[ir::kOffsetOperand], CType::Int);
  if (data.rows > 1) position += ", " + argument(access.operands.back(), CType::Int);
  const auto helper = [&](std::string_view verb, CType type) {
    const std::string name = fmt::format("{}{}{}", verb,
                                         form == ir::OwordForm::Unaligned ? "Unaligned"
                                         : form == ir::OwordForm::Partial ? "Partial"
                                                                          : "",
                                         isTile          ? "Tile"
                                         : data.rows > 1 ? "Block"
                                                         : "Row");
    const std::string rows = data.rows > 1 ? fmt::format("{}, ", data.rows) : "";
    return fmt::format("{}<{}, {}{}>", context_.file.helpers.use(name), spell(type), rows, data.cols);
  };

  if (access.isStore()) {
    const Value* value = access.operands[ir::kValueOperand];
    const Expression source = expression(value);
    const CType type = storedType(source, data);
    if (!isOneMessage(access)) {
      const std::string active = form == ir::OwordForm::Partial ? mask(access) + ", " : "";
      return line(
          fmt::format("{}({}{}, {}, {});", helper("write", type), active, surface, position, converted(source, type)));
    }
    const bool isReady = variables_.variableOf(value) != nullptr && source.type == type;
    const std::string block = isReady ? source.text : fmt::format("{}({})", spell(type, data), converted(source, type));
    return line(fmt::format("write({}, {}, {});", surface, position, block));
  }
  const CType type = typeFor(access.result());
  if (!isOneMessage(access)) {
    return assign(access.result(),
                  {.text = fmt::format("{}({}, {})", helper("read", type), surface, position), .type = type});
  }
  const std::string& target = declare(access.result()).name;
  line(fmt::format("read({}, {}, {});", form == ir::OwordForm::DwordAligned ? "DWALIGNED(" + surface + ")" : surface,
                   position, target));
}

// Fields and planes, which have a row for each channel.
void FunctionPrinter::printChannelAccess(const Instruction& access) {
  const ir::Type data = access.dataType();
  const bool isStore = access.results.empty();
  const Expression source = isStore ? expression(access.operands[ir::kValueOperand]) : Expression{};
  const CType type = isStore ? storedType(source, data) : typeFor(access.result());
  const auto helper = [&](std::string_view name) {
    return fmt::format("{}<{}, {}", context_.file.helpers.use(name), spell(type), data.rows);
  };
  std::string call;
  if (access.op == Op::ReadChannels || access.op == Op::WriteChannels) {
    call = fmt::format("{}, {}>({}", helper(isStore ? "scatterFields" : "gatherFields"), data.cols,
                       isStore ? mask(access) + ", " : "");
    call += destination(access);
  } else {
    const int64_t rows = access.as<ir::PlaneAttrs>().rows;
    call = fmt::format("{}, {}, {}>(", helper(isStore ? "writePlanes" : "readPlanes"), rows, data.cols / rows);
    call += destination(access);
    call += ", " + argument(access.operands.back(), CType::Int);
  }
  if (isStore) return line(fmt::format("{}, {});", call, converted(source, type)));
  assign(access.result(), {.text = call + ")", .type = type});
}

// The two arguments that tell a helper which memory to reach, and where.
std::string FunctionPrinter::destination(const Instruction& access) {
  const Value* base = access.operands[ir::kBaseOperand];
  const bool isLocal = kernel_.placeOf(base).kind == ir::Placement::Kind::Slm;
  result_.usesSlm |= isLocal;
  const std::string memory = isLocal ? context_.interface.slm() : use(context_.interface.surface(base));
  return memory + ", " + argument(access.operands[ir::kOffsetOperand], CType::UInt);
}

// The call of the helper that makes a gather, a scatter, a scalar access or a block access to SLM.
Expression FunctionPrinter::accessCall(const Instruction& access) {
  const ir::Type data = access.dataType();
  const bool isStore = access.results.empty();
  const Expression source = isStore ? expression(access.operands[ir::kValueOperand]) : Expression{};
  const CType type = isStore ? storedType(source, data) : typeFor(access.result());
  const bool isLocal = kernel_.placeOf(access.operands[ir::kBaseOperand]).kind == ir::Placement::Kind::Slm;
  const bool isScalar = data.isScalar() && !isLocal;

  std::string name = isLocal ? (isStore ? "writeLocal" : "readLocal") : isStore ? "scatter" : "gather";
  std::string arguments;
  if (isScalar) {
    name = isStore ? "writeScalar" : "readScalar";
  } else if (access.op == Op::LoadBlock || access.op == Op::StoreBlock) {
    name += "Block";
  } else {
    if (access.isMasked() && (isStore || isLocal)) {
      name += "If";
      arguments = mask(access) + ", ";
    }
    if (!fitsOneMessage(data.count())) name += "InParts";
  }
  arguments += destination(access);
  if (isStore) arguments += ", " + converted(source, type);
  return {.text = fmt::format("{}<{}{}>({}){}", context_.file.helpers.use(name), spell(type),
                              isScalar ? "" : fmt::format(", {}", data.count()), arguments,
                              data.isScalar() && isLocal && !isStore ? "[0]" : ""),
          .type = type,
          .isScalar = data.isScalar()};
}

Expression FunctionPrinter::load(const Instruction& access) {
  const bool inRegisters = kernel_.placeOf(access.operands[ir::kBaseOperand]).kind == ir::Placement::Kind::Registers;
  return inRegisters ? registerLoad(access) : accessCall(access);
}

void FunctionPrinter::printAtomic(const Instruction& access) {
  const auto op = access.as<ir::AtomicAttrs>().operation;
  const ir::Type data = access.dataType();
  if (ir::isFloat(data.scalar)) throw std::logic_error("an atomic operation on floats reached the CM printer");
  const bool isLocal = kernel_.placeOf(access.operands[ir::kBaseOperand]).kind == ir::Placement::Kind::Slm;
  const bool compares = op == ir::AtomicOp::CompareExchange;
  const bool isWide = data.scalar == Scalar::I64;
  const CType type = cTypeOf(data.scalar, op == ir::AtomicOp::SMin || op == ir::AtomicOp::SMax);

  std::string arguments = mask(access) + ", ";
  if (isWide) arguments += use(context_.interface.locks()) + ", ";
  arguments += destination(access);
  arguments += ", " + argument(access.operands[ir::kValueOperand], type);
  if (compares || isWide) arguments += ", " + (compares ? argument(access.operands.back(), type) : "0");
  const bool namesOp = isWide || !compares;
  const std::string name = fmt::format("{}{}",
                                       isWide     ? "lockedUpdate"
                                       : compares ? "compareExchange"
                                                  : "atomicUpdate",
                                       isLocal ? "Local" : "");
  const std::string text =
      fmt::format("{}<{}{}, {}>({})", context_.file.helpers.use(name),
                  namesOp ? fmt::format("ATOMIC_{}, ", nameOf(op)) : "", spell(type), data.count(), arguments);
  if (variables_.variableOf(access.result()) == nullptr) return line(text + ";");
  assign(access.result(), {.text = text + (data.isScalar() ? "[0]" : ""), .type = type, .isScalar = data.isScalar()});
}

void FunctionPrinter::printAccess(const Instruction& access) {
  if (access.op == Op::Atomic) return printAtomic(access);
  if (!access.results.empty() && variables_.variableOf(access.result()) == nullptr) return;
  const ir::Placement place = kernel_.placeOf(access.operands[ir::kBaseOperand]);

  if (ir::hasTrait(access.op, ir::kMessage)) {
    const bool hasChannels =
        !ir::hasTrait(access.op, ir::kBlock) || access.op == Op::ReadPlanes || access.op == Op::WritePlanes;
    return hasChannels ? printChannelAccess(access) : printBlockAccess(access);
  }
  if (!access.results.empty()) return assign(access.result(), load(access));
  if (place.kind == ir::Placement::Kind::Registers) return printRegisterStore(access);
  const bool isGuarded = place.isSurface() && access.dataType().isScalar() && access.isMasked();
  const std::string guard = isGuarded ? "if (" + expression(access.operands[ir::kMaskOperand]).text + ") " : "";
  line(guard + accessCall(access).text + ";");
}

void FunctionPrinter::printFence(const Instruction& instruction) {
  if (!instruction.as<ir::FenceAttrs>().localOnly) line("cm_fence(CM_GLOBAL_COHERENT_FENCE);");
  if (kernel_.slmBytes != 0) line("cm_slm_fence(CM_GLOBAL_COHERENT_FENCE);");
  if (instruction.op == Op::Barrier && kernel_.simd.plan.gangsPerUnit() > 1) line("cm_barrier();");
}

}  // namespace cl2cm::cm
