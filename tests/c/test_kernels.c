/* Hold every kernel in tsir.h to naive.h, bit for bit, on each instruction set of this CPU.
 *
 * Name instruction sets on the command line to fail if one of them is missing.
 */
#include <string.h>
#include <time.h>

#include "naive.h"

#define SAME(a, b, count) (memcmp(a, b, (size_t)(count) * sizeof *(a)) == 0)

static const char *const NAMES[] = {"avx512", "avx2", "neon", "plain"};

/* Run the body with `kernels` and `name` bound to each instruction set in turn. */
#define EACH_INSTRUCTION_SET                                                       \
    for (const char *const *at_ = NAMES, *name; at_ < NAMES + COUNT(NAMES); at_++) \
        for (const tsir_kernels *kernels = tsir_kernels_for(name = *at_); kernels; kernels = NULL)

/* Either side of 2, 4 and 8 lanes, and of a strip's 6 rows. */
static const int COUNTS[] = {1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17};
static const int LENGTHS[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 16, 17, 25, 40};
/* Either side of PRUNE_FROM, and wider than any series. */
static const int RADII[] = {0, 0, 1, 2, 3, 5, 6, 8, 9, 10, 14, 1000};
static const int CHANNELS[] = {1, 1, 2, 3};

static const volatile int never = 0;

/* Fresh scratch memory reads as NaN, and a request for too much fails instead of aborting. */
const char *__asan_default_options(void)
{
    return "malloc_fill_byte=255:max_malloc_fill_size=1048576:allocator_may_return_null=1";
}

/* Two collections and a radius. With `self`, the references are the queries too. */
typedef struct {
    tsir_collection queries, references;
    int radius;
    bool self;
} problem;

static problem new_problem(int trial, int queries, int references, int length, int radius)
{
    int channels = PICK(CHANNELS), shortest = length, query_length = length;
    shape shape = between(0, SHAPES - 1);
    switch (between(0, 5)) {
    case 0:
        shortest = 1;
        break;
    case 1:
        shortest = MAX(1, length - 3);
        break;
    case 2:
        query_length = between(1, length + 8);
        break;
    }
    problem p = {.radius = radius, .self = between(0, 3) == 0};
    p.references = new_collection(references, channels, shortest, length, shape);
    p.queries = new_collection(queries, channels, shortest < length ? shortest : query_length,
                               query_length, shape);
    DESCRIBE("trial %d: %d by %d, %d channels, lengths %d to %d, radius %d, shape %d, self %d",
             trial, queries, references, channels, shortest, length, radius, shape, p.self);
    return p;
}

static problem small_problem(int trial)
{
    int queries = PICK(COUNTS), references = PICK(COUNTS), length = PICK(LENGTHS);
    return new_problem(trial, queries, references, length, PICK(RADII));
}

/* Either side of BOUND_REST_FROM. */
static problem wide_problem(int trial)
{
    static const int radii[] = {30, 59, 60, 61, 75, 1000};
    int queries = between(1, 5), references = between(9, 18), length = between(62, 110);
    return new_problem(trial, queries, references, length, PICK(radii));
}

/* Either side of one and two BLOCKs of queries. */
static problem crowded_problem(int trial)
{
    static const int counts[] = {63, 64, 65, 129};
    int queries = PICK(counts), references = between(1, 70), length = between(4, 14);
    return new_problem(trial, queries, references, length, PICK(RADII));
}

/* Enough pairs for the float32 screen, with lengths and counts either side of its 16 lanes. */
static problem screened_problem(int trial)
{
    int queries = trial % 8 ? between(15, 34) : between(256, 258), references = between(15, 66);
    return new_problem(trial, queries, references, between(2, 34), PICK(RADII));
}

