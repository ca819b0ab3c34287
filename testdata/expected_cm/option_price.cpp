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

inline _GENX_ vector<float, 16> cl_log(vector<float, 16> carried) {
  vector<uint, 16> bits = carried.format<uint>();
  vector<int, 16> sum = bits + 0xc0cafb0du;
  vector<int, 16> sum2 = (sum & 0x7fffff) + 0x3f3504f3;
  vector<float, 16> bits2 = sum2.format<float>();
  vector<float, 16> part = sum >> 23;
  vector<ushort, 16> chosen = bits - 8388608 >= 2130706432;
  if (chosen.any()) {
    vector<float, 16> product = carried * 8388608.0f;
    vector<int, 16> sum3 = product.format<uint>() + 0xc0cafb0du;
    vector<int, 16> sum4 = (sum3 & 0x7fffff) + 0x3f3504f3;
    vector<float, 16> choice;
    choice.merge(bitCast<float, uint>(0xff800000u), bitCast<float, uint>(0x7fffffff), carried == 0.0f);
    choice.merge(-23.0f, carried > 0.0f);
    choice.merge(carried, carried > 1.0f);
    bits2.merge(sum4.format<float>(), chosen);
    part.merge(vector<float, 16>(sum3 >> 23) + choice, chosen);
  }
  vector<float, 16> difference = bits2 - 1.0f;
  return difference +
         difference *
         (difference *
          (((((((difference * 0.08734778f - 0.14307474f) * difference + 0.1491798f) * difference - 0.16570516f) *
              difference +
              0.19962072f) *
             difference -
             0.25001755f) *
            difference +
            0.3333395f) *
           difference -
           0.4999999f)) +
         part * 0.6931472f;
}

inline _GENX_ vector<float, 16> cl_exp(vector<float, 16> carried) {
  carried.merge(110.4f, carried > 110.4f);
  carried.merge(-110.4f, carried < -110.4f);
  vector<float, 16> difference = carried * 1.442695f + 12582912.0f - 12582912.0f;
  vector<float, 16> sum = carried + difference * -0.69314575f + difference * -1.4286068e-06f;
  vector<float, 16> sum2 = difference + 12583166.0f;
  vector<uint, 16> bits = sum2.format<uint>();
  vector<uint, 16> bits2 = (bits >> 1) << 23;
  vector<uint, 16> difference2 = (bits << 23) - bits2;
  return (sum * ((((sum * 0.008290073f + 0.041898407f) * sum + 0.16667642f) * sum + 0.49999148f) * sum + 0.9999997f) +
          1.0f) *
         bits2.format<float>() * difference2.format<float>();
}

inline _GENX_ vector<float, 16> cl_erfc(vector<float, 16> carried) {
  vector<float, 16> part = absolute<float, 16>(carried);
  vector<float, 16> choice;
  choice.merge(10.3f, part, part > 10.3f);
  vector<float, 16> part2 = quotient<float, 16>(1.0f, choice + 3.0f);
  vector<float, 16> sum = choice * 2.0f * part2 - 1.0f;
  vector<float, 16> product = (((((((((sum * -0.00032451635f - 0.00048160437f) * sum + 0.0030806581f) * sum -
                                     0.0012272515f) *
                                    sum -
                                    0.02684014f) *
                                   sum +
                                   0.11952921f) *
                                  sum -
                                  0.31046596f) *
                                 sum +
                                 0.5902283f) *
                                sum -
                                0.8833945f) *
                               sum +
                               1.0740069f) *
                              part2;
  vector<float, 16> product2 = choice * choice;
  vector<float, 16> product3 =
      cl_exp(-product2) * (product + product * fusedMultiplyAdd<float, 16>(-choice, choice, product2));
  product3.merge(2.0f - product3, carried < 0.0f);
  product3.merge(1.0f, part < 8.6736174e-19f);
  return product3;
}

inline _GENX_ vector<float, 16> normalDistribution(vector<float, 16> x) {
  return cl_erfc(-x * 0.70710677f) * 0.5f;
}

inline _GENX_ void option_price_edge(SurfaceIndex spot, SurfaceIndex strike, SurfaceIndex years, SurfaceIndex price,
                                     float rate, float volatility, int globalSizeX);

// The Black-Scholes price of a European call.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void option_price(
    SurfaceIndex spot [[type("buffer_t")]], SurfaceIndex strike [[type("buffer_t")]],
    SurfaceIndex years [[type("buffer_t")]], SurfaceIndex price [[type("buffer_t")]], float rate, float volatility,
    int globalSizeX) {
  int originX = cm_group_id(0) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX;
  if (!interior) {
    option_price_edge(spot, strike, years, price, rate, volatility, globalSizeX);
    return;
  }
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
  vector<float, 16> product = discounted * normalDistribution(d1 - spread);
  vector<float, 16> priceBlock = spotBlock * normalDistribution(d1) - product;
  write(price, originX * 4u, priceBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void option_price_edge(SurfaceIndex spot, SurfaceIndex strike, SurfaceIndex years, SurfaceIndex price,
                                     float rate, float volatility, int globalSizeX) {
  int originX = cm_group_id(0) * 16;
  vector<int, 16> lanes(kLanes);
  vector<ushort, 16> chosen = originX + lanes < globalSizeX;
  if (chosen.any()) {
    vector<uint, 16> yearsOffsets = originX * 4u + lanes * 4;
    vector<float, 16> yearsValue = gather<float, 16>(years, yearsOffsets);
    vector<float, 16> spread = volatility * cm_sqrt(yearsValue);
    vector<float, 16> spotValue = gather<float, 16>(spot, yearsOffsets);
    vector<float, 16> strikeValue = gather<float, 16>(strike, yearsOffsets);
    vector<float, 16> d1 = quotient<float, 16>(
        cl_log(quotient<float, 16>(spotValue, strikeValue)) + (rate + volatility * 0.5f * volatility) * yearsValue,
        spread);
    vector<float, 16> discounted = strikeValue * cl_exp(-rate * yearsValue);
    vector<float, 16> product = discounted * normalDistribution(d1 - spread);
    scatterIf<float, 16>(chosen, price, yearsOffsets, spotValue * normalDistribution(d1) - product);
  }
}
