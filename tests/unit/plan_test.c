// The planner's decisions, checked as data.
#include "compiler/front/front.h"
#include "compiler/lower/lower.h"
#include "compiler/plan/plan.h"
#include "tests/support/reference.h"
#include "tests/support/sandbox.h"

static Plan *plan_of(const char *text, int isa) {
    Description description = {.path = "net.nn", .text = text, .length = strlen(text)};
    const Network *network = read_network(&test_arena, &description, stderr);
    cr_assert(network != nullptr, "%s", text);
    Needs needs = {.bf16 = network->blueprint.settings.bf16,
                   .learn = !network->untrainable,
                   .fills = true,
                   .losses = true};
    return plan_graph(&test_arena, lower_network(&test_arena, network, needs),
                      (PlanRequest){.isa = &isas[isa], .hosted = true, .inputs_at_hand = true});
}

// The kernel of the learning routine that computes a tensor.
static const Kernel *maker_of(const Plan *plan, const char *tensor) {
    const Routine *learn = &plan->routines[PROGRAM_LEARN];
    for (const Kernel *kernel = learn->kernels; kernel < learn->kernels + learn->kernel_count;
         kernel++)
        for (int s = 0; s < kernel->stage_count; s++)
            if (strcmp(kernel->stages[s].step->result.tensor->name, tensor) == 0)
                return kernel;
    return nullptr;
}

static const Kernel *kernel_for(const Plan *plan, const char *tensor) {
    const Kernel *kernel = maker_of(plan, tensor);
    cr_assert(kernel != nullptr, "nothing computes %s", tensor);
    return kernel;
}

Test(plan, lanes_take_rows_if_layers_are_narrow_and_units_if_batches_are) {
    const Plan *narrow = plan_of("input 5\ndense 3 tanh\ndense 2\nbatch 64\n", ISA_AVX512);
    cr_assert(eq(int, kernel_for(narrow, "layer1_dot")->nest.lane, AXIS_R));
    const Plan *wide = plan_of("input 5\ndense 96 tanh\ndense 2\nbatch 3\n", ISA_AVX512);
    cr_assert(eq(int, kernel_for(wide, "layer1_dot")->nest.lane, AXIS_O));
}

Test(plan, one_row_finishes_its_first_layer_in_registers) {
    const Plan *plan =
        plan_of("input 64\ndense 32 tanh\ndense 10 softmax\noptimizer sgd\nbatch 1\n", ISA_AVX2);
    cr_assert(kernel_for(plan, "layer1_dot") == kernel_for(plan, "layer1_output"));
}

static bool overlaps(const char *layers, int isa) {
    const char *text = arena_format(&test_arena,
                                    "input 11\n%s\ndense 3 softmax\nbatch 1\nl2 0.03\n"
                                    "optimizer sgd(momentum = 0.9, nesterov = true)\n",
                                    layers);
    return overlaps_steps(&plan_of(text, isa)->routines[PROGRAM_LEARN]);
}

Test(plan, one_rows_update_begins_the_next_step_unless_that_needs_more_than_its_row) {
    for (int isa = 0; isa < ISA_COUNT; isa++) {
        cr_assert(overlaps("dense 47 gelu", isa), "%s", isas[isa].name);
        cr_assert(not(overlaps("dense 47 gelu\ndropout 0.1", isa)));
        cr_assert(not(overlaps("dropout 0.1\ndense 47 gelu", isa)));
        cr_assert(not(overlaps("dense 47(frozen = true) gelu", isa)));
    }
}

Test(plan, a_large_products_tile_is_one_cache_line_wide) {
    const Plan *plan = plan_of("input 700\ndense 1200 tanh\ndense 700\nbatch 300\n", ISA_AVX2);
    const char *products[] = {"layer1_dot", "layer2_dot", "d_layer1_output", "d_layer2_weight"};
    for (int i = 0; i < COUNT_OF(products); i++) {
        const Nest *nest = &kernel_for(plan, products[i])->nest;
        cr_assert(nest->splits[nest->lane].size * plan->isa->lanes <= LINE_FLOATS, "%s",
                  products[i]);
    }
}

