#include "common/contract/serialization.h"
#include "tests/fuzz/target.h"
#include "tools/diff/case_file.h"

namespace cl2cm::fuzz {

std::vector<std::string> seeds() {
  diff::SavedCase saved;
  saved.launch.program = std::make_shared<BuildRequest>(BuildRequest{{{.source = "kernel void k(global int* a) {}"}}});
  saved.launch.signature = {.name = "k", .args = {{.name = "a", .kind = ArgKind::GlobalBuffer, .size = 4}}};
  saved.launch.specialization.args.resize(1);
  saved.launch.args = {{.block = 0, .size = 8}};
  saved.launch.blocks = {{8}};
  saved.launch.memory = saved.expected.memory = std::make_shared<diff::SharedMemory>(8);
  saved.expected.changed = {true};
  const support::TempDirectory directory;
  diff::writeCaseFile(directory.file("case"), saved);
  const std::string file = support::readFile(directory.file("case")).value();
  return {file, file.substr(file.find('\n') + 1)};
}

void parse(std::string_view input) {
  const std::string_view memory = input.substr(std::min(input.find("\x28\xB5\x2F\xFD"), input.size()));
  try {
    const diff::SavedCase saved =
        input.starts_with("cl2cm") ? diff::decodeCaseFile(input) : diff::decodeCaseBody(input, memory, memory.empty());
    for (const diff::CaseArgument& argument : saved.launch.args) {
      if (!argument.block) continue;
      const diff::CaseBlock& block = saved.launch.blocks.at(*argument.block);
      expect(argument.offset <= block.size && argument.size <= block.size - argument.offset &&
                 block.place + block.size <= saved.launch.memory->size(),
             "arguments lie in their blocks");
    }
  } catch (const DecodeError&) {
  }
}

}  // namespace cl2cm::fuzz
