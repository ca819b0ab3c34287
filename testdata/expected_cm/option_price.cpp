// option_price: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 2
//   kernel option_price unit=16,1,1 threads=1 slm=0 args=6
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

inline _GENX_ vector<float, 16> cl_log(vector<float, 16> x) {
  vector<uint, 16> xBits = x.format<uint>();
  vector<int, 16> sum = xBits + 0xc0cafb0du;
  vector<int, 16> sum2 = (sum & 0x7fffff) + 0x3f3504f3;
  vector<float, 16> parts_x = sum2.format<float>();
  vector<float, 16> parts_y = sum >> 23;
  vector<ushort, 16> mask = xBits - 8388608 >= 2130706432;
  if (mask.any()) {
    vector<float, 16> product = x * 8388608.0f;
    sum = product.format<uint>() + 0xc0cafb0du;
    vector<int, 16> sum3 = (sum & 0x7fffff) + 0x3f3504f3;
    vector<float, 16> choice = choose<float, 16>(x == 0.0f, -infinity<float>(), bitCast<float, uint>(0x7fffffff));
    choice.merge(-23.0f, x > 0.0f);
    parts_x.merge(sum3.format<float>(), mask);
    parts_y.merge(vector<float, 16>(sum >> 23) + choose<float, 16>(x > 1.0f, x, choice), mask);
  }
  vector<float, 16> difference = parts_x - 1.0f;
  return difference +
         difference *
         (difference *
          (((((((difference * 0.08734778f - 0.14307474f) * difference + 0.1491798f) * difference - 0.16570516f) *
              difference + 0.19962072f) * difference - 0.25001755f) * difference + 0.3333395f) * difference -
           0.4999999f)) + parts_y * 0.6931472f;
}

inline _GENX_ vector<float, 16> cl_exp(vector<float, 16> x) {
  x.merge(110.4f, x > 110.4f);
  x.merge(-110.4f, x < -110.4f);
  vector<float, 16> difference = x * 1.442695f + 12582912.0f - 12582912.0f;
  vector<float, 16> sum = x + difference * -0.69314575f + difference * -1.4286068e-06f;
  vector<float, 16> resultSum = difference + 12583166.0f;
  vector<uint, 16> bits = resultSum.format<uint>();
  vector<uint, 16> resultBits = (bits >> 1) << 23;
  vector<uint, 16> resultDifference = (bits << 23) - resultBits;
  return (sum * ((((sum * 0.008290073f + 0.041898407f) * sum + 0.16667642f) * sum + 0.49999148f) * sum + 0.9999997f) +
          1.0f) *
         resultBits.format<float>() * resultDifference.format<float>();
}

inline _GENX_ vector<float, 16> cl_erfc(vector<float, 16> x) {
  vector<float, 16> magnitude = absolute<float, 16>(x);
  vector<float, 16> a = choose<float, 16>(magnitude > 10.3f, 10.3f, magnitude);
  vector<float, 16> inverse = quotient<float, 16>(1.0f, a + 3.0f);
  vector<float, 16> sum = a * 2.0f * inverse - 1.0f;
  vector<float, 16> factor = (((((((((sum * -0.00032451635f - 0.00048160437f) * sum + 0.0030806581f) * sum -
                                    0.0012272515f) * sum - 0.02684014f) * sum + 0.11952921f) * sum - 0.31046596f) *
                                sum + 0.5902283f) * sum - 0.8833945f) * sum + 1.0740069f) * inverse;
  vector<float, 16> square = a * a;
  vector<float, 16> tail = cl_exp(-square) * (factor + factor * fusedMultiplyAdd<float, 16>(-a, a, square));
  tail.merge(2.0f - tail, x < 0.0f);
  vector<float, 16> result = choose<float, 16>(magnitude < 8.6736174e-19f, 1.0f, tail);
  return result;
}

inline _GENX_ vector<float, 16> normalDistribution(vector<float, 16> x) {
  return cl_erfc(-x * 0.70710677f) * 0.5f;
}

// The Black-Scholes price of a European call.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void option_price(
    SurfaceIndex spot [[type("buffer_t")]], SurfaceIndex strike [[type("buffer_t")]],
    SurfaceIndex years [[type("buffer_t")]], SurfaceIndex price [[type("buffer_t")]], float rate, float volatility,
    int globalSizeX) {
  int originX = cm_group_id(0) * 16;
  if (originX >= globalSizeX) return;
  vector<float, 16> yearsBlock;
  read(years, originX * 4u, yearsBlock);
  vector<float, 16> spread = volatility * cm_sqrt(yearsBlock);
  vector<float, 16> spotBlock;
  read(spot, originX * 4u, spotBlock);
  vector<float, 16> strikeBlock;
  read(strike, originX * 4u, strikeBlock);
  vector<float, 16> d1 = quotient<float, 16>(
      cl_log(quotient<float, 16>(spotBlock, strikeBlock)) + (rate + volatility * 0.5f * volatility) * yearsBlock,
      spread);
  vector<float, 16> discounted = strikeBlock * cl_exp(-rate * yearsBlock);
  writeFirst<float, 16>(
      globalSizeX - originX, price, originX * 4u,
      spotBlock * normalDistribution(d1) - rounded<float, 16>(discounted * normalDistribution(d1 - spread)));
}
