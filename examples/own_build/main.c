// Says which arm of the spirals a point lies on: ./which_arm X Y
#include "spirals.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 1 + SPIRALS_INPUTS) {
        fputs("usage: which_arm X Y\n", stderr);
        return 2;
    }
    const float point[SPIRALS_INPUTS] = {strtof(argv[1], NULL), strtof(argv[2], NULL)};
    int arm = spirals_classify(point);
    puts(arm < 0 ? "neither" : spirals_labels[arm]);
    return 0;
}
