/* Times additions and removals among 100,000 sleeping boxes, and weighs a million spawned balls. */
#include <graze/graze.h>

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char field[] =
    "<Node><CollisionPipeline/><PlaneCollisionModel/><Repeat index='i' count='100000'><Node name='b{i}'>"
    "<RigidBody position='{2 * (i % 316)} 0.5 {2 * floor(i / 316)}'/><OBBCollisionModel extents='0.5 0.5 0.5'/>"
    "</Node></Repeat></Node>";
static const char fountain[] =
    "<Node><CollisionPipeline/><Despawn box='-1 -0.01 -1 1000 1 1'/><Spawn index='i' every='0.0001'><Node name='b{i}'>"
    "<RigidBody position='{i % 1000} 0 0'/><SphereCollisionModel radius='0.25'/></Node></Spawn></Node>";

enum {
    ROUNDS = 20,
    STRIDE = 4999, /* Spreads the edits over the whole field. */
    STEPS_TO_SLEEP = 60,
    SPAWNED_IN_A_STEP = 100
};

static void print_message(void *user, const graze_message *message) {
    (void)user;
    fprintf(stderr, "%s\n", message->text);
}

static void check(graze_status status) {
    if (status != GRAZE_OK) {
        exit(2);
    }
}

/* Of processor time since the last call, in milliseconds. */
static double lap(void) {
    static clock_t last;
    const clock_t before = last;
    last = clock();
    return 1e3 * (double)(last - before) / CLOCKS_PER_SEC;
}

static double heap_kilobytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd) / 1e3;
}

static void time_edits(graze_context *context) {
    graze_simulation *simulation;
    lap();
    check(graze_load_string(context, field, "field", &simulation));
    printf("load 100,000 boxes         %8.2f ms, %.0f kB\n", lap(), heap_kilobytes());
    check(graze_step(simulation, 3));
    lap();
    check(graze_step(simulation, 5));
    const double awake = lap() / 5;
    printf("step, all awake            %8.2f ms\n", awake);
    check(graze_step(simulation, STEPS_TO_SLEEP));
    lap();
    check(graze_step(simulation, ROUNDS));
    printf("step, all asleep           %8.2f ms\n", lap() / ROUNDS);
    check(graze_add(simulation, "/", "<Node/>"));
    printf("the first edit, once       %8.2f ms\n", lap());
    char text[256];
    for (int box = 0; box < ROUNDS * STRIDE; box += STRIDE) {
        snprintf(text, sizeof text, "/b%d", box);
        check(graze_remove(simulation, text));
        check(graze_step(simulation, 1));
    }
    const double removing = lap() / ROUNDS;
    for (int box = 0; box < ROUNDS * STRIDE; box += STRIDE) {
        snprintf(
            text, sizeof text,
            "<Node><RigidBody position='%d 0.5 %d'/><OBBCollisionModel extents='0.5 0.5 0.5'/></Node>",
            2 * (box % 316), 2 * (box / 316));
        check(graze_add(simulation, "/", text));
        check(graze_step(simulation, 1));
    }
    const double adding = lap() / ROUNDS;
    printf("remove one, and a step     %8.2f ms, %.3f of an awake step\n", removing,
           removing / awake);
    printf("add one, and a step        %8.2f ms, %.3f of an awake step\n", adding, adding / awake);
    graze_simulation_free(simulation);
}

static void weigh_churn(graze_context *context) {
    graze_simulation *simulation;
    check(graze_load_string(context, fountain, "fountain", &simulation));
    for (int done = 0, spawned = 10000; spawned <= 1000000; done = spawned, spawned *= 10) {
        lap();
        check(graze_step(simulation, (uint64_t)(spawned - done) / SPAWNED_IN_A_STEP));
        printf("%7d spawned and removed %8.2f us each, %.0f kB\n", spawned,
               1e3 * lap() / (spawned - done), heap_kilobytes());
    }
    graze_simulation_free(simulation);
}

int main(void) {
    graze_context *context;
    check(graze_context_create(&context));
    graze_context_on_message(context, print_message, NULL);
    check(graze_context_set_threads(context, 1));
    time_edits(context);
    weigh_churn(context);
    graze_context_free(context);
    return 0;
}
