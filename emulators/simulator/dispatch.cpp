#include "emulators/simulator/dispatch.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cfenv>
#include <exception>
#include <mutex>
#include <span>
#include <system_error>
#include <thread>
#include <utility>

#include "emulators/simulator/hardware_thread.h"
#include "emulators/simulator/profile.h"

namespace cl2cm::sim {
namespace {

// A thread that spins on another of its group must let that one run.
constexpr unsigned kInstructionsPerTurn = 20'000;
// Most dispatches are over before another core could start.
constexpr uint64_t kInstructionsBeforeHelp = 20'000;
constexpr uint32_t kBarrierId = 5;

void poison(std::span<std::byte> bytes) {
  for (size_t i = 0; i + 4 <= bytes.size(); i += 4) storeAs(&bytes[i], kPoison);
}

// What the cores of one dispatch share.
struct Walk {
  const Dispatch& dispatch;
  const uint64_t groupCount = uint64_t{dispatch.groups[0]} * dispatch.groups[1] * dispatch.groups[2];
  std::atomic<uint64_t> nextGroup = 0;
  std::atomic<bool> failed = false;
  std::mutex mutex;
  std::exception_ptr failure;
  ExecutedCost cost;
  std::vector<uint64_t> executions = std::vector<uint64_t>(dispatch.code->instructions.size());
  std::vector<MessageForm> forms = std::vector<MessageForm>(executions.size());
};

// Runs one group after another on a core of the host.
class Core {
 public:
  explicit Core(Walk& walk) : walk_(walk), executions_(walk.executions.size()), threads_(dispatch_.payloads.size()) {
    const auto count = static_cast<uint32_t>(threads_.size());
    group_.forms.resize(executions_.size());
    group_.slm.resize(dispatch_.slmBytes);
    group_.barrierWord = (code_.machine.family >= Family::XeHpg ? count : kBarrierId) << 24;
    for (HardwareThread& thread : threads_) {
      thread.group = &group_;
      thread.code = &code_;
      thread.waiting.resize(code_.meetingPoints);
      thread.scratch.resize(dispatch_.scratchBytes);
      thread.privateMemory.resize(dispatch_.privateBytes);
      poison(thread.scratch);
      poison(thread.privateMemory);
    }
  }

  // Returns when no group is left, or after the group in which it passed that many instructions.
  void run(uint64_t instructions) {
    while (group_.cost.instructions < instructions && !walk_.failed) {
      const uint64_t index = walk_.nextGroup++;
      if (index >= walk_.groupCount) break;
      runGroup(index);
    }
    const std::lock_guard lock(walk_.mutex);
    for (size_t i = 0; i < executions_.size(); ++i) {
      walk_.executions[i] += executions_[i];
      if (executions_[i] != 0) walk_.forms[i] = group_.forms[i];
      walk_.cost.cycles += executions_[i] * code_.instructions[i].cycles;
    }
    walk_.cost += group_.cost;
  }

 private:
  void start(uint32_t index) {
    HardwareThread& thread = threads_[index];
    const unsigned registerBytes = code_.machine.registerBytes;
    const std::string& payload = dispatch_.payloads[index];
    if (registerBytes + payload.size() > code_.generalBytes)
      throw Fault("kernel " + code_.name + ": its payload is larger than the registers");
    const std::span<std::byte> registers = thread.registers;
    poison(registers.first(code_.generalBytes));
    poison(registers.subspan(kAddressRegister, kControlRegister - kAddressRegister));
    std::ranges::fill(registers.subspan(kControlRegister), std::byte{});
    std::ranges::fill(registers.first(registerBytes), std::byte{});
    std::memcpy(&registers[registerBytes], payload.data(), payload.size());
    thread.accumulators.fill(int64_t{kPoison} << 32 | kPoison);

    const bool loadsPayload = code_.machine.family >= Family::XeHpg;
    const uint32_t header[] = {loadsPayload ? kIndirectDataOffset : 0,
                               groupId_[0],
                               group_.barrierWord | (loadsPayload ? index : 0),
                               0,
                               0,
                               kScratchOffset,
                               groupId_[1],
                               groupId_[2]};
    std::memcpy(registers.data(), header, sizeof header);
    const uint32_t lanes = index + 1 == threads_.size() ? dispatch_.lastLaneMask : dispatch_.laneMask;
    thread.enable(lanes);
    thread.set(kStatusRegister + 8, lanes);
    thread.set(kStatusRegister + 12, lanes);
    thread.callMask = lanes;
    std::ranges::fill(thread.waiting, 0);
    thread.next = 0;
    thread.awaitedOpening = 0;
    thread.ended = false;
  }

