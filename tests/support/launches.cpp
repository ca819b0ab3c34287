#include "tests/support/launches.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "tests/support/files.h"
#include "tests/support/random.h"
#include "tests/support/size_expression.h"

namespace cl2cm::test {
namespace {

using Kind = LaunchArgument::Kind;
using Words = std::vector<std::string>;
using Stanza = std::map<std::string, Words>;  // the words that follow each keyword

const std::map<std::string, std::pair<cl_channel_order, unsigned>> kChannelOrders{{"R", {CL_R, 1}},
                                                                                  {"RGBA", {CL_RGBA, 4}}};
const std::map<std::string, std::pair<cl_channel_type, const char*>> kChannelTypes{
    {"UNORM_INT8", {CL_UNORM_INT8, "uchar"}},
    {"UNSIGNED_INT8", {CL_UNSIGNED_INT8, "uchar"}},
    {"FLOAT", {CL_FLOAT, "float"}}};
const std::map<std::string, cl_addressing_mode> kAddressingModes{{"clamp", CL_ADDRESS_CLAMP},
                                                                 {"clamp_to_edge", CL_ADDRESS_CLAMP_TO_EDGE},
                                                                 {"repeat", CL_ADDRESS_REPEAT},
                                                                 {"mirrored_repeat", CL_ADDRESS_MIRRORED_REPEAT}};

Words split(const std::string& text, const char* separators) {
  Words words;
  for (size_t start = text.find_first_not_of(separators); start != std::string::npos;) {
    const size_t end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

std::string join(const Words& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

Range evaluateAll(const Words& expressions, const SizeVariables& variables) {
  Range range;
  for (const std::string& expression : expressions) range.push_back(evaluateSize(expression, variables));
  return range;
}

// Integers are cut to the element's size, on a little-endian host.
template <typename T>
void append(LaunchArgument& argument, T value) {
  const auto* first = reinterpret_cast<const uint8_t*>(&value);
  argument.bytes.insert(argument.bytes.end(), first, first + argument.element.bytes);
}

bool isFloat(const LaunchArgument& argument) { return argument.element.kind == ElementType::Kind::Float; }

void appendFloat(LaunchArgument& argument, double value) {
  argument.element.bytes == 4 ? append(argument, static_cast<float>(value)) : append(argument, value);
}

// `rule` is empty, {"LOW..HIGH"} or {"rising", "STEP"}.
void fill(LaunchArgument& argument, size_t count, const Words& rule, Random& random) {
  const bool bounded = rule.size() == 1;
  const size_t dots = bounded ? rule[0].find("..") : 0;
  const double low = bounded ? std::stod(rule[0].substr(0, dots)) : 0;
  const double high = bounded ? std::stod(rule[0].substr(dots + 2)) : 1;
  int64_t total = 0;
  for (size_t i = 0; i < count; ++i) {
    if (isFloat(argument)) {
      appendFloat(argument, low + (high - low) * random.fraction());
    } else if (bounded) {
      append(argument, random.between(static_cast<int64_t>(low), static_cast<int64_t>(high)));
    } else if (rule.empty()) {
      append(argument, random.next());
    } else {
      append(argument, total);
      total += random.between(0, std::stoi(rule[1]));
    }
  }
}

LaunchArgument parseArgument(const std::string& text, const SizeVariables& variables, Random& random) {
  LaunchArgument argument;
  const Words parts = split(text, ":");
  const Words details(parts.begin() + 1, parts.end());
  const Words head = split(parts[0], "[]=,");
  const Words operands(head.begin() + 1, head.end());
  if (head[0] == "sampler") {
    argument.kind = Kind::Sampler;
    argument.words = details;
  } else if (head[0] == "local") {
    argument.kind = Kind::Local;
    argument.localBytes = evaluateSize(operands.at(0), variables);
  } else if (head[0] == "image") {
    const auto [order, channels] = kChannelOrders.at(details.at(0));
    const auto [type, element] = kChannelTypes.at(details.at(1));
    argument.kind = Kind::Image;
    argument.words = details;
    argument.imageFormat = {order, type};
    argument.imageSize = evaluateAll(operands, variables);
    argument.element = parseElementType(element);
    size_t count = channels;
    for (size_t extent : argument.imageSize) count *= extent;
    fill(argument, count, {}, random);
  } else if (parts[0].ends_with(']')) {
    argument.kind = Kind::Buffer;
    argument.element = parseElementType(head[0]);
    fill(argument, evaluateSize(operands.at(0), variables), details, random);
  } else {
    argument.element = parseElementType(head[0]);
    for (const std::string& value : operands) {
      isFloat(argument) ? appendFloat(argument, std::stod(value)) : append(argument, evaluateSize(value, variables));
    }
  }
  return argument;
}

Launch makeLaunch(Stanza& stanza, const Words& assignments) {
  SizeVariables variables;
  for (const std::string& assignment : assignments) variables[assignment[0]] = std::stoll(assignment.substr(2));
  Launch launch{join(assignments), evaluateAll(stanza["global"], variables), evaluateAll(stanza["local"], {}),
                evaluateAll(stanza["offset"], variables)};
  for (size_t d = 0; d < launch.local.size(); ++d) {
    launch.global.at(d) = (launch.global.at(d) + launch.local[d] - 1) / launch.local[d] * launch.local[d];
  }
  Random random(1);
  for (const std::string& text : stanza["args"]) launch.arguments.push_back(parseArgument(text, variables, random));
  return launch;
}

TestKernel makeKernel(Stanza& stanza) {
  const Words& title = stanza["kernel"];
  TestKernel kernel{title.at(0), sourcePath("testdata/opencl/" + (title.size() > 1 ? title.back() : title[0] + ".cl")),
                    join(stanza["options"])};
  try {
    if (stanza.contains("tolerance")) kernel.tolerance = std::stod(stanza["tolerance"].at(0));
    for (const std::string& sizes : split(join(stanza.at("sizes")), "|")) {
      kernel.launches.push_back(makeLaunch(stanza, split(sizes, " ")));
    }
    if (!stanza.contains("realistic")) stanza["realistic"] = split(kernel.launches[0].label, " ");
    kernel.makeRealisticLaunch = [stanza]() mutable { return makeLaunch(stanza, stanza["realistic"]); };
  } catch (const std::exception& error) {
    throw std::runtime_error("launches.txt, kernel " + kernel.name + ": " + error.what());
  }
  return kernel;
}

std::vector<TestKernel> loadKernels() {
  std::vector<Stanza> stanzas;
  for (const std::string& line : split(readFile(sourcePath("testdata/opencl/launches.txt")), "\n")) {
    const Words words = split(line, " ");
    if (words.empty() || words[0].starts_with('#')) continue;
    if (words[0] == "kernel" || stanzas.empty()) stanzas.emplace_back();
    Words& entry = stanzas.back()[words[0]];
    entry.insert(entry.end(), words.begin() + 1, words.end());
  }
  std::vector<TestKernel> kernels;
  for (Stanza& stanza : stanzas) kernels.push_back(makeKernel(stanza));
  return kernels;
}

}  // namespace

const std::vector<TestKernel>& testKernels() {
  static const std::vector<TestKernel> kernels = loadKernels();
  return kernels;
}

std::vector<std::string> testKernelNames() {
  std::vector<std::string> names;
  for (const TestKernel& kernel : testKernels()) names.push_back(kernel.name);
  return names;
}

const TestKernel& findTestKernel(const std::string& name) {
  const auto found = std::ranges::find(testKernels(), name, &TestKernel::name);
  if (found == testKernels().end()) throw std::runtime_error("launches.txt has no kernel " + name);
  return *found;
}

std::vector<Bytes> runLaunch(const Device& device, const Program& program, const std::string& kernel,
                             const Launch& launch) {
  std::vector<Argument> arguments;
  std::vector<Memory> memories;
  std::vector<Sampler> samplers;
  for (const LaunchArgument& argument : launch.arguments) {
    Memory& memory = memories.emplace_back();
    switch (argument.kind) {
      case Kind::Value: arguments.emplace_back(argument.bytes); break;
      case Kind::Local: arguments.emplace_back(LocalMemory{argument.localBytes}); break;
      case Kind::Buffer: memory = device.buffer(argument.bytes); break;
      case Kind::Image: memory = device.image(argument.imageFormat, argument.imageSize, argument.bytes.data()); break;
      case Kind::Sampler:
        samplers.push_back(device.sampler(argument.words.at(0) == "normalized",
                                          kAddressingModes.at(argument.words.at(1)),
                                          argument.words.at(2) == "linear" ? CL_FILTER_LINEAR : CL_FILTER_NEAREST));
        arguments.emplace_back(samplers.back());
        break;
    }
    if (memory) arguments.emplace_back(memory);
  }
  device.run(program, kernel, launch.global, launch.local, arguments, launch.offset);

  std::vector<Bytes> contents;
  for (const Memory& memory : memories) contents.push_back(memory ? device.readBytes(memory) : Bytes());
  return contents;
}

}  // namespace cl2cm::test
