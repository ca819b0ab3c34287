#include "common/contract/reuse.h"

#include <algorithm>

namespace cl2cm {

BuildRequest selfContained(BuildRequest request, const BuildResult& result) {
  for (SourceUnit& unit : request.units) {
    for (const SourceFile& file : result.includedFiles) {
      if (std::ranges::count(unit.headers, file.name, &SourceFile::name) == 0) unit.headers.push_back(file);
    }
  }
  return request;
}

bool serves(const Specialization& have, const Specialization& wanted) {
  if (have.localSize != wanted.localSize || have.hasGlobalOffset < wanted.hasGlobalOffset ||
      have.large < wanted.large || have.hasPartialGroups < wanted.hasPartialGroups) {
    return false;
  }
  if (have.args.size() != wanted.args.size()) return false;
  for (size_t i = 0; i < have.args.size(); ++i) {
    const ArgSpecialization& a = have.args[i];
    const ArgSpecialization& b = wanted.args[i];
    if (a.channelOrder != b.channelOrder || a.channelType != b.channelType || a.sampler != b.sampler ||
        a.localBytes < b.localBytes || a.aliasClass != have.args[b.aliasClass].aliasClass ||
        (a.value && a.value != b.value)) {
      return false;
    }
  }
  return true;
}

}  // namespace cl2cm
