float normalDistribution(float x) { return 0.5f * erfc(-x * M_SQRT1_2_F); }

// The Black-Scholes price of a European call.
__kernel void option_price(__global const float* spot, __global const float* strike, __global const float* years,
                           __global float* price, float rate, float volatility) {
  size_t i = get_global_id(0);
  float spread = volatility * sqrt(years[i]);
  float d1 = (log(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
  float discounted = strike[i] * exp(-rate * years[i]);
  price[i] = spot[i] * normalDistribution(d1) - discounted * normalDistribution(d1 - spread);
}
