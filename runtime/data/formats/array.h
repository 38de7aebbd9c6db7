// What IDX and NPY share: after a header, rows of binary numbers.
#ifndef RUNTIME_DATA_FORMATS_ARRAY_H
#define RUNTIME_DATA_FORMATS_ARRAY_H

#include "runtime/data/reader.h"

// Takes the sizes from a header, rows first, and moves past it. The layout's type, order and
// header_bytes must be set.
bool array_start(Reader *reader, const uint64_t *sizes, int size_count, Error *error);
ReadStatus array_next(Reader *reader, Error *error);

#endif