  void runGroup(uint64_t index) {
    const auto& [columns, rows, layers] = dispatch_.groups;
    groupId_ = {static_cast<uint32_t>(index % columns), static_cast<uint32_t>(index / columns % rows),
                static_cast<uint32_t>(index / columns / rows)};
    poison(group_.slm);
    group_.signals = 0;
    group_.cost.threads += threads_.size();
    for (uint32_t i = 0; i < threads_.size(); ++i) start(i);
    while (!walk_.failed) {
      const uint64_t before = group_.cost.instructions;
      for (HardwareThread& thread : threads_) {
        if (!thread.ended) takeTurn(thread);
      }
      const auto alive = std::ranges::find(threads_, false, &HardwareThread::ended);
      if (alive == threads_.end()) return;
      if (group_.cost.instructions == before)
        fail(*alive, code_.instructions[alive->next], "some threads of the group never reach this barrier");
    }
  }

  void takeTurn(HardwareThread& thread) {
    adoptRoundingMode(thread);
    const MachineInstruction* const instructions = code_.instructions.data();
    uint32_t index = 0;
    unsigned executed = 0;
    try {
      for (; executed < kInstructionsPerTurn && !thread.ended; ++executed) {
        index = thread.next++;
        const MachineInstruction& instruction = instructions[index];
        if (instruction.meetingPoint >= 0)
          thread.enable(thread.enabled() | std::exchange(thread.waiting[instruction.meetingPoint], 0));
        if (instruction.unit <= Unit::Maths) {
          compute(thread, instruction);
        } else if (instruction.unit == Unit::Send) {
          send(thread, instruction);
        } else if (instruction.unit == Unit::Branch) {
          branch(thread, instruction);
        } else if (mustWait(thread, instruction)) {
          thread.next = index;
          break;
        }
        ++executions_[index];
      }
    } catch (const Fault& fault) {
      fail(thread, instructions[index], fault.what());
    }
    group_.cost.instructions += executed;
  }

  bool mustWait(HardwareThread& thread, const MachineInstruction& instruction) const {
    if (instruction.opcode == Opcode::Illegal) throw Fault(instruction.objection);
    if (instruction.opcode != Opcode::Wait && instruction.opcode != Opcode::SyncBarrier) return false;
    if (thread.awaitedOpening == 0) throw Fault("it waits for a barrier that it has not signalled");
    if (group_.openings < thread.awaitedOpening) return true;
    thread.awaitedOpening = 0;
    return false;
  }

  [[noreturn]] void fail(const HardwareThread& thread, const MachineInstruction& instruction,
                         const std::string& why) const {
    throw Fault("kernel " + code_.name + ", thread " + std::to_string(&thread - threads_.data()) + " of group " +
                std::to_string(groupId_[0]) + "," + std::to_string(groupId_[1]) + "," + std::to_string(groupId_[2]) +
                ", at " + std::to_string(instruction.address) + " `" + instruction.text + "`: " + why);
  }

  Walk& walk_;
  const Dispatch& dispatch_ = walk_.dispatch;
  const Code& code_ = *dispatch_.code;
  ThreadGroup group_{dispatch_};
  std::array<uint32_t, 3> groupId_{};
  std::vector<uint64_t> executions_;
  std::vector<HardwareThread> threads_;
};

// The host's own rounding and denormal modes neither reach the simulated threads nor change.
void work(Walk& walk, uint64_t instructions) {
  std::fenv_t saved;
  std::fegetenv(&saved);
  std::fesetenv(FE_DFL_ENV);
  try {
    Core(walk).run(instructions);
  } catch (...) {
    const std::lock_guard lock(walk.mutex);
    if (!walk.failed.exchange(true)) walk.failure = std::current_exception();
  }
  std::fesetenv(&saved);
}

}  // namespace

ExecutedCost execute(const Dispatch& dispatch) {
  Walk walk{dispatch};
  work(walk, kInstructionsBeforeHelp);
  if (walk.nextGroup < walk.groupCount && !walk.failed) {
    cpu_set_t cores;
    const int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    std::vector<std::jthread> helpers;
    try {
      for (int i = 1; i < count && walk.nextGroup + 1 < walk.groupCount; ++i)
        helpers.emplace_back(work, std::ref(walk), UINT64_MAX);
    } catch (const std::system_error&) {
      // Fewer threads do the same work.
    }
    work(walk, UINT64_MAX);
  }
  if (walk.failure) std::rethrow_exception(walk.failure);
  addToProfile(*dispatch.code, walk.executions, walk.forms);
  return walk.cost;
}

}  // namespace cl2cm::sim
