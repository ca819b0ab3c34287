#include "emulators/simulator/code.h"

#include <algorithm>
#include <span>
#include <utility>

#include "common/system/hash.h"
#include "emulators/simulator/disassembler.h"
#include "emulators/simulator/syntax.h"

namespace cl2cm::sim {
namespace {

using File = Operand::File;

std::span<Operand> sourcesOf(MachineInstruction& instruction) {
  return {instruction.sources.data(), instruction.sourceCount};
}

std::string withSingleBlanks(std::string text) {
  text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }), text.end());
  text.erase(text.find_last_not_of(' ') + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

void layOut(Operand& operand, unsigned lanes) {
  const unsigned size = sizeOf(operand.type);
  if (operand.width == 0) throw Fault("a region has no width");
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const unsigned row = operand.addressPerRow ? 0 : lane / operand.width;
    operand.offsets[lane] = (row * operand.rowStride + lane % operand.width * operand.stride) * size;
  }
  operand.step = static_cast<int8_t>(lanes == 1 ? 0 : operand.offsets[1] / size);
  for (unsigned lane = 0; lane < lanes && operand.step >= 0; ++lane) {
    if (operand.offsets[lane] != lane * operand.step * size) operand.step = -1;
  }
}

void checkRegion(const Code& code, const MachineInstruction& instruction, const Operand& operand) {
  if (operand.file != File::Direct && operand.file != File::Accumulator) return;
  const unsigned registerBytes = code.machine.registerBytes;
  const unsigned end = operand.start + std::ranges::max(operand.offsets) + sizeOf(operand.type);
  const bool isGeneral = operand.file == File::Direct && operand.start < kGeneralBytes;
  if (end > (isGeneral ? code.generalBytes : operand.file == File::Direct ? kRegisterFileBytes : kAccumulatorBytes))
    throw Fault("a region leaves the register file");
  if (!isGeneral) return;
  if ((end - 1) / registerBytes - operand.start / registerBytes > 1)
    throw Fault("a region spans more than two registers");
  if (instruction.sourceCount == 3) return;
  if (operand.width > instruction.lanes) throw Fault("a region is wider than the instruction");
  for (unsigned lane = 0; lane < instruction.lanes; lane += operand.width) {
    if ((operand.start + operand.offsets[lane]) / registerBytes !=
        (operand.start + operand.offsets[lane + operand.width - 1]) / registerBytes)
      throw Fault("a row of a region crosses from one register into the next");
  }
}

void checkType(const GpuModel& machine, DataType type) {
  if (sizeOf(type) != 8 || (type == DataType::DF ? machine.doubles : machine.longs)) return;
  throw Fault(std::string(machine.name) + " has no 64-bit " + (type == DataType::DF ? "floats" : "integers"));
}

// A move or a choice within one type copies bits, so it keeps denormals and the payloads of NaNs.
bool copiesBits(MachineInstruction& instruction) {
  const bool copies = instruction.opcode == Opcode::Mov || instruction.opcode == Opcode::Movi ||
                      instruction.opcode == Opcode::Sel || instruction.opcode == Opcode::Smov;
  if (!copies || instruction.saturates || instruction.condition != Condition::None) return false;
  return std::ranges::all_of(
      sourcesOf(instruction).first(instruction.opcode == Opcode::Sel ? 2 : 1), [&](const Operand& source) {
        return source.type == instruction.destination.type && !source.negated && !source.absolute;
      });
}

void chooseDomain(MachineInstruction& instruction) {
  if (copiesBits(instruction)) {
    const unsigned size = sizeOf(instruction.destination.type);
    if (!isFloat(instruction.destination.type)) return;
    instruction.destination.type = size == 2 ? DataType::UW : size == 4 ? DataType::UD : DataType::UQ;
    for (Operand& source : sourcesOf(instruction)) {
      if (isFloat(source.type)) source.type = instruction.destination.type;
    }
    return;
  }
  for (const Operand& source : sourcesOf(instruction)) {
    if (isFloat(source.type))
      instruction.domain = std::max(instruction.domain, source.type == DataType::DF ? Domain::Double : Domain::Single);
    instruction.isUnsigned64 |= source.type == DataType::UQ && !source.negated;
  }
}

