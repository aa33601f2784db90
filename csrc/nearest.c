/* Exact k-nearest-neighbour search: screen.c finds a few finalists in float32, and only those are
 * measured in float64. Queries that it cannot narrow down are searched in float64 from the start.
 */
#ifdef SCREEN
bool SCREEN(screen)(question asked);
tsir_index *SCREEN(new_index)(const tsir_collection *references, int64_t radius);
void SCREEN(free_index)(tsir_index *index);
int64_t SCREEN(sure_nearest)(const tsir_index *index, const double *query);

#define CHUNK (4 * BLOCK) /* queries screened in one go, once a first block has gone well */

/* Measure one query's finalists, and return whether the screen had listed any. Unless the caller is
 * `measuring`, it wants only an index, and a lone finalist is that. */
FUNCTION bool confirm(search *s, int64_t query, ranking rough, double limit, bool measuring)
{
    int64_t finalists = count_finalists(rough, limit);
    if (!finalists) {
        add_query(s, query);
    } else if (finalists == 1 && !measuring) {
        ranking_at(s->asked.neighbors, query).indices[0] = rough.indices[0];
    } else {
        begin_query(s, query, limit);
        for (int64_t rank = 0; rank < finalists; rank++)
            give_lane(s, query, rough.indices[rank]);
    }
    return finalists;
}

FUNCTION bool worth_screening(const search *s, bool measuring)
{
    const question *asked = &s->asked;
    int64_t references = asked->references.count;
    return asked->queries.count >= 4 &&                     /* to repay rounding the references */
           asked->queries.count * references >= 256 &&      /* pairs to fill the wider lanes */
           (references > 12 * asked->k || !measuring) &&    /* few of them measured twice */
           s->terms < 1 << 17 &&                            /* sums that float32 can hold */
           references * s->reference_group.size <= 1 << 25; /* a copy of at most 128 MB */
}

/* Screen queries for as long as it pays. Returns how many it has dealt with. */
FUNCTION int64_t screen(search *s, scratch *memory, bool measuring, volatile int *pays)
{
    const question *asked = &s->asked;
    int64_t total = asked->queries.count, references = asked->references.count, first = 0;
    if (!worth_screening(s, measuring))
        return 0;
    double limits[CHUNK];
    question rough = *asked;
    rough.neighbors = new_rankings(memory, MIN(CHUNK, total), asked->k + SPARE);
    rough.limits = limits;

    while (*pays && first < total && !memory->failed) {
        int64_t count = MIN(first ? CHUNK : BLOCK, total - first), listed = 0;
        rough.queries = part_of(&asked->queries, first, count);
        rough.exclude = asked->exclude + first;
        rough.factors = asked->factors ? asked->factors + first * references : NULL;
        if (!SCREEN(screen)(rough) || *asked->stop)
            break;
        for (int64_t i = 0; i < count; i++)
            listed += confirm(s, first++, ranking_at(rough.neighbors, i), limits[i], measuring);
        if (2 * listed < count)
            *pays = false;
    }
    return first;
}
#else
#define screen(s, memory, measuring, pays) (*(pays) = 0) /* with one lane, float32 is no faster */
#endif

FUNCTION int nearest(const tsir_collection *queries, const tsir_collection *references,
                     int64_t radius, int64_t k, const int64_t *exclude, const double *factors,
                     int64_t *indices, double *distances, volatile int *screening,
                     const volatile int *stop)
{
    assert(k >= 1 && radius >= 0 && queries->channels == references->channels);
    scratch memory = {0};
    double *scores = distances ? distances : reserve(&memory, queries->count * k, sizeof(double));
    question asked = {.queries = *queries,
                      .references = *references,
                      .radius = radius,
                      .k = k,
                      .exclude = exclude,
                      .factors = factors,
                      .stop = stop,
                      .neighbors = {scores, indices, k},
                      .limits = reserve(&memory, queries->count, sizeof(double))};
    search s = new_search(&memory, asked, NULL);
    int64_t query = screen(&s, &memory, distances || k > 1, screening);
    for (; query < queries->count && !memory.failed && !*stop; query++)
        add_query(&s, query);
    finish(&s);
    return release(&memory);
}
