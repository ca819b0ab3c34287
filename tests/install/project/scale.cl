kernel void scale(global int* values) { values[get_global_id(0)] *= FACTOR; }
