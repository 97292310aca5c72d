; gcnls: target=gfx942
; Each lane of one workgroup sums the squares of its 16 floats, into the first of them.
.set values, 4
.set sum, 1

.macro sum_squares to, first, count
  v_mov_b32 v[\to], 0
  .set i, 0
  .rept \count
    v_fmac_f32 v[\to], v[\first+i], v[\first+i]
    .set i, i+1
  .endr
.endm

.p2align 8
norm:
  s_load_dwordx2 s[0:1], s[0:1], 0
  v_lshlrev_b32 v0, 6, v0
  s_waitcnt lgkmcnt(0)
  .irp n, 0, 4, 8, 12
    global_load_dwordx4 v[values+\n:values+\n+3], v0, s[0:1] offset:4*\n
  .endr
  s_waitcnt vmcnt(0)
  sum_squares sum, values, 16
  global_store_dword v0, v[sum], s[0:1]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel norm
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 20
  .amdhsa_next_free_sgpr 2
  .amdhsa_accum_offset 20
.end_amdhsa_kernel
