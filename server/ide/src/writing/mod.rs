//! Signature help, semantic tokens and inlay hints.