static void test_pair(const problem *p)
{
    const tsir_collection *x = &p->queries, *y = &p->references;
    const double *q = x->values + x->starts[0], *c = y->values + y->starts[0];
    int64_t n = x->lengths[0], m = y->lengths[0], channels = x->channels;
    double *gamma = naive_gamma(q, n, c, m, channels, p->radius);
    int64_t *expected = NEW(int64_t, 2 * (n + m)), *path = NEW(int64_t, 2 * (n + m));
    memset(expected, -1, 2 * (size_t)(n + m) * sizeof *path);
    int64_t expected_steps = naive_path(gamma, n, m, expected);

    EACH_INSTRUCTION_SET
    {
        double distance = -1;
        int error =
            kernels->dtw_pair(q, n, c, m, channels, p->radius, &distance, NULL, NULL, &never);
        check(!error && distance == GAMMA(n - 1, m - 1), name, "dtw_pair's distance");

        int64_t steps = -1;
        distance = -1;
        memset(path, -1, 2 * (size_t)(n + m) * sizeof *path);
        error = kernels->dtw_pair(q, n, c, m, channels, p->radius, &distance, path, &steps, &never);
        check(!error && distance == GAMMA(n - 1, m - 1) && steps == expected_steps &&
                  SAME(path, expected, 2 * (n + m)),
              name, "dtw_pair's path");
    }
    free(gamma), free(expected), free(path);
}

static int64_t *shuffled(int64_t count)
{
    int64_t *order = NEW(int64_t, count);
    for (int j = 0; j < count; j++) {
        int other = between(0, j);
        order[j] = j;
        order[j] = order[other];
        order[other] = j;
    }
    return order;
}

/* In two blocks, as threads would share it. The first must leave the second's cells alone. */
static void test_matrix(const problem *p, const tsir_collection *x, const double *expected)
{
    const tsir_collection *y = &p->references;
    int64_t *order = shuffled(y->count), cut = between(0, (int)y->count);
    bool transposed = between(0, 1);
    int64_t down = transposed ? 1 : y->count, across = transposed ? x->count : 1;
    double *out = NEW(double, x->count * y->count);

    EACH_INSTRUCTION_SET
    {
        for (int64_t at = 0; at < x->count * y->count; at++)
            out[at] = -1;
        bool ok = !kernels->dtw_matrix(x, y, p->radius, order, 0, cut, out, down, across, &never);
        for (int64_t i = 0; i < x->count; i++)
            for (int64_t at = cut; at < y->count; at++)
                ok &= out[i * down + order[at] * across] == -1;
        ok &=
            !kernels->dtw_matrix(x, y, p->radius, order, cut, y->count, out, down, across, &never);
        for (int64_t i = 0; i < x->count; i++)
            for (int64_t j = 0; j < y->count; j++)
                ok &= out[i * down + j * across] == expected[i * y->count + j];
        check(ok, name, "dtw_matrix");
    }
    free(order), free(out);
}

/* Series may repeat on either side, so that several paths add to one series of y. */
static tsir_collection drawn_from(const tsir_collection *from, int count)
{
    int64_t *starts = NEW(int64_t, count), *lengths = NEW(int64_t, count);
    for (int at = 0; at < count; at++) {
        int i = between(0, (int)from->count - 1);
        starts[at] = from->starts[i];
        lengths[at] = from->lengths[i];
    }
    return (tsir_collection){from->values, starts, lengths, count, from->channels};
}

static void test_pairs(const problem *p)
{
    int count = PICK(COUNTS);
    tsir_collection x = drawn_from(&p->queries, count), y = drawn_from(&p->references, count);
    int64_t size = 0, *expected_widths = NEW(int64_t, count);
    for (int at = 0; at < count; at++)
        size = MAX(size, y.starts[at] + y.channels * y.lengths[at]);
    double *expected = NEW(double, count), *weights = NEW(double, count);
    double *expected_pull = ZEROS(size), *expected_mass = ZEROS(size);
    for (int at = 0; at < count; at++) {
        int64_t start = y.starts[at];
        weights[at] = noise();
        expected[at] =
            naive_path_sums(x.values + x.starts[at], x.lengths[at], y.values + start, y.lengths[at],
                            x.channels, p->radius, weights[at], expected_widths + at,
                            expected_pull + start, expected_mass + start);
    }

    static const char *const claims[] = {"dtw_pairs", "dtw_pairs' widths", "dtw_pairs' sums"};
    EACH_INSTRUCTION_SET
    for (int asked = 0; asked < COUNT(claims); asked++) {
        double *distances = NEW(double, count);
        int64_t *widths = asked > 0 ? NEW(int64_t, count) : NULL;
        double *pull = asked > 1 ? ZEROS(size) : NULL, *mass = pull ? ZEROS(size) : NULL;
        int error = kernels->dtw_pairs(&x, &y, p->radius, distances, widths, pull ? weights : NULL,
                                       pull, mass, &never);
        check(!error && SAME(distances, expected, count) &&
                  (!widths || SAME(widths, expected_widths, count)) &&
                  (!pull || (SAME(pull, expected_pull, size) && SAME(mass, expected_mass, size))),
              name, claims[asked]);
        free(distances), free(widths), free(pull), free(mass);
    }
    free(expected), free(expected_widths), free(weights), free(expected_pull), free(expected_mass);
    free((void *)x.starts), free((void *)x.lengths), free((void *)y.starts),
        free((void *)y.lengths);
}

