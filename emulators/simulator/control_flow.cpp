// Predicates and SIMD control flow. A lane that leaves the thread's path waits at an instruction, and is enabled
// again when the thread arrives there.
#include "emulators/simulator/hardware_thread.h"

namespace cl2cm::sim {
namespace {

void park(HardwareThread& thread, uint32_t lanes, uint32_t index) {
  if (lanes == 0) return;
  const int32_t point = thread.code->instructions.at(index).meetingPoint;
  if (point < 0) throw Fault("it returns to where nothing called");
  thread.waiting[point] |= lanes;
  thread.enable(thread.enabled() & ~lanes);
}

void call(HardwareThread& thread, const MachineInstruction& instruction, uint32_t active, uint32_t taking) {
  if (taking == 0) return;
  park(thread, active & ~taking, thread.next);
  thread.set(instruction.destination.start, thread.code->instructions[thread.next].address);
  thread.set(instruction.destination.start + 4, thread.callMask);
  thread.callMask = taking;
  thread.next = instruction.jip;
}

// A distance in a register counts from the jump itself from Xe2 on, and from the next instruction before.
uint32_t targetOfJump(HardwareThread& thread, const MachineInstruction& jump) {
  if (jump.sourceCount == 0) return jump.jip;
  const Code& code = *thread.code;
  const uint32_t origin = code.machine.family >= Family::Xe2 ? jump.address : code.instructions[thread.next].address;
  return code.indexAt(origin + thread.get<uint32_t>(jump.sources[0].start));
}

void leave(HardwareThread& thread, const MachineInstruction& instruction, uint32_t taking) {
  const uint32_t caller = thread.code->indexAt(thread.get<uint32_t>(instruction.sources[0].start));
  park(thread, taking, caller);
  thread.callMask &= ~taking;
  if (thread.callMask != 0) return;
  thread.callMask = thread.get<uint32_t>(instruction.sources[0].start + 4);
  thread.next = caller;
}

}  // namespace

uint32_t HardwareThread::predicateOf(const MachineInstruction& instruction) const {
  using Kind = Predicate::Kind;
  const Predicate& predicate = instruction.predicate;
  if (predicate.kind == Kind::None) return ~0u;
  uint32_t bits = get<uint32_t>(kFlagRegisters + instruction.flagBit / 8);
  if (predicate.kind == Kind::AnyOfPair || predicate.kind == Kind::AllOfPair) {
    const unsigned half = instruction.flagBit % 32 / 8;
    const auto first = get<uint32_t>(kFlagRegisters + half);
    const auto second = get<uint32_t>(kFlagRegisters + 4 + half);
    bits = predicate.kind == Kind::AnyOfPair ? first | second : first & second;
  } else if (predicate.kind != Kind::PerLane) {
    // Without a size, the group is the instruction's own lanes.
    const unsigned size = predicate.group != 0 ? predicate.group : instruction.lanes;
    uint32_t combined = 0;
    for (unsigned first = 0; first < kMaxLanes; first += size) {
      const uint32_t group = lowBits(size) << first;
      if (predicate.kind == Kind::Any ? (bits & group) != 0 : (bits & group) == group) combined |= group;
    }
    bits = combined;
  }
  return (predicate.inverted ? ~bits : bits) >> instruction.firstLane;
}

void branch(HardwareThread& thread, const MachineInstruction& instruction) {
  const uint32_t predicate = thread.predicateOf(instruction);
  if (instruction.opcode == Opcode::Jmpi) {
    if ((predicate & 1) != 0) thread.next = targetOfJump(thread, instruction);
    return;
  }
  // A branch of one lane decides for the whole thread.
  const bool isUniform = instruction.lanes == 1;
  const uint32_t range = isUniform ? ~0u : lowBits(instruction.lanes) << instruction.firstLane;
  const uint32_t active = thread.enabled() & range;
  const uint32_t taking = active & (isUniform ? -(predicate & 1) : predicate << instruction.firstLane);
  auto skipIfIdle = [&] {
    if ((thread.enabled() & range) == 0) thread.next = instruction.jip;
  };
  auto loopTo = [&](uint32_t head) {
    if (taking == 0) return;
    park(thread, active & ~taking, thread.next);
    thread.next = head;
  };
  switch (instruction.opcode) {
    case Opcode::If: park(thread, active & ~taking, instruction.jip); return skipIfIdle();
    case Opcode::Else:
      park(thread, active, instruction.jip);
      if ((thread.waiting[thread.code->instructions[thread.next].meetingPoint] & range) == 0) skipIfIdle();
      return;
    case Opcode::While: return loopTo(instruction.jip);
    case Opcode::Goto:
      if (instruction.uip < thread.next) return loopTo(instruction.uip);
      [[fallthrough]];
    case Opcode::Break:
    case Opcode::Continue: park(thread, taking, instruction.uip); return skipIfIdle();
    case Opcode::Call: return call(thread, instruction, active, taking);
    case Opcode::Return: return leave(thread, instruction, taking);
    default: return skipIfIdle();
  }
}

}  // namespace cl2cm::sim
