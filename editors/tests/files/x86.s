# s_endpgm is only mentioned here
v_count_u32 = 4
main:
  movl $v_count_u32, %eax
  ret
