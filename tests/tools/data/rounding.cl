// The two sides differ as much as rounding may make them. With -DFAULT, one element differs by more.
#ifdef __CL2CM__
#define OURS 1
#else
#define OURS 0
#endif
#ifdef FAULT
#define WRONG (OURS && get_global_id(0) == 9)
#else
#define WRONG 0
#endif

float nudge(float x, int ulp) { return as_float(as_int(x) + OURS * ulp) * (WRONG ? 1.01f : 1.0f); }

kernel void regrouped(global float* out) { out[get_global_id(0)] = nudge(1 + get_global_id(0) / 512.0f, 100); }
kernel void curved(global float* out) { out[get_global_id(0)] = nudge(sin(1 + get_global_id(0) / 512.0f), 2000); }
kernel void quick(global float* out) { out[get_global_id(0)] = nudge(native_exp(get_global_id(0) / 512.0f), 2000); }
kernel void rounded(global int* out) { out[get_global_id(0)] = nudge(1000 * exp(get_global_id(0) / 512.0f), 2000); }

// The float decides where a value comes from, so the value itself must be exact.
kernel void indexed(global int* out) { out[get_global_id(0)] = out[512 + (int)exp(get_global_id(0) / 64.0f)] + WRONG; }
