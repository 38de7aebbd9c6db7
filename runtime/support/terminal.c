#include "runtime/support/terminal.h"

#include <stdlib.h>
#include <unistd.h>

Palette palette_for(FILE *stream) {
    const char *no_color = getenv("NO_COLOR");
    if (!isatty(fileno(stream)) || (no_color && no_color[0]))
        return (Palette){"", "", "", ""};
    return (Palette){"\033[1m", "\033[1;31m", "\033[1;32m", "\033[0m"};
}
