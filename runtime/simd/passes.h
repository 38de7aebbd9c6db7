// Kernels come vectorised and with their ranges known. GCC would spend over 40% of its time on
// these passes, and find nothing. Before version 12, the pragma would also drop the command line's
// flags.
#if !defined(__clang__) && __GNUC__ >= 12 && !defined(SIMD_SCALAR)
#pragma GCC optimize("no-tree-vectorize", "no-tree-vrp", "no-tree-bit-ccp", "no-thread-jumps")
#endif
