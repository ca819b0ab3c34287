// option_price: each thread runs a row of 16 work-items. Thread space: one group of 1 per unit, rounded up.
// cl2cm contract 1
//   kernel option_price unit=16,1,1 threads=1 slm=0 args=6
//   assume global-offset=none sizes=small
//   param spot        buffer arg=0
//   param strike      buffer arg=1
//   param years       buffer arg=2
//   param price       buffer arg=3
//   param rate        value arg=4
//   param volatility  value arg=5
//   param globalSizeX global-size dim=0
//   param firstUnitX  unit-base dim=0
// end of contract

#include <cm/cm.h>

const int kLanes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Defined at the end of the file.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets);
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values);
template <typename To, typename From> inline _GENX_ To bitCast(From value);
template <typename T, int N> inline _GENX_ vector<T, N> absolute(vector<T, N> a);
template <typename T, int N>
inline _GENX_ vector<T, N> fusedMultiplyAdd(vector<T, N> a, vector<T, N> b, vector<T, N> c);

inline _GENX_ vector<float, 16> cl_log(vector<float, 16> t) {
  vector<uint, 16> t2 = t.format<uint>();
  vector<int, 16> t3 = t2 + 0xc0cafb0du;
  vector<int, 16> t4 = (t3 & 0x7fffff) + 0x3f3504f3;
  vector<float, 16> t5 = t4.format<float>();
  vector<float, 16> t6 = t3 >> 23;
  vector<ushort, 16> mask = t2 - 8388608 >= 2130706432;
  if (mask.any()) {
    vector<float, 16> t7 = t * 8388608.0f;
    vector<int, 16> t8 = t7.format<uint>() + 0xc0cafb0du;
    vector<int, 16> t9 = (t8 & 0x7fffff) + 0x3f3504f3;
    vector<float, 16> t10;
    t10.merge(bitCast<float, uint>(0xff800000u), bitCast<float, uint>(0x7fffffff), t == 0.0f);
    t10.merge(-23.0f, t > 0.0f);
    t10.merge(t, t > 1.0f);
    t5.merge(t9.format<float>(), mask);
    t6.merge(vector<float, 16>(t8 >> 23) + t10, mask);
  }
  vector<float, 16> t7 = t5 - 1.0f;
  return t7 +
         t7 * (t7 *
               (((((((t7 * 0.08734778f - 0.14307474f) * t7 + 0.1491798f) * t7 - 0.16570516f) * t7 + 0.19962072f) * t7 -
                  0.25001755f) *
                     t7 +
                 0.3333395f) *
                    t7 -
                0.4999999f)) +
         t6 * 0.6931472f;
}

inline _GENX_ vector<float, 16> cl_exp(vector<float, 16> t) {
  t.merge(110.4f, t > 110.4f);
  t.merge(-110.4f, t < -110.4f);
  vector<float, 16> t2 = t * 1.442695f + 12582912.0f - 12582912.0f;
  vector<float, 16> t3 = t + t2 * -0.69314575f + t2 * -1.4286068e-06f;
  vector<float, 16> t4 = t2 + 12583166.0f;
  vector<uint, 16> t5 = t4.format<uint>();
  vector<uint, 16> t6 = (t5 >> 1) << 23;
  vector<uint, 16> t7 = (t5 << 23) - t6;
  return (t3 * ((((t3 * 0.008290073f + 0.041898407f) * t3 + 0.16667642f) * t3 + 0.49999148f) * t3 + 0.9999997f) +
          1.0f) *
         t6.format<float>() * t7.format<float>();
}

inline _GENX_ vector<float, 16> cl_erfc(vector<float, 16> t) {
  vector<float, 16> t2 = absolute<float, 16>(t);
  vector<float, 16> t3;
  t3.merge(10.3f, t2, t2 > 10.3f);
  vector<float, 16> t4 = 1.0f / (t3 + 3.0f);
  vector<float, 16> t5 = t3 * 2.0f * t4 - 1.0f;
  vector<float, 16> t6 =
      (((((((((t5 * -0.00032451635f - 0.00048160437f) * t5 + 0.0030806581f) * t5 - 0.0012272515f) * t5 - 0.02684014f) *
               t5 +
           0.11952921f) *
              t5 -
          0.31046596f) *
             t5 +
         0.5902283f) *
            t5 -
        0.8833945f) *
           t5 +
       1.0740069f) *
      t4;
  vector<float, 16> t7 = t3 * t3;
  vector<float, 16> t8 = cl_exp(-t7) * (t6 + t6 * fusedMultiplyAdd<float, 16>(-t3, t3, t7));
  t8.merge(2.0f - t8, t < 0.0f);
  t8.merge(1.0f, t2 < 8.6736174e-19f);
  return t8;
}

inline _GENX_ vector<float, 16> normalDistribution(vector<float, 16> x) {
  return cl_erfc(-x * 0.70710677f) * 0.5f;
}

