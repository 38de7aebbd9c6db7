// The vector headers as generated code includes them, for clang-tidy to read.
#include "runtime/simd/passes.h"

#include "runtime/simd/simd.h"

#include "runtime/simd/batch.h"
#include "runtime/simd/copy.h"
#include "runtime/simd/fetch.h"
#include "runtime/simd/functions.h"
#include "runtime/simd/packed.h"
#include "runtime/simd/random.h"
#include "runtime/simd/update.h"
