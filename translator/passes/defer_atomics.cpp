#include <algorithm>
#include <map>

#include "translator/analysis/objects.h"
#include "translator/analysis/structure.h"
#include "translator/passes/flat_memory.h"
#include "translator/passes/passes.h"
#include "translator/passes/rewriter.h"

namespace cl2cm::passes {

using namespace ir;

namespace {

// Each thread clears and scans the table for each batch of units, so it covers only the start of a large buffer.
constexpr int64_t kMaxTableBytes = 4096;

// A thread's own copy of the start of a buffer.
struct Table {
  AtomicOp operation;
  Scalar element;
  int64_t bytes = 0;
  std::string symbol;
};

int64_t identityOf(const Table& table) { return static_cast<int64_t>(identityOf(table.operation, table.element)); }

// The tables by argument, for the buffers that see nothing but one kind of update whose result is unused.
std::map<uint32_t, Table> findTables(const PassContext& context, const Function& function) {
  std::map<uint32_t, Table> tables;
  const auto uses = analysis::countUses(function);
  analysis::Scalars scalars;
  walk(*function.body, [&](const Instruction& atomic) {
    if (atomic.op != Op::Atomic || !atomic.operands[kBaseOperand]->isOp(Op::Buffer) || isFlat(atomic)) return;
    const auto operation = atomic.as<AtomicAttrs>().operation;
    const uint32_t argument = atomic.operands[kBaseOperand]->def->as<BufferAttrs>().argument;
    const auto interferes = [&](const Instruction& other) {
      if (!other.isAccess() || !analysis::mayShareObject(atomic, other, context.specialization)) return false;
      const Value* base = other.operands[kBaseOperand];
      return other.op != Op::Atomic || other.as<AtomicAttrs>().operation != operation ||
             other.dataType() != atomic.dataType() || uses.contains(other.result()) || !base->isOp(Op::Buffer) ||
             base->def->as<BufferAttrs>().argument != argument;
    };

    if (!tables.contains(argument) && (!combinerOf(operation) || analysis::contains(*function.body, interferes)))
      return;
    const Scalar element = atomic.dataType().scalar;
    Table& table = tables.try_emplace(argument, Table{operation, element, 0, "deferred." + std::to_string(argument)})
                       .first->second;
    const int64_t last = std::clamp<int64_t>(scalars.range(atomic.operands[kOffsetOperand]).hi, 0, kMaxTableBytes - 1);
    table.bytes = std::max(table.bytes, (last / bytesOf(element) + 1) * bytesOf(element));
  });
  return tables;
}

Value* addressOf(Builder& b, const Table& table) { return b.global(table.symbol, Space::Local); }

class Deferral : public Rewriter {
 public:
  Deferral(const Module& module, Function& function, const std::map<uint32_t, Table>& tables)
      : Rewriter(module, function), tables_(tables) {}

 private:
  void rewrite(const Instruction& old) override {
    const bool onBuffer = old.op == Op::Atomic && old.operands[kBaseOperand]->isOp(Op::Buffer);
    const auto table =
        onBuffer ? tables_.find(old.operands[kBaseOperand]->def->as<BufferAttrs>().argument) : tables_.end();
    if (table == tables_.end()) return copy(old);
    const auto update = [&](bool deferred) {
      Values operands = map(old.operands);
      if (deferred) operands[kBaseOperand] = addressOf(b, table->second);
      copyWith(old, std::move(operands), old.attrs);
      return Values{};
    };
    Value* inTable = b.binary(Op::ULt, map(old.operands[kOffsetOperand]), table->second.bytes);
    if (inTable->isConstant()) {
      update(inTable->is(1));
    } else {
      b.ifElse(inTable, [&] { return update(true); }, [&] { return update(false); });
    }
  }

  const std::map<uint32_t, Table>& tables_;
};

void forEachEntry(Builder& b, const Table& table, const std::function<void(Value* offset)>& body) {
  b.loop({b.integer(Scalar::I32, 0)}, [&](const Values& offset) {
    b.breakIf(b.binary(Op::Eq, offset[0], table.bytes), {});
    body(offset[0]);
    return Values{b.binary(Op::Add, offset[0], bytesOf(table.element))};
  });
}

}  // namespace

void deferAtomics(const PassContext& context, Function& function) {
  if (!context.device.runsGroupOnOneThread || !analysis::containsOp(*function.body, Op::Atomic)) return;
  const std::map<uint32_t, Table> tables = findTables(context, function);
  if (tables.empty()) return;
  Builder start(context.module.addFunction("thread.start"));
  Builder end(context.module.addFunction("thread.end"));
  for (const auto& entry : tables) {
    const Table& table = entry.second;
    context.module.globals.push_back(
        {.name = table.symbol, .space = Space::Local, .size = static_cast<uint64_t>(table.bytes), .alignment = 8});
    forEachEntry(start, table, [&](Value* offset) {
      start.store(start.integer(table.element, identityOf(table)), addressOf(start, table), offset);
    });
    // An entry that no work-item changed may lie beyond the buffer's end.
    forEachEntry(end, table, [&](Value* offset) {
      Value* total = end.load(table.element, addressOf(end, table), offset);
      const auto apply = [&] {
        const AtomicOp operation = table.operation == AtomicOp::Sub ? AtomicOp::Add : table.operation;
        Value* buffer = end.emit(Op::Buffer, Scalar::GlobalPointer, {}, BufferAttrs{entry.first});
        end.emit(Op::Atomic, table.element, {buffer, offset, end.boolean(true), total, total}, AtomicAttrs{operation});
        return Values{};
      };
      end.ifElse(end.binary(Op::Ne, total, identityOf(table)), apply, {});
    });
  }
  start.yield({});
  end.yield({});
  start.function().role = Role::ThreadStart;
  end.function().role = Role::ThreadEnd;
  // Both versions must agree on the tables, which depend on what was unrolled.
  context.kernel.plan.edgeKeepsLoops = false;
  Deferral(context.module, function, tables).run();
}

}  // namespace cl2cm::passes
