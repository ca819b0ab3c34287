// option_price: each thread runs a row of 64 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel option_price unit=64,1,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param spot        buffer arg=0
//   param strike      buffer arg=1
//   param years       buffer arg=2
//   param price       buffer arg=3
//   param rate        value arg=4
//   param volatility  value arg=5
//   param globalSizeX global-size dim=0
// end of contract

#include <cm/cm.h>
#include "cl2cm_helpers.h"

inline _GENX_ vector<float, 64> cl_log(vector<float, 64> x) {
  vector<uint, 64> xBits = x.format<uint>();
  vector<int, 64> offset = xBits + 0xc0cafb0du;
  vector<int, 64> exponent = offset >> 23;
  vector<int, 64> sum = (offset & 0x7fffff) + 0x3f3504f3;
  vector<float, 64> parts_x = sum.format<float>();
  vector<float, 64> parts_y = exponent;
  vector<ushort, 64> mask = xBits - 8388608 >= 2130706432;
  if (mask.any()) {
    vector<float, 64> xForOffset = x * 8388608.0f;
    offset = xForOffset.format<uint>() + 0xc0cafb0du;
    exponent = offset >> 23;
    sum = (offset & 0x7fffff) + 0x3f3504f3;
    vector<float, 64> parts_xBits = sum.format<float>();
    vector<float, 64> parts_yConverted = exponent;
    vector<float, 64> choice = choose<float, 64>(x == 0.0f, -infinity<float>(), bitCast<float, uint>(0x7fffffff));
    choice.merge(-23.0f, x > 0.0f);
    parts_yConverted += choose<float, 64>(x > 1.0f, x, choice);
    parts_x.merge(parts_xBits, mask);
    parts_y.merge(parts_yConverted, mask);
  }
  vector<float, 64> f = parts_x - 1.0f;
  vector<float, 64> p = f * 0.08734778f - 0.14307474f;
  p = p * f + 0.1491798f;
  p = p * f - 0.16570516f;
  p = p * f + 0.19962072f;
  p = p * f - 0.25001755f;
  p = p * f + 0.3333395f;
  p = p * f - 0.4999999f;
  return f + f * (f * p) + parts_y * 0.6931472f;
}

inline _GENX_ vector<float, 64> cl_exp(vector<float, 64> x) {
  x.merge(110.4f, x > 110.4f);
  x.merge(-110.4f, x < -110.4f);
  vector<float, 64> n = x * 1.442695f + 12582912.0f - 12582912.0f;
  vector<float, 64> r = x + n * -0.69314575f + n * -1.4286068e-06f;
  vector<float, 64> p = r * 0.008290073f + 0.041898407f;
  p = p * r + 0.16667642f;
  p = p * r + 0.49999148f;
  p = p * r + 0.9999997f;
  x = r * p + 1.0f;
  vector<float, 64> sum = n + 12583166.0f;
  vector<uint, 64> biased = sum.format<uint>();
  vector<uint, 64> first = (biased >> 1) << 23;
  vector<uint, 64> difference = (biased << 23) - first;
  return x * first.format<float>() * difference.format<float>();
}

inline _GENX_ vector<float, 64> cl_erfc(vector<float, 64> x) {
  vector<float, 64> xForA = absolute<float, 64>(x);
  vector<float, 64> a = choose<float, 64>(xForA > 10.3f, 10.3f, xForA);
  vector<float, 64> inverse = cm_inv(a + 3.0f);
  vector<float, 64> xForP = a * 2.0f * inverse - 1.0f;
  vector<float, 64> p = xForP * -0.00032451635f - 0.00048160437f;
  p = p * xForP + 0.0030806581f;
  p = p * xForP - 0.0012272515f;
  p = p * xForP - 0.02684014f;
  p = p * xForP + 0.11952921f;
  p = p * xForP - 0.31046596f;
  p = p * xForP + 0.5902283f;
  p = p * xForP - 0.8833945f;
  p = p * xForP + 1.0740069f;
  vector<float, 64> factor = p * inverse;
  vector<float, 64> square = a * a;
  xForP = -square;
  vector<float, 64> n = xForP * 1.442695f + 12582912.0f - 12582912.0f;
  vector<float, 64> r = xForP + n * -0.69314575f + n * -1.4286068e-06f;
  p = r * 0.008290073f + 0.041898407f;
  p = p * r + 0.16667642f;
  p = p * r + 0.49999148f;
  p = p * r + 0.9999997f;
  xForP = r * p + 1.0f;
  vector<float, 64> sum = n + 12583166.0f;
  vector<uint, 64> biased = sum.format<uint>();
  vector<uint, 64> first = (biased >> 1) << 23;
  vector<uint, 64> difference = (biased << 23) - first;
  vector<float, 64> tail = xForP * first.format<float>() * difference.format<float>() *
                           (factor + factor * fusedMultiplyAdd<float, 64>(-a, a, square));
  tail.merge(2.0f - tail, x < 0.0f);
  tail.merge(1.0f, xForA < 8.6736174e-19f);
  return tail;
}

inline _GENX_ vector<float, 64> normalDistribution(vector<float, 64> x) {
  return cl_erfc(-x * 0.70710677f) * 0.5f;
}

// The Black-Scholes price of a European call.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void option_price(
    SurfaceIndex spot [[type("buffer_t")]], SurfaceIndex strike [[type("buffer_t")]],
    SurfaceIndex years [[type("buffer_t")]], SurfaceIndex price [[type("buffer_t")]], float rate, float volatility,
    int globalSizeX) {
  int originX = cm_group_id(0) * 64;
  vector<float, 64> yearsBlock = readRow<float, 64>(years, originX * 4u);
  vector<float, 64> spread = volatility * cm_sqrt(yearsBlock);
  vector<float, 64> spotBlock = readRow<float, 64>(spot, originX * 4u);
  vector<float, 64> strikeBlock = readRow<float, 64>(strike, originX * 4u);
  vector<float, 64> d1 = quotient<float, 64>(
      cl_log(quotient<float, 64>(spotBlock, strikeBlock)) + (rate + volatility * 0.5f * volatility) * yearsBlock,
      spread);
  vector<float, 64> discounted = strikeBlock * cl_exp(-rate * yearsBlock);
  writeFirst<float, 64>(
      globalSizeX - originX, price, originX * 4u,
      spotBlock * normalDistribution(d1) - rounded<float, 64>(discounted * normalDistribution(d1 - spread)));
}
