#include "tests/pictures/picture_kernel.h"

#include <algorithm>
#include <vector>

namespace cl2cm::test {
namespace {

using Text = std::string;
using std::to_string;

// Keeps sums exact as floats, and far from overflow.
constexpr int64_t kMaxMagnitude = 1 << 22;

// Replaces each $N by the part of that number.
Text fill(Text form, const std::vector<Text>& parts) {
  for (size_t at = form.find('$'); at != Text::npos; at = form.find('$', at))
    form.replace(at, 2, parts.at(form[at + 1] - '0'));
  return form;
}

// An int expression, and the most that its magnitude can be.
struct Term {
  Text text;
  int64_t bound;
};

class Generator {
 public:
  explicit Generator(Random& random) : random_(random) {}

  PictureKernel run() {
    kernel_.src = picture();
    kernel_.dst = random_.chance(40) ? kernel_.src : picture();
    kernel_.scale = random_.chance(15) ? 2 : 1;
    kernel_.transposes = random_.chance(10);
    kernel_.isFlat = random_.chance(10);
    kernel_.guardsRange = random_.chance(70);
    kernel_.stretch = pick({1, 1, 1, 1, 2, 2, 3, 4});
    kernel_.source = functions() + head() + body() + "}\n";
    return kernel_;
  }

 private:
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random_.next() % choices.size()];
  }
  Text number(int low, int high) { return to_string(random_.between(low, high)); }

  Picture picture() {
    if (random_.chance(70)) {
      const Picture kind = pick<Picture>({{"uchar", 1},
                                          {"uchar", 1},
                                          {"uchar", 1},
                                          {"char", 1},
                                          {"ushort", 2},
                                          {"short", 2},
                                          {"int", 4},
                                          {"float", 4},
                                          {"float", 4},
                                          {"double", 8}});
      return {kind.type, kind.bytes, pick({1, 1, 1, 1, 2, 3, 3, 3, 4, 4, 5, 6, 8})};
    }
    Picture image = pick<Picture>({{"uchar", 1, 1, {{CL_R, CL_UNORM_INT8}}},
                                   {"uchar", 1, 1, {{CL_R, CL_UNSIGNED_INT8}}},
                                   {"ushort", 2, 1, {{CL_R, CL_UNORM_INT16}}},
                                   {"short", 2, 1, {{CL_R, CL_SIGNED_INT16}}},
                                   {"float", 4, 1, {{CL_R, CL_FLOAT}}}});
    image.channels = pick({1, 2, 4, 4});
    const cl_channel_order four = image.bytes == 1 && random_.chance(30) ? CL_BGRA : CL_RGBA;
    image.format->image_channel_order = image.channels == 1 ? CL_R : image.channels == 2 ? CL_RG : four;
    return image;
  }

  // How an image's channel becomes an int, and how an int4 is written.
  static std::pair<Text, Text> conversions(const Picture& image) {
    switch (image.format->image_channel_data_type) {
      case CL_UNORM_INT8:
        return {"convert_int4_rte(read_imagef($0) * 255)", "write_imagef($0, convert_float4($1) / 255)"};
      case CL_UNORM_INT16:
        return {"convert_int4_rte(read_imagef($0) * 65535)", "write_imagef($0, convert_float4($1) / 65535)"};
      case CL_UNSIGNED_INT8: return {"convert_int4(read_imageui($0))", "write_imageui($0, convert_uint4_sat($1))"};
      case CL_SIGNED_INT16: return {"read_imagei($0)", "write_imagei($0, $1)"};
      default: return {"convert_int4(read_imagef($0))", "write_imagef($0, convert_float4($1))"};
    }
  }

  // EDGE brings a position inside, and AT reads a channel there or gives 0.
  Text functions() {
    const bool skips = random_.chance(30);
    const Text edge =
        skips ? "(p)"
              : pick({"clamp(p, 0, n - 1)", "clamp(p, 0, n - 1)", "min(max(p, 0), n - 1)",
                      "((p) < 0 ? 0 : (p) >= n ? n - 1 : (p))", "(((p) % n + n) % n)", "min((int)abs(p), n - 1)",
                      "max((p) >= n ? 2 * n - 2 - (p) : (p), 0)", "(int)min((uint)(p), (uint)n - 1)"});
    Text read;
    if (kernel_.src.format) {
      const Text sampler = skips ? pick({"CLK_ADDRESS_CLAMP", "CLK_ADDRESS_CLAMP_TO_EDGE"}) : "CLK_ADDRESS_NONE";
      const Text pixel = fill(conversions(kernel_.src).first,
                              {"src, CLK_FILTER_NEAREST | " + sampler + ", (int2)(EDGE(u, sw), EDGE(v, sh))"});
      read = fill("((c) == 0 ? $0.x : (c) == 1 ? $0.y : (c) == 2 ? $0.z : $0.w)", {pixel});
    } else {
      read = fill(pick({"(int)src[EDGE(v, sh) * spitch + EDGE(u, sw) * $0 + (c)]",
                        "(int)(src + (size_t)EDGE(v, sh) * spitch)[(uint)EDGE(u, sw) * $0 + (c)]",
                        "(int)src[mad24(EDGE(v, sh), spitch, (c)) + $0 * EDGE(u, sw)]"}),
                  {to_string(kernel_.src.channels)});
      const Text inside = pick({"(u) >= 0 && (u) < sw && (v) >= 0 && (v) < sh", "(uint)(u) < sw && (uint)(v) < sh"});
      if (skips) read = fill("($0 ? $1 : 0)", {inside, read});
    }
    return "#define EDGE(p, n) " + edge + "\n#define AT(u, v, c) " + read + "\n";
  }

