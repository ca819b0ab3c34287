// What the tools ask `cl2cm-compiler survey` about a kernel. The server answers each Inquiry on its descriptor 0, a
// socket, with one Answer.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cl2cm::survey {

enum class Question : uint8_t {
  Traits,     // what holds for every launch
  Footprint,  // which bytes a launch may touch, whatever its memory holds
  Trial,      // what a launch does, by interpreting it
  Plan,       // how a back end runs a launch
};

struct SketchedArgument {
  std::string bytes;        // of a value; in a trial also of a buffer or image
  uint64_t size = 0;        // of memory, where `bytes` is empty
  bool extensible = false;  // a buffer that grows, with zeros, when the kernel passes its end
  uint32_t sampler = 0;
  uint32_t channelOrder = 0;
  uint32_t channelType = 0;
  std::array<uint32_t, 3> extent{1, 1, 1};
  uint32_t rowPitch = 0;
};

struct Sketch {
  uint32_t workDim = 1;
  std::array<uint64_t, 3> globalSize{1, 1, 1};
  std::array<uint64_t, 3> globalOffset{};
  std::array<uint64_t, 3> localSize{1, 1, 1};
  std::vector<SketchedArgument> args;
};

// A scalar that the kernel reads from a value argument.
struct Slot {
  uint32_t argument = 0;
  uint32_t offset = 0;
  uint32_t bytes = 0;
  bool isFloat = false;
};

struct KernelTraits {
  std::vector<std::string> inexactFunctions;  // built-in ones that need not be correctly rounded
  bool storesRoundedFloats = false;           // as integers
  uint32_t dimensions = 1;                    // that the work-item functions name
  std::vector<Slot> slots;
};

// Offsets into an argument. It is empty if `begin` is not below `end`.
struct Span {
  int64_t begin = INT64_MAX;
  int64_t end = INT64_MIN;

  bool empty() const { return begin >= end; }
};

struct Reach {
  Span touched;
  bool isWritten = false;
};

// A set of a trial's inputs: the slots in their order, then the arguments that are memory, and the three ids. Inputs
// past the room share its last bit.
using Inputs = uint64_t;
inline constexpr unsigned kIdBit = 61;
constexpr Inputs inputBit(size_t index) { return Inputs{1} << (index < kIdBit ? index : kIdBit - 1); }

// What the kernel does with inputs, which tells their meaning.
struct Roles {
  std::array<Inputs, 3> bounds{};  // compared with the id of that dimension
  Inputs totals = 0;               // compared with an index that several ids make
  Inputs subtracted = 0;
  Inputs pitches = 0;  // multiplied by an id
  Inputs divisors = 0;
  Inputs tripCounts = 0;
  Inputs addresses = 0;
  Inputs conditions = 0;
  std::vector<std::string> imageKinds;  // by argument: "f", "i" or "ui", as in read_imagef
};

struct Trial {
  std::string fault;  // with its place in the source; empty if the launch is valid
  Inputs blamed = 0;
  double progress = 0;  // the share of the work that was done before the fault
  uint64_t steps = 0;
  Roles roles;
  std::vector<Reach> reach;
  std::vector<std::string> memory;  // by argument, after the launch, where it was written and the request wants it
};

struct Hindrance {
  std::string place;  // FILE:LINE
  std::string source;
  std::string what;
  std::string advice;
};

struct PlanReport {
  std::string plan;
  std::vector<Hindrance> hindrances;
  bool hasTwoVersions = false;
  std::optional<double> interiorShare;  // of the gangs; nothing if it depends on memory that the request lacks
};

struct Inquiry {
  Question question = Question::Traits;
  std::string programId;
  std::string program;  // an encoded BuildRequest, or empty if the server has had it
  std::string kernel;
  Sketch launch;
  // Of a trial. Unless it is zero, inexact operations err as they may, differently for each number.
  uint32_t shake = 0;
  std::string specialization;  // encoded; of a footprint or a plan
                               // Of a plan.
  std::string backend;
  uint32_t rival = 0;
  bool countsSpills = false;  // which takes a whole compilation
};

struct Answer {
  std::string failure;
  KernelTraits traits;
  std::optional<std::vector<Reach>> footprint;  // by argument; nothing if it cannot be told
  Trial trial;
  PlanReport plan;
};

// The lines of `--report` that follow a kernel's name.
std::string formatPlan(const PlanReport& report, const std::string& localSize, const std::string& interior = "");

// The decoders throw DecodeError.
std::string encodeInquiry(const Inquiry& request);
Inquiry decodeInquiry(std::string_view bytes);
std::string encodeAnswer(const Answer& reply);
Answer decodeAnswer(std::string_view bytes);

}  // namespace cl2cm::survey
