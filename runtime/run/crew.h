// Threads that last for a whole command. The caller leads, and the others wait for its jobs.
#ifndef RUNTIME_RUN_CREW_H
#define RUNTIME_RUN_CREW_H

#include "runtime/run/machines.h"
#include "runtime/step.h"

typedef struct Crew Crew;

typedef struct {
    int requested; // by --threads, or 0
    int useful;
    Machines machines;
} CrewRequest;

// Calls `lead` on this thread. A crew of one starts no thread.
void crew_lead(CrewRequest request, void (*lead)(Crew *crew, void *context), void *context);
int crew_size(const Crew *crew);
// Later jobs go to this many members, from 1 to the crew's size. The others sleep.
void crew_employ(Crew *crew, int members);

// Runs the job on every member, with denormals flushed, and returns when all are done.
void crew_run(Crew *crew, void (*job)(void *context, const Team *team), void *context);

#endif
