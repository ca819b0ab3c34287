#include "tests/generator/runner.h"

#include <algorithm>
#include <deque>
#include <stdexcept>

#include "tests/generator/evaluator.h"
#include "tests/generator/printer.h"
#include "tests/support/compare.h"
#include "tests/support/guarded_memory.h"
#include "tests/support/spirv.h"

namespace cl2cm::generator {
namespace {

test::Range toRange(const std::array<size_t, 2>& size) {
  return size[0] ? test::Range{size[0], size[1]} : test::Range();
}

std::string compareRun(const test::Device& device, const Program& program, const test::Program& built,
                       const std::vector<Bytes>& expected, bool againstEnd) {
  std::deque<test::GuardedMemory> storage;
  std::vector<std::pair<int, test::Memory>> buffers;
  std::vector<test::Argument> arguments;
  for (int index : program.functions[0].parameters) {
    const Region& region = program.regions[index];
    if (region.space == Space::Argument) {
      arguments.emplace_back(region.initial);
      continue;
    }
    uint8_t* data = storage.emplace_back(region.initial, againstEnd).data();
    buffers.emplace_back(index, device.buffer(data, region.initial.size(), CL_MEM_USE_HOST_PTR));
    arguments.emplace_back(buffers.back().second);
  }
  device.run(built, kKernelName, toRange(program.globalSize), toRange(program.localSize), arguments,
             toRange(program.globalOffset));

  for (const auto& [index, buffer] : buffers) {
    const Type type = std::ranges::find(program.views, index, &View::region)->type;
    const test::ElementType element{
        type.isSigned() ? test::ElementType::Kind::Signed : test::ElementType::Kind::Unsigned, type.bytes};
    const std::string difference = test::describeDifference(device.readBytes(buffer), expected[index], element);
    if (!difference.empty()) return "wrong contents in " + program.regions[index].declaration + ": " + difference;
  }
  return {};
}

}  // namespace

std::string runAndCompare(const test::Device& device, Program program) {
  const std::vector<Bytes> expected = evaluate(program).value();
  try {
    const test::Program built = device.build(print(program), program.isVersion2 ? "-w -cl-std=CL2.0" : "-w");
    const std::string fault = compareRun(device, program, built, expected, false);
    return fault.empty() ? compareRun(device, program, built, expected, true) : fault;
  } catch (const test::NoSpirv&) {
    return kUntranslatable;
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace cl2cm::generator
