//! Processors, registers and instruction tables. Internal to gcnls; knows no source text.
