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
  vector<int, 64> sum = xBits + 0xc0cafb0du;
  vector<int, 64> sum2 = (sum & 0x7fffff) + 0x3f3504f3;
  vector<float, 64> parts_x = sum2.format<float>();
  vector<float, 64> parts_y = sum >> 23;
  vector<ushort, 64> mask = xBits - 8388608 >= 2130706432;
  if (mask.any()) {
    vector<float, 64> product = x * 8388608.0f;
    sum = product.format<uint>() + 0xc0cafb0du;
    vector<int, 64> sum3 = (sum & 0x7fffff) + 0x3f3504f3;
    vector<float, 64> choice = choose<float, 64>(x == 0.0f, -infinity<float>(), bitCast<float, uint>(0x7fffffff));
    choice.merge(-23.0f, x > 0.0f);
    parts_x.merge(sum3.format<float>(), mask);
    parts_y.merge(vector<float, 64>(sum >> 23) + choose<float, 64>(x > 1.0f, x, choice), mask);
  }
  vector<float, 64> difference = parts_x - 1.0f;
  return difference +
         difference *
         (difference *
          (((((((difference * 0.08734778f - 0.14307474f) * difference + 0.1491798f) * difference - 0.16570516f) *
              difference + 0.19962072f) * difference - 0.25001755f) * difference + 0.3333395f) * difference -
           0.4999999f)) + parts_y * 0.6931472f;
}

inline _GENX_ vector<float, 64> cl_exp(vector<float, 64> x) {
  x.merge(110.4f, x > 110.4f);
  x.merge(-110.4f, x < -110.4f);
  vector<float, 64> difference = x * 1.442695f + 12582912.0f - 12582912.0f;
  vector<float, 64> sum = x + difference * -0.69314575f + difference * -1.4286068e-06f;
  vector<float, 64> resultSum = difference + 12583166.0f;
  vector<uint, 64> bits = resultSum.format<uint>();
  vector<uint, 64> resultBits = (bits >> 1) << 23;
  vector<uint, 64> resultDifference = (bits << 23) - resultBits;
  return (sum * ((((sum * 0.008290073f + 0.041898407f) * sum + 0.16667642f) * sum + 0.49999148f) * sum + 0.9999997f) +
          1.0f) *
         resultBits.format<float>() * resultDifference.format<float>();
}

inline _GENX_ vector<float, 64> cl_erfc(vector<float, 64> x) {
  vector<float, 64> magnitude = absolute<float, 64>(x);
  vector<float, 64> a = choose<float, 64>(magnitude > 10.3f, 10.3f, magnitude);
  vector<float, 64> inverse = cm_inv(a + 3.0f);
  vector<float, 64> sum = a * 2.0f * inverse - 1.0f;
  vector<float, 64> factor = (((((((((sum * -0.00032451635f - 0.00048160437f) * sum + 0.0030806581f) * sum -
                                    0.0012272515f) * sum - 0.02684014f) * sum + 0.11952921f) * sum - 0.31046596f) *
                                sum + 0.5902283f) * sum - 0.8833945f) * sum + 1.0740069f) * inverse;
  vector<float, 64> square = a * a;
  vector<float, 64> part = -square;
  vector<float, 64> difference = part * 1.442695f + 12582912.0f - 12582912.0f;
  sum = part + difference * -0.69314575f + difference * -1.4286068e-06f;
  vector<float, 64> tailSum = difference + 12583166.0f;
  vector<uint, 64> bits = tailSum.format<uint>();
  vector<uint, 64> tailBits = (bits >> 1) << 23;
  vector<uint, 64> tailDifference = (bits << 23) - tailBits;
  vector<float, 64> tail = (sum *
                            ((((sum * 0.008290073f + 0.041898407f) * sum + 0.16667642f) * sum + 0.49999148f) * sum +
                             0.9999997f) + 1.0f) *
                           tailBits.format<float>() * tailDifference.format<float>() *
                           (factor + factor * fusedMultiplyAdd<float, 64>(-a, a, square));
  tail.merge(2.0f - tail, x < 0.0f);
  vector<float, 64> result = choose<float, 64>(magnitude < 8.6736174e-19f, 1.0f, tail);
  return result;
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
