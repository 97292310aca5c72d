//! What each instruction does, in words and as an expression.
