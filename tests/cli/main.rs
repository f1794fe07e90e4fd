//! Tests of the real binary on real files. One test program keeps the build quick.

mod support;

mod tokens;