Test(plan, a_gradient_reaches_memory_only_if_it_must) {
    const char *text = "input 96\ndense 96 relu\ndropout 0.1\ndense 96\nbatch 48\n";
    const Plan *plain = plan_of(text, ISA_AVX2);
    const Kernel *kernel = kernel_for(plain, "d_layer1_weight");
    cr_assert(not(kernel->stages[0].stored));
    cr_assert(kernel == kernel_for(plain, "layer1_weight"));
    cr_assert(kernel_for(plain, "layer1_dot") == kernel_for(plain, "layer1_output"));
    const Plan *clipped = plan_of(arena_format(&test_arena, "%sclip 1\n", text), ISA_AVX2);
    cr_assert(kernel_for(clipped, "d_layer1_weight")->stages[0].stored);
}

Test(plan, frozen_layers_get_no_gradient) {
    const Plan *plan = plan_of("input 8\ndense 8(frozen = true) gelu\ndense 8\n", ISA_AVX2);
    cr_assert(maker_of(plan, "d_layer2_weight") != nullptr);
    cr_assert(maker_of(plan, "d_layer1_weight") == nullptr);
    cr_assert(maker_of(plan, "d_layer1_output") == nullptr);
    cr_assert(maker_of(plan, "layer1_output_slope") == nullptr);
}

Test(plan, dropout_keeps_a_slope_unless_it_follows_relu) {
    const char *after_tanh = "input 9\ndense 40 tanh\ndropout 0.2\ndense 5\n";
    const char *after_relu = "input 9\ndense 40 relu\ndropout 0.2\ndense 5\n";
    cr_assert(maker_of(plan_of(after_tanh, ISA_AVX2), "layer1_output_slope") != nullptr);
    cr_assert(maker_of(plan_of(after_relu, ISA_AVX2), "layer1_output_slope") == nullptr);
}

Test(plan, only_large_steps_take_threads) {
    cr_assert(eq(int, plan_of("input 10\ndense 20 relu\ndense 1\n", ISA_AVX2)->useful_threads, 1));
    const Plan *large = plan_of("input 900\ndense 900 relu\ndense 900\nbatch 200\n", ISA_AVX2);
    cr_assert(ge(int, large->useful_threads, 16));
}

static const char *const two_layers = "input 700\ndense 192 tanh\ndense 9\nbatch 48\n"
                                      "optimizer sgd(momentum = 0.9)\n";

static const Buffer *buffer_in(const Kernel *kernel, const char *tensor) {
    for (int u = 0; u < kernel->use_count; u++)
        if (strcmp(kernel->uses[u].buffer->tensor->name, tensor) == 0)
            return kernel->uses[u].buffer;
    cr_fatal("the kernel does not use %s", tensor);
    return nullptr;
}

Test(plan, large_weights_stay_with_one_member_in_memory_of_its_own) {
    const Plan *plan = plan_of(two_layers, ISA_AVX512);
    const Kernel *forward = kernel_for(plan, "layer1_dot"),
                 *update = kernel_for(plan, "layer1_weight");
    cr_assert(forward->divided == AXIS_O && update->divided == AXIS_O);
    const Buffer *weights = buffer_in(update, "layer1_weight");
    cr_assert(eq(int, weights->inner, 0));
    cr_assert(eq(sz, weights->panels.width, (size_t)update->nest.splits[AXIS_O].size * 16));
}

Test(plan, inference_is_shared_by_rows) {
    const Routine *infer = &plan_of(two_layers, ISA_AVX512)->routines[PROGRAM_INFER];
    cr_assert(infer->kernels[2].shared && infer->kernels[2].divided == AXIS_R);
}

Test(plan, inputs_are_copied_only_for_vectors) {
    cr_assert(buffer_in(kernel_for(plan_of(two_layers, ISA_AVX512), "input"), "input")->in_place);
    const Plan *narrow = plan_of("input 5\ndense 3 tanh\ndense 2\nbatch 64\n", ISA_AVX512);
    cr_assert(not(buffer_in(kernel_for(narrow, "input"), "input")->in_place));
}

