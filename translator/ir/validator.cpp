#include "translator/ir/validator.h"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>
#include <unordered_set>

namespace cl2cm::ir {
namespace {

using Functions = std::unordered_map<std::string_view, const Function*>;

template <typename Range>
std::vector<Type> typesOf(const Range& values) {
  std::vector<Type> types;
  for (const auto& value : values) types.push_back(value->type);
  return types;
}

bool sameShape(Type a, Type b) { return a.rows == b.rows && a.cols == b.cols; }

bool isValidConversion(Op op, Scalar from, Scalar to) {
  switch (op) {
    case Op::ZExt:
    case Op::SExt: return (isInteger(from) || from == Scalar::Bool) && isInteger(to) && bitsOf(to) > bitsOf(from);
    case Op::Trunc: return isInteger(from) && isInteger(to) && bitsOf(to) < bitsOf(from);
    case Op::SToF:
    case Op::UToF: return isInteger(from) && isFloat(to);
    case Op::FToS:
    case Op::FToU: return isFloat(from) && isInteger(to);
    case Op::FToF: return isFloat(from) && isFloat(to) && from != to;
    default: return bitsOf(from) == bitsOf(to);
  }
}

class Validator {
 public:
  Validator(const Function& function, const Functions& functions) : function_(function), functions_(functions) {}

  void block(const Block& block, const std::vector<Type>& yieldTypes) {
    require(!block.instructions.empty() && block.yield().op == Op::Yield, "a block must end in a yield");
    for (const auto& param : block.params) define(*param);
    for (const auto& each : block.instructions) {
      current_ = each.get();
      require(each->parent == &block, "wrong parent");
      require(each->op != Op::Yield || each == block.instructions.back(), "a yield must be last");
      instruction(*each);
      for (const auto& result : each->results) define(*result);
    }
    require(typesOf(block.yield().operands) == yieldTypes, "wrong types yielded");
    for (const auto& param : block.params) visible_.erase(param.get());
    for (const auto& each : block.instructions) {
      for (const auto& result : each->results) visible_.erase(result.get());
    }
  }

 private:
  void require(bool holds, const char* message) const {
    if (holds) return;
    std::string place = "invalid IR in " + function_.name;
    if (current_ != nullptr) {
      place +=
          ", " + std::string(infoOf(current_->op).spelling) + " of line " + std::to_string(current_->location.line);
    }
    throw std::logic_error(place + ": " + message);
  }

  void define(const Value& value) {
    require(value.type.count() != 0, "an empty matrix");
    visible_.insert(&value);
  }

  void instruction(const Instruction& in) {
    const int operandCount = infoOf(in.op).operandCount;
    require(operandCount < 0 || in.operands.size() == static_cast<size_t>(operandCount), "wrong number of operands");
    for (const Value* operand : in.operands) {
      require(operand != nullptr && (visible_.contains(operand) || operand->isConstant()),
              "an operand is out of scope");
    }
    require(in.blocks.size() == (in.op == Op::If ? 2U : in.op == Op::Loop ? 1U : 0U), "wrong number of blocks");
    require(in.attrs.index() == defaultAttributes(in.op).index(), "the attributes are those of another operation");
    const Stage stage = function_.stage;
    require(!hasTrait(in.op, stage == Stage::WorkItem ? kSimd | kLowered
                             : stage == Stage::Simd   ? kBeforeSimd | kLowered
                                                      : kBeforeSimd),
            "the operation does not exist at this stage");
    if (hasTrait(in.op, kControl)) return control(in);
    const bool givesNothing = hasTrait(in.op, kWrites) && in.op != Op::Atomic;
    require(in.op == Op::LoadFields ? !in.results.empty() : in.results.size() == (givesNothing ? 0U : 1U),
            "wrong number of results");
    if (hasTrait(in.op, kElementwise)) return elementwise(in);
    if (in.isAccess()) return access(in);
    if (!givesNothing) return in.operands.empty() && in.op != Op::Shuffle ? source(in) : otherOperation(in);
    require(in.op != Op::Prefetch || isPointer(in.operands[0]->type.scalar), "wrong address");
  }

  void source(const Instruction& in) const {
    const Scalar scalar = in.result()->type.scalar;
    const bool isAddress = !hasTrait(in.op, kInput) || in.op == Op::Buffer || in.op == Op::PrintfBuffer;
    require(in.result()->type.isScalar() && (in.op == Op::Arg || isPointer(scalar) == isAddress) &&
                (in.op != Op::Variable || scalar == Scalar::PrivatePointer),
            "wrong result type");
  }

  void elementwise(const Instruction& in) const {
    const Type result = in.result()->type;
    const Type input = in.operands.back()->type;
    require(sameShape(result, input), "the result has another shape");
    if (in.op == Op::PtrAdd) {
      return require(isPointer(result.scalar) && in.operands[0]->type == result && input.scalar == Scalar::I64,
                     "wrong operand type");
    }
    for (size_t i = in.op == Op::Select ? 1 : 0; i < in.operands.size(); ++i) {
      require(in.operands[i]->type == input, "the operands differ in type");
    }
    if (hasTrait(in.op, kConvert))
      return require(isValidConversion(in.op, input.scalar, result.scalar), "no such conversion");
    require(result.scalar == (hasTrait(in.op, kCompare) ? Scalar::Bool : input.scalar), "wrong result type");
    if (in.op == Op::Select) {
      const Type condition = in.operands[0]->type;
      return require(condition == Type(Scalar::Bool) || condition == result.with(Scalar::Bool), "wrong condition");
    }
    const bool takesBool = hasTrait(in.op, kBitwise) || in.op == Op::Eq || in.op == Op::Ne;
    require(hasTrait(in.op, kOnFloats) ? isFloat(input.scalar)
                                       : isInteger(input.scalar) || (takesBool && input.scalar == Scalar::Bool),
            "wrong operand type");
  }

