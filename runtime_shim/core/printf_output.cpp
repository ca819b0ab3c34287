#include "runtime_shim/core/printf_output.h"

#include <algorithm>
#include <bit>
#include <clocale>
#include <cstdio>
#include <cstring>
#include <string_view>

#include "common/contract/printf_buffer.h"
#include "common/system/settings.h"
#include "runtime_shim/core/platform.h"

namespace cl2cm::runtime {
namespace {

constexpr size_t kBufferBytes = 4 * kPrintfBytes;

template <typename Value>
void appendFormatted(std::string& out, const std::string& format, Value value) {
  const int length = std::snprintf(nullptr, 0, format.c_str(), value);
  if (length <= 0) return;
  const size_t start = out.size();
  out.resize(start + length);
  std::snprintf(out.data() + start, length + 1, format.c_str(), value);
}

std::string_view takeWhile(std::string_view& text, std::string_view allowed) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(allowed));
  text.remove_prefix(taken.size());
  return taken;
}

// Formats one record. Arguments that do not fit the format give wrong text, but are never read out of bounds.
class RecordPrinter {
 public:
  RecordPrinter(std::span<const PrintfFormat> formats, std::span<const uint64_t> slots, std::string& out)
      : formats_(formats), slots_(slots), out_(out) {}

  void print(std::string_view format) {
    for (size_t percent = format.find('%'); percent != std::string_view::npos; percent = format.find('%')) {
      out_ += format.substr(0, percent);
      format.remove_prefix(percent + 1);
      printConversion(format);
    }
    out_ += format;
  }

 private:
  uint64_t take() {
    if (slots_.empty()) return 0;
    const uint64_t slot = slots_[0];
    slots_ = slots_.subspan(1);
    return slot;
  }

  void printConversion(std::string_view& format) {
    std::string prefix = "%";
    for (const char c : takeWhile(format, "-+ #.*0123456789")) {
      prefix += c == '*' ? std::to_string(static_cast<int32_t>(take())) : std::string(1, c);
    }
    int components = 1;
    if (!takeWhile(format, "v").empty())
      components = std::atoi(std::string(takeWhile(format, "0123456789").substr(0, 2)).c_str());
    const std::string_view length = takeWhile(format, "hlzjt");
    if (format.empty()) return;
    const int bits = length == "hh" ? 8 : length == "h" ? 16 : length.empty() || length == "hl" ? 32 : 64;
    for (int i = 0; i < components; ++i) {
      if (i > 0) out_ += ',';
      printValue(prefix, format[0], bits);
    }
    format.remove_prefix(1);
  }

  void printValue(const std::string& prefix, char conversion, int bits) {
    const auto isOneOf = [&](std::string_view set) { return set.find(conversion) != std::string_view::npos; };
    if (isOneOf("di")) {
      appendFormatted(out_, prefix + "lld", static_cast<long long>(take() << (64 - bits)) >> (64 - bits));
    } else if (isOneOf("ouxX")) {
      appendFormatted(out_, prefix + "ll" + conversion,
                      static_cast<unsigned long long>(take() << (64 - bits)) >> (64 - bits));
    } else if (isOneOf("aAeEfFgG")) {
      const bool single = take() == sizeof(float);
      const uint64_t value = take();
      appendFormatted(out_, prefix + conversion,
                      single ? std::bit_cast<float>(static_cast<uint32_t>(value)) : std::bit_cast<double>(value));
    } else if (conversion == 'c') {
      appendFormatted(out_, prefix + 'c', static_cast<int>(take() & 0xff));
    } else if (conversion == 's') {
      const uint64_t index = take();
      appendFormatted(out_, prefix + 's', index < formats_.size() ? formats_[index].text.c_str() : "(null)");
    } else if (conversion == 'p') {
      appendFormatted(out_, prefix + 'p', std::bit_cast<void*>(take()));
    } else {
      out_ += conversion == '%' ? "%" : prefix + conversion;
    }
  }

  std::span<const PrintfFormat> formats_;
  std::span<const uint64_t> slots_;
  std::string& out_;
};

// A kernel's decimal point does not follow the host's locale.
class PlainLocale {
 public:
  PlainLocale() : plain_(newlocale(LC_ALL_MASK, "C", nullptr)), previous_(uselocale(plain_)) {}
  ~PlainLocale() {
    uselocale(previous_);
    if (plain_) freelocale(plain_);
  }

 private:
  locale_t plain_;
  locale_t previous_;
};

}  // namespace

void printRecords(const KernelSignature& kernel, std::span<const uint64_t> slots) {
  constexpr size_t kPieceBytes = 1 << 20;
  if (slots.empty()) return;
  const PlainLocale locale;
  std::string text;
  const auto write = [&] {
    std::fwrite(text.data(), 1, text.size(), stdout);
    text.clear();
  };
  while (!slots.empty()) {
    const uint32_t format = static_cast<uint32_t>(slots[0]);
    const size_t count = slots[0] >> 32;
    if (format >= kernel.printfFormats.size() || count >= slots.size()) break;
    RecordPrinter(kernel.printfFormats, slots.subspan(1, count), text).print(kernel.printfFormats[format].text);
    slots = slots.subspan(1 + count);
    if (text.size() >= kPieceBytes) write();
  }
  write();
  std::fflush(stdout);
}

PrintfBuffer::PrintfBuffer(ComputeDevice& device) : device_(device), block_(kBufferBytes, true) {
  allocation_.data = block_.data();
  allocation_.size = kBufferBytes;
  const PrintfHeader header{0, kBufferBytes - sizeof header};
  std::memset(allocation_.data, 0xff, kBufferBytes);
  std::memcpy(allocation_.data, &header, sizeof header);
}

PrintfBuffer::~PrintfBuffer() {
  if (allocation_.deviceState.load()) device_.backend().releaseMemory(allocation_);
}

void PrintfBuffer::print(const KernelSignature& kernel) {
  device_.syncToHost(allocation_, false);
  PrintfHeader header;
  std::memcpy(&header, allocation_.data, sizeof header);
  const size_t bytes = std::min<size_t>(header.usedBytes, kBufferBytes - sizeof header);
  printRecords(kernel, {reinterpret_cast<const uint64_t*>(allocation_.data + sizeof header), bytes / sizeof(uint64_t)});
  if (header.usedBytes > bytes)
    support::warn("kernel " + kernel.name + " filled the printf buffer; the rest of its output is lost");
}

}  // namespace cl2cm::runtime
