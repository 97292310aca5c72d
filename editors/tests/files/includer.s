.include "missing.inc"
.include "bare.inc"
