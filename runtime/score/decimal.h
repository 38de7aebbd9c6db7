// Numbers as short decimal text, several times as fast as printf and in no locale.
#ifndef RUNTIME_SCORE_DECIMAL_H
#define RUNTIME_SCORE_DECIMAL_H

constexpr int DECIMAL_BYTES = 32;

// Each writes the text with a NUL after it, and returns its length.

// The shortest decimal within `tolerance` of a finite value, with at most about 15 digits.
int decimal_near(char text[DECIMAL_BYTES], double value, double tolerance);
// The shortest decimal that reads back as this float.
int decimal_of_float(char text[DECIMAL_BYTES], float value);

// How far a number may lie from this float and still round to it.
double float_tolerance(float value);

#endif
