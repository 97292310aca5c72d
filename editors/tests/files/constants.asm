v_scale_f32 equ 4
buffer_size dd 0
