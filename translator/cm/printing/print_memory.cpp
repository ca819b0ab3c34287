// Accesses to registers, SLM and surfaces. Most become calls of cl2cm_helpers.h.
#include "translator/cm/printing/function_printer.h"
#include "translator/cm/printing/regions.h"
#include "translator/passes/flat_memory.h"

namespace cl2cm::cm {

using ir::Instruction;
using ir::Op;
using ir::Scalar;
using ir::Value;
using Where = ir::Placement::Kind;

namespace {

std::string_view nameOf(ir::AtomicOp op) {
  switch (op) {
    case ir::AtomicOp::Add: return "ATOMIC_ADD";
    case ir::AtomicOp::Sub: return "ATOMIC_SUB";
    case ir::AtomicOp::Exchange: return "ATOMIC_XCHG";
    case ir::AtomicOp::CompareExchange: return "ATOMIC_CMPXCHG";
    case ir::AtomicOp::SMin: return "ATOMIC_MINSINT";
    case ir::AtomicOp::SMax: return "ATOMIC_MAXSINT";
    case ir::AtomicOp::UMin: return "ATOMIC_MIN";
    case ir::AtomicOp::UMax: return "ATOMIC_MAX";
    case ir::AtomicOp::And: return "ATOMIC_AND";
    case ir::AtomicOp::Or: return "ATOMIC_OR";
    default: return "ATOMIC_XOR";
  }
}

bool takesRow(const Instruction& access) { return access.op == Op::LoadRow || access.op == Op::StoreRow; }
bool isTile(const Instruction& access) { return access.op == Op::ReadTile || access.op == Op::WriteTile; }
bool isPlanes(const Instruction& access) { return access.op == Op::ReadPlanes || access.op == Op::WritePlanes; }

std::optional<ir::OwordForm> owordFormOf(const Instruction& access) {
  const auto* owords = std::get_if<ir::OwordAttrs>(&access.attrs);
  return owords != nullptr ? std::optional(owords->form) : std::nullopt;
}

std::optional<CountedMask> countedWrite(const Instruction& access) {
  return access.op == Op::WriteOwords ? asCountedMask(access.operands[ir::kMaskOperand]) : std::nullopt;
}

struct Helper {
  std::string function;
  bool takesMask = false;
};

Helper helperFor(const Instruction& access, bool isLocal, std::string_view type) {
  const ir::Type data = access.dataType();
  const bool isStore = access.isStore();
  const std::string verb = isStore ? "write" : "read";
  if (isTile(access)) return {instance(verb + "Tile", type, data.rows, data.cols)};
  if (isPlanes(access)) {
    const uint32_t rows = access.as<ir::PlaneAttrs>().rows;
    return {instance(verb + "Planes", type, data.rows, rows, data.cols / rows)};
  }
  if (const std::optional<CountedMask> counted = countedWrite(access)) {
    return {counted->fields == 1 ? instance("writeFirst", type, data.cols)
                                 : instance("writeFirst", type, data.cols / counted->fields, counted->fields)};
  }
  if (const std::optional<ir::OwordForm> form = owordFormOf(access)) {
    const bool isPartial = form == ir::OwordForm::Partial;
    const std::string name = verb + (isPartial ? "Partial" : form == ir::OwordForm::Unaligned ? "Unaligned" : "");
    return {
        data.rows > 1 ? instance(name + "Block", type, data.rows, data.cols) : instance(name + "Row", type, data.cols),
        isPartial && isStore};
  }
  if (ir::hasTrait(access.op, ir::kMessage))
    return {instance(isStore ? "scatterFields" : "gatherFields", type, data.rows, data.cols), isStore};
  if (ir::hasTrait(access.op, ir::kBlock)) return {instance(verb + "LocalBlock", type, data.count())};
  if (data.isScalar() && !isLocal) return {instance(verb + "Scalar", type)};
  const bool takesMask = access.isMasked() && (isStore || isLocal);
  const std::string name = isLocal ? verb + "Local" : isStore ? "scatter" : "gather";
  return {instance(takesMask ? name + "If" : name, type, data.count()), takesMask};
}

}  // namespace

void FunctionPrinter::declareArray(const Instruction& variable) {
  const ir::Placement place = kernel_.placeOf(variable.result());
  if (place.kind != Where::Registers) return;
  const std::string& wanted = variable.result()->name;
  const CType type = cTypeOf(place.element, place.element != Scalar::I8);
  const unsigned count = place.size / ir::bytesOf(place.element);
  evaluate(arrays_[&variable] = word(names_.local(wanted.empty() ? "array" : wanted), type, false),
           place.rowElements == 0 ? instance("vector", spell(type), count)
                                  : instance("matrix", spell(type), count / place.rowElements, place.rowElements));
}

// The registers of an access, as elements of its type.
Expression FunctionPrinter::arrayOf(const Instruction& access) {
  const Value* object = access.operands[ir::kBaseOperand];
  const Expression& array = object->isOp(Op::Variable) ? arrays_.at(object->def) : constantTable(object);
  const Scalar scalar = access.dataType().scalar;
  const CType type = cTypeOf(scalar, scalar != Scalar::I8);
  const bool fits = kernel_.placeOf(object).rowElements == 0 || takesRow(access);
  return type == array.type && fits ? array : formatted(array, type);
}

Expression FunctionPrinter::registersAt(const Instruction& access) {
  const Expression array = arrayOf(access);
  const Expression index = expression(access.operands[ir::kOffsetOperand]);
  if (!ir::hasTrait(access.op, ir::kBlock)) return indexed(array, index, access.dataType());
  return member(array, takesRow(access) ? "row" : instance("select", access.dataType().count(), 1), {index});
}

void FunctionPrinter::printRegisterStore(const Instruction& access) {
  const ir::Type data = access.dataType();
  if (access.op == Op::Store && !data.isScalar()) {
    const Expression array = arrayOf(access);
    const unsigned size = kernel_.placeOf(access.operands[ir::kBaseOperand]).size / ir::bytesOf(data.scalar);
    return evaluate(call(instance("assignIndexed", spell(array.type), size, data.count()),
                         {mask(access), array, argument(access.operands[ir::kOffsetOperand], CType::UShort),
                          argument(access.operands[ir::kValueOperand], array.type)}));
  }
  const Expression target = registersAt(access);
  const Expression value = argument(access.operands[ir::kValueOperand], target.type);
  if (!access.isMasked()) return evaluate(assignmentOf(target, value));
  const Expression active = expression(access.operands[ir::kMaskOperand]);
  if (active.isScalar) return addGuarded(active, assignmentOf(target, value));
  evaluate(member(target, "merge", {value, active}));
}

Expression FunctionPrinter::mask(const Instruction& access) {
  return access.isMasked() ? argument(access.operands[ir::kMaskOperand], CType::UShort) : word("1");
}

// The arguments that say which memory an access reaches, and where.
Expressions FunctionPrinter::placeOf(const Instruction& access) {
  Interface& interface = context_.interface;
  const CType type = isTile(access) ? CType::Int : CType::UInt;
  Expressions arguments{use(isTile(access) ? interface.view(access.as<ir::ViewAttrs>())
                                           : interface.memory(access.operands[ir::kBaseOperand])),
                        argument(access.operands[ir::kOffsetOperand], type)};
  const std::optional<FieldAccess> field = fieldOf(kernel_.simd.signature(), access, 0, scalars_);
  if (field && !isTile(access)) arguments[1] = context_.file.records.named(std::move(arguments[1]), *field, names_);
  if (isTile(access) || isPlanes(access) || (owordFormOf(access) && access.dataType().rows > 1))
    arguments.push_back(argument(access.operands.back(), type));
  return arguments;
}

Expression FunctionPrinter::accessCall(const Instruction& access) {
  if (passes::isFlat(access)) return flatCall(access);
  const Where where = kernel_.placeOf(access.operands[ir::kBaseOperand]).kind;
  if (where == Where::Registers) return registersAt(access);
  const ir::Type data = access.dataType();
  const Expression source = access.isStore() ? expression(access.operands[ir::kValueOperand]) : Expression{};
  const CType type = access.isStore() ? storedType(source, data) : typeFor(access.result());
  const Helper helper = helperFor(access, where == Where::Slm, spell(type));
  Expressions arguments = placeOf(access);
  if (const std::optional<CountedMask> counted = countedWrite(access)) {
    arguments.insert(arguments.begin(), exactOperand(counted->count, true));
  } else if (helper.takesMask) {
    arguments.insert(arguments.begin(), mask(access));
  }
  if (access.isStore()) arguments.push_back(converted(source, type));
  const bool givesVector = where == Where::Slm && data.isScalar() && !access.isStore();
  const Expression result = call(helper.function, std::move(arguments), type, data.isScalar() && !givesVector);
  return givesVector ? element(result, {number(0)}) : result;
}

void FunctionPrinter::printWindow(const Instruction& access) {
  using Outside = ir::WindowAttrs::Outside;
  const auto& [outside, channels, view, unused] = access.as<ir::WindowAttrs>();
  const ir::Type data = access.dataType();
  const auto fromEnd = [&](size_t position) { return argument(access.operands.end()[-position], CType::Int); };
  const Expressions corner{fromEnd(5), fromEnd(4)};
  const Expressions size{fromEnd(3), fromEnd(2)};
  Interface& interface = context_.interface;
  Expressions arguments = access.isStore() ? size : Expressions{};
  arguments.push_back(use(interface.memory(access.operands[ir::kBaseOperand])));
  if (view) {
    arguments.insert(arguments.end(), {use(interface.view(*view)), use(interface.viewRows(*view))});
  } else {
    arguments.push_back(argument(access.operands[ir::kOffsetOperand], CType::UInt));
  }
  arguments.push_back(fromEnd(1));
  if (view || !access.isStore()) arguments.insert(arguments.end(), corner.begin(), corner.end());

  if (access.isStore()) {
    const Expression source = expression(access.operands[ir::kValueOperand]);
    const CType type = storedType(source, data);
    arguments.push_back(converted(source, type));
    const char* name = view ? "writeWindow" : "writeCorner";
    return evaluate(call(channels == 1 ? instance(name, spell(type), data.rows, data.cols)
                                       : instance(name, spell(type), data.rows, data.cols / channels, channels),
                         std::move(arguments)));
  }
  const CType type = typeFor(access.result());
  const Value* mask = access.operands[ir::kMaskOperand];
  std::string shape = fmt::format("{}, {}, {}", spell(type), data.rows, data.cols);
  if (outside != Outside::Memory) {
    shape += fmt::format(", {}", channels);
    arguments.insert(arguments.end(), size.begin(), size.end());
  }
  if (access.isMasked()) shape += fmt::format(", {}", std::ranges::count(mask->bits, 1) / data.rows);
  const char* name = outside == Outside::Memory ? "readWindow" : view ? "readClamped" : "readClampedRows";
  assign(access.result(), call(instance(name, shape), std::move(arguments), type));
  if (outside == Outside::Zero)
    evaluate(call(instance("clearOutside", shape), {declare(access.result()), corner[0], corner[1], size[0], size[1]}));
}

// One block message is CM's own read or write. They deduce the block's shape from its variable.
void FunctionPrinter::printMessage(const Instruction& access) {
  Expressions arguments = placeOf(access);
  if (!access.isStore()) {
    if (owordFormOf(access) == ir::OwordForm::DwordAligned) arguments[0] = call("DWALIGNED", {arguments[0]});
    reuseTemporary(access.result(), typeFor(access.result()));
    arguments.push_back(declare(access.result()));
    return evaluate(call("read", std::move(arguments)));
  }
  const Value* value = access.operands[ir::kValueOperand];
  const Expression source = expression(value);
  const CType type = storedType(source, value->type);
  const bool isReady = variables_.variableOf(value) != nullptr && source.type == type;
  arguments.push_back(isReady ? source : call(spell(type, value->type), {converted(source, type)}));
  evaluate(call("write", std::move(arguments)));
}

void FunctionPrinter::printAtomic(const Instruction& access) {
  const ir::AtomicOp op = access.as<ir::AtomicAttrs>().operation;
  const ir::Type data = access.dataType();
  if (ir::isFloat(data.scalar)) throw std::logic_error("an atomic operation on floats reached the CM printer");
  const bool compares = op == ir::AtomicOp::CompareExchange;
  const bool isWide = data.scalar == Scalar::I64;
  const CType type = cTypeOf(data.scalar, op == ir::AtomicOp::SMin || op == ir::AtomicOp::SMax);

  Expressions arguments = placeOf(access);
  if (isWide) arguments.insert(arguments.begin(), use(context_.interface.locks()));
  arguments.insert(arguments.begin(), mask(access));
  arguments.push_back(argument(access.operands[ir::kValueOperand], type));
  if (compares) arguments.push_back(argument(access.operands.back(), type));
  const bool isLocal = kernel_.placeOf(access.operands[ir::kBaseOperand]).kind == Where::Slm;
  const std::string name = std::string(isWide ? "lockedUpdate" : "atomicUpdate") + (isLocal ? "Local" : "");
  const Expression update = call(instance(name, nameOf(op), spell(type), data.count()), std::move(arguments), type);
  if (variables_.variableOf(access.result()) == nullptr) return evaluate(update);
  assign(access.result(), data.isScalar() ? element(update, {number(0)}) : update);
}

Expression FunctionPrinter::flatCall(const Instruction& access) {
  const ir::Type data = access.dataType();
  Expressions arguments{mask(access), argument(access.operands[ir::kOffsetOperand], CType::ULong)};
  if (access.op == Op::Store) {
    const Expression source = expression(access.operands[ir::kValueOperand]);
    const CType type = storedType(source, data);
    arguments.push_back(converted(source, type));
    return call(instance("scatterAt", spell(type), data.count()), std::move(arguments));
  }
  Expression result;
  if (access.op == Op::Load) {
    const CType type = typeFor(access.result());
    result = call(instance("gatherAt", spell(type), data.count()), std::move(arguments), type);
  } else {
    const ir::AtomicOp op = access.as<ir::AtomicAttrs>().operation;
    const CType type = cTypeOf(data.scalar, op == ir::AtomicOp::SMin || op == ir::AtomicOp::SMax);
    arguments.push_back(argument(access.operands[ir::kValueOperand], type));
    if (op == ir::AtomicOp::CompareExchange) arguments.push_back(argument(access.operands.back(), type));
    result = call(instance("atomicUpdateAt", nameOf(op), spell(type), data.count()), std::move(arguments), type);
  }
  return data.isScalar() ? element(result, {number(0)}) : result;
}

void FunctionPrinter::printFlatAccess(const Instruction& access) {
  if (!access.results.empty() && variables_.variableOf(access.result()) != nullptr)
    return assign(access.result(), flatCall(access));
  if (access.op != Op::Load) evaluate(flatCall(access));
}

void FunctionPrinter::printAccess(const Instruction& access) {
  if (passes::isFlat(access)) return printFlatAccess(access);
  if (access.op == Op::Atomic) return printAtomic(access);
  if (!access.isStore() && variables_.variableOf(access.result()) == nullptr) return;
  if (access.op == Op::LoadWindow || access.op == Op::StoreWindow) return printWindow(access);
  if (isOneMessage(access)) return printMessage(access);
  if (!access.isStore()) return assign(access.result(), accessCall(access));
  const ir::Placement place = kernel_.placeOf(access.operands[ir::kBaseOperand]);
  if (place.kind == Where::Registers) return printRegisterStore(access);
  const Expression store = accessCall(access);
  if (!place.isSurface() || !access.dataType().isScalar() || !access.isMasked()) return evaluate(store);
  addGuarded(expression(access.operands[ir::kMaskOperand]), store);
}

void FunctionPrinter::printFence(const Instruction& instruction) {
  const Expression flag = word("CM_GLOBAL_COHERENT_FENCE");
  if (!instruction.as<ir::FenceAttrs>().localOnly) evaluate(call("cm_fence", {flag}));
  const bool waits = instruction.op == Op::Barrier && kernel_.simd.plan.gangsPerUnit() > 1;
  if (kernel_.slmBytes != 0) return evaluate(waits ? call("localBarrier", {}) : call("cm_slm_fence", {flag}));
  if (waits) evaluate(call("cm_barrier", {}));
}

}  // namespace cl2cm::cm
