loop: v_add_f32 v0, s1, vcc
; <- label
;     ^ function.builtin
;               ^ variable.builtin.vgpr
;                   ^ type.builtin.sgpr
;                       ^ constant.builtin.register
  global_load_dword a[n], v1, off offset:16 glc
;                   ^ constant.builtin.agpr
;                     ^ variable
;                             ^ constant.builtin
;                                 ^ attribute
;                                        ^ constant.numeric
;                                           ^ attribute
  s_cbranch_scc0 .Lend
; ^ keyword.control
;                ^ label
  .macro step count
; ^ keyword.control
;        ^ function.macro
;             ^ variable.parameter
  step \count
; ^ function.macro
;      ^ variable.parameter
  .ascii "text"
; ^ keyword.directive
;        ^ string
