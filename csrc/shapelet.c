/* The distance from a shapelet to its best window in each of several series.
 *
 * estimates.c brackets every window's distance. Those that could be the best are then measured as
 * the definition says, so the answer has the same bits on every instruction set.
 */
#define LOCAL_TURNS 16 /* series that go without the running sums, once those have failed */

typedef struct {
    shapelet shapelet;
    int64_t *shortlist, local_turns;

    packed windows;
    series waiting[LANES];
    double *results[LANES];
    int count;
} slider;

/* Every window that is not flat too is then at exactly its length, and needs no measuring. */
INLINE bool is_flat(const shapelet *s)
{
    return s->scaled && s->energy == 0;
}

/* Measure the waiting windows exactly, one to a lane, and keep each series' least. */
FUNCTION void measure_windows(slider *d)
{
    const shapelet *s = &d->shapelet;
    for (int lane = d->count; lane < LANES; lane++)
        d->waiting[lane] = d->waiting[0];
    pack(&d->windows, d->waiting, 1);
    const vec *x = d->windows.points;
    const double *target = s->scaled ? s->z : s->raw.values;
    int64_t length = s->raw.length;
    vec origin = splat(0), mean = splat(0), factor = splat(1), total = splat(0);
    if (s->scaled) {
        vec energy = splat(0);
        origin = x[0];
        for (int64_t t = 0; t < length; t++)
            mean += x[t] - origin;
        mean /= (double)length;
        for (int64_t t = 0; t < length; t++)
            energy += (x[t] - origin - mean) * (x[t] - origin - mean);
        UNROLLED for (int lane = 0; lane < LANES; lane++) /* a flat window is left as it is */
            LANE(energy, lane) = LANE(energy, lane) > 0 ? LANE(energy, lane) : (double)length;
        factor = sqrt((double)length) / root(energy);
    }
    for (int64_t t = 0; t < length; t++) {
        vec difference = (x[t] - origin - mean) * factor - target[t];
        total += difference * difference;
    }
    for (int lane = 0; lane < d->count; lane++)
        if (!is_flat(s) || LANE(total, lane) == 0)
            *d->results[lane] = MIN(*d->results[lane], LANE(total, lane));
    d->count = 0;
}

/* List the windows that could be the best, but each flat one only once. Returns how many. */
INLINE int64_t shortlist(slider *d, running r, vec ceiling, int64_t windows)
{
    const shapelet *s = &d->shapelet;
    double most = is_flat(s) ? 0 : LANE(ceiling, 0);
    for (int lane = 1; lane < LANES; lane++)
        most = MIN(most, LANE(ceiling, lane));
    int64_t count = 0;
    for (int64_t first = 0; first < windows && !*s->stop; first += LANES) {
        unsigned too_far = lanes_below(splat(most), s->floors[first / LANES]);
        if (too_far == (1 << LANES) - 1)
            continue;
        const double *changes = r.changes + first;
        unsigned differ = lanes_below(load(changes), load(changes + s->raw.length));
        FOR_EACH_LANE(lane, differ & ~too_far, windows - first)
            d->shortlist[count++] = first + lane;
    }
    return count;
}

FUNCTION bool has_constant_window(running r, int64_t windows, int64_t length)
{
    for (int64_t first = 0; first < windows; first++)
        if (r.changes[first + 1] == r.changes[first + length])
            return true;
    return false;
}

/* Queue the windows of x that could be the shapelet's best. Their least goes to `result`. */
FUNCTION void slide(slider *d, series x, running r, double *result)
{
    shapelet *s = &d->shapelet;
    int64_t windows = x.length - s->raw.length + 1, count = 0;
    if (is_flat(s))
        *result = has_constant_window(r, windows, s->raw.length) ? 0 : (double)s->raw.length;
    if (*result == 0)
        return;
    if (!d->local_turns)
        count = shortlist(d, r, estimate_all(s, x, r, windows), windows);
    if (count > 2 * LANES + windows / 4)
        d->local_turns = LOCAL_TURNS;
    if (d->local_turns) {
        d->local_turns--;
        count = shortlist(d, r, estimate_locally(s, x, windows), windows);
    }
    for (int64_t at = 0; at < count && !*s->stop; at++) {
        d->waiting[d->count] = (series){x.values + d->shortlist[at], s->raw.length};
        d->results[d->count] = result;
        if (++d->count == LANES)
            measure_windows(d);
    }
}

FUNCTION int shapelet_distances(const tsir_collection *shapelets, const int64_t *channels,
                                const uint8_t *scaled, const tsir_collection *x,
                                const int64_t *sum_starts, double *sums, const int64_t *rows,
                                const int64_t *firsts, const int64_t *sizes, double *out,
                                const volatile int *stop)
{
    scratch memory = {0};
    int64_t longest = longest_in(x);
    slider d = {.shapelet.stop = stop};
    shapelet *s = &d.shapelet;
    s->z = reserve(&memory, longest_in(shapelets), sizeof(double));
    s->floors = reserve(&memory, longest / LANES + 4, sizeof(vec));
    s->padded = reserve(&memory, longest + OVERREAD, sizeof(double));
    d.shortlist = reserve(&memory, longest, sizeof(int64_t));
    d.windows.points = reserve(&memory, longest_in(shapelets), sizeof(vec));

    for (int64_t k = 0; k < shapelets->count && !memory.failed && !*stop; out += sizes[k++]) {
        set_shapelet(s, series_at(shapelets, k), scaled[k]);
        for (int64_t at = 0; at < sizes[k]; at++) {
            int64_t i = rows[firsts[k] + at], n = x->lengths[i];
            series channel = {series_at(x, i).values + channels[k] * n, n};
            out[at] = INFINITY;
            if (n >= s->raw.length)
                slide(&d, channel, running_at(sums, sum_starts[i], channels[k], n), out + at);
        }
        if (d.count)
            measure_windows(&d);
        for (int64_t at = 0; at < sizes[k]; at++)
            out[at] = sqrt(out[at]) / (double)s->raw.length;
    }
    return release(&memory);
}
