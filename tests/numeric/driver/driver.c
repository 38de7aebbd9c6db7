// driver JOB RESULT THREADS: trains the generated network that it is linked with, and infers. It
// needs only libc, so that it also runs under an emulator. Prints the size of the team it used.
//
// It is as unkind as runtime/compiled.h allows. Padding holds NaN, and with several threads each
// step starts in new memory that holds only the parameters and moments, as after --resume.
#include "runtime/compiled.h"
#include "tests/numeric/driver/job.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const CompiledNetwork bakeprop_network;
static const CompiledNetwork *const network = &bakeprop_network;

enum { THREAD_LIMIT = 16, TENSOR_LIMIT = 128, GUARD_FLOATS = 64 };
static const float guard = -12345;

static void require(bool condition, const char *complaint) {
    if (!condition) {
        fprintf(stderr, "driver: %s\n", complaint);
        exit(1);
    }
}

static float *guarded_floats(size_t count) {
    float *block = NULL;
    require(!posix_memalign((void **)&block, 64, (count + GUARD_FLOATS) * sizeof(float)), "memory");
    for (size_t i = 0; i < count + GUARD_FLOATS; i++)
        block[i] = i < count ? 0 : guard;
    return block;
}

static void release_guarded(float *block, size_t count) {
    for (size_t i = count; i < count + GUARD_FLOATS; i++)
        require(block[i] == guard, "the network wrote past the end of a buffer");
    free(block);
}

static size_t element_count(const Placement *p) {
    return (size_t)p->extents[0] * p->extents[1] * p->extents[2] * p->extents[3];
}

static size_t element_offset(const Placement *p, size_t index, int moment) {
    size_t offset = p->offset + moment * p->moment_stride;
    for (int axis = 3; axis >= 0; axis--) {
        offset += place_along(p, axis, index % p->extents[axis]);
        index /= p->extents[axis];
    }
    require(offset < network->memory_floats, "a parameter lies outside the memory");
    return offset;
}

// New memory with the parameters and moments of `old` (zeros if NULL), and NaN between them.
static float *new_memory(float *old) {
    float *memory = guarded_floats(network->memory_floats);
    const Placement *end = network->placements + network->blueprint.parameter_count;
    for (const Placement *p = network->placements; p < end; p++)
        for (int m = 0; m <= p->moments; m++)
            for (size_t i = element_offset(p, 0, m); i < element_offset(p, element_count(p) - 1, m);
                 i++)
                memory[i] = NAN;
    for (const Placement *p = network->placements; p < end; p++)
        for (int m = 0; m <= p->moments; m++)
            for (size_t i = 0; i < element_count(p); i++)
                memory[element_offset(p, i, m)] = old ? old[element_offset(p, i, m)] : 0;
    if (old)
        release_guarded(old, network->memory_floats);
    return memory;
}

static void take(FILE *in, void *into, size_t size) {
    require(fread(into, size, 1, in) == 1, "the job is cut short");
}

static const Placement *take_tensor(FILE *in, float *memory) {
    JobTensor tensor;
    take(in, &tensor, sizeof tensor);
    for (int i = 0; i < network->blueprint.parameter_count; i++) {
        const Parameter *parameter = &network->blueprint.parameters[i];
        const Placement *p = &network->placements[i];
        char name[sizeof tensor.name];
        snprintf(name, sizeof name, "%s.%s", parameter->layer, parameter->role);
        if (strcmp(name, tensor.name) != 0)
            continue;
        require(parameter_size(parameter) == (size_t)tensor.count, "a parameter's shape is wrong");
        require(element_count(p) == (size_t)tensor.count, "a placement's extents are wrong");
        for (int j = 0; j < tensor.count; j++)
            take(in, &memory[element_offset(p, j, 0)], sizeof(float));
        return p;
    }
    require(false, tensor.name);
    return NULL;
}

// One member's part in a training step or, without a pace, in inference.
typedef struct {
    float *memory;
    Batch batch;
    const Pace *pace;
    float *outputs, *losses;
    Team team;
    float loss;
} Work;

