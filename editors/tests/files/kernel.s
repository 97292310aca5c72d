; gcnls: target=gfx90a
start:
  global_load_dwordx2 v[1:2], v[4:5], off
  v_add_f32 v0, s1, v2 // sum
  s_branch start