inline _GENX_ void option_price_edge(SurfaceIndex spot, SurfaceIndex strike, SurfaceIndex years, SurfaceIndex price,
                                     float rate, float volatility, int globalSizeX, int firstUnitX);

// The Black-Scholes price of a European call.
extern "C" _GENX_MAIN_ _GENX_FLOAT_CONTROL_(CM_DENORM_ALLOW) void option_price(SurfaceIndex spot [[type("buffer_t")]],
                                                                               SurfaceIndex strike [[type("buffer_t")]],
                                                                               SurfaceIndex years [[type("buffer_t")]],
                                                                               SurfaceIndex price [[type("buffer_t")]],
                                                                               float rate, float volatility,
                                                                               int globalSizeX, int firstUnitX) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  // No work-item of this thread is idle or meets an edge.
  bool interior = originX + 16 <= globalSizeX;
  if (!interior) {
    option_price_edge(spot, strike, years, price, rate, volatility, globalSizeX, firstUnitX);
    return;
  }
  vector<float, 16> yearsBlock;
  read(years, originX * 4, yearsBlock);
  vector<float, 16> spread = volatility * cm_sqrt(yearsBlock);
  vector<float, 16> spotBlock;
  read(spot, originX * 4, spotBlock);
  vector<float, 16> strikeBlock;
  read(strike, originX * 4, strikeBlock);
  vector<float, 16> d1 =
      (cl_log(spotBlock / strikeBlock) + (rate + volatility * 0.5f * volatility) * yearsBlock) / spread;
  vector<float, 16> discounted = strikeBlock * cl_exp(-rate * yearsBlock);
  vector<float, 16> t = discounted * normalDistribution(d1 - spread);
  vector<float, 16> priceBlock = spotBlock * normalDistribution(d1) - t;
  write(price, originX * 4, priceBlock);
}

// The same under masks, for threads at an edge and for rows that block messages cannot reach.
inline _GENX_ void option_price_edge(SurfaceIndex spot, SurfaceIndex strike, SurfaceIndex years, SurfaceIndex price,
                                     float rate, float volatility, int globalSizeX, int firstUnitX) {
  int originX = (firstUnitX + cm_group_id(0)) * 16;
  vector<int, 16> lanes(kLanes);
  vector<ushort, 16> mask = originX + lanes < globalSizeX;
  if (mask.any()) {
    vector<int, 16> offsets = originX * 4 + lanes * 4;
    vector<float, 16> yearsValue = gather<float, 16>(years, offsets);
    vector<float, 16> spread = volatility * cm_sqrt(yearsValue);
    vector<float, 16> spotValue = gather<float, 16>(spot, offsets);
    vector<float, 16> strikeValue = gather<float, 16>(strike, offsets);
    vector<float, 16> d1 =
        (cl_log(spotValue / strikeValue) + (rate + volatility * 0.5f * volatility) * yearsValue) / spread;
    vector<float, 16> discounted = strikeValue * cl_exp(-rate * yearsValue);
    vector<float, 16> t = discounted * normalDistribution(d1 - spread);
    scatterIf<float, 16>(mask, price, offsets, spotValue * normalDistribution(d1) - t);
  }
}

// Reads an element at each byte offset. Reading outside a buffer is harmless, so no mask is needed.
template <typename T, int N> inline _GENX_ vector<T, N> gather(SurfaceIndex buffer, vector<uint, N> offsets) {
  vector<T, N> values;
  read_scaled(buffer, 0, offsets, values);
  return values;
}

// Writes an element at each byte offset whose lane is active.
template <typename T, int N>
inline _GENX_ void scatterIf(vector<ushort, N> active, SurfaceIndex buffer, vector<uint, N> offsets,
                             vector<T, N> values) {
  SIMD_IF_BEGIN(active != 0) {
    write_scaled(buffer, 0, offsets, values);
  }
  SIMD_IF_END;
}

// The bits of a scalar as another type.
template <typename To, typename From> inline _GENX_ To bitCast(From value) {
  vector<From, 1> bits = value;
  return bits.template format<To>()[0];
}

// OpenCL's fabs.
template <typename T, int N> inline _GENX_ vector<T, N> absolute(vector<T, N> a) {
#ifdef CMRT_EMU  // Intel's emulator keeps the sign of -0
  for (int i = 0; i < N; ++i) a[i] = __builtin_fabs(a[i]);
#endif
  return cm_abs<T>(a);
}

// OpenCL's fma. CM has no such built-in, but its compilers make one fused mad of the expression.
template <typename T, int N>
inline _GENX_ vector<T, N> fusedMultiplyAdd(vector<T, N> a, vector<T, N> b, vector<T, N> c) {
#if defined(CMRT_EMU)
  for (int i = 0; i < N; ++i)
    c[i] = sizeof(T) == 4 ? __builtin_fmaf(a[i], b[i], c[i]) : __builtin_fma(a[i], b[i], c[i]);
  return c;
#elif defined(CM_HAS_FMA)
  return cm_fma(a, b, c);
#else
  return a * b + c;
#endif
}