// The main pipe takes a register's worth of elements in a cycle, and bytes are as wide as words there. The maths unit
// is a quarter as wide, and divides integers at a quarter of that rate again.
uint16_t issueCycles(const GpuModel& machine, MachineInstruction& instruction) {
  unsigned size = 2;
  if (instruction.destination.file != File::Null) size = std::max(size, sizeOf(instruction.destination.type));
  for (const Operand& source : sourcesOf(instruction)) size = std::max(size, sizeOf(source.type));
  if (instruction.unit == Unit::Maths) size = std::max(size, 4u) * (instruction.domain == Domain::Integer ? 16 : 4);
  unsigned cycles = (instruction.lanes * size + machine.registerBytes - 1) / machine.registerBytes;
  // Each address of such a source is a read of its own.
  for (const Operand& source : sourcesOf(instruction)) {
    if (source.addressPerRow) cycles = std::max<unsigned>(cycles, instruction.lanes / source.width);
  }
  return cycles;
}

}  // namespace

Code::Code(const GpuModel& machine, std::string name, std::string origin, std::string_view bytes, unsigned registers)
    : machine(machine),
      name(std::move(name)),
      origin(std::move(origin)),
      fingerprint(support::hashHex({bytes})),
      generalBytes(std::min(registers * machine.registerBytes, kGeneralBytes)) {
  for (AssemblyLine& line : disassemble(machine, bytes)) {
    instructions.push_back({.address = line.address, .text = withSingleBlanks(std::move(line.text))});
  }
  instructions.push_back({.address = static_cast<uint32_t>(bytes.size()), .text = "illegal"});
  for (uint32_t index = 0; index < instructions.size(); ++index) {
    MachineInstruction& instruction = instructions[index];
    try {
      readSyntax(machine, instruction);
      if (instruction.opcode == Opcode::Illegal) throw Fault("this is no instruction");
      if (instruction.unit == Unit::Branch) link(index);
      if (instruction.unit <= Unit::Maths) prepare(instruction);
    } catch (const Fault& fault) {
      instruction.opcode = Opcode::Illegal;
      instruction.unit = Unit::Other;
      instruction.objection = fault.what();
    }
  }
}

uint32_t Code::indexAt(uint32_t address) const {
  const auto found = std::ranges::lower_bound(instructions, address, {}, &MachineInstruction::address);
  if (found == instructions.end() || found->address != address)
    throw Fault("no instruction starts at " + std::to_string(address));
  return found - instructions.begin();
}

void Code::prepare(MachineInstruction& instruction) {
  if (instruction.firstLane + instruction.lanes > kMaxLanes) throw Fault("its lanes pass the 32 of a thread");
  Operand& destination = instruction.destination;
  if (destination.file == File::Immediate) throw Fault("its destination is no register");
  if (destination.rowStride == 0 && instruction.lanes > 1) throw Fault("its destination has no stride");
  auto prepareOperand = [&](Operand& operand) {
    if (operand.file != File::Null) checkType(machine, operand.type);
    layOut(operand, instruction.lanes);
    checkRegion(*this, instruction, operand);
  };
  // Whatever its size, a scattered move has one element on each side.
  if (instruction.opcode == Opcode::Smov) destination.rowStride = 0;
  prepareOperand(destination);
  std::ranges::for_each(sourcesOf(instruction), prepareOperand);
  chooseDomain(instruction);
  instruction.cycles = issueCycles(machine, instruction);
}

void Code::link(uint32_t index) {
  MachineInstruction& instruction = instructions[index];
  auto meetAt = [&](uint32_t place) {
    int32_t& point = instructions[std::min<size_t>(place, instructions.size() - 1)].meetingPoint;
    if (point < 0) point = static_cast<int32_t>(meetingPoints++);
  };
  if (instruction.sourceCount != 0) return;  // a register holds its target
  instruction.jip = indexAt(instruction.jip);
  instruction.uip = indexAt(instruction.uip);
  if (instruction.opcode == Opcode::Jmpi) return;
  // A break names its loop's last instruction, and its lanes resume after that.
  if (instruction.opcode == Opcode::Break) ++instruction.uip;
  for (const uint32_t place : {instruction.jip, instruction.uip, index + 1}) meetAt(place);
}

}  // namespace cl2cm::sim
