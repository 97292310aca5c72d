//! Other ways to look at a program: an expansion, a listing, register pressure.
