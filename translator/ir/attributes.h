// The operations, and the attribute type that ops.def names beside each.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "translator/ir/type.h"

namespace cl2cm::ir {

enum class Op : uint8_t {
#define CL2CM_OP(name, spelling, operands, attributes, traits) name,
#include "translator/ir/ops.def"
#undef CL2CM_OP
};

struct NoAttrs {
  bool operator==(const NoAttrs&) const = default;
};

struct WrapAttrs {
  bool noSignedWrap = false;  // proven for the work-items that use the result, not for idle lanes
  bool operator==(const WrapAttrs&) const = default;
};
inline constexpr WrapAttrs kNoSignedWrap{.noSignedWrap = true};

struct ShiftAttrs {
  int64_t divisor = 0;  // where the shift ends a division by this constant, which a reader is told
  bool operator==(const ShiftAttrs&) const = default;
};

struct BoundAttrs {
  int64_t maximum = 0;
  int64_t multipleOf = 1;
  bool operator==(const BoundAttrs&) const = default;
};

struct FloatAttrs {
  bool relaxed = false;           // the build options or a native_ function allow fast, inexact forms
  bool correctlyRounded = false;  // of a division or a root
  bool operator==(const FloatAttrs&) const = default;
};

struct ArgAttrs {
  uint32_t argument = 0;
  uint32_t offset = 0;  // in bytes
  bool operator==(const ArgAttrs&) const = default;
};

struct BufferAttrs {
  uint32_t argument = 0;
  bool operator==(const BufferAttrs&) const = default;
};

// All are I32 but Data and SlicePitch, which are I64. Specialisation removes the last three.
enum class ImageField : uint8_t { Width, Height, Depth, RowPitch, SlicePitch, Data, ChannelOrder, ChannelType };

struct ImageAttrs {
  ImageField field = ImageField::Width;
  bool operator==(const ImageAttrs&) const = default;
};

// An image of one or four normalised bytes a pixel, read through a linear filter.
struct SampleAttrs {
  uint32_t argument = 0;
  uint32_t pixelBytes = 4;
  uint32_t addressing = 0;  // SamplerBits
  uint32_t byte = 0;        // of the pixel
  bool operator==(const SampleAttrs&) const = default;
};

enum class Query : uint8_t {
  // These reach the back ends, as I32, or as I64 in a large launch. The front end makes all queries I64.
  GlobalSize,
  GlobalOffset,
  WorkDim,
  UnitId,  // the position of the work-group, or of the gang where gangs ignore groups
  GangId,  // the gang's number in its work-group
  // Between the choice of a gang and the vectoriser: the I32 position in the gang, 0 along a row and 1 across rows.
  Lane,
  // Only before the choice of a gang.
  GlobalId,
  LocalId,
  GroupId,
  LocalSize,
  NumGroups,
  SubGroupId,
  SubGroupLocalId,
  SubGroupSize,
  MaxSubGroupSize,
  NumSubGroups,
  EnqueuedLocalSize,
};

struct QueryAttrs {
  Query what = Query::GlobalSize;
  uint32_t dimension = 0;
  int64_t maximum = INT64_MAX;
  bool operator==(const QueryAttrs&) const = default;
};

struct GlobalAttrs {
  std::string symbol;
  bool operator==(const GlobalAttrs&) const = default;
};

// Where a memory object lives on a device that has no pointers.
struct Placement {
  enum class Kind : uint8_t { Buffer, Table, Scratch, Slm, Registers };
  Kind kind = Kind::Buffer;
  uint32_t offset = 0;  // bytes into the scratch memory or SLM
  uint32_t size = 0;
  Scalar element = Scalar::I8;  // of registers
  uint32_t rowElements = 0;     // if the registers are a matrix, with a row for each element of the source's array

