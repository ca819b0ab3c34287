// The server of common/survey/survey_protocol.h.
#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

#include "common/contract/build_options.h"
#include "common/contract/message_stream.h"
#include "common/contract/serialization.h"
#include "common/system/settings.h"
#include "translator/cm/lowered.h"
#include "translator/driver/build_units.h"
#include "translator/driver/cm_form.h"
#include "translator/driver/cpu_variant.h"
#include "translator/driver/program.h"
#include "translator/driver/subcommands.h"
#include "translator/survey/plan_report.h"
#include "translator/survey/survey.h"

namespace cl2cm::driver {
namespace {

using survey::Question;

class SurveyServer {
 public:
  survey::Answer answer(survey::Inquiry request) {
    Program& program = programs_[request.programId];
    if (!request.program.empty()) {
      program.request = decode<BuildRequest>(request.program);
      program.result = buildUnits(program.request, program.module);
    }
    const KernelSignature* kernel = program.module.findKernel(request.kernel);
    if (kernel == nullptr)
      return {.failure = "the program has no kernel " + request.kernel + "\n" + program.result.log};
    const bool isRelaxed = std::ranges::any_of(
        program.request.units, [](const SourceUnit& unit) { return parseBuildOptions(unit.options).relaxedMath; });
    switch (request.question) {
      case Question::Traits: return {.traits = survey::findTraits(program.module, *kernel, isRelaxed)};
      case Question::Footprint:
        return {.footprint = survey::findFootprint(program.module, *kernel,
                                                   decode<Specialization>(request.specialization), request.launch)};
      case Question::Trial: return {.trial = survey::runTrial(program.module, *kernel, request.launch, request.shake)};
      default: return {.plan = plan(program, request)};
    }
  }

 private:
  struct Program {
    BuildRequest request;
    BuildResult result;
    ir::Module module;
  };

  // Each unit has the same name, and a header is known by its absolute path.
  static std::string sourceOf(const Program& program, uint32_t file) {
    const std::vector<std::string>& files = program.module.files;
    const std::string& name = files[file];
    if (name == frontend::CompileRequest().fileName || name == kSpirvUnitName) {
      const size_t earlier = std::count(files.begin(), files.begin() + file, name);
      return frontend::textOfSource(program.request.units[std::min(earlier, program.request.units.size() - 1)].source);
    }
    const std::string tail = name.starts_with("./") ? name.substr(2) : name;
    for (const SourceUnit& unit : program.request.units) {
      for (const SourceFile& header : unit.headers) {
        if (header.name == tail || header.name.ends_with("/" + tail)) return normalizeSource(header.text);
      }
    }
    return "";
  }

  struct Described {
    passes::SimdKernel kernel;
    survey::PlanReport report;
  };

  Described describe(const Program& program, const survey::Inquiry& request) {
    const auto specialization = decode<Specialization>(request.specialization);
    VariantTarget target;
    if (const std::string gang = support::setting(support::Setting::Gang); !gang.empty()) {
      std::sscanf(gang.c_str(), "%ux%u", &target.gangCols, &target.gangRows);
    }
    Described variant;
    std::string assembly;

    if (request.backend == "cpu") {
      target.name = support::setting(support::Setting::CpuLevel);
      target.rival = request.rival;
      variant.kernel = cpu_.lowerFor(program.module, {"", "", request.kernel, specialization, target});

      if (request.countsSpills)
        assembly = cpu_.generatorFor(target.name).generate(variant.kernel, cpu::Output::Assembly);
    } else {
      passes::PassOptions options = passOptions(devices::intelGpu(), target);
      options.forReaders = true;
      variant.kernel = std::move(lowerInBestForm(program.module, request.kernel, specialization, options).simd);
    }
    variant.report =
        survey::describePlan(variant.kernel, assembly, [&](uint32_t file) { return sourceOf(program, file); });

    return variant;
  }

  // The launches of one kernel are asked for in a row.
  survey::PlanReport plan(const Program& program, const survey::Inquiry& request) {
    const std::string kernel = request.programId + request.kernel + " " + request.backend;
    if (std::exchange(lastKernel_, kernel) != kernel) variants_.clear();
    const std::pair key{request.specialization, request.rival};
    if (!variants_.contains(key)) variants_.emplace(key, describe(program, request));
    const Described& variant = variants_.at(key);
    survey::PlanReport report = variant.report;
    if (!request.launch.args.empty()) report.interiorShare = survey::findInteriorShare(variant.kernel, request.launch);
    return report;
  }

  std::map<std::string, Program> programs_;
  CpuCompiler cpu_;
  std::string lastKernel_;
  std::map<std::pair<std::string, uint32_t>, Described> variants_;  // of that kernel, by specialisation and rival
};

}  // namespace

int answerSurvey(int, char**) {
  SurveyServer server;
  while (const std::optional<std::string> message = receiveMessage(STDIN_FILENO)) {
    survey::Answer reply;
    try {
      reply = server.answer(survey::decodeInquiry(*message));
    } catch (const std::exception& error) {
      reply.failure = describeFailure(error);
      reply.failure.pop_back();
    }
    sendMessage(STDIN_FILENO, survey::encodeAnswer(reply));
  }
  return 0;
}

}  // namespace cl2cm::driver
