// The interpreter's control flow.
#include "translator/survey/interpreter.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace cl2cm::survey {

using namespace ir;

namespace {

constexpr uint32_t kIndependentLanes = 256;
// A step is one instruction for one work-item. Together they take some seconds.
constexpr uint64_t kLeastSteps = 400'000'000;
constexpr uint64_t kStepsPerItem = 20'000;
constexpr uint64_t kMaxBatchSteps = 100'000'000;
constexpr uint64_t kStepsPerInstruction = 16;
constexpr int kFunctionUlp = 2;
constexpr int kLooseFunctionUlp = 1024;

uint64_t product(const std::array<uint64_t, 3>& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

std::array<uint64_t, 3> unflatten(uint64_t index, const std::array<uint64_t, 3>& sizes) {
  return {index % sizes[0], index / sizes[0] % sizes[1], index / sizes[0] / sizes[1]};
}

}  // namespace

Interpreter::Interpreter(const Module& program, const KernelSignature& kernel, const Sketch& launch, Choices choices)
    : program_(program),
      kernel_(kernel),
      launch_(launch),
      choices_(choices),
      symbols_(program),
      random_(choices.shake) {
  walk(*program.findFunction(kernel.name)->body, [&](const Instruction& in) {
    if (in.op == Op::Arg && kernel.args[in.as<ArgAttrs>().argument].kind == ArgKind::Value) {
      slots_.emplace(&in, inputBit(slots_.size()));
    }
  });
  size_t inputs = slots_.size();
  for (size_t i = 0; i < kernel.args.size(); ++i) {
    const ArgInfo& info = kernel.args[i];
    const SketchedArgument& given = launch.args.at(i);
    MemoryObject object{info.name, info.kind == ArgKind::LocalBuffer ? Space::Local : Space::Global};
    if (info.kind != ArgKind::Value && info.kind != ArgKind::Sampler) {
      object.bytes = object.space == Space::Local ? std::string(given.size, '\0') : given.bytes;
      object.size = object.bytes.size();
      object.extensible = given.extensible;
      object.isWatched = info.kind != ArgKind::ConstantBuffer && info.access != ImageAccess::ReadOnly;
      object.isUntyped = info.kind != ArgKind::Image && info.size <= 1;
      object.input = inputBit(inputs++);
    }
    arguments_.push_back(memory_.add(std::move(object)));
  }
  roles_.imageKinds.resize(kernel.args.size());
  laneCount_ = kernel.observesGroup ? product(launch.localSize) : kIndependentLanes;
  stepsLeft_ = std::max(kLeastSteps, kStepsPerItem * product(launch.globalSize));
}

Trial Interpreter::run() {
  const uint64_t batches = (product(launch_.globalSize) + laneCount_ - 1) / laneCount_;
  Trial trial;
  uint64_t done = 0;
  try {
    for (; done < batches; ++done) runBatch(choices_.backwards ? batches - 1 - done : done);
    trial.progress = 1;
  } catch (const Violation& fault) {
    trial.fault = describe(fault.what);
    trial.blamed = fault.blamed | control_;
    // Within a batch, getting further counts too, but running on and on does not.
    const double within = stepsLeft_ == 0 ? 0 : static_cast<double>(batchSteps_) / (batchSteps_ + 1e5);
    trial.progress = (stepsLeft_ == 0 && done == 0 ? 0 : done + within) / batches;
  }
  trial.steps = steps_;
  trial.roles = roles_;
  for (const uint64_t address : arguments_) trial.reach.push_back(memory_.objectAt(address).reach);
  return trial;
}

void Interpreter::runBatch(uint64_t batch) {
  batch_ = batch;
  batchSteps_ = 0;
  positions_.clear();
  if (kernel_.observesGroup) {
    std::array<uint64_t, 3> groups{};
    for (int d = 0; d < 3; ++d) groups[d] = launch_.globalSize[d] / launch_.localSize[d];
    const std::array<uint64_t, 3> group = unflatten(batch, groups);
    for (uint32_t lane = 0; lane < laneCount_; ++lane) {
      auto& position = positions_.emplace_back(unflatten(lane, launch_.localSize));
      for (int d = 0; d < 3; ++d) position[d] += group[d] * launch_.localSize[d];
    }
  } else {
    const uint64_t end = std::min((batch + 1) * laneCount_, product(launch_.globalSize));
    for (uint64_t item = batch * laneCount_; item < end; ++item)
      positions_.push_back(unflatten(item, launch_.globalSize));
  }
  Lanes lanes(positions_.size());
  std::iota(lanes.begin(), lanes.end(), 0);
  if (choices_.backwards) std::ranges::reverse(lanes);
  memory_.startGroup(choices_.garbage);
  runBlock(*program_.findFunction(kernel_.name)->body, lanes);
}

std::string Interpreter::describe(const std::string& what) const {
  if (location_.line == 0) return "the kernel " + what;
  return fmt::format("{}:{} {}", program_.files.at(location_.file), location_.line, what);
}

void Interpreter::takeLiberty(const std::string& what, Inputs inputs) {
  if (liberty_.what.empty()) liberty_.what = describe(what);
  liberty_.blamed |= inputs;
}

Interpreter::Column& Interpreter::column(const Value* value) {
  const auto [entry, isNew] = columns_.try_emplace(value);
  if (isNew) entry->second.bits.assign(laneCount_, value->isConstant() ? value->bits[0] : 0);
  return entry->second;
}

void Interpreter::copy(std::span<Value* const> from, const std::vector<std::unique_ptr<Value>>& to,
                       const Lanes& lanes) {
  // A loop may pass its parameters to each other.
  std::vector<Column> sources;
  for (const Value* value : from) sources.push_back(column(value));
  for (size_t i = 0; i < to.size(); ++i) {
    Column& target = column(to[i].get());
    for (const uint32_t lane : lanes) target.bits[lane] = sources[i].bits[lane];
    target.origin = sources[i].origin;
  }
}

bool Interpreter::runBlock(const Block& block, Lanes& lanes) {
  for (const auto& instruction : block.instructions) {
    const Instruction& in = *instruction;
    if (in.location.line != 0) location_ = in.location;
    const uint64_t steps = lanes.size() + kStepsPerInstruction;
    batchSteps_ += steps;
    steps_ += steps;
    stepsLeft_ = batchSteps_ > kMaxBatchSteps ? 0 : stepsLeft_ - std::min(stepsLeft_, steps);
    if (stepsLeft_ == 0) throw Violation{"runs on for too long"};
    if (in.op != Op::BreakIf) {
      if (in.op != Op::Yield) step(in, lanes);
      continue;
    }
    const Column& leaves = column(in.operands[0]);
    control_ |= leaves.origin;
    if (libraryDepth_ == 0) roles_.tripCounts |= leaves.origin;
    Lanes leaving;
    std::ranges::copy_if(lanes, std::back_inserter(leaving), [&](uint32_t lane) { return leaves.bits[lane] != 0; });
    if (leaving.empty()) continue;
    copy(std::span(in.operands).subspan(1), block.owner->results, leaving);
    std::erase_if(lanes, [&](uint32_t lane) { return leaves.bits[lane] != 0; });
    if (lanes.empty()) return false;
  }
  return true;
}

void Interpreter::step(const Instruction& in, const Lanes& lanes) {
  if (hasTrait(in.op, kElementwise)) return compute(in, lanes);
  if (in.isAccess()) return access(in, lanes);
  switch (in.op) {
    case Op::If: return branch(in, lanes);
    case Op::Loop: return loop(in, lanes);
    case Op::Call: return call(in, lanes);
    case Op::Permute:
    case Op::Vote: return permute(in, lanes);
    case Op::Fence: return;
    case Op::Barrier:
      if (lanes.size() != laneCount_) throw Violation{"has a barrier that only some work-items of a group reach"};
      return memory_.barrier();
    default: return input(in, lanes);
  }
}

void Interpreter::branch(const Instruction& in, const Lanes& lanes) {
  const Column& condition = column(in.operands[0]);
  Lanes sides[2];
  for (const uint32_t lane : lanes) sides[condition.bits[lane] != 0 ? 0 : 1].push_back(lane);
  const Inputs outer = std::exchange(control_, control_ | condition.origin);
  if (libraryDepth_ == 0) roles_.conditions |= condition.origin;
  for (int side = 0; side < 2; ++side) {
    if (sides[side].empty()) continue;
    runBlock(*in.blocks[side], sides[side]);
    copy(in.blocks[side]->yield().operands, in.results, sides[side]);
  }
  control_ = outer;
}

void Interpreter::loop(const Instruction& in, Lanes lanes) {
  const Block& body = *in.blocks[0];
  const Inputs outer = control_;
  copy(in.operands, body.params, lanes);
  while (runBlock(body, lanes)) copy(body.yield().operands, body.params, lanes);
  control_ = outer;
}

void Interpreter::call(const Instruction& in, const Lanes& lanes) {
  const Function& callee = symbols_.function(in);
  const bool entersLibrary = callee.isLibrary() && libraryDepth_ == 0;
  const std::string_view name = builtinName(callee.name);
  Lanes active = lanes;
  copy(in.operands, callee.body->params, lanes);
  libraryDepth_ += callee.isLibrary();
  runBlock(*callee.body, active);
  libraryDepth_ -= callee.isLibrary();
  copy(callee.body->yield().operands, in.results, lanes);
  if (!entersLibrary) return;

  const bool isImageAccess = name.starts_with("read_image") || name.starts_with("write_image");
  if (isImageAccess) checkImageAccess(in, callee.name, lanes);
  if (choices_.shake == 0 || !(isInexactBuiltin(name) || name == "read_imagef" || name == "dot" || name == "mix"))
    return;
  const bool isLoose = name.find('_') != std::string_view::npos && !isImageAccess;
  for (const auto& result : in.results) {
    Column& values = column(result.get());
    for (const uint32_t lane : lanes) {
      values.bits[lane] = shaken(values.bits[lane], result->type.scalar, isLoose ? kLooseFunctionUlp : kFunctionUlp);
    }
  }
}

// cl2cm drops a write outside an image and gives a read the border colour, but other drivers need not.
void Interpreter::checkImageAccess(const Instruction& call, std::string_view symbol, const Lanes& lanes) {
  const std::string_view name = builtinName(symbol);
  const bool hasSampler = symbol.find(".sampler.") != std::string_view::npos;
  const bool isLayered1d = symbol.find("1d_array") != std::string_view::npos;
  const size_t axes = symbol.find("3d") != std::string_view::npos || symbol.find("2d_array") != std::string_view::npos
                          ? 3
                      : symbol.find("2d") != std::string_view::npos || isLayered1d ? 2
                                                                                   : 1;
  for (const uint32_t lane : lanes) {
    const uint64_t index = column(call.operands[0]).bits[lane];
    roles_.imageKinds.at(index) = name.substr(name.find("image") + std::string_view("image").size());
    const uint64_t sampler = hasSampler ? column(call.operands[1]).bits[lane] : 0;
    if ((sampler & (kSamplerClampToEdge | kSamplerClamp | kSamplerMirroredRepeat)) != 0) continue;
    for (size_t axis = 0; axis < axes; ++axis) {
      const Value* coordinate = call.operands[(hasSampler ? 2 : 1) + axis];
      const Column& values = column(coordinate);
      const Scalar type = coordinate->type.scalar;
      const double extent = launch_.args[index].extent[isLayered1d && axis == 1 ? 2 : axis];
      const double at =
          isFloat(type) ? toDouble(values.bits[lane], type) : static_cast<double>(signExtend(values.bits[lane], type));
      if (at >= 0 && at < ((sampler & kSamplerNormalized) != 0 ? 1 : extent)) continue;
      const MemoryObject& image = memory_.objectAt(arguments_[index]);
      if (call.results.empty()) throw Violation{"writes outside the image " + image.name, values.origin | image.input};
      takeLiberty("reads outside the image " + image.name + " with no addressing mode", values.origin | image.input);
      for (const auto& result : call.results) column(result.get()).bits[lane] = garbage(result->type.scalar);
    }
  }
}

Trial runTrial(const Module& program, const KernelSignature& kernel, Sketch launch, uint32_t shake) {
  Interpreter first(program, kernel, launch, {.shake = shake});
  Trial trial = first.run();
  if (shake != 0) {
    for (size_t i = 0; i < kernel.args.size(); ++i)
      trial.memory.push_back(trial.reach[i].isWritten ? first.memoryOf(i) : "");
  }
  if (!trial.fault.empty() || first.hasGrown() || shake != 0) return trial;

  // Whatever OpenCL leaves open is harmless if settling it another way gives the same memory.
  Interpreter second(program, kernel, launch, {.garbage = 0x5a, .backwards = true});
  const Trial other = second.run();
  for (size_t i = 0; i < kernel.args.size(); ++i) {
    const bool isKept = kernel.args[i].kind == ArgKind::GlobalBuffer || kernel.args[i].kind == ArgKind::Image;
    if (other.fault.empty() && (!isKept || first.memoryOf(i) == second.memoryOf(i))) continue;
    const Violation& liberty = first.firstLiberty();
    trial.fault = (liberty.what.empty() ? "the kernel reads a variable that it has not set" : liberty.what) +
                  ", and the results depend on that";
    trial.blamed = liberty.blamed;
    trial.progress = 0.999;
    break;
  }
  return trial;
}

}  // namespace cl2cm::survey