  bool isSurface() const { return kind != Kind::Slm && kind != Kind::Registers; }
  bool operator==(const Placement&) const = default;
};

// What the source calls a scalar inside a variable: "x", or "velocity_y".
struct PartName {
  int64_t offset = 0;
  std::string name;
  bool operator==(const PartName&) const = default;
};

struct VariableAttrs {
  int64_t bytes = 0;
  uint32_t alignment = 1;
  bool laidOut = false;  // it belongs to the gang, and accesses already tell the lanes apart
  std::vector<PartName> parts;
  std::optional<Placement> placement;
  bool operator==(const VariableAttrs&) const = default;
};

struct AccessAttrs {
  bool isVolatile = false;
  bool isImage = false;
  bool unchanging = false;       // nothing writes this memory during the launch
  bool maybeContiguous = false;  // each row of a gather or scatter is often consecutive elements, which is worth a test
  bool compact = false;          // small code counts for more than speed
  bool operator==(const AccessAttrs&) const = default;
};

enum class AtomicOp : uint8_t { Add, Sub, Exchange, CompareExchange, SMin, SMax, UMin, UMax, And, Or, Xor };

struct AtomicAttrs {
  AtomicOp operation = AtomicOp::Add;
  bool resultUnused = false;
  AccessAttrs access;
  bool operator==(const AtomicAttrs&) const = default;
};

struct FenceAttrs {
  bool localOnly = false;  // no access to a buffer needs ordering
  // Of a barrier that the kernel did not ask for. The unit's other gangs run up to their next pause or barrier first.
  bool isPause = false;
  bool operator==(const FenceAttrs&) const = default;
};

struct ShuffleAttrs {
  std::vector<int32_t> pattern;
  bool operator==(const ShuffleAttrs&) const = default;
};

struct ReduceAttrs {
  Op combiner = Op::Add;  // or, for I32, a minimum or maximum
  bool operator==(const ReduceAttrs&) const = default;
};

struct CallAttrs {
  std::string callee;
  bool pure = false;  // the results depend on the operands alone
  bool operator==(const CallAttrs&) const = default;
};

// How a branch or loop runs where the work-items of a gang part.
enum class Divergence : uint8_t {
  Masked,
  OneAtATime,  // they take turns
  Compacted,   // those of a whole unit that have work left are packed into full gangs
};

struct IfAttrs {
  bool interiorTest = false;  // it picks between the interior version and the edge version
  Divergence divergence = Divergence::Masked;
  bool wakesLanes = false;  // the condition is uniform, and its arms run in all lanes, idle ones too
  bool operator==(const IfAttrs&) const = default;
};

enum class Unrolling : uint8_t { IfItPays, Wanted, Never };

struct LoopAttrs {
  Unrolling unrolling = Unrolling::IfItPays;
  Divergence divergence = Divergence::Masked;
  bool lanesAlongRounds = false;  // in scalar code, consecutive rounds run side by side
  uint32_t roundsPerPause = 0;    // if not zero, the gangs of a unit go through the loop together
  bool operator==(const LoopAttrs&) const = default;
};

// A buffer or image as a 2-D surface, whose pitch is `scale` times something that the host knows.
struct ViewAttrs {
  enum class Unit : uint8_t { ImagePitch, Argument, GlobalSize };
  uint32_t argument = 0;
  Unit unit = Unit::ImagePitch;
  uint32_t unitIndex = 0;   // the argument or the dimension
  uint32_t unitOffset = 0;  // in that argument
  int64_t scale = 1;
  AccessAttrs access;
  bool operator==(const ViewAttrs&) const = default;
};

struct WindowAttrs {
  // With the first, x counts bytes and rows run on into each other. Otherwise it counts pixels.
  enum class Outside : uint8_t { Memory, Repeated, Zero };
  Outside outside = Outside::Memory;
  uint32_t channels = 1;          // the elements of a pixel
  std::optional<ViewAttrs> view;  // the 2-D surface with its pitch, if the host can know that
  AccessAttrs access;
  bool operator==(const WindowAttrs&) const = default;
};

struct PreconditionAttrs {
  enum class Meaning : uint8_t { NoEdge, BlocksFit };
  Meaning meaning = Meaning::NoEdge;
  bool operator==(const PreconditionAttrs&) const = default;
};

struct SaturateAttrs {
  bool toSigned = false;
  bool rounds = false;  // to nearest even, rather than toward zero
  bool operator==(const SaturateAttrs&) const = default;
};

enum class OwordForm : uint8_t {
  Unaligned,     // reads from the dword below and selects; writes are scattered
  DwordAligned,  // reads only
  Aligned,
  Partial,  // some lanes are idle, so the block may start before its buffer; only this write has a mask
};

struct OwordAttrs {
  OwordForm form = OwordForm::Unaligned;
  AccessAttrs access;
  bool operator==(const OwordAttrs&) const = default;
};

struct PlaneAttrs {
  uint32_t rows = 1;  // in memory
  AccessAttrs access;
  bool operator==(const PlaneAttrs&) const = default;
};

struct GatherAttrs {
  enum class Way : uint8_t {
    Table,      // all that it may read fits a few registers
    WideTable,  // likewise, and permutes across two whole registers pick from it
    Window,     // neighbouring lanes seem to read close together
    Shorts,     // it reads whole 16-bit elements of its object
  };
  Way way = Way::Table;
  int64_t tableStart = 0;  // bytes from the base
  int64_t tableBytes = 0;
  AccessAttrs access;
  bool operator==(const GatherAttrs&) const = default;
};

// NoAttrs, where an operation has another type, stands for that type's defaults.
using Attributes =
    std::variant<NoAttrs, WrapAttrs, ShiftAttrs, BoundAttrs, FloatAttrs, ArgAttrs, BufferAttrs, ImageAttrs, SampleAttrs,
                 QueryAttrs, GlobalAttrs, VariableAttrs, AccessAttrs, AtomicAttrs, FenceAttrs, ShuffleAttrs,
                 ReduceAttrs, CallAttrs, IfAttrs, LoopAttrs, ViewAttrs, PreconditionAttrs, SaturateAttrs, OwordAttrs,
                 PlaneAttrs, GatherAttrs, WindowAttrs>;

Attributes defaultAttributes(Op op);
// These are compiled once, as visiting so many types is slow to compile.
bool equal(const Attributes& a, const Attributes& b);
size_t hashOf(const Attributes& attrs);

// The operation that merges the values of two updates into that of one, and the value that changes nothing. Neither
// exists for an exchange.
std::optional<Op> combinerOf(AtomicOp op);
uint64_t identityOf(AtomicOp op, Scalar scalar);

}  // namespace cl2cm::ir
