// Files of the source tree that bakeprop carries inside it: the prelude and the runtime.
#ifndef COMPILER_EMBEDDED_H
#define COMPILER_EMBEDDED_H

typedef struct {
    const char *path; // "runtime/step.h"
    const char *text;
} EmbeddedFile;

extern const EmbeddedFile embedded_files[]; // ends with a null path

// The file must be one of them.
const char *embedded_text(const char *path);

#endif