  void access(const Instruction& in) const {
    require(!in.isStore() || in.operands.size() > kValueOperand, "no values");
    // Channels have a row of data for each field.
    const bool hasChannels = in.op == Op::ReadChannels || in.op == Op::WriteChannels;
    const Type data = hasChannels ? in.operands[kOffsetOperand]->type.with(in.dataType().scalar) : in.dataType();
    require(!hasChannels || data.count() == in.dataType().cols, "the channels have another length");
    const Type base = in.operands[kBaseOperand]->type;
    const Type offset = in.operands[kOffsetOperand]->type;
    const Value* mask = in.operands[kMaskOperand];
    require(data.scalar != Scalar::Bool, "a bool in memory");
    require(isPointer(base.scalar) && (offset.scalar == Scalar::I32 || offset.scalar == Scalar::I64), "wrong address");
    require(mask->type == data.with(Scalar::Bool) || (mask->type == Type(Scalar::Bool) && mask->is(1)), "wrong mask");
    if (hasTrait(in.op, kBlock)) {
      return require(base.isScalar() && offset.isScalar() && in.operands.back()->type == offset, "wrong block address");
    }
    if (in.op == Op::StorePacked) return require(base.isScalar() && offset.isScalar(), "wrong block address");
    require(sameShape(offset, data) && (base.isScalar() || sameShape(base, data)), "the address has another shape");
    if (in.op == Op::Atomic)
      require(in.operands[3]->type == data && in.operands[4]->type == data, "wrong atomic operands");
  }

  void otherOperation(const Instruction& in) const {
    require(!in.operands.empty(), "no operand");
    const Type result = in.result()->type;
    const Type input = in.operands[0]->type;
    if (in.op == Op::SampleChannels) {
      const Type rows(Scalar::F32, in.as<SampleAttrs>().pixelBytes, input.count());
      return require(input.scalar == Scalar::F32 && in.operands[1]->type == input && result == rows, "wrong samples");
    }
    if (in.op == Op::ImageInfo || in.op == Op::Saturate)
      return require(isInteger(result.scalar) && sameShape(result, input), "wrong result type");
    if (in.op == Op::Count) return require(input.scalar == Scalar::Bool && result == Type(Scalar::I32), "wrong count");
    require(result.scalar == input.scalar, "wrong result type");
    if (in.op == Op::PrefixSum) {
      require(result == input && isInteger(input.scalar), "wrong result type");
    } else if (in.op == Op::Permute) {
      require(in.operands[1]->type == result.with(Scalar::I32), "wrong lane operand");
    } else if (in.op == Op::Broadcast) {
      require((input.rows == 1 || input.rows == result.rows) && (input.cols == 1 || input.cols == result.cols),
              "wrong shape");
    } else if (in.op == Op::Shuffle || in.op == Op::Insert) {
      int64_t total = 0;
      for (const Value* source : in.operands) {
        require(source->type.scalar == result.scalar, "the sources differ in type");
        total += source->type.count();
      }
      const auto inRange = [&](int32_t lane) { return lane >= -1 && lane < total; };
      require(in.pattern().size() == result.count() && std::ranges::all_of(in.pattern(), inRange), "wrong pattern");
    } else {
      const bool takesType = in.op == Op::Vote || (input.scalar == Scalar::Bool) == (in.op != Op::Reduce);
      require(result.isScalar() && takesType, "wrong reduction");
    }
  }

  void control(const Instruction& in) {
    const std::vector<Type> operands = typesOf(in.operands);
    const std::vector<Type> results = typesOf(in.results);
    if (in.op == Op::If || in.op == Op::BreakIf) {
      require(!operands.empty() && operands[0] == Type(Scalar::Bool), "wrong condition");
    }
    if (in.op == Op::Call) {
      const auto callee = functions_.find(in.as<CallAttrs>().callee);
      if (callee == functions_.end()) return;
      require(operands == typesOf(callee->second->body->params) && results == callee->second->resultTypes,
              "wrong call");
    } else if (in.op == Op::BreakIf) {
      const Instruction* loop = in.parent->owner;
      require(loop != nullptr && loop->op == Op::Loop && results.empty(), "not directly in a loop");
      require(std::vector(operands.begin() + 1, operands.end()) == typesOf(loop->results), "wrong loop results");
    }
    for (const auto& nested : in.blocks) {
      require(nested->owner == &in, "wrong owner");
      require(typesOf(nested->params) == (in.op == Op::Loop ? operands : std::vector<Type>{}), "wrong parameters");
      block(*nested, in.op == Op::Loop ? operands : results);
    }
  }

  const Function& function_;
  const Functions& functions_;
  const Instruction* current_ = nullptr;
  std::unordered_set<const Value*> visible_;
};

}  // namespace

void validate(const Function& function) { Validator(function, {}).block(*function.body, function.resultTypes); }

void validate(const Module& module) {
  Functions functions;
  for (const auto& function : module.functions) functions[function->name] = function.get();
  for (const auto& function : module.functions)
    Validator(*function, functions).block(*function->body, function->resultTypes);
}

}  // namespace cl2cm::ir