/* Factors near 1 keep the pruning busy, a few values make ties, and the extremes test the limit. */
static double *new_factors(int64_t count)
{
    static const double few[] = {0.5, 1, 1, 2}, extremes[] = {0, 1e-12, 1, 1e12, 1e12, 1e12};
    double *factors = NEW(double, count);
    int kind = between(0, 3);
    for (int64_t at = 0; at < count; at++)
        factors[at] = kind == 0   ? 1 + 0.9 * noise()
                      : kind == 1 ? PICK(few)
                      : kind == 2 ? PICK(extremes)
                                  : 1e12;
    return factors;
}

static void test_nearest(const problem *p, const tsir_collection *x, const double *matrix,
                         int64_t k, bool excluding, const double *factors)
{
    const tsir_collection *y = &p->references;
    if (k < 1 || k + excluding > y->count)
        return;
    int64_t size = x->count * k, *exclude = NEW(int64_t, x->count);
    int64_t *expected_indices = NEW(int64_t, size);
    double *expected_distances = NEW(double, size), *row = NEW(double, y->count);
    for (int64_t i = 0; i < x->count; i++) {
        exclude[i] = !excluding ? -1 : p->self ? i : between(-1, (int)y->count - 1);
        memcpy(row, matrix + i * y->count, (size_t)y->count * sizeof *row);
        for (int64_t j = 0; factors && j < y->count; j++)
            row[j] =
                isinf(factors[i * y->count + j]) ? INFINITY : row[j] * factors[i * y->count + j];
        naive_nearest(row, y->count, k, exclude[i], expected_indices + i * k,
                      expected_distances + i * k);
    }

    EACH_INSTRUCTION_SET
    {
        int64_t *indices = NEW(int64_t, size);
        double *distances = NEW(double, size);
        int error = kernels->nearest(x, y, p->radius, k, exclude, factors, indices, distances,
                                     &(int){1}, &never);
        check(!error && SAME(indices, expected_indices, size) &&
                  SAME(distances, expected_distances, size),
              name,
              factors     ? "nearest, with factors"
              : excluding ? "nearest, with exclusions"
                          : "nearest");
        memset(indices, -1, (size_t)size * sizeof *indices);
        error = kernels->nearest(x, y, p->radius, k, exclude, factors, indices, NULL, &(int){1},
                                 &never);
        check(!error && SAME(indices, expected_indices, size), name, "nearest, without distances");
        free(indices), free(distances);
    }
    free(exclude), free(expected_indices), free(expected_distances), free(row);
}

static void test_index(const problem *p, const tsir_collection *x, const double *matrix)
{
    const tsir_collection *y = &p->references;
    for (int64_t j = 0; j < y->count; j++)
        if (y->lengths[j] != x->lengths[0])
            return;
    int64_t expected = 0;
    for (int64_t j = 0; j < y->count; j++)
        expected = matrix[j] < matrix[expected] ? j : expected;
    EACH_INSTRUCTION_SET
    {
        tsir_index *index = kernels->new_index ? kernels->new_index(y, p->radius) : NULL;
        if (!index)
            continue;
        int64_t found = kernels->sure_nearest(index, x->values + x->starts[0]);
        check(found == expected || found == -1, name, "sure_nearest");
        kernels->free_index(index);
    }
}

