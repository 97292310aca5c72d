// gcnls: target=gfx942
//
// out[i] = scale * in[2i] + in[2i + 1]. Builds without ROCm:
// clang-22 -x hip --offload-arch=gfx942 --cuda-device-only -nogpuinc -nogpulib -O2 -S blend.hip

#define DEVICE __attribute__((device)) inline

typedef float float2v __attribute__((ext_vector_type(2)));

DEVICE float2v load_pair(const float *address) {
  float2v pair;
  asm volatile("global_load_dwordx2 %0, %1, off\n"
               "s_waitcnt vmcnt(0)"
               : "=v"(pair) : "v"(address) : "memory");
  return pair;
}

DEVICE float scale_and_add(float x, float y, float scale) {
  float result;
  asm("v_fma_f32 %0, %1, %2, %3"
      : "=v"(result)
      : "v"(x), "s"(scale), "v"(y));
  return result;
}

extern "C" __attribute__((global)) void blend(float *out, const float *in, float scale) {
  unsigned i = __builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x();
  float2v pair = load_pair(in + 2 * i);
  out[i] = scale_and_add(pair.x, pair.y, scale);
}
