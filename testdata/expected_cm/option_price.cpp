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

template <int N> inline _GENX_ vector<float, N> cl_log(vector<float, N> carried) {
  vector<uint, N> bits = carried.template format<uint>();
  vector<int, N> sum = bits + 0xc0cafb0du;
  vector<int, N> sum2 = (sum & 0x7fffff) + 0x3f3504f3;
  vector<float, N> bits2 = sum2.template format<float>();
  vector<float, N> part = sum >> 23;
  vector<ushort, N> chosen = bits - 8388608 >= 2130706432;
  if (chosen.any()) {
    vector<float, N> product = carried * 8388608.0f;
    vector<int, N> sum3 = product.template format<uint>() + 0xc0cafb0du;
    vector<int, N> sum4 = (sum3 & 0x7fffff) + 0x3f3504f3;
    vector<float, N> choice;
    choice.merge(bitCast<float, uint>(0xff800000u), bitCast<float, uint>(0x7fffffff), carried == 0.0f);
    choice.merge(-23.0f, carried > 0.0f);
    choice.merge(carried, carried > 1.0f);
    bits2.merge(sum4.template format<float>(), chosen);
    part.merge(vector<float, N>(sum3 >> 23) + choice, chosen);
  }
  vector<float, N> difference = bits2 - 1.0f;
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

template <int N> inline _GENX_ vector<float, N> cl_exp(vector<float, N> carried) {
  carried.merge(110.4f, carried > 110.4f);
  carried.merge(-110.4f, carried < -110.4f);
  vector<float, N> difference = carried * 1.442695f + 12582912.0f - 12582912.0f;
  vector<float, N> sum = carried + difference * -0.69314575f + difference * -1.4286068e-06f;
  vector<float, N> sum2 = difference + 12583166.0f;
  vector<uint, N> bits = sum2.template format<uint>();
  vector<uint, N> bits2 = (bits >> 1) << 23;
  vector<uint, N> difference2 = (bits << 23) - bits2;
  return (sum * ((((sum * 0.008290073f + 0.041898407f) * sum + 0.16667642f) * sum + 0.49999148f) * sum + 0.9999997f) +
          1.0f) *
         bits2.template format<float>() * difference2.template format<float>();
}

template <int N> inline _GENX_ vector<float, N> cl_erfc(vector<float, N> carried) {
  vector<float, N> part = absolute<float, N>(carried);
  vector<float, N> choice;
  choice.merge(10.3f, part, part > 10.3f);
  vector<float, N> part2 = quotient<float, N>(1.0f, choice + 3.0f);
  vector<float, N> sum = choice * 2.0f * part2 - 1.0f;
  vector<float, N> product = (((((((((sum * -0.00032451635f - 0.00048160437f) * sum + 0.0030806581f) * sum -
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
  vector<float, N> product2 = choice * choice;
  vector<float, N> product3 =
      cl_exp<N>(-product2) * (product + product * fusedMultiplyAdd<float, N>(-choice, choice, product2));
  product3.merge(2.0f - product3, carried < 0.0f);
  product3.merge(1.0f, part < 8.6736174e-19f);
  return product3;
}

template <int N> inline _GENX_ vector<float, N> normalDistribution(vector<float, N> x) {
  return cl_erfc<N>(-x * 0.70710677f) * 0.5f;
}

inline _GENX_ void option_price_edge(int column, SurfaceIndex spot, SurfaceIndex strike, SurfaceIndex years,
                                     SurfaceIndex price, float rate, float volatility, int globalSizeX);

// The Black-Scholes price of a European call.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void option_price(
    SurfaceIndex spot [[type("buffer_t")]], SurfaceIndex strike [[type("buffer_t")]],
    SurfaceIndex years [[type("buffer_t")]], SurfaceIndex price [[type("buffer_t")]], float rate, float volatility,
    int globalSizeX) {
  int originX = cm_group_id(0) * 64;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 64 <= globalSizeX;
  if (!interior) {
    for (int column = 0; column < 64; column += 16) {
      option_price_edge(column, spot, strike, years, price, rate, volatility, globalSizeX);
    }
    return;
  }
  vector<float, 64> yearsBlock = readRow<float, 64>(years, originX * 4u);
  vector<float, 64> spread = volatility * cm_sqrt(yearsBlock);
  vector<float, 64> spotBlock = readRow<float, 64>(spot, originX * 4u);
  vector<float, 64> strikeBlock = readRow<float, 64>(strike, originX * 4u);
  vector<float, 64> d1 = quotient<float, 64>(
      cl_log<64>(quotient<float, 64>(spotBlock, strikeBlock)) + (rate + volatility * 0.5f * volatility) * yearsBlock,
      spread);
  vector<float, 64> discounted = strikeBlock * cl_exp<64>(-rate * yearsBlock);
  vector<float, 64> product = discounted * normalDistribution<64>(d1 - spread);
  writeRow<float, 64>(price, originX * 4u, spotBlock * normalDistribution<64>(d1) - product);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void option_price_edge(int column, SurfaceIndex spot, SurfaceIndex strike, SurfaceIndex years,
                                     SurfaceIndex price, float rate, float volatility, int globalSizeX) {
  int sum = cm_group_id(0) * 64 + column;
  vector<int, 16> lanes(kLanes);
  vector<ushort, 16> chosen = sum + lanes < globalSizeX;
  if (chosen.any()) {
    vector<uint, 16> yearsOffsets = sum * 4u + lanes * 4;
    vector<float, 16> yearsValue = gather<float, 16>(years, yearsOffsets);
    vector<float, 16> spread = volatility * cm_sqrt(yearsValue);
    vector<float, 16> spotValue = gather<float, 16>(spot, yearsOffsets);
    vector<float, 16> strikeValue = gather<float, 16>(strike, yearsOffsets);
    vector<float, 16> d1 = quotient<float, 16>(
        cl_log<16>(quotient<float, 16>(spotValue, strikeValue)) + (rate + volatility * 0.5f * volatility) * yearsValue,
        spread);
    vector<float, 16> discounted = strikeValue * cl_exp<16>(-rate * yearsValue);
    vector<float, 16> product = discounted * normalDistribution<16>(d1 - spread);
    scatterIf<float, 16>(chosen, price, yearsOffsets, spotValue * normalDistribution<16>(d1) - product);
  }
}
