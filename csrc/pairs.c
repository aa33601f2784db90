/* Warp listed pairs, LANES at a time, and sum along their paths. */

/* Walk one lane's path, from its end. Returns the furthest that it strays from the diagonal. */
INLINE int64_t follow(const batch *b, int lane, series x, series y, double weight,
                      double *restrict pull, double *restrict mass, const int64_t channels,
                      const bool weighted)
{
    int64_t width = 0;
    for (int64_t i = x.length - 1, j = y.length - 1; i >= 0 && j >= 0; step_back(b, lane, &i, &j)) {
        width = MAX(width, llabs(i - j));
        for (int64_t channel = 0; channel < channels; channel++) {
            int64_t at = channel * y.length + j;
            double difference = x.values[channel * x.length + i] - y.values[at];
            pull[at] += weight * difference;
            if (weighted)
                pull[at + channels * y.length] += weight * difference * difference;
            else
                mass[at] += weight;
        }
    }
    return width;
}

FUNCTION vec warp_weighted(batch *b, bool tracing)
{
    return tracing ? warp_channels(b, b->channels, true, TRACE)
                   : warp_channels(b, b->channels, true, MEASURE);
}

/* Pairs often come in runs that share their series of y, which then need packing only once. */
INLINE bool same_as_before(const tsir_collection *y, int64_t first)
{
    bool same = first > 0;
    for (int64_t at = first; same && at < MIN(first + LANES, y->count); at++)
        same = y->starts[at] == y->starts[at - LANES] && y->lengths[at] == y->lengths[at - LANES];
    return same;
}

FUNCTION int dtw_pairs(const tsir_collection *x, const tsir_collection *y, int64_t radius,
                       double *distances, int64_t *widths, const double *weights, double *pull,
                       double *mass, const volatile int *stop)
{
    int64_t n = longest_in(x), m = longest_in(y), channels = x->channels;
    bool weighted = y->channels > channels;
    scratch memory = {0};
    batch b = new_batch(&memory, n, m, channels, weighted, radius, stop);
    if (widths)
        b.moves =
            reserve(&memory, n * MIN(m, 2 * (widest_reach(x, y, radius) + ROWS)), sizeof(move));

    for (int64_t first = 0; first < x->count && !memory.failed && !*stop; first += LANES) {
        pack_from(&b.q, x, first);
        if (!same_as_before(y, first))
            pack_from(&b.c, y, first);
        set_bands(&b);
        vec found = weighted ? warp_weighted(&b, widths) : widths ? trace(&b) : measure(&b);
        for (int lane = 0; lane < MIN(LANES, x->count - first) && !*stop; lane++) {
            int64_t pair = first + lane, start = y->starts[pair];
            series q = series_at(x, pair), c = series_at(y, pair);
            distances[pair] = LANE(found, lane);
            if (!widths)
                continue;
            double weight = weights ? weights[pair] : 0;
            widths[pair] =
                !weights   ? follow(&b, lane, q, c, 0, NULL, NULL, 0, false)
                : weighted ? follow(&b, lane, q, c, weight, pull + start, NULL, channels, true)
                : channels == 1
                    ? follow(&b, lane, q, c, weight, pull + start, mass + start, 1, false)
                    : follow(&b, lane, q, c, weight, pull + start, mass + start, channels, false);
        }
    }
    return release(&memory);
}
