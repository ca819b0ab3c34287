#include "tools/helpers/surveyor.h"

#include "common/contract/message_stream.h"
#include "common/contract/serialization.h"
#include "common/system/installation.h"

namespace cl2cm::helpers {

survey::Answer Surveyor::ask(survey::Inquiry request, const BuildRequest& program) {
  try {
    if (!process_)
      process_.emplace(std::vector<std::string>{support::compilerPath(), "survey"}, std::vector<std::string>());
    if (knownPrograms_.insert(request.programId).second) request.program = encode(program);
    sendMessage(process_->channel(), survey::encodeInquiry(request));
    return survey::decodeAnswer(process_->receive({}, interrupted_));
  } catch (const std::exception& error) {
    process_.reset();
    knownPrograms_.clear();
    return {.failure = std::string("no answer from the compiler: ") + error.what()};
  }
}

}  // namespace cl2cm::helpers
