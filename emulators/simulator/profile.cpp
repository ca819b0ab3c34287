#include "emulators/simulator/profile.h"

#include <algorithm>
#include <cctype>
#include <iomanip>
#include <map>
#include <mutex>
#include <sstream>
#include <string>

#include "common/system/files.h"
#include "common/system/settings.h"

namespace cl2cm::sim {
namespace {

struct Line {
  uint64_t executions = 0;
  MessageForm form;
};

std::string listing(const Code& code, const std::vector<Line>& lines) {
  std::ostringstream text;
  text << "# " << code.name << " on " << code.machine.name << "\n#     cycles executions address instruction\n";
  for (size_t i = 0; i < lines.size(); ++i) {
    const MachineInstruction& instruction = code.instructions[i];
    const auto& [executions, form] = lines[i];
    if (executions == 0) continue;
    text << std::setw(12) << executions * instruction.cycles << std::setw(11) << executions << std::setw(8)
         << instruction.address << ' ' << instruction.text.substr(0, instruction.text.find(" //"));
    if (form.name != nullptr) text << " // " << form.name << ' ' << form.space;
    if (form.bytes != 0) text << ", " << form.bytes << " bytes";
    text << '\n';
  }
  return text.str();
}

}  // namespace

void addToProfile(const Code& code, const std::vector<uint64_t>& executions, const std::vector<MessageForm>& forms) {
  static const std::string directory = support::setting(support::Setting::SimProfile);
  if (directory.empty()) return;
  static std::mutex mutex;
  static auto& profiles = *new std::map<std::string, std::vector<Line>>;
  std::string name = code.name.substr(0, 100);
  std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  name += "." + code.origin + "." + code.fingerprint.substr(0, 8) + ".txt";

  const std::lock_guard lock(mutex);
  std::vector<Line>& lines = profiles[name];
  lines.resize(executions.size());
  for (size_t i = 0; i < lines.size(); ++i) {
    lines[i].executions += executions[i];
    if (forms[i].name != nullptr) lines[i].form = forms[i];
  }
  support::makeDirectories(directory);
  support::writeFileAtomically(directory + "/" + name, listing(code, lines));
}

}  // namespace cl2cm::sim
