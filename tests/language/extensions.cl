#include "harness.cl"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BITS(x) as_ushort((half)(x))

constant half kWeights[] = {0.25h, -1.5h, 65504.0h};

typedef struct {
  char tag;
  half3 color;
} Pixel;

half doubled(half x) { return x + x; }

CHECKS(halfArithmetic) {
  const half unit = one, tiny = as_half((ushort)one);
  CHECK(sizeof(half4) == 8 && BITS(unit) == 0x3c00 && BITS(-unit) == 0xbc00 && BITS(unit / 3) == 0x3555);
  CHECK(2048 * unit + unit == 2048 && 2050 * unit + unit == 2052 && isinf(doubled(kWeights[2 * one])));
  CHECK(BITS(tiny * 3 / 2) == 2 && tiny > 0 && (float)tiny == 0x1p-24f && (int)(kWeights[one] * id) == -3 * id / 2);
  // Rounding the sum to a float first would give a tie, and then the even neighbour.
  CHECK(BITS(fma(0x1.8p0h * unit, 0x1.00cp0h, tiny)) == 0x3e05 && BITS(fma(0x1.8p0h * unit, 0x1.004p0h, -tiny)) == 0x3e01);
  half sum = 0;
  for (int i = 0; i < id; ++i) sum += 0.5h;
  CHECK(++sum == id * 0.5f + 1 && (id % 2 ? sum : unit) == (id % 2 ? id * 0.5f + 1 : 1));
  const half4 v = (half4)(1, 2, 3, 4) * unit;
  CHECK(all((v > 2.5h) == (short4)(0, 0, -1, -1)) && all(select(v, -v, v > 2.5h) == (half4)(1, 2, -3, -4)));
  global Pixel* pixel = (global Pixel*)mine;
  *pixel = (Pixel){1, v.wzy};
  vstore2(v.xy, 8, (global half*)mine);
  CHECK(pixel->color.z == 2 && mine[2] == 0x42004400 && vload_half(17, (global half*)mine) == 2);
  CHECK(vload3(0, kWeights).y == -1.5h);
}

CHECKS(halfFunctions) {
  const half unit = one, tiny = as_half((ushort)one);
  CHECK(BITS(exp(unit)) == 0x4170 && BITS(sqrt(2 * unit)) == 0x3da8 && pown(2 * unit, 3) == 8 && clamp(unit, 2.0h, 3.0h) == 2);
  CHECK(dot((half2)(3 * unit, 4), (half2)2) == 14 && length((half2)(3 * unit, 4)) == 5 && fabs(-unit) == 1);
  CHECK(BITS(nextafter(unit, 2.0h)) == 0x3c01 && BITS(nextafter(unit - 1, -unit)) == 0x8001 && isnan(nan((ushort)one)));
  CHECK(all(isnormal((half4)(tiny, 0x1p-14h, INFINITY, 0)) == (short4)(0, -1, 0, 0)) && signbit(-unit) == 1);
  CHECK(all(isnan((half2)(unit, NAN)) == (short2)(0, -1)));
  half2 whole;
  int exponent;
  CHECK(all(fract((half2)(2.5h, -tiny), &whole) == (half2)(0.5h, 0x1.ffcp-1h)) && all(whole == (half2)(2, -1)));
  CHECK(frexp(tiny, &exponent) == 0.5h && exponent == -23);
  CHECK(convert_half_rtp(2049 * one) == 2050 && convert_half_rtz(1e9f * one) == 65504 && convert_half(2049L * one) == 2048);
  CHECK(convert_uchar_sat(300 * unit) == 255 && convert_int_rtn(-tiny) == -1 && convert_float2((half2)tiny).y == 0x1p-24f);
  CHECK(as_ushort(sub_group_broadcast(as_half((ushort)(0x7c01 * one)), 2)) == 0x7c01);
  CHECK(sub_group_ballot_bit_count((uint4)-one) == 16 && sub_group_ballot_find_msb((uint4)-one) == 15);
  global half* stored = (global half*)(mine - 64 * id) + 100;
  if (id == 0) stored[2] = fmin(stored[0], stored[1]) + fmax(stored[0], stored[1]) + one;
  CHECK(id != 0 || stored[2] == 1);
  CHECK(convert_half2_rtn((float2)(-0.1f * one)).y < -0.1f && sub_group_shuffle((half)id, 3) == id / 16 * 16 + 3);
}

CHECKS(bitFieldsAndDotProducts) {
  const uint x = 0x12345678u * one;
  CHECK(bitfield_extract_unsigned(x, 4, 8) == 0x67 && bitfield_extract_signed(x, 3, 4) == -1);
  CHECK(bitfield_extract_unsigned(x, 0, 32) == x && bitfield_extract_signed(x, id, one - 1) == 0);
  CHECK(bitfield_extract_signed((char)(0x70 * one), 4, 3) == -1 && bitfield_extract_unsigned((short)-one, 3, 13) == 0x1fff);
  CHECK(bitfield_insert(x, 0xfffu, 8, 8) == 0x1234ff78 && bitfield_insert(x, 5u, 0, 32) == 5 && bitfield_insert(x, 5u, 32, 0) == x);
  CHECK(bitfield_insert((long2)-one, (long2)0, 40, id).y == ~(((1L << id) - 1) << 40));
  CHECK(bit_reverse(x) == 0x1e6a2c48 && bit_reverse((char)one) == -128 && bit_reverse((ulong)one) == 1UL << 63);
  const uchar4 a = (uchar4)(255, 2, 3, id);
  const char4 b = (char4)(-128, 1, -1, 2);
  CHECK(dot(a, a) == 65038 + id * id && dot(b, b) == 16390 && dot(a, b) == 2 * id - 32641 && dot(b, a) == dot(a, b));
  CHECK(dot_acc_sat(a, a, UINT_MAX - 5) == UINT_MAX && dot_acc_sat(a, b, INT_MIN + 5) == INT_MIN);
  CHECK(dot_4x8packed_us_int(as_uint(a), as_uint(b)) == dot(a, b) && dot_acc_sat_4x8packed_ss_int(one, 0xff, 5) == 4);
}
