#pragma once

#include <CL/cl.h>

#include <array>
#include <cstddef>

namespace cl2cm::runtime {

// Whether the specification defines the pair, supported or not.
bool isValidImageFormat(const cl_image_format& format);

// These two take supported formats.
size_t pixelBytes(const cl_image_format& format);
// `color` is four floats, or four integers for an integer format, as clEnqueueFillImage takes it.
std::array<std::byte, 16> packPixel(const cl_image_format& format, const void* color);

}  // namespace cl2cm::runtime
