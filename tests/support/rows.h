// Data files taken through runtime/data, without a network.
#ifndef TESTS_SUPPORT_ROWS_H
#define TESTS_SUPPORT_ROWS_H

#include "runtime/data/dataset.h"
#include "tests/support/sandbox.h"

Signature signature_of(const char *description);

// Rows as a Batch holds them, less their weights, as in "1 2 0; 3 4 1". On a fault they give
// "PLACE: MESSAGE; HINT" instead.
const char *learnt_rows(DataRequest request, const Signature *signature, Schema *schema);
const char *loaded_rows(DataRequest request, const Signature *signature, const Schema *schema);
const char *predicted_rows(DataRequest request, const Signature *signature, const Schema *schema);

// Writes the text to a file called "data".
DataRequest file_of(const char *text);

void write_npy(const char *path, const char *type, bool column_major, const char *shape,
               const void *elements, size_t bytes);
void gzip_file(const char *path);

#define assert_text(actual, expected) cr_assert(eq(str, (char *)(actual), (char *)(expected)))

#endif
