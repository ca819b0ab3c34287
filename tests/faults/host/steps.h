// What the scenarios share. A failure throws std::runtime_error.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>

#include "tests/support/device.h"
#include "tests/support/files.h"

namespace cl2cm::test {

using Ints = std::vector<int>;
using Scenarios = std::map<std::string, void (*)()>;

inline constexpr size_t kItems = 1 << 18;

Scenarios processScenarios();
Scenarios compilerScenarios();
Scenarios memoryScenarios();

void expect(bool condition, const std::string& what);
std::string adder(int amount);
// Each amount is another program.
void work(const Device& device, int amount);
// The kernel is never released, and stays reachable for the leak checker.
cl_kernel makeKernel(const Device& device, const std::string& source, const Memory& memory);
cl_int enqueue(const Device& device, cl_kernel kernel, size_t items, cl_event* event = nullptr);
// The compiler is nobody's child, unless this process asks for its orphaned descendants.
void adoptOrphans();
bool hasChildren();
pid_t onlyChild();
void compute();

}  // namespace cl2cm::test
