//! Through the protocol: views.