static void test_dtw(problem p)
{
    const tsir_collection *x = p.self ? &p.references : &p.queries;
    double *matrix = naive_matrix(x, &p.references, p.radius);
    test_pair(&p);
    test_pairs(&p);
    test_matrix(&p, x, matrix);
    test_index(&p, x, matrix);
    test_nearest(&p, x, matrix, 1, false, NULL);
    test_nearest(&p, x, matrix, 1, true, NULL);
    int64_t k = between(0, 3) ? between(2, 4) : p.references.count - 1;
    test_nearest(&p, x, matrix, k, between(0, 1), NULL);
    double *factors = new_factors(x->count * p.references.count);
    test_nearest(&p, x, matrix, 1, between(0, 1), factors);
    test_nearest(&p, x, matrix, k, between(0, 1), factors);
    for (int64_t at = 0; at < x->count * p.references.count; at++) /* all but two may go */
        if (at % p.references.count < p.references.count - 2 && between(0, 3))
            factors[at] = INFINITY;
    test_nearest(&p, x, matrix, between(1, 2), false, factors);
    free(factors), free(matrix), free_collection(p.queries), free_collection(p.references);
}

/* As fine a table as measures/entropy.py makes, so that an overflow would show. */
static int64_t *new_log2s(int64_t length, int channels, double *unit)
{
    *unit = exp2(ceil(log2((double)(channels * length) * log2((double)length) + 1)) - 62);
    int64_t *log2s = NEW(int64_t, length + 1);
    for (int64_t x = 0; x <= length; x++)
        log2s[x] = x ? llround(log2((double)x) / *unit) : 0;
    return log2s;
}

static int16_t *new_symbols(int64_t count, int symbols)
{
    int16_t *x = NEW(int16_t, count);
    int least = between(0, 1) ? 0 : between(0, symbols - 1);
    for (int64_t at = 0; at < count; at++)
        x[at] = (int16_t)between(least, symbols - 1);
    return x;
}

static void test_entropies(int a_count, int b_count, int channels, int length, int symbols)
{
    DESCRIBE("%d by %d, %d channels, length %d, %d symbols", a_count, b_count, channels, length,
             symbols);
    int16_t *a = new_symbols(a_count * channels * length, symbols);
    int16_t *b = new_symbols(b_count * channels * length, symbols);
    double unit, *expected = calloc((size_t)(a_count * b_count), sizeof(double));
    int64_t *log2s = new_log2s(length, channels, &unit);
    for (int i = 0; i < a_count; i++)
        for (int j = 0; j < b_count; j++) {
            int64_t bits = 0;
            for (int channel = 0; channel < channels; channel++)
                bits += naive_bits(a + (i * channels + channel) * length, b + channel * b_count + j,
                                   channels * b_count, length, symbols, log2s);
            expected[i * b_count + j] = (double)bits * unit / (double)length;
        }

    EACH_INSTRUCTION_SET
    {
        double *out = NEW(double, a_count *b_count);
        int error = kernels->difference_entropies(a, a_count, b, b_count, channels, length, log2s,
                                                  unit, out, &never);
        check(!error && SAME(out, expected, a_count * b_count), name, "difference_entropies");
        free(out);
    }
    free(a), free(b), free(expected), free(log2s);
}

static void test_all_entropies(void)
{
    static const int counts[] = {1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 65};
    static const int alphabets[] = {1, 2, 8, 9, 16, 256}; /* 8 symbols fill one pass of bins */
    for (int c = 0; c < COUNT(counts); c++)
        for (int s = 0; s < COUNT(alphabets); s++) {
            int a_count = between(1, 3), channels = PICK(CHANNELS), length = PICK(LENGTHS);
            test_entropies(a_count, counts[c], channels, length, alphabets[s]);
        }
    /* With one symbol, a single bin outgrows its 16-bit counter. */
    test_entropies(1, 2, 1, INT16_MAX, 1);
    test_entropies(1, 2, 1, INT16_MAX + 1, 1);
    test_entropies(1, 3, 2, 70000, 2);
}

static volatile int stop;
static clock_t began;

static void stop_soon(void)
{
    stop = 0;
    began = clock();
    raise_soon(&stop);
}

/* Processor time, so that a busy machine does not fail the test. */
static bool stopped_in_time(int error)
{
    return !error && stop && clock() - began < 2 * CLOCKS_PER_SEC;
}