Test(plan, a_product_takes_back_what_others_have_read) {
    const Plan *plan =
        plan_of("input 700\ndense 512 tanh\ndense 512 tanh\ndense 9\nbatch 128\n", ISA_AVX512);
    const Routine *learn = &plan->routines[PROGRAM_LEARN];
    const Buffer *output = buffer_in(kernel_for(plan, "layer1_output"), "layer1_output");
    int hosts = 0;
    for (int k = 0; k < learn->kernel_count; k++)
        for (int i = 0; i < learn->kernels[k].claims.count; i++)
            hosts += learn->kernels[k].claims.buffers[i] == output && k > output->last_kernel;
    cr_assert(eq(int, hosts, 1));
}

Test(plan, products_skip_zeros_where_there_are_many) {
    for (int isa = ISA_AVX512; isa <= ISA_AVX2; isa++) {
        const Plan *plan =
            plan_of("input 20\ndense 380 relu\ndropout 0.5\ndense 375 relu\ndropout 0.5\n"
                    "dense 3\noptimizer sgd(momentum = 0.9)\nbatch 100\n",
                    isa);
        cr_assert(kernel_for(plan, "layer2_dot")->nest.skipped != nullptr);
        cr_assert(kernel_for(plan, "d_layer2_weight")->nest.skipped != nullptr);
        cr_assert(kernel_for(plan, "layer1_dot")->nest.skipped == nullptr);
        cr_assert(gt(int, kernel_for(plan, "layer2_weight")->weight_fetches, 0));
        cr_assert(eq(int, kernel_for(plan, "layer1_weight")->weight_fetches, 0));
    }
}

Test(plan, each_upcoming_row_is_fetched_once) {
    const Plan *plan = plan_of("input 900\ndense 9 tanh\ndense 700\nbatch 100\n", ISA_AVX512);
    const Routine *learn = &plan->routines[PROGRAM_LEARN];
    int next = 0, hosts = 0;
    for (int k = 0; k < learn->kernel_count; k++) {
        Fetch fetch = learn->kernels[k].lookahead;
        if (!fetch.lines)
            continue;
        cr_assert(eq(int, fetch.first_row, next));
        next = fetch.end_row;
        hosts++;
    }
    cr_assert(eq(int, next, 100));
    cr_assert(gt(int, hosts, 1));
}

Test(plan, a_batch_that_outgrows_the_cache_is_not_fetched_ahead) {
    const Plan *plan = plan_of("input 900\ndense 32 relu\ndense 4\nbatch 400\n", ISA_AVX2);
    const Routine *learn = &plan->routines[PROGRAM_LEARN];
    for (int k = 0; k < learn->kernel_count; k++)
        cr_assert(zero(long, learn->kernels[k].lookahead.lines));
}

static bool is_filled(const char *layers) {
    const char *text = arena_format(&test_arena, "%s\ndense 3 softmax\nbatch 24\n", layers);
    return plan_of(text, ISA_AVX2)->routines[PROGRAM_LEARN].is_filled;
}

Test(plan, only_a_brief_step_of_independent_rows_fills_a_short_batch) {
    cr_assert(is_filled("input 5\ndense 9 relu"));
    cr_assert(not(is_filled("input 5\ndense 9 relu\ndropout 0.4")));
    cr_assert(not(is_filled("input 5\ndense 9\nbatch_norm")));
    cr_assert(not(is_filled("input 5\ndense 300 relu")));
    cr_assert(not(is_filled("input 1x64x64\navg_pool 32")));
}

Test(plan, a_shallow_products_tile_leaves_registers_for_its_weights) {
    const Plan *plan = plan_of("input 3\ndense 16 relu\ndense 16\nbatch 40\n", ISA_AVX2);
    const Nest *nest = &kernel_for(plan, "layer1_dot")->nest;
    cr_assert(eq(int, nest->lane, AXIS_O));
    cr_assert(le(int, nest->splits[AXIS_R].size, 3));
    plan = plan_of("input 3\ndense 16 relu\ndense 3\nbatch 40\n", ISA_AVX512);
    cr_assert(sum_is_unrolled(3, kernel_for(plan, "layer1_dot")->nest.splits[AXIS_R].size));
}

Test(plan, a_brief_step_ends_with_the_update_that_would_wait_for_its_sums) {
    const Plan *plan = plan_of("input 4\ndense 16 relu\ndense 3 softmax\nbatch 32\n", ISA_AVX2);
    cr_assert(eq(int, kernel_for(plan, "d_layer2_bias")->nest.lane, AXIS_R));
    cr_assert(kernel_for(plan, "layer2_bias") > kernel_for(plan, "layer1_weight"));
}

