/* The search again, in float32, where a vector has twice the lanes.
 * Each file in isa/ that is named for it defines its vector operations and includes this.
 *
 * Rounding moves a value x by at most e |x| / 2, where e is FLT_EPSILON. A reference's point is
 * within its difference of the query's, so each difference along a path moves by at most e |q|,
 * besides a relative error that the search's margin covers. The root of a distance is the norm of
 * those differences, so it moves by at most `noise`: e max|q| times the root of their number.
 * Each limit allows for that, so the true neighbours are among the finalists within it.
 */
#define real float
#define EPSILON FLT_EPSILON

#include "tsir.h"
#include "vector.h"

#include "scratch.c"
#include "batch.c"
#include "dtw.c"
#include "bounds.c"
#include "ranking.c"
#include "search.c"

#define LARGEST 0x1p50f    /* no sum of squares of values below this can overflow */
#define GRID 0x1p-7        /* adding it rounds to 2^-60, so that no square is subnormal, and slow */
#define LEAST_SIZE 0x1p-34 /* the |q| at which e |q| covers that rounding too */

/* Moving every series by one amount changes no distance, and spares float32 a large offset. */
FUNCTION double origin_of(const tsir_collection *x)
{
    const double *values = x->values + x->starts[0];
    double least = values[0];
    for (int64_t at = 1; at < x->lengths[0] * x->channels; at++)
        least = fabs(values[at]) < fabs(least) ? values[at] : least;
    return least;
}

/* Returns the largest in size, or NaN if there is one. */
INLINE float round_values(float *restrict to, const double *restrict from, int64_t count,
                          double origin)
{
    int32_t largest = 0, bits; /* sizes order as their bits do, and integers reduce in vectors */
    for (int64_t at = 0; at < count; at++) {
        to[at] = (float)(from[at] - origin + GRID - GRID);
        memcpy(&bits, &to[at], sizeof bits);
        largest = MAX(largest, bits & INT32_MAX);
    }
    float size;
    memcpy(&size, &largest, sizeof size);
    return size;
}

/* Point x at a float32 copy of itself, if all is in range. `sizes` may be NULL. */
FUNCTION bool round_series(scratch *memory, tsir_collection *x, double origin, double *sizes)
{
    int64_t total = 0, *starts = reserve(memory, x->count, sizeof(int64_t));
    for (int64_t i = 0; starts && i < x->count; total += x->lengths[i++] * x->channels)
        starts[i] = total;
    float *values = reserve(memory, total, sizeof(float));
    bool fits = !memory->failed;
    for (int64_t i = 0; fits && i < x->count; i++) {
        const double *from = x->values + x->starts[i];
        float size = round_values(values + starts[i], from, x->lengths[i] * x->channels, origin);
        fits = size < LARGEST;
        if (sizes)
            sizes[i] = size;
    }
    x->values = (const double *)values, x->starts = starts;
    return fits;
}

FUNCTION double largest_factor(const question *asked, int64_t query)
{
    double largest = 1;
    for (int64_t other = 0; asked->factors && other < asked->references.count; other++) {
        double factor = factor_of(asked, query, other);
        largest = factor < INFINITY ? MAX(largest, factor) : largest;
    }
    return largest;
}

/* Screen queries against references that are rounded already, and perhaps enveloped. */
FUNCTION bool screen_queries(scratch *memory, question asked, double origin,
                             const enveloped *groups)
{
    double *noise = reserve(memory, asked.queries.count, sizeof(double));
    if (!round_series(memory, &asked.queries, origin, noise))
        return false;
    asked.noise = noise;
    search s = new_search(memory, asked, groups);
    for (int64_t query = 0; query < asked.queries.count && !memory->failed; query++) {
        double differences = (double)s.terms * largest_factor(&asked, query);
        noise[query] = FLT_EPSILON * (noise[query] + LEAST_SIZE) * sqrt(differences);
        add_query(&s, query);
    }
    finish(&s);
    return !memory->failed;
}

/* Returns whether it could fill in the rankings and limits. */
TARGET bool SCREEN(screen)(question asked)
{
    scratch memory = {0};
    double origin = origin_of(&asked.references);
    bool done = round_series(&memory, &asked.references, origin, NULL) &&
                screen_queries(&memory, asked, origin, NULL);
    release(&memory);
    return done;
}

/* For one query, preparing the references would take longer than the search. */
struct tsir_index {
    scratch memory;
    tsir_collection references;
    int64_t radius;
    double origin;
    enveloped groups;
};

TARGET void SCREEN(free_index)(tsir_index *index)
{
    release(&index->memory);
    free(index);
}

TARGET tsir_index *SCREEN(new_index)(const tsir_collection *references, int64_t radius)
{
    tsir_index *index = malloc(sizeof *index);
    if (!index)
        return NULL;
    *index = (tsir_index){.references = *references, .radius = radius};
    index->origin = origin_of(references);
    int64_t groups = (references->count + LANES - 1) / LANES, channels = references->channels;
    index->groups = new_enveloped(&index->memory, groups, references->lengths[0] * channels);
    index->groups.series.shortest = references->lengths[0];
    if (!round_series(&index->memory, &index->references, index->origin, NULL)) {
        SCREEN(free_index)(index);
        return NULL;
    }
    for (int64_t g = 0; g < groups; g++) {
        enveloped group = group_at(index->groups, g);
        pack_from(&group.series, &index->references, g * LANES);
        envelop_group(&group, channels, radius, true);
    }
    return index;
}

TARGET int64_t SCREEN(sure_nearest)(const tsir_index *index, const double *query)
{
    const int64_t start = 0, none = -1;
    const int never = 0;
    int64_t finalists[1 + SPARE];
    double distances[1 + SPARE], limit;
    const tsir_collection *references = &index->references;
    question asked = {.queries = {query, &start, references->lengths, 1, references->channels},
                      .references = *references,
                      .radius = index->radius,
                      .k = 1,
                      .exclude = &none,
                      .stop = &never,
                      .neighbors = {distances, finalists, 1 + SPARE},
                      .limits = &limit};
    scratch memory = {0};
    bool done = screen_queries(&memory, asked, index->origin, &index->groups);
    release(&memory);
    return done && count_finalists(asked.neighbors, limit) == 1 ? finalists[0] : -1;
}
