// The launch contract of a CM kernel: all that a host must know to bind and start it. The printer writes it into the
// file's opening comment and the back end reads it from there, so edited CM carries it too.
//
// Every kernel starts through EnqueueWithGroup. A unit is a box of work-items and runs as one thread group: its number
// in dimension d is UnitBase[d] + cm_group_id(d), and cm_local_id(0) numbers its threads.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/contract/specialization.h"

namespace cl2cm {

inline constexpr uint32_t kCmContractVersion = 2;
inline constexpr uint32_t kCmMaxThreadsPerGroup = 56;  // the least of the supported GPUs
inline constexpr uint32_t kCmMaxSlmBytes = 64 * 1024;
inline constexpr uint32_t kCmMaxParameters = 255;
inline constexpr uint32_t kCmMaxParameterBytes = 2016;
inline constexpr uint32_t kCmMaxVectorBytes = 128;  // of one parameter
// As a Specialization's local size, it asks for code that learns the size from its launch.
inline constexpr std::array<uint32_t, 3> kAnyLocalSize{};

enum class CmParamKind : uint8_t {
  // These are SurfaceIndex parameters.
  // The memory of buffer or image argument `arg`. Arguments of one alias class share the surface of the lowest of them,
  // and each then needs a BufferOffset. A surface that no BufferOffset refers to starts at the argument's first byte.
  // It is padded to a multiple of 16 bytes. A null argument binds nothing.
  Buffer,
  // A 2-D surface of bytes for media block I/O over argument `arg`, from its first byte, with rows `pitch` bytes apart
  // and as wide. An image has its own row pitch. Where the hardware allows no such view, ViewRows is 0 and the kernel
  // must not touch the surface; in a contract without ViewRows the launch is refused then.
  View,
  // Read-only 2-D image `arg` for the sampler, with `size` bytes a pixel: in the format A8 for 1, and A8R8G8B8 for 4.
  Picture,
  Table,    // a read-only buffer that holds `bytes`
  Scratch,  // `size` uninitialised bytes per unit, at size * (x + count(0) * (y + count(1) * z)) by cm_group_id
  Locks,    // `size` bytes that are zero at the start
  Printf,   // see printf_buffer.h

  Sampler,  // a SamplerIndex for a linear filter, with the addressing mode `index` of SamplerBits

  // These are scalars of `size` bytes.
  Value,          // the bytes at `index` in value or sampler argument `arg`, which may be a vector too
  BufferOffset,   // where argument `arg` starts in its surface: a multiple of 16
  BufferAddress,  // 0 for a null argument `arg`, and otherwise (its alias class + 1) << 32 plus its BufferOffset
  ViewRows,       // the whole rows of the View that is parameter number `index`, or 0
  ImageField,     // CmImageField `index` of argument `arg`
  GlobalSize,     // in dimension `index`, as are the next two
  GlobalOffset,
  UnitBase,  // the first unit of this thread space. Without it, a range that needs several spaces is refused.
  WorkDim,
  LocalSize,  // in dimension `index`
  Address,    // of argument `arg` on the device, or 0. A kernel that takes these has no Buffer and no View.
};

// Array layers count as depth, as in CpuImage. Pitches are in bytes.
enum class CmImageField : uint8_t { Width, Height, Depth, RowPitch, SlicePitch };

// A signed integer of `size` bytes at byte `offset` of a value argument.
struct CmScalarRef {
  uint32_t arg = 0;
  uint32_t offset = 0;
  uint32_t size = 4;

  bool operator==(const CmScalarRef&) const = default;
};

// The product of `scale`, the scalars and, if set, the global size in one dimension.
struct CmPitchTerm {
  int64_t scale = 1;
  std::vector<CmScalarRef> scalars;
  std::optional<uint32_t> globalSize;

  bool operator==(const CmPitchTerm&) const = default;
};

struct CmParam {
  std::string name;  // as the CM spells it
  CmParamKind kind = CmParamKind::Value;
  uint32_t arg = 0;
  uint32_t index = 0;
  uint32_t size = 4;
  std::vector<CmPitchTerm> pitch;  // View of a buffer: the sum of these
  std::vector<uint8_t> bytes;      // Table

  bool isSurface() const { return kind <= CmParamKind::Printf; }
  bool operator==(const CmParam&) const = default;
};

struct CmContract {
  std::string kernel;                         // the CM function's name
  std::array<uint32_t, 3> unitSize{1, 1, 1};  // work-items
  uint32_t threadsPerGroup = 1;
  // If set, a unit is a work-group of any size instead, with a thread for this many work-items, up to threadsPerGroup.
  uint32_t lanes = 0;
  uint32_t slmBytes = 0;
  // What the code takes for granted, with one entry per OpenCL argument. The extent hint is not kept.
  Specialization assumes;
  std::vector<CmParam> params;  // in the order of the CM function's parameters
  // In version 1 signed scalars wrap, and cm/cm.h lets more through than Intel's headers.
  uint32_t version = kCmContractVersion;

  std::array<uint32_t, 3> unitFor(const std::array<uint32_t, 3>& localSize) const {
    return lanes != 0 ? localSize : unitSize;
  }
  uint32_t threadsFor(const std::array<uint32_t, 3>& localSize) const {
    return lanes != 0 ? (localSize[0] * localSize[1] * localSize[2] + lanes - 1) / lanes : threadsPerGroup;
  }
  bool operator==(const CmContract&) const = default;
};

class CmContractError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The comment lines that open the file, from "// cl2cm contract 2" to "// end of contract".
std::string formatCmContract(const CmContract& contract);

// The comment lines that close the file, with the bytes of each Table. Empty when there is none.
std::string formatCmTables(const CmContract& contract);

// Every contract in a CM file, in order. Throws CmContractError, which names the line, for a malformed one.
std::vector<CmContract> parseCmContracts(std::string_view cmText);

}  // namespace cl2cm
