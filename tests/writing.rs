//! Through the protocol: writing.
