// What a target has. Passes ask for a feature, never for a kind of device.
#pragma once

#include <algorithm>
#include <cstdint>

#include "translator/ir/type.h"

namespace cl2cm::devices {

struct Device {
  unsigned registerBytes = 32;
  unsigned registerCount = 16;
  // Any strided part of a matrix is an operand, at no cost. A matrix is then one variable.
  bool hasRegions = false;
  // An index that is known only at run time can pick a register.
  bool indexesRegisters = false;
  bool hasMathUnit = false;
  // A sampler unit filters images, with weights of eight bits.
  bool hasSampler = false;
  // Whole registers of 64-bit integers convert to doubles and back.
  bool convertsLongs = false;
  // And of halves to floats and back.
  bool convertsHalves = false;
  // One instruction picks each byte from a table of sixteen.
  bool picksBytes = false;
  // The smallest elements that one instruction permutes across two registers, or 0 for none.
  unsigned narrowestPermute = 0;
  bool hasGathers = false;
  // A gather beats two scalar loads for each lane, and a scatter the stores.
  bool hasFastGathers = false;

  // Memory is reached through surfaces rather than pointers. Offsets have 32 bits, reading outside a surface is
  // harmless, a message that starts before one is dropped whole, and a surface may be viewed as rows.
  bool hasSurfaces = false;
  // Beside its surfaces, it gathers and scatters at 64-bit addresses. A large launch reaches its arguments so.
  bool hasAddresses = false;
  // Accesses take a mask at no cost, and are harmless without an active lane.
  bool masksAreFree = false;

  // One thread runs many work-groups in a row, each gang up to its next barrier in turn, and keeps its local memory.
  bool runsGroupOnOneThread = false;
  // Zero for any number.
  unsigned maxGangsPerGroup = 0;
  // Another thread runs whenever one waits, so latency costs nothing. A group should then have several gangs.
  bool switchesThreads = false;

  unsigned registerFileBytes() const { return registerBytes * registerCount; }
  // With regions, what is computed from narrow integers is an `int` until it is assigned.
  int64_t bytesToHold(ir::Type type, bool isComputed) const {
    return int64_t{type.count()} * std::max(ir::bytesOf(type.scalar), isComputed && hasRegions ? 4U : 1U);
  }
  // A variable must fit the registers beside what is made of it.
  int64_t maxValueBytes() const { return hasRegions ? registerFileBytes() / 2 : INT64_MAX; }
};

// A hardware thread of Gen9 to Gen12LP.
Device intelGpu();

}  // namespace cl2cm::devices
