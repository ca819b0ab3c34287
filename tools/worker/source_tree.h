#pragma once

#include <string>

#include "common/contract/compiler_protocol.h"

namespace cl2cm::diff {

// The unit in a form that any driver can build, from the working directory that the result names. Drivers differ in how
// they split options, so macros become #define lines and directories get plain names. The saved headers are written
// below `root` and come first. The real directories follow, since another compiler may take other #include branches.
SourceUnit makePortable(const SourceUnit& unit, const DeviceFeatures& features, bool wantsVersion3For2,
                        const std::string& root);

// The unit for cl2cm, which takes saved files as headers. If its working directory has gone, it gets `standIn` and
// options that lead to the same files from there.
SourceUnit withoutLostDirectory(SourceUnit unit, const std::string& standIn);

}  // namespace cl2cm::diff
