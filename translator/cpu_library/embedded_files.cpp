#include "translator/cpu_library/entry_points.h"

#define EMBED(name, path)                                                                        \
  asm(".pushsection .rodata\n" #name "Begin: .incbin \"" path "\"\n" #name "End:\n.popsection"); \
  extern "C" __attribute__((visibility("hidden"))) const char name##Begin[], name##End[]

EMBED(kCallSupport, CALL_SUPPORT);
EMBED(kCallTypes, CALL_TYPES);

namespace cl2cm::library {

std::string_view callSupportObject() { return {kCallSupportBegin, kCallSupportEnd}; }

std::string_view callTypesText() { return {kCallTypesBegin, kCallTypesEnd}; }

}  // namespace cl2cm::library
