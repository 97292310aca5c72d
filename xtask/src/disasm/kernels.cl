// Calls, tables, LDS, scratch memory and loops: each leaves its own mark on a code object.
constant float weights[5] = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f};
global int calls;

__attribute__((noinline)) static float weigh(float value, int at) {
  calls += 1;
  return value * weights[at % 5];
}

kernel void smooth(global float *data, int count) {
  local float tile[256];
  int lane = __builtin_amdgcn_workitem_id_x();
  tile[lane] = data[lane];
  __builtin_amdgcn_s_barrier();
  float sum = 0;
  for (int at = 0; at < count; at++)
    sum += weigh(tile[(lane + at) & 255], at);
  data[lane] = sum;
}

kernel void histogram(global const uchar *bytes, global double *shares, long count) {
  int bins[64] = {0};
  for (long at = __builtin_amdgcn_workitem_id_x(); at < count; at += 64)
    bins[bytes[at] & 63]++;
  shares[__builtin_amdgcn_workgroup_id_y()] = bins[count & 63] / (double)count;
}
