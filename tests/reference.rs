//! Through the protocol: reference.
