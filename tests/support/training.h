// Descriptions and tables that the tests of training share, so that each is compiled once.
#ifndef TESTS_SUPPORT_TRAINING_H
#define TESTS_SUPPORT_TRAINING_H

#include "tests/support/sandbox.h"

#define SMALL_CLASSIFIER "input 2\ndense 8 tanh\ndense 3 softmax\noptimizer adam(rate = 0.02)\n"
#define PLAIN_LINE "input 1\ndense 1\noptimizer sgd(rate = 0.1)\nscale none\n"
// It has every kind of state that a checkpoint must hold.
#define STATEFUL_CLASSIFIER                                                                        \
    "input 2\ndense 24\nbatch_norm relu\ndropout 0.1\ndense 3 softmax\nvalidate 0.2\nbatch 16\n"   \
    "optimizer adam(rate = 0.01)\nschedule plateau(patience = 2, factor = 0.9, warmup = 2)\n"

#define TRAIN_NET(...) RUN("bakeprop", "train", "net.nn", "data.csv", __VA_ARGS__)

// Writes net.nn, and data.csv with a header and points that lie around one of three centres each.
void write_blobs(const char *description, int rows);
// The same with labels of one's own, as they are to stand in the file.
void write_labelled_blobs(const char *description, int rows, const char *const labels[3]);

int count_of_text(const char *text, const char *part);
// The text from the start of that line, counted from 1, to its end.
const char *from_line(const char *text, int line);

#endif
