// OpenCL's constants by name, for messages. A value that has none is given as a number.
#pragma once

#include <cstdint>
#include <string>

namespace cl2cm {

std::string errorName(int32_t code);
std::string channelOrderName(uint32_t order);
std::string channelTypeName(uint32_t type);
// For SamplerBits, such as "CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR".
std::string samplerName(uint32_t bits);

}  // namespace cl2cm
