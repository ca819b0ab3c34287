#include "common/contract/spirv_module.h"

#include <cstring>
#include <set>
#include <spirv/unified1/spirv.hpp11>
#include <unordered_map>
#include <vector>

namespace cl2cm {
namespace {

using spv::Op;

uint32_t wordAt(std::string_view bytes, size_t index) {
  uint32_t word = 0;
  std::memcpy(&word, bytes.data() + index * sizeof word, sizeof word);
  return word;
}

size_t lengthAt(std::string_view bytes, size_t index) { return wordAt(bytes, index) >> spv::WordCountShift; }

struct ConstantPlace {
  size_t word;
  size_t bytes;
  bool isBoolean;
};

std::vector<ConstantPlace> findConstants(std::string_view module, uint32_t id) {
  std::set<uint32_t> decorated;
  std::unordered_map<uint32_t, size_t> typeBytes;
  std::vector<ConstantPlace> places;
  for (size_t at = kSpirvHeaderWords; at * sizeof(uint32_t) < module.size(); at += lengthAt(module, at)) {
    const size_t length = lengthAt(module, at);
    const auto word = [&](size_t i) { return i < length ? wordAt(module, at + i) : 0; };
    const auto op = static_cast<Op>(word(0) & spv::OpCodeMask);
    if (op == Op::OpDecorate && word(2) == static_cast<uint32_t>(spv::Decoration::SpecId) && word(3) == id)
      decorated.insert(word(1));
    if (op == Op::OpTypeInt || op == Op::OpTypeFloat) typeBytes[word(1)] = word(2) / 8;
    if (!decorated.contains(word(2))) continue;
    if (op == Op::OpSpecConstantTrue || op == Op::OpSpecConstantFalse) places.push_back({at, 1, true});
    if (op == Op::OpSpecConstant && 3 + (typeBytes[word(1)] + 3) / 4 == length)
      places.push_back({at, typeBytes[word(1)], false});
  }
  return places;
}

}  // namespace

bool isSpirv(std::string_view bytes) {
  return bytes.size() >= sizeof(uint32_t) && wordAt(bytes, 0) == spv::MagicNumber;
}

bool isWholeSpirv(std::string_view bytes) {
  if (!isSpirv(bytes)) return false;
  size_t at = kSpirvHeaderWords;
  while ((at + 1) * sizeof(uint32_t) <= bytes.size() && lengthAt(bytes, at) != 0) at += lengthAt(bytes, at);
  return at * sizeof(uint32_t) == bytes.size();
}

std::optional<size_t> sizeOfSpecializationConstant(std::string_view module, uint32_t id) {
  const std::vector<ConstantPlace> places = findConstants(module, id);
  return places.empty() ? std::nullopt : std::optional(places[0].bytes);
}

void setSpecializationConstant(std::string& module, uint32_t id, std::string_view value) {
  for (const auto [word, bytes, isBoolean] : findConstants(module, id)) {
    if (bytes != value.size()) continue;
    char* instruction = module.data() + word * sizeof(uint32_t);
    const auto op = static_cast<uint16_t>(value[0] != 0 ? Op::OpSpecConstantTrue : Op::OpSpecConstantFalse);
    if (isBoolean) {
      std::memcpy(instruction, &op, sizeof op);
    } else {
      std::memcpy(instruction + 3 * sizeof(uint32_t), value.data(), bytes);
    }
  }
}

}  // namespace cl2cm
