// Prints the nanoseconds that a cache line takes to go to another core and back.
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>

constexpr int TRIPS = 100000;

int main(void) {
    static atomic_int turn;
    double start = omp_get_wtime();
#pragma omp parallel num_threads(2)
    for (int mine = omp_get_thread_num(); mine < 2 * TRIPS; mine += omp_get_num_threads()) {
        while (turn != mine)
            continue;
        turn = mine + 1;
    }
    printf("%.0f\n", (omp_get_wtime() - start) / TRIPS * 1e9);
}
