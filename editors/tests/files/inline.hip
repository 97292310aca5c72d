// gcnls: target=gfx90a
__device__ void f() {
  asm volatile("v_add_f32 v0, s0, s1" ::: "v0");
}
