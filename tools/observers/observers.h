// The parts of the tools that run inside the host. Each function returns null when its tool is not in use.
#pragma once

#include "common/observer/observer.h"

namespace cl2cm::observers {

using runtime::BuiltProgram;
using runtime::CommandRecord;
using runtime::Interval;
using runtime::Launch;
using runtime::LaunchArg;
using runtime::ObservedDevice;
using runtime::Observer;

// Equal for programs with the same sources, options and included files.
std::string programId(const BuiltProgram& program);

std::unique_ptr<Observer> createLaunchCounter();
std::unique_ptr<Observer> createLaunchCapture();
std::unique_ptr<Observer> createTracer();
std::unique_ptr<Observer> createVariantRecorder();
std::unique_ptr<Observer> createCpuDumper();

}  // namespace cl2cm::observers
