/* The pruned k-nearest-neighbour search, for a block of queries at a time, in either precision.
 *
 * 1. Bound every pair from below, and note each query's most promising references.
 * 2. Measure those first, so that each query soon has a tight limit.
 * 3. Measure the other pairs whose bound is within the limit, abandoning them early.
 *
 * Pairs from different queries share a batch, so the lanes stay full however few survive.
 */
#define BLOCK 64
_Static_assert(BLOCK % LANES == 0, "a block is a whole number of vectors");

/* Narrow bands are cheaper to finish than to watch. These are the radii from which it pays to
 * drop dead cells, and to bound what is left of each path. */
#define PRUNE_FROM 9
#define BOUND_REST_FROM 60

#define SPARE 12 /* places that the screen keeps for near ties */

/* What is asked, and what is known so far. Each array has a row for each query. */
typedef struct {
    tsir_collection queries, references;
    int64_t radius, k;
    const int64_t *exclude;
    const double *factors;
    const volatile int *stop;

    ranking neighbors;   /* any places after the k-th hold its near ties */
    double *limits;      /* a pair whose bound reaches this cannot win or tie */
    const double *noise; /* the most that rounding the input can move a distance's root, or NULL */
} question;

typedef struct {
    question asked;
    int64_t reach; /* of the widest band, so that one envelope serves every pair */
    int64_t terms; /* the most squares that a distance or a bound adds up */
    double margin; /* for rounding: bounds are summed in another order than distances */

    int64_t block[BLOCK], count; /* the queries in hand */
    ranking promising;
    real *bounds; /* bounds[place in block * stride + reference], or infinity once measured */
    int64_t stride;
    enveloped query_groups, reference_group;
    const enveloped *reference_groups; /* all of them, if they are ready */

    batch batch;
    vec *projection;
    int64_t waiting, waiting_queries[LANES], waiting_references[LANES];
} search;

FUNCTION search new_search(scratch *memory, question asked, const enveloped *reference_groups)
{
    int64_t n = longest_in(&asked.queries), m = longest_in(&asked.references);
    int64_t channels = asked.queries.channels, block = MIN(BLOCK, asked.queries.count);
    search s = {.asked = asked, .reference_groups = reference_groups};
    s.reach = widest_reach(&asked.queries, &asked.references, asked.radius);
    s.terms = (n + m) * channels;
    s.margin = exp(2 * EPSILON * (double)(s.terms + 8));
    s.promising = new_rankings(memory, block, MIN(asked.k + 3, asked.references.count));
    s.stride = (asked.references.count + LANES - 1) / LANES * LANES;
    s.bounds = reserve(memory, block * s.stride, sizeof(real));
    s.query_groups = new_enveloped(memory, (block + LANES - 1) / LANES, n * channels);
    s.reference_group = new_enveloped(memory, 1, MAX(n, m) * channels);
    s.batch = new_batch(memory, n, m, channels, false, asked.radius, asked.stop);
    s.batch.rest_q = reserve(memory, n, sizeof(vec));
    s.batch.rest_c = reserve(memory, m, sizeof(vec));
    s.projection = reserve(memory, MAX(n, m) * channels, sizeof(vec));
    return s;
}

INLINE double factor_of(const question *asked, int64_t query, int64_t reference)
{
    return asked->factors ? asked->factors[query * asked->references.count + reference] : 1;
}

/* Rank a measured pair, and tighten the query's limit to just past its k-th neighbour. Noise counts
 * twice: that neighbour may truly be further, and a rival nearer. Once the spare places are all
 * within the limit, a finalist could be lost, so a limit of 0 gives the query up. */
INLINE void record(search *s, int64_t query, int64_t reference, double distance)
{
    question *asked = &s->asked;
    ranking neighbors = ranking_at(asked->neighbors, query);
    distance *= factor_of(asked, query, reference);
    if (!(distance < asked->limits[query]) || !offer(neighbors, distance, reference))
        return;
    double noise = asked->noise ? asked->noise[query] : 0;
    double worst = sqrt(neighbors.scores[asked->k - 1]) + 2 * noise;
    double limit = MIN(asked->limits[query], worst * worst * s->margin + DBL_MIN);
    bool too_many_ties = neighbors.size > asked->k && neighbors.scores[neighbors.size - 1] < limit;
    asked->limits[query] = too_many_ties ? 0 : limit;
}

/* How many of a screened query's ranking are within its limit; 0 if the screen gave up. */
INLINE int64_t count_finalists(ranking rough, double limit)
{
    int64_t count = 0;
    while (limit < FLT_MAX && rough.scores[count] < limit) /* the last place never is */
        count++;
    return count;
}

FUNCTION void measure_waiting(search *s)
{
    batch *b = &s->batch;
    if (!s->waiting || *b->stop) {
        s->waiting = 0;
        return;
    }
    pack_indices(&b->q, &s->asked.queries, s->waiting_queries, s->waiting);
    pack_indices(&b->c, &s->asked.references, s->waiting_references, s->waiting);
    set_bands(b);

    bool prune = b->reach >= PRUNE_FROM;
    b->limit = splat(0);
    for (int lane = 0; prune && lane < s->waiting; lane++) {
        int64_t query = s->waiting_queries[lane], reference = s->waiting_references[lane];
        LANE(b->limit, lane) = s->asked.limits[query] / factor_of(&s->asked, query, reference);
        prune = LANE(b->limit, lane) < INFINITY; /* or that lane would keep every cell alive */
    }
    if (prune && b->reach >= BOUND_REST_FROM)
        bound_rest(b, s->reference_group.envelope, s->projection);
    else if (prune)
        forget_rest(b);
    vec distances = prune ? warp(b, PRUNE) : measure(b);
    for (int lane = 0; lane < s->waiting; lane++)
        record(s, s->waiting_queries[lane], s->waiting_references[lane], LANE(distances, lane));
    s->waiting = 0;
}

