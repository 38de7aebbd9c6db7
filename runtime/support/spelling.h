#ifndef RUNTIME_SUPPORT_SPELLING_H
#define RUNTIME_SUPPORT_SPELLING_H

// The candidate that the fewest edits turn `word` into, letter case aside; null if there is none.
const char *nearest_word(const char *word, const char *const *candidates, int count);

// Whether `word` is close enough to `candidate` for "did you mean".
bool is_misspelling_of(const char *word, const char *candidate);

#endif
