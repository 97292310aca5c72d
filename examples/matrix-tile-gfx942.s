// D = A * B with one matrix instruction. A is 16x4, B is 4x16 and D is 16x16.
//
//   matrix_tile(const float *a, const float *b, float *d)
//
// A and D are stored by column, B by row. Launch one workgroup of 64 work-items.

        .amdgcn_target "amdgcn-amd-amdhsa--gfx942"
        .amdhsa_code_object_version 5

        .text
        .globl matrix_tile
        .p2align 8
        .type matrix_tile,@function

// On entry s[0:1] points at the arguments and v0 is the lane.
matrix_tile:
        s_load_dwordx4 s[4:7], s[0:1], 0x0      // a, b
        s_load_dwordx2 s[2:3], s[0:1], 0x10     // d
        v_lshlrev_b32 v1, 2, v0
        s_waitcnt lgkmcnt(0)

        // Lane l supplies A[l % 16][l / 16] and B[l / 16][l % 16]: element l of each array.
        global_load_dword v2, v1, s[4:5]
        global_load_dword v3, v1, s[6:7]

        // It receives four rows of column l % 16 of D, from row 4 * (l / 16).
        v_and_b32 v1, 15, v0
        v_and_b32 v0, 48, v0
        v_lshl_or_b32 v0, v1, 6, v0             // their offset in bytes

        s_waitcnt vmcnt(0)
        v_mfma_f32_16x16x4_f32 a[0:3], v2, v3, 0
        s_nop 7                                 // the hardware does not wait for the result
        s_nop 1
        global_store_dwordx4 v0, a[0:3], s[2:3]
        s_endpgm
.Lend:
        .size matrix_tile, .Lend - matrix_tile

        .rodata
        .p2align 6
        .amdhsa_kernel matrix_tile
          .amdhsa_kernarg_size 24
          .amdhsa_user_sgpr_kernarg_segment_ptr 1
          .amdhsa_next_free_vgpr 8              // four VGPRs, then four AGPRs
          .amdhsa_next_free_sgpr 8
          .amdhsa_accum_offset 4
        .end_amdhsa_kernel

        .amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: matrix_tile
    .symbol: matrix_tile.kd
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 64
    .wavefront_size: 64
    .sgpr_count: 14
    .vgpr_count: 8
    .agpr_count: 4
    .args:
      - { .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .offset: 16, .size: 8, .value_kind: global_buffer, .address_space: global }
...
        .end_amdgpu_metadata
