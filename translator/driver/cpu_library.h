// Ahead-of-time libraries. These throw InputError.
#pragma once

#include <string>
#include <vector>

#include "common/contract/compiler_protocol.h"
#include "common/manifest/manifest.h"
#include "translator/driver/cm_variant.h"

namespace cl2cm::driver {

struct CpuLibrary {
  std::string sharedObject;
  std::string header;  // empty where there are no C functions
};

struct LibraryOptions {
  std::string fileName;             // without its directory; it also gives the C functions their prefix
  std::vector<std::string> levels;  // none for the default
  VariantTarget target;
};

// With a C function per kernel. `module` is `program` compiled.
CpuLibrary libraryOfProgram(library::StoredProgram program, const ir::Module& module, std::vector<KernelChoice> kernels,
                            const LibraryOptions& options);
// For the runtime only, since the kernels of different programs may share a name.
CpuLibrary libraryOfRecording(const library::Manifest& recording, const LibraryOptions& options);

}  // namespace cl2cm::driver
