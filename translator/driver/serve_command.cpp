// The helper process of the runtime: see common/contract/compiler_protocol.h.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <list>

#include "common/contract/message_stream.h"
#include "common/contract/serialization.h"
#include "common/system/files.h"
#include "common/system/hash.h"
#include "common/system/settings.h"
#include "translator/driver/build_units.h"
#include "translator/driver/cm_variant.h"
#include "translator/driver/cpu_variant.h"
#include "translator/driver/program.h"
#include "translator/driver/subcommands.h"
#include "translator/driver/watchdog.h"
#include "translator/ir/text.h"

namespace cl2cm::driver {
namespace {

constexpr std::chrono::seconds kRequestTimeLimit{120};

// The programs last used, so that their variants need neither the text nor its parsing again.
class ProgramCache {
 public:
  const ir::Module* find(const std::string& key) {
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return &found->program;
  }

  const ir::Module& add(const std::string& key, ir::Module program, size_t textBytes) {
    if (const ir::Module* known = find(key)) return *known;
    entries_.push_front({key, std::move(program), textBytes});
    textBytes_ += textBytes;
    while (entries_.size() > 1 && (entries_.size() > kMaxPrograms || textBytes_ > kMaxTextBytes)) {
      textBytes_ -= entries_.back().textBytes;
      entries_.pop_back();
    }
    return entries_.front().program;
  }

 private:
  static constexpr size_t kMaxPrograms = 16;
  static constexpr size_t kMaxTextBytes = size_t{4} << 20;

  struct Entry {
    std::string key;
    ir::Module program;
    size_t textBytes;
  };
  std::list<Entry> entries_;
  size_t textBytes_ = 0;
};

Reply failure(const Request& request, const std::string& log) {
  if (request.build) return {.build = BuildResult{.log = log}};
  return {.variant = VariantResult{.log = log}};
}

class Server {
 public:
  Reply answer(const Request& request) {
    try {
      if (request.build) return {.build = build(*request.build)};
      return {.variant = variant(request.variant.value())};
    } catch (const std::exception& error) {
      return failure(request, describeFailure(error));
    }
  }

 private:
  BuildResult build(const BuildRequest& request) {
    ir::Module program;
    BuildResult result = buildUnits(request, program);
    if (result.status != BuildStatus::Success || !request.link) return result;
    result.ir = ir::print(program);
    programs_.add(programKey(result.ir), std::move(program), result.ir.size());
    return result;
  }

  VariantResult variant(const VariantRequest& request) {
    if (request.target.cm) return compileCmVariant(nullptr, request);
    const ir::Module* program = programs_.find(request.programKey);
    if (program == nullptr && request.ir.empty()) return {.needsIr = true};
    if (program == nullptr) program = &programs_.add(request.programKey, ir::parse(request.ir), request.ir.size());
    if (!dumpDirectory_.empty()) dump(*program, request);
    if (request.target.kind != TargetKind::Cpu) return compileCmVariant(program, request);
    return cpu_.sharedObject(*program, request);
  }

  void dump(const ir::Module& program, const VariantRequest& request) {
    const std::string specialization = toJson(request.specialization);
    const std::string stem = dumpDirectory_ + "/" + request.kernel + "-" +
                             support::hashHex({request.programKey, specialization}).substr(0, 6);
    support::makeDirectories(dumpDirectory_);
    support::writeFileAtomically(stem + ".ir", ir::print(program));
    support::writeFileAtomically(stem + ".json", specialization + "\n");
    for (const char* stage : kStages)
      support::writeFileAtomically(stem + "." + stage, cpu_.stage(program, request, stage));
  }

  ProgramCache programs_;
  CpuCompiler cpu_;
  std::string dumpDirectory_ = support::setting(support::Setting::CompilerDump);
};

}  // namespace

int serve(int /*argc*/, char** /*argv*/) {
  // Nothing that a library prints may get in among the replies.
  const int replies = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  Server server;
  while (const std::optional<std::string> message = receiveMessage(STDIN_FILENO)) {
    const auto request = decode<Request>(*message);
    Reply reply;
    {
      const Watchdog watchdog(
          kRequestTimeLimit, [&](const std::string& why) { sendMessage(replies, encode(failure(request, why))); },
          replies);
      reply = server.answer(request);
    }
    if (!sendMessage(replies, encode(reply))) break;
  }
  // The host may be waiting for this process, and nothing needs to be torn down.
  _exit(0);
}

}  // namespace cl2cm::driver
