#include "runtime/support/spelling.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

constexpr int COMPARED_BYTES = 64;

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static int smaller(int a, int b) { return a < b ? a : b; }

// Insertions, deletions, replacements and swaps of neighbours each count as one edit.
static int edit_distance(const char *a, const char *b) {
    int a_length = (int)strnlen(a, COMPARED_BYTES), b_length = (int)strnlen(b, COMPARED_BYTES);
    int edits[COMPARED_BYTES + 1][COMPARED_BYTES + 1];
    edits[0][0] = 0;
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            int best = smaller(smaller(edits[i - 1][j], edits[i][j - 1]) + 1,
                               edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = smaller(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[a_length][b_length];
}

const char *nearest_word(const char *word, const char *const *candidates, int count) {
    const char *nearest = nullptr;
    int fewest = INT_MAX;
    for (int i = 0; i < count; i++) {
        int edits = edit_distance(word, candidates[i]);
        if (edits < fewest) {
            fewest = edits;
            nearest = candidates[i];
        }
    }
    return nearest;
}

bool is_misspelling_of(const char *word, const char *candidate) {
    return edit_distance(word, candidate) <= (int)strnlen(word, COMPARED_BYTES) / 4 + 1;
}
