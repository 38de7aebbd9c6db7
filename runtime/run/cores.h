#ifndef RUNTIME_RUN_CORES_H
#define RUNTIME_RUN_CORES_H

// How many cores this process can keep busy, by its affinity and its control groups' quotas, when
// that many `processes` of the same job share the machine.
int usable_cores(int processes);

#endif
