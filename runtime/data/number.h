// Numbers and gaps as they are written in data files.
#ifndef RUNTIME_DATA_NUMBER_H
#define RUNTIME_DATA_NUMBER_H

// Whether all of `text` is a decimal number with this mark, '.' or ','. The value is the one that
// strtod gives in the C locale, whatever the locale is.
bool parse_number(const char *text, char decimal_mark, double *value);

// Whether the mark in this number could also be a thousands separator, as in 1,234 or 1.234.
bool may_group_thousands(const char *text);

// Whether it stands for a missing value: it is empty, NA, NaN, ? or the like.
bool is_gap(const char *text);

bool is_whole(double value);

#endif