INLINE void give_lane(search *s, int64_t query, int64_t reference)
{
    s->waiting_queries[s->waiting] = query;
    s->waiting_references[s->waiting] = reference;
    if (++s->waiting == LANES)
        measure_waiting(s);
}

/* Give a pair a lane, unless it has had one or its bound rules it out. */
INLINE void consider(search *s, int64_t place, int64_t reference)
{
    real *bound = &s->bounds[place * s->stride + reference];
    if (*bound < s->asked.limits[s->block[place]]) {
        *bound = INFINITY;
        give_lane(s, s->block[place], reference);
    }
}

/* Store one query's bounds for the references from `first` on, and rank their guesses. */
INLINE void note_bounds(search *s, int64_t place, int64_t first, vec bound, vec guess)
{
    ranking promising = ranking_at(s->promising, place);
    int64_t lanes = MIN(LANES, s->asked.references.count - first);
    for (int lane = 0; s->asked.factors && lane < lanes; lane++) {
        real factor = (real)factor_of(&s->asked, s->block[place], first + lane);
        LANE(bound, lane) *= factor;
        LANE(guess, lane) *= factor;
    }
    memcpy(&s->bounds[place * s->stride + first], &bound, sizeof bound);
    FOR_EACH_LANE(lane, lanes_below(guess, splat(promising.scores[promising.size - 1])), lanes)
        offer(promising, LANE(guess, lane), first + lane);
}

FUNCTION void bound_block(search *s)
{
    const tsir_collection *queries = &s->asked.queries, *references = &s->asked.references;
    bool equal_lengths = s->reach == s->asked.radius;
    enveloped groups[BLOCK / LANES];
    for (int64_t place = 0; place < s->count; place += LANES) {
        enveloped *q = &groups[place / LANES];
        *q = group_at(s->query_groups, place / LANES);
        pack_indices(&q->series, queries, s->block + place, s->count - place);
        if (*s->asked.stop) /* for very long series, each of these steps takes a while */
            return;
        envelop_group(q, queries->channels, s->reach, equal_lengths);
    }
    for (int64_t first = 0; first < references->count && !*s->asked.stop; first += LANES) {
        enveloped group = s->reference_group, *c = &group;
        if (s->reference_groups) {
            group = group_at(*s->reference_groups, first / LANES);
        } else {
            pack_from(&c->series, references, first);
            if (*s->asked.stop)
                return;
            envelop_group(c, queries->channels, s->reach, equal_lengths);
        }
        for (int64_t place = 0; place < s->count; place += TOGETHER) {
            const enveloped *q = &groups[place / LANES];
            vec bound[TOGETHER], guess[TOGETHER];
            if (s->count - place == 1)
                bound_pairs(q, place % LANES, 1, c, queries->channels, bound, guess);
            else
                bound_pairs(q, place % LANES, TOGETHER, c, queries->channels, bound, guess);
            for (int k = 0; k < MIN(TOGETHER, s->count - place); k++)
                note_bounds(s, place + k, first, bound[k], guess[k]);
        }
    }
}

FUNCTION void search_block(search *s)
{
    int64_t references = s->asked.references.count;
    bound_block(s);
    for (int64_t place = 0; place < s->count; place++) {
        int64_t excluded = s->asked.exclude[s->block[place]];
        if (0 <= excluded && excluded < references)
            s->bounds[place * s->stride + excluded] = INFINITY;
    }
    for (int64_t rank = 0; rank < s->promising.size && !*s->asked.stop; rank++)
        for (int64_t place = 0; place < s->count; place++) {
            int64_t reference = ranking_at(s->promising, place).indices[rank];
            if (reference < references) /* infinite factors may leave the list short */
                consider(s, place, reference);
        }
    for (int64_t place = 0; place < s->count && !*s->asked.stop; place++)
        for (int64_t first = 0; first < references; first += LANES) {
            vec bound = load(&s->bounds[place * s->stride + first]);
            vec limit = splat(s->asked.limits[s->block[place]]);
            FOR_EACH_LANE(lane, lanes_below(bound, limit), references - first)
                consider(s, place, first + lane);
        }
    s->count = 0;
}

INLINE void begin_query(search *s, int64_t query, double limit)
{
    clear(ranking_at(s->asked.neighbors, query));
    s->asked.limits[query] = limit;
}

/* Search for this query's neighbours, by the time that `finish` returns. */
FUNCTION void add_query(search *s, int64_t query)
{
    begin_query(s, query, INFINITY);
    clear(ranking_at(s->promising, s->count));
    s->block[s->count] = query;
    if (++s->count == BLOCK)
        search_block(s);
}

FUNCTION void finish(search *s)
{
    if (s->count)
        search_block(s);
    measure_waiting(s);
}