/* Each call here would take far longer than two seconds if it ran to the end. */
static void test_stop(void)
{
    enum { LENGTH = 100000, PAIRS = 1000, POINTS = 4000 };
    DESCRIBE("the flag is raised during the call");
    tsir_collection x = new_collection(2, 1, LENGTH, LENGTH, NOISE);
    int64_t order[] = {0, 1}, exclude[] = {0, 1}, indices[2], steps;
    int64_t *path = NEW(int64_t, 4 * LENGTH);
    int16_t *symbols = NEW(int16_t, PAIRS *POINTS);
    for (int at = 0; at < PAIRS * POINTS; at++)
        symbols[at] = (int16_t)(at % 61);
    double unit, *out = NEW(double, PAIRS *PAIRS);
    int64_t *log2s = new_log2s(POINTS, 1, &unit);
    const double *q = x.values, *c = x.values + LENGTH;

    EACH_INSTRUCTION_SET
    {
        stop_soon();
        int error = kernels->dtw_matrix(&x, &x, LENGTH, order, 0, 2, out, 2, 1, &stop);
        check(stopped_in_time(error), name, "dtw_matrix stops");
        stop_soon();
        error = kernels->nearest(&x, &x, LENGTH, 1, exclude, NULL, indices, out, &(int){1}, &stop);
        check(stopped_in_time(error), name, "nearest stops");
        stop_soon();
        error = kernels->dtw_pairs(&x, &x, LENGTH, out, NULL, NULL, NULL, NULL, &stop);
        check(stopped_in_time(error), name, "dtw_pairs stops");
        stop_soon();
        error = kernels->difference_entropies(symbols, PAIRS, symbols, PAIRS, 1, POINTS, log2s,
                                              unit, out, &stop);
        check(stopped_in_time(error), name, "difference_entropies stops");
        stop_soon();
        error = kernels->dtw_pair(q, LENGTH, c, LENGTH, 1, LENGTH, out, NULL, NULL, &stop);
        check(stopped_in_time(error), name, "dtw_pair stops");

        steps = -1; /* the flag is still up, so there are no moves to follow */
        error = kernels->dtw_pair(q, 50, c, 50, 1, 5, out, path, &steps, &stop);
        check(!error && steps == -1, name, "a stopped dtw_pair traces no path");
    }
    free_collection(x), free(path), free(symbols), free(out), free(log2s);
}

/* The series is never read: there is no room to pack it. */
static void test_out_of_memory(void)
{
    DESCRIBE("a series longer than the address space");
    int64_t zero = 0, none = -1, length = (int64_t)1 << 55, index;
    double value = 0, out;
    int16_t symbol = 0;
    tsir_collection x = {&value, &zero, &length, 1, 1};
    EACH_INSTRUCTION_SET
    {
        check(kernels->dtw_pair(&value, length, &value, 1, 1, 0, &out, NULL, NULL, &never) == 1,
              name, "dtw_pair reports no memory");
        check(kernels->dtw_matrix(&x, &x, 0, &zero, 0, 1, &out, 1, 1, &never) == 1, name,
              "dtw_matrix reports no memory");
        check(kernels->dtw_pairs(&x, &x, 0, &out, &index, NULL, NULL, NULL, &never) == 1, name,
              "dtw_pairs reports no memory");
        check(kernels->nearest(&x, &x, 0, 1, &none, NULL, &index, &out, &(int){1}, &never) == 1,
              name, "nearest reports no memory");
        check(kernels->difference_entropies(&symbol, 0, &symbol, 1, 1, length, &zero, 1, &out,
                                            &never) == 1,
              name, "difference_entropies reports no memory");
    }
}

#include "test_shapelets.h"
#include "test_views.h"

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, 0); /* a sanitizer's abort flushes nothing */
    DESCRIBE("dispatch");
    for (int at = 1; at < argc; at++)
        check(tsir_kernels_for(argv[at]), argv[at], "the instruction set is there");
    check(tsir_kernels_for("plain"), "plain", "the instruction set is there");
    check(!tsir_kernels_for("mmx"), "mmx", "an unknown name has no kernels");
    EACH_INSTRUCTION_SET printf("%s: %d to a vector\n", name, (int)kernels->lanes);

    int trial = 0;
    for (int round = 0; round < 60; round++) {
        for (int small = 0; small < 10; small++)
            test_dtw(small_problem(trial++));
        test_dtw(wide_problem(trial++));
        if (round % 5 == 0)
            test_dtw(crowded_problem(trial++));
        if (round % 3 == 0)
            test_dtw(screened_problem(trial++));
    }
    test_all_entropies();
    test_shapelets();
    test_views();
    test_weighted_pairs();
    test_stop();
    test_out_of_memory();

    printf("%d passed, %d failed\n", passed, failed);
    return failed > 0;
}