  Text head() {
    const auto parameter = [](const Picture& picture, const char* image, const char* buffer) {
      return picture.format ? Text(image) : buffer + picture.type + "*";
    };
    Text text = fill(
        "kernel void k($0 src, $1 dst, global const int* table, int sw, int sh, int spitch, int w, int h, int dpitch, "
        "int r) {\n",
        {parameter(kernel_.src, "read_only image2d_t", "global const "),
         parameter(kernel_.dst, "write_only image2d_t", "global ")});
    text += kernel_.isFlat ? "int x = get_global_id(0) % w, y = get_global_id(0) / w;\n"
                           : "int x = get_global_id(0), y = get_global_id(1);\n";
    if (kernel_.guardsRange) text += "if (x >= w || y >= h) return;\n";
    const bool swaps = random_.chance(10);
    return text +
           fill("int sx = $0, sy = $1;\n", {position(swaps ? "y" : "x", "sw"), position(swaps ? "x" : "y", "sh")});
  }

  Text position(const Text& id, const Text& extent) {
    const Text form =
        kernel_.stretch > 1
            ? pick({"$0 * $2", "$0 * $2", "$0 * $2", "$0 * 3 / 2", "(int)($0 * 1.75f)"})
            : pick({"$0", "$0", "$0", "$0", "$0", "$0", "$0 / 2", "$0 >> 1", "$1 - 1 - $0", "$0 ^ 1", "$0 & ~1",
                    "$0 + r", "(int)($0 * 0.625f + 0.25f)", "$0 / 3", "$0 + (table[$0 & 255] & 3)"});
    return fill(form, {id, extent, to_string(kernel_.stretch)});
  }

  int64_t sourceBound() const { return kernel_.src.bytes == 1 ? 255 : 65535; }

  Text channel() {
    const Text count = to_string(kernel_.src.channels);
    return random_.chance(ownChannelChance_) ? "c % " + count : number(0, kernel_.src.channels - 1);
  }

  Term tap() {
    if (!names_.empty() && random_.chance(40)) return names_[random_.next() % names_.size()];
    return {fill("AT(sx + $0, sy + $1, $2)", {number(-reach_, reach_), number(-reach_, reach_), channel()}),
            sourceBound()};
  }

  Term unary(const Term& a) {
    const int64_t factor = pick({2, 3, 5, 9, 77, 129, -1, -3, -100});
    if (random_.chance(30) && a.bound * std::abs(factor) < kMaxMagnitude)
      return {fill("($0 * $1)", {a.text, to_string(factor)}), a.bound * std::abs(factor)};
    const Term form = pick<Term>({{"($0 >> $1)", a.bound},
                                  {"($0 / ($1 + 2))", a.bound},
                                  {"($0 % ($1 + 2))", 16},
                                  {"(int)abs($0)", a.bound},
                                  {"clamp($0, 0, 255)", 255},
                                  {"(int)(char)$0", 128},
                                  {"(int)(ushort)$0", 65535},
                                  {"(int)convert_char_sat($0)", 128},
                                  {"(255 - $0)", a.bound + 255},
                                  {"(int)((uint)$0 >> 24 >> $1)", 255},
                                  {"table[(uchar)$0]", 1000},
                                  {"table[$0 & 15]", 1000},
                                  {"(int)((global const uchar*)table)[($0 & 255) + $1]", 255},
                                  {"(int)((global const ushort*)table)[$0 & 1023]", 65535},
                                  {"convert_int_rte($0 * 0.25f)", a.bound},
                                  {"(int)convert_uchar_sat_rte($0 * 0.5f)", 255},
                                  {"(int)floor($0 * 0.125)", a.bound},
                                  {"($0 / (r + 1))", a.bound}});
    return {fill(form.text, {a.text, number(1, 7)}), form.bound};
  }

