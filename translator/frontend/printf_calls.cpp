#include "translator/frontend/printf_calls.h"

#include <cstddef>
#include <cstring>
#include <utility>

#include "common/contract/printf_buffer.h"
#include "translator/frontend/halves.h"

namespace cl2cm::frontend {
namespace {

using ir::Op;
using ir::Scalar;
using ir::Value;

constexpr const char* kStringsSymbol = "printf.strings";
constexpr const char* kBaseSymbol = "printf.base";

constexpr int64_t kSlotBytes = 8;

}  // namespace

Value* PrintfTable::emitIndex(Emitter& b, const std::string& text) {
  const auto [entry, isNew] = indices_.try_emplace(text, strings_.size());
  if (isNew) strings_.push_back({text});
  Value* base = b.read({b.global(kBaseSymbol, ir::Space::Constant)}, Scalar::I32);
  return b.binary(Op::Add, base, static_cast<int64_t>(entry->second));
}

void PrintfTable::absorb(ir::Module& module) {
  const auto shift = static_cast<uint32_t>(strings_.size());
  for (ir::GlobalVariable& global : module.globals) {
    if (global.name.starts_with(kBaseSymbol) && global.bytes.size() == sizeof shift) {
      uint32_t base = 0;
      std::memcpy(&base, global.bytes.data(), sizeof base);
      base += shift;
      std::memcpy(global.bytes.data(), &base, sizeof base);
    } else if (global.name == kStringsSymbol) {
      std::string text;
      for (const uint8_t byte : global.bytes) {
        if (byte != 0) {
          text += static_cast<char>(byte);
        } else {
          strings_.push_back({std::exchange(text, {})});
        }
      }
    }
  }
  std::erase_if(module.globals, [](const ir::GlobalVariable& global) { return global.name == kStringsSymbol; });
}

void PrintfTable::storeIn(ir::Module& module) const {
  if (strings_.empty()) return;
  std::vector<uint8_t> bytes;
  for (const PrintfFormat& string : strings_) {
    bytes.insert(bytes.end(), string.text.begin(), string.text.end());
    bytes.push_back(0);
  }
  module.globals.push_back({.name = kStringsSymbol, .size = bytes.size(), .bytes = bytes, .internal = true});
  if (!indices_.empty()) {
    module.globals.push_back({.name = kBaseSymbol,
                              .sourceName = "first_format",
                              .size = 4,
                              .alignment = 4,
                              .element = Scalar::I32,
                              .bytes = {0, 0, 0, 0},
                              .internal = true});
  }
  for (KernelSignature& kernel : module.kernels) kernel.printfFormats = strings_;
}

Value* emitPrintf(Emitter& b, Value* format, const std::vector<SourceValue>& args) {
  ir::Values slots;
  for (const SourceValue& arg : args) {
    const Number type = arg.type.number;
    for (Value* value : arg.values) {
      if (type.isFloat()) {
        if (type.scalar == Scalar::F16) value = halfToFloat(b, value);
        const unsigned bytes = ir::bytesOf(value->type.scalar);
        slots.push_back(b.integer(Scalar::I64, bytes));
        value = b.bitcast(value, ir::integerOfBytes(bytes));
      }
      if (arg.type.isPointer()) value = b.bitcast(value, Scalar::I64);
      slots.push_back(b.resize(value, Scalar::I64, type.isSigned && !type.isFloat()));
    }
  }
  const auto slotCount = static_cast<int64_t>(slots.size());
  const int64_t recordBytes = (slotCount + 1) * kSlotBytes;
  const Place buffer{b.emit(Op::PrintfBuffer, Scalar::GlobalPointer, {})};
  Value* used =
      b.atomic(ir::AtomicOp::Add, buffer.at(offsetof(PrintfHeader, usedBytes)), b.integer(Scalar::I32, recordBytes));
  Value* start = b.resize(used, Scalar::I64, false);
  Value* capacity = b.resize(b.read(buffer.at(offsetof(PrintfHeader, capacityBytes)), Scalar::I32), Scalar::I64, false);
  Value* fits = b.binary(Op::ULe, b.binary(Op::Add, start, recordBytes), capacity);
  b.when(fits, [&] {
    const Place record = b.element(buffer.at(sizeof(PrintfHeader)), start, 1);
    b.write(record, ir::Values{format, b.integer(Scalar::I32, slotCount)});
    b.write(record.at(kSlotBytes), slots);
  });
  return b.fromTruth(b.negate(fits), Scalar::I32, true);
}

std::string conversionsOf(std::string_view format) {
  std::string letters;
  for (size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%', at + 1)) {
    at = format.find_first_not_of("-+ #0123456789.vhl", at + 1);
    if (at == std::string_view::npos) break;
    if (format[at] != '%') letters += format[at];
  }
  return letters;
}

}  // namespace cl2cm::frontend
