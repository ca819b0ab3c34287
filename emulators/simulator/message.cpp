#include "emulators/simulator/message.h"

#include <charconv>

namespace cl2cm::sim {
namespace {

uint32_t descriptorIn(const HardwareThread& thread, const Operand& operand) {
  if (operand.file == Operand::File::Immediate) return operand.bits;
  return thread.get<uint32_t>(operand.start);
}

SharedFunction functionNumbered(uint32_t number) {
  switch (number) {
    case 2: return SharedFunction::Sampler;
    case 3: return SharedFunction::Gateway;
    case 7: return SharedFunction::Spawner;
    case 9: return SharedFunction::ConstantCache;
    case 10: return SharedFunction::DataCache0;
    case 12: return SharedFunction::DataCache1;
    default: throw Fault("the simulator does not know shared function " + std::to_string(number));
  }
}

void signalBarrier(const Message& message) {
  HardwareThread& thread = message.thread;
  ThreadGroup& group = *thread.group;
  const uint32_t word = message.read(8);
  // Older GPUs name the group's barrier, and newer ones count its producers and consumers.
  const bool counts = thread.code->machine.family >= Family::XeHpg;
  if (counts ? word >> 16 != (group.barrierWord >> 16 | group.barrierWord >> 24)
             : (word & 0x7f000000) != group.barrierWord)
    throw Fault("it signals another barrier than its group's");
  if (!message.dispatch().hasBarrier) throw Fault("the driver has given its group no barrier");
  if (thread.awaitedOpening != 0) throw Fault("it signals the barrier again without having waited");
  message.describe({"barrier"});
  thread.awaitedOpening = group.openings + 1;
  if (++group.signals < message.dispatch().payloads.size()) return;
  group.signals = 0;
  ++group.openings;
}

}  // namespace

Message::Message(HardwareThread& thread, const MachineInstruction& instruction, uint32_t lanes)
    : thread(thread),
      instruction(instruction),
      registerBytes(thread.code->machine.registerBytes),
      lanes(lanes),
      descriptor(descriptorIn(thread, instruction.sources[3])),
      extendedDescriptor(descriptorIn(thread, instruction.sources[2])),
      function(instruction.function != SharedFunction::InDescriptor ? instruction.function
                                                                    : functionNumbered(extendedDescriptor & 0xf)) {
  const Operand& first = instruction.sources[0];
  const Operand& second = instruction.sources[1];
  if (first.file == Operand::File::Indirect) {
    for (unsigned i = 0; i < bits(25, 4); ++i) append(thread.get<uint8_t>(first.start + i) * registerBytes, 1);
  } else if (first.file != Operand::File::Null) {
    append(first.start, bits(25, 4));
  }
  if (second.file != Operand::File::Null)
    append(second.start, second.registers != 0 ? second.registers : field(extendedDescriptor, 6, 5));
}

void Message::append(unsigned start, unsigned registers) {
  const unsigned bytes = registers * registerBytes;
  if (start + bytes > thread.code->generalBytes || payloadBytes_ + bytes > payload_.size())
    throw Fault("its payload leaves the register file");
  std::memcpy(&payload_[payloadBytes_], &thread.registers[start], bytes);
  payloadBytes_ += bytes;
}

const std::byte* Message::payload(unsigned offset, unsigned bytes) const {
  if (offset + bytes > payloadBytes_) throw Fault("its payload is too short for the message");
  return &payload_[offset];
}

std::byte* Message::response(unsigned offset, unsigned bytes) const {
  const unsigned start = instruction.destination.start;
  if (instruction.destination.file != Operand::File::Direct || offset + bytes > responseRegisters() * registerBytes ||
      start + offset + bytes > thread.code->generalBytes)
    throw Fault("its destination is too short for the response");
  return &thread.registers[start + offset];
}

void Message::describe(const MessageForm& form) const {
  thread.group->forms[&instruction - thread.code->instructions.data()] = form;
}

void Message::count(const MessageForm& form, bool isBlock) const {
  describe(form);
  ++thread.group->cost.messages;
  thread.group->cost.bytes += uint64_t{form.bytes} * (isBlock ? 1 : std::popcount(lanes));
}

void Message::refuse() const {
  char digits[8];
  throw Fault("the simulator does not know the message 0x" +
              std::string(digits, std::to_chars(digits, digits + sizeof digits, descriptor, 16).ptr));
}

void send(HardwareThread& thread, const MachineInstruction& instruction) {
  const uint32_t lanes = thread.enabledFor(instruction) & thread.predicateOf(instruction);
  if (lanes == 0) return;
  Message message(thread, instruction, lanes);
  thread.ended = instruction.endsThread;
  switch (message.function) {
    case SharedFunction::Sampler: return serveSampler(message);
    case SharedFunction::ConstantCache:
    case SharedFunction::DataCache0: return serveDataCache0(message);
    case SharedFunction::DataCache1: return serveDataCache1(message);
    case SharedFunction::Untyped:
    case SharedFunction::Typed:
    case SharedFunction::Slm: return serveLoadStoreCache(message);
    default:
      if (instruction.endsThread) return message.describe({"end of thread"});
      if (message.function != SharedFunction::Gateway || message.bits(0, 3) != 4) message.refuse();
      return signalBarrier(message);
  }
}

}  // namespace cl2cm::sim
