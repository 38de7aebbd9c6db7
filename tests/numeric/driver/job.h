// What a numeric test asks of the driver. The file holds a Job, then for each tensor a JobTensor
// and its floats, then the rows' floats, then for each step a JobStep and its order.
//
// The result is floats: each step's loss, the tensors, and every row's outputs and then its loss.
#ifndef TESTS_NUMERIC_DRIVER_JOB_H
#define TESTS_NUMERIC_DRIVER_JOB_H

#include "runtime/step.h"

typedef struct {
    int32_t tensors, rows, stride, target_form, steps;
} Job;

typedef struct {
    char name[28];
    int32_t count;
} JobTensor;

typedef struct {
    int32_t rows;
    uint32_t dropout_key;
    Pace pace;
} JobStep;

#endif
