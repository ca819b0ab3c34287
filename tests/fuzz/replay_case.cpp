#include "common/contract/serialization.h"
#include "common/replay_case/encoding.h"
#include "tests/fuzz/target.h"

namespace cl2cm::fuzz {

std::vector<std::string> seeds() {
  diff::SavedCase saved;
  saved.launch.program.units = {{.source = "kernel void k(global int* a) {}"}};
  saved.launch.signature = {.name = "k", .args = {{.name = "a", .kind = ArgKind::GlobalBuffer, .size = 4}}};
  saved.launch.specialization.args.resize(1);
  saved.launch.args = {{.block = 0, .size = 8}};
  saved.launch.blocks = saved.expected.blocks = {"12345678"};
  const std::string file = diff::encodeCaseFile(saved);
  return {file, file.substr(file.find('\n') + 1)};
}

void parse(std::string_view input) {
  try {
    const diff::SavedCase saved =
        input.starts_with("cl2cm") ? diff::decodeCaseFile(input) : diff::decodeCaseBody(input);
    for (const diff::CaseArgument& argument : saved.launch.args) {
      if (!argument.block) continue;
      const size_t blockSize = saved.launch.blocks.at(*argument.block).size();
      expect(argument.offset <= blockSize && argument.size <= blockSize - argument.offset,
             "arguments lie in their blocks");
    }
  } catch (const DecodeError&) {
  }
}

}  // namespace cl2cm::fuzz
