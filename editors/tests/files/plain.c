int s_nop(int v_max) { __asm__("nop"); return v_max; }
