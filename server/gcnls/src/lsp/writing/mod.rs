//! Signature help, semantic tokens and inlay hints, in the protocol's terms.