static const Access *backward_slab(int batch) {
    const char *layers = "input 100\ndense 700 tanh\ndense 200 tanh\ndense 3";
    const Plan *plan =
        plan_of(arena_format(&test_arena, "%s\nbatch %d\n", layers, batch), ISA_AVX2);
    return kernel_for(plan, "d_layer1_output")->slab.operand;
}

Test(plan, scattered_rows_are_copied_if_many_tiles_read_them) {
    cr_assert(backward_slab(100) && backward_slab(100)->tensor->persistent);
    cr_assert(backward_slab(36) == nullptr);
}

static const Plan *bf16_plan(const char *layers, int batch) {
    return plan_of(
        arena_format(&test_arena, "%s\ndense 5\nbatch %d\nprecision bf16\n", layers, batch),
        ISA_AVX512);
}

Test(plan, large_weights_are_packed_within_their_products) {
    const Plan *plan = bf16_plan("input 521\ndense 189 tanh", 55);
    const Kernel *product = kernel_for(plan, "layer1_dot");
    cr_assert(product->slab.packing && product->nest.block_axis == AXIS_I);
    cr_assert(maker_of(plan, "layer1_weight_halves") == nullptr);

    plan = bf16_plan("input 221\ndense 272 tanh\ndense 200 tanh", 49);
    cr_assert(kernel_for(plan, "layer1_dot")->slab.packing &&
              kernel_for(plan, "d_layer1_output")->slab.packing);

    plan = bf16_plan("input 54\ndense 128 tanh", 128);
    cr_assert(kernel_for(plan, "layer1_weight_halves") < kernel_for(plan, "layer1_dot"));
}

static void check_tiles(const Plan *plan, const Kernel *kernel) {
    const Nest *nest = &kernel->nest;
    int accumulators = nest->ways;
    for (int level = 0; level < nest->result_loops; level++) {
        Axis axis = nest->loops[level];
        Split split = nest->splits[axis];
        int units = divide_up(kernel_head(kernel)->extents[axis],
                              axis == nest->lane ? plan->isa->lanes : 1);
        cr_assert(eq(int, split.size *split.count + split.rest_size * split.rest_count, units));
        accumulators *= split.size;
    }
    cr_assert(lt(int, accumulators, plan->isa->registers));
}

// Where it ends, for one thread or for a team.
static long end_of(const Buffer *buffer, bool team) {
    return team ? buffer->team_offset + buffer->floats * (1 + buffer->has_twin)
                : buffer->offset + buffer->floats;
}

static void check_scratch(const Routine *routine, const Buffer *buffer, bool team) {
    cr_assert(le(i64, end_of(buffer, team), routine->scratch_floats));
    for (int k = buffer->first_kernel; k <= buffer->last_kernel; k++)
        for (int u = 0; u < routine->kernels[k].use_count; u++) {
            const Buffer *other = routine->kernels[k].uses[u].buffer;
            bool apart = (team ? other->team_offset : other->offset) >= end_of(buffer, team) ||
                         (team ? buffer->team_offset : buffer->offset) >= end_of(other, team);
            cr_assert(other == buffer || !buffer_is_scratch(other) || apart);
        }
}

Test(plan, tiles_cover_their_axes_and_live_buffers_never_meet) {
    for (int seed = 0; seed < 100; seed++) {
        RefRandom random = ref_seed(seed);
        RefNetwork network = ref_random_network(&random);
        const Plan *plan = plan_of(ref_describe(&test_arena, &network), seed % ISA_COUNT);
        for (const Routine *routine = plan->routines; routine < plan->routines + PROGRAM_KINDS;
             routine++)
            for (int k = 0; k < routine->kernel_count; k++) {
                const Kernel *kernel = &routine->kernels[k];
                check_tiles(plan, kernel);
                for (int u = 0; u < 2 * kernel->use_count; u++)
                    if (buffer_is_scratch(kernel->uses[u / 2].buffer))
                        check_scratch(routine, kernel->uses[u / 2].buffer, u % 2);
            }
        arena_free(&test_arena);
    }
}
