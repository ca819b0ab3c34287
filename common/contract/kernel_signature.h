// What a kernel looks like from outside. The translator writes it and the runtime reads it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace cl2cm {

enum class ArgKind : uint8_t { Value, GlobalBuffer, ConstantBuffer, LocalBuffer, Image, Sampler };
enum class ImageAccess : uint8_t { None, ReadOnly, WriteOnly, ReadWrite };

// A run of scalars in a struct, which is flattened. A union is one run of uchar.
struct ElementField {
  std::string name;  // such as "a[1].b"
  std::string type;  // a scalar type of OpenCL C
  uint32_t offset = 0;
  uint32_t count = 0;
};

struct ArgInfo {
  std::string name;
  std::string typeName;           // as CL_KERNEL_ARG_TYPE_NAME spells it
  std::string canonicalTypeName;  // the same with typedefs resolved
  ArgKind kind = ArgKind::Value;
  uint32_t size = 0;            // bytes of a value, or of what a pointer points to
  uint32_t typeQualifiers = 0;  // CL_KERNEL_ARG_TYPE_* bits
  ImageAccess access = ImageAccess::None;
  uint32_t imageType = 0;            // CL_MEM_OBJECT_IMAGE*
  bool written = true;               // false when the kernel provably never stores to this memory
  bool boundsLoop = false;           // an integer that decides a trip count, so a small value is worth a variant
  std::vector<ElementField> fields;  // of what a pointer points to, if that is a struct
  // The program's variables are one buffer, which the runtime binds as the last argument. Hosts do not see it.
  bool holdsVariables = false;
};

// A printf call site. A launch appends one record per call to the printf buffer; see printf_buffer.h.
struct PrintfFormat {
  std::string text;
};

struct KernelSignature {
  std::string name;
  std::vector<ArgInfo> args;
  std::string attributes;                       // CL_KERNEL_ATTRIBUTES
  std::array<uint32_t, 3> requiredLocalSize{};  // zeros without reqd_work_group_size
  uint64_t localBytes = 0;                      // declared in the kernel, without its arguments
  uint64_t privateBytes = 0;
  bool observesGroup = true;  // false when results cannot depend on the local size
  bool usesDoubles = false;
  bool usesPrintf = false;  // the printf buffer is then bound as one more buffer after the last argument
  std::vector<PrintfFormat> printfFormats;
  // It may reach memory that is no argument, through a pointer that it loads, takes by value or makes from a number.
  bool followsPointers = false;
  bool takesPartialGroups = false;  // the local size need not divide the global size

  size_t hostArgCount() const { return args.size() - (!args.empty() && args.back().holdsVariables ? 1 : 0); }
};

// Sub-groups are runs of this many work-items in linear local order, on every back end.
inline constexpr uint32_t kSubGroupSize = 16;

}  // namespace cl2cm