  Term expression(int depth) {
    if (depth == 0) return tap();
    const Term a = expression(depth - 1);
    if (random_.chance(40)) return unary(a);
    const Term b = expression(static_cast<int>(random_.between(0, depth - 1)));
    const int64_t larger = std::max(a.bound, b.bound);
    const Term sum{"($0 + $1)", a.bound + b.bound};
    const Term form = pick<Term>({sum,
                                  sum,
                                  sum,
                                  {"($0 - $1)", sum.bound},
                                  {"($0 * $1)", a.bound * b.bound},
                                  {"min($0, $1)", larger},
                                  {"max($0, $1)", larger},
                                  {"(int)abs_diff($0, $1)", sum.bound},
                                  {"($0 ^ $1)", 2 * larger},
                                  {"($0 & $1)", 2 * larger},
                                  {"rhadd($0, $1)", larger},
                                  {"(int)add_sat((uchar)$0, (uchar)$1)", 255},
                                  {"(int)sub_sat((short)$0, (short)$1)", 32768},
                                  {"($0 > 99 ? $1 : 7)", b.bound + 7},
                                  {"($0 < $1 ? 255 : 0)", 255},
                                  {"((x + y) & 1 ? $0 : $1)", larger}});
    return form.bound < kMaxMagnitude ? Term{fill(form.text, {a.text, b.text}), form.bound} : a;
  }

  // A loop over a window, whose radius may be known only at run time.
  Text window() {
    const Text name = "t" + to_string(names_.size());
    const Term step = pick<Term>({{"$0 += $1", 49 * sourceBound()},
                                  {"$0 = max($0, $1)", sourceBound()},
                                  {"$0 += $1 * (table[dx + 3] & 1)", 49 * sourceBound()}});
    const Text text = fill("int $0 = 0;\nfor (int dy = -$1; dy <= $1; ++dy) for (int dx = -$2; dx <= $2; ++dx) $3;\n",
                           {name, pick({"0", "1", "1", "r"}), pick({"1", "1", "2", "r"}),
                            fill(step.text, {name, "AT(sx + dx, sy + dy, " + channel() + ")"})});
    names_.push_back({name, step.bound});
    return text;
  }

  Text values() {
    reach_ = pick({0, 0, 1, 1, 2});
    ownChannelChance_ = pick({0, 50, 100, 100});
    const int channels = kernel_.dst.channels;
    Text text;
    for (int first = 0, end = 0; first < channels; first = end) {
      end = random_.chance(60) ? channels : static_cast<int>(random_.between(first + 1, channels));
      names_.clear();
      text += fill("for (int c = $0; c < $1; ++c) {\n", {to_string(first), to_string(end)});
      if (random_.chance(30)) text += window();
      text += "v[c] = " + expression(static_cast<int>(random_.between(0, 3))).text + ";\n}\n";
    }
    return "int v[8] = {0};\n" + text;
  }

  Text body() {
    Text text = values();
    if (random_.chance(20))
      text += fill("if ($0)\n", {pick({"v[0] & 1", "x > 2 && y < h - 1", "x != r", "x + y < w"})});
    const Text scale = to_string(kernel_.scale);
    const Text column = fill("$0 * $1 + i", {pick({"x", "x", "x", "x", "(w - 1 - x)"}), scale});
    const Text row = fill("$0 * $1 + j", {pick({"y", "y", "y", "y", "(h - 1 - y)"}), scale});
    text += fill("for (int j = 0; j < $0; ++j) for (int i = 0; i < $0; ++i) {\nint u = $1, t = $2;\n",
                 {scale, kernel_.transposes ? row : column, kernel_.transposes ? column : row});
    const Picture& dst = kernel_.dst;
    if (dst.format)
      return text + fill(conversions(dst).second, {"dst, (int2)(u, t)", "(int4)(v[0], v[1], v[2], v[3]) + i"}) +
             ";\n}\n";
    const bool saturates = dst.bytes < 4 && random_.chance(50);
    return text + fill("for (int c = 0; c < $0; ++c) dst[t * dpitch + u * $1 + c] $2 $3(v[c] + i - j);\n}\n",
                       {to_string(dst.channels > 1 && random_.chance(15) ? dst.channels - 1 : dst.channels),
                        to_string(dst.channels), random_.chance(10) ? "+=" : "=",
                        saturates ? "convert_" + dst.type + "_sat" : ""});
  }

  Random& random_;
  PictureKernel kernel_;
  std::vector<Term> names_;
  int reach_ = 0;
  unsigned ownChannelChance_ = 0;
};

}  // namespace

PictureKernel generatePictureKernel(Random& random) { return Generator(random).run(); }

}  // namespace cl2cm::test