static void *do_work(void *argument) {
    Work *w = argument;
    int limit = w->pace ? network->learn_rows : network->infer_rows;
    require(!w->pace || network->update || w->batch.rows <= limit, "a step does not fit `learn`");
    for (int done = 0; done < w->batch.rows; done += limit) {
        Batch part = w->batch;
        int left = w->batch.rows - done;
        part.order += done;
        part.first_row = done;
        part.rows = left < limit ? left : limit;
        part.upcoming = left - part.rows < limit ? left - part.rows : limit;
        if (w->pace)
            w->loss += network->learn(w->memory, &part, w->pace, &w->team);
        else
            network->infer(w->memory, &part,
                           w->outputs + done * network->blueprint.signature.output_width,
                           w->losses + done, &w->team);
    }
    if (w->pace && network->update)
        network->update(w->memory, w->pace, &w->team);
    return NULL;
}

static void wait_for_team(const Team *team) { pthread_barrier_wait(team->shared); }

// Members take uneven parts, as they do on cores of unequal speed.
static int shift_at(int member, int size) {
    return member % size ? (member % 2 ? EVEN_PART : -EVEN_PART) / 3 : 0;
}

static float work_as_team(Work work, int size) {
    pthread_barrier_t barrier;
    pthread_t threads[THREAD_LIMIT];
    Work parts[THREAD_LIMIT] = {0};
    pthread_barrier_init(&barrier, NULL, size);
    for (int i = 0; i < size; i++) {
        parts[i] = work;
        parts[i].team = (Team){
            i, size, wait_for_team, NULL, &barrier, shift_at(i, size), shift_at(i + 1, size)};
        require(!pthread_create(&threads[i], NULL, do_work, &parts[i]), "no thread");
    }
    for (int i = 0; i < size; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&barrier);
    return parts[0].loss;
}

static float take_step(FILE *in, float *memory, Batch batch, int threads) {
    JobStep step;
    take(in, &step, sizeof step);
    uint32_t *order = calloc(step.rows, sizeof *order);
    take(in, order, step.rows * sizeof *order);
    batch.order = order;
    batch.rows = step.rows;
    batch.row_share = 1.0F / step.rows;
    batch.dropout_key = step.dropout_key;
    float loss = work_as_team((Work){memory, batch, .pace = &step.pace}, threads);
    free(order);
    return loss;
}

static void infer_all(FILE *out, float *memory, Batch batch, int threads) {
    size_t count = (size_t)batch.rows * network->blueprint.signature.output_width;
    uint32_t *order = calloc(batch.rows, sizeof *order);
    for (int i = 0; i < batch.rows; i++)
        order[i] = i;
    batch.order = order;
    Work work = {memory, batch, .outputs = guarded_floats(count),
                 .losses = guarded_floats(batch.rows)};
    work_as_team(work, threads);
    fwrite(work.outputs, sizeof(float), count, out);
    fwrite(work.losses, sizeof(float), batch.rows, out);
    release_guarded(work.outputs, count);
    release_guarded(work.losses, batch.rows);
    free(order);
}

int main(int argc, char **argv) {
    require(argc == 4, "usage: driver JOB RESULT THREADS");
    FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[2], "wb");
    int asked = (int)strtol(argv[3], NULL, 10), threads = network->useful_threads > 1 ? asked : 1;
    require(in && out && threads >= 1 && threads <= THREAD_LIMIT, "bad arguments");
    Job job;
    take(in, &job, sizeof job);
    require(job.tensors == network->blueprint.parameter_count && job.tensors <= TENSOR_LIMIT,
            "the number of parameters is wrong");
    float *memory = new_memory(NULL);
    const Placement *placements[TENSOR_LIMIT];
    for (int i = 0; i < job.tensors; i++)
        placements[i] = take_tensor(in, memory);
    float *data = calloc((size_t)job.rows * job.stride, sizeof *data);
    take(in, data, (size_t)job.rows * job.stride * sizeof *data);
    Batch all = {data, job.stride, job.target_form, .rows = job.rows};

    for (int i = 0; i < job.steps; i++) {
        fwrite(&(float){take_step(in, memory, all, threads)}, sizeof(float), 1, out);
        if (asked > 1)
            memory = new_memory(memory);
    }
    for (int i = 0; i < job.tensors; i++)
        for (size_t j = 0; j < element_count(placements[i]); j++)
            fwrite(&memory[element_offset(placements[i], j, 0)], sizeof(float), 1, out);
    infer_all(out, memory, all, threads);

    release_guarded(memory, network->memory_floats);
    free(data);
    fclose(in);
    printf("%d\n", threads);
    return fclose(out) != 0;
}
