#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "translator/passes/expressions.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

constexpr int64_t kMaxFields = 16;

struct Array {
  int64_t elementBytes = 0;  // divides every index term of every offset
  int64_t fieldBytes = 0;
  bool splittable = true;
  std::set<int64_t> fieldsRead;
  std::map<int64_t, Value*> parts;

  bool isSplit() const {
    return splittable && elementBytes > fieldBytes && elementBytes % fieldBytes == 0 &&
           elementBytes / fieldBytes <= kMaxFields;
  }
  int64_t fieldAt(int64_t offset) const { return (offset % elementBytes + elementBytes) % elementBytes; }
};

// With lanes on neighbouring elements each field is then a contiguous access, and fields that are never read vanish.
class ArraySplitter : public Rewriter {
 public:
  ArraySplitter(const PassContext& context, Function& function)
      : Rewriter(context.module, function), module_(context.module) {
    std::vector<const Instruction*> reads;
    walk(*function.body, [&](const Instruction& instruction) {
      for (size_t i = 0; i < instruction.operands.size(); ++i) {
        Array* array = arrayAt(instruction.operands[i]);
        if (array == nullptr) continue;
        if (i != kBaseOperand || !instruction.isAccess()) {
          array->splittable = false;
          continue;
        }
        addAccess(*array, instruction);
        if (instruction.op != Op::Store) reads.push_back(&instruction);
      }
    });
    for (const Instruction* read : reads) {
      Array& array = *arrayAt(read->operands[kBaseOperand]);
      if (array.isSplit()) array.fieldsRead.insert(array.fieldAt(offsetOf(*read).constantTerm()));
    }
    // In registers, each element of a private array is a row of lanes anyway, and one matrix reads better than many.
    for (auto& [key, array] : arrays_) {
      const bool isWhollyRead = std::ssize(array.fieldsRead) * array.fieldBytes == array.elementBytes;
      if (context.device.indexesRegisters && key.first != nullptr && isWhollyRead) array.splittable = false;
    }
  }

  bool hasWork() const {
    return std::ranges::any_of(arrays_, [](const auto& entry) { return entry.second.isSplit(); });
  }

 private:
  const analysis::Polynomial& offsetOf(const Instruction& access) {
    return before.polynomial(access.operands[kOffsetOperand]);
  }

  Array* arrayAt(const Value* base) {
    if (base->isOp(Op::Variable)) return &arrays_[{base, ""}];
    if (!base->isOp(Op::Global) || base->type.scalar != Scalar::LocalPointer) return nullptr;
    return &arrays_[{nullptr, base->def->as<GlobalAttrs>().symbol}];
  }

  void addAccess(Array& array, const Instruction& access) {
    const int64_t bytes = bytesOf(access.dataType().scalar);
    if (array.fieldBytes == 0) array.fieldBytes = bytes;
    array.splittable &= array.fieldBytes == bytes && offsetOf(access).constantTerm() % bytes == 0;
    for (const auto& [monomial, coefficient] : offsetOf(access).terms) {
      if (!monomial.empty()) array.elementBytes = std::gcd(array.elementBytes, coefficient);
    }
  }

  void rewrite(const Instruction& old) override {
    if (old.op == Op::Variable || old.op == Op::Global) {
      if (Array* array = arrayAt(old.result()); array != nullptr && array->isSplit()) return declareParts(old, *array);
    }
    const Array* array = old.isAccess() ? arrayAt(old.operands[kBaseOperand]) : nullptr;
    if (array == nullptr || !array->isSplit()) return copy(old);

    analysis::Polynomial offset = offsetOf(old);
    const int64_t field = array->fieldAt(offset.constantTerm());
    if (!array->fieldsRead.contains(field)) return;
    offset.add({}, -field);
    for (auto& term : offset.terms) term.second = term.second / array->elementBytes * array->fieldBytes;
    Values operands{array->parts.at(field),
                    materialize(b, offset, old.operands[kOffsetOperand]->type.scalar, mapper())};
    for (size_t i = kMaskOperand; i < old.operands.size(); ++i) operands.push_back(map(old.operands[i]));
    copyWith(old, std::move(operands), old.attrs);
  }

  void declareParts(const Instruction& old, Array& array) {
    const auto partSize = [&](uint64_t size) {
      return (size + array.elementBytes - 1) / array.elementBytes * array.fieldBytes;
    };
    for (const int64_t field : array.fieldsRead) {
      const std::string suffix = "_" + std::to_string(field / array.fieldBytes);
      Value*& part = array.parts[field];
      if (old.op == Op::Variable) {
        part = b.variable(partSize(old.as<VariableAttrs>().bytes), static_cast<unsigned>(array.fieldBytes));
        if (!old.result()->name.empty()) part->name = old.result()->name + suffix;
        continue;
      }
      GlobalVariable global = module_.globalAt(old.result());
      global.name += "." + suffix;
      global.sourceName += suffix;
      global.size = partSize(global.size);
      part = b.global(global.name, Space::Local);
      if (module_.findGlobal(global.name) == nullptr) module_.globals.push_back(std::move(global));
    }
  }

  Module& module_;

  std::map<std::pair<const Value*, std::string>, Array> arrays_;
};

}  // namespace

void splitArrays(const PassContext& context, Function& function) {
  ArraySplitter splitter(context, function);
  if (splitter.hasWork()) splitter.run();
}

}  // namespace cl2cm::passes
