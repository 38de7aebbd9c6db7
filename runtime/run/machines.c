#include "runtime/run/machines.h"

#ifdef BAKEPROP_MPI
#include <mpi.h>

constexpr int LONGEST_MESSAGE = 1 << 28; // MPI counts in ints

Machines machines_join(void) {
    Machines machines;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &machines.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &machines.count);
    MPI_Comm host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &machines.on_this_host);
    MPI_Comm_free(&host);
    return machines;
}

void machines_leave(void) { MPI_Finalize(); }

static int next_message(size_t left) {
    return left < LONGEST_MESSAGE ? (int)left : LONGEST_MESSAGE;
}

void machines_sum(double *values, size_t count) {
    MPI_Allreduce(MPI_IN_PLACE, values, (int)count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

void machines_sum_floats(float *values, size_t count) {
    for (size_t done = 0; done < count; done += LONGEST_MESSAGE)
        MPI_Allreduce(MPI_IN_PLACE, values + done, next_message(count - done), MPI_FLOAT, MPI_SUM,
                      MPI_COMM_WORLD);
}

void machines_share(void *bytes, size_t length) {
    for (size_t done = 0; done < length; done += LONGEST_MESSAGE)
        MPI_Bcast((char *)bytes + done, next_message(length - done), MPI_BYTE, 0, MPI_COMM_WORLD);
}

#else

Machines machines_join(void) { return ONE_MACHINE; }
void machines_leave(void) {}
void machines_sum(double *, size_t) {}
void machines_sum_floats(float *, size_t) {}
void machines_share(void *, size_t) {}

#endif
