/* Interleave series, so that one vector holds the same point of LANES different series. */

typedef struct {
    const real *values;
    int64_t length;
} series;

typedef struct {
    vec *points; /* points[t * channels + channel] */
    int64_t lengths[LANES];
    int64_t shortest, longest;
} packed;

INLINE series series_at(const tsir_collection *collection, int64_t index)
{
    const real *values = (const real *)collection->values; /* screen.c puts floats here */
    return (series){values + collection->starts[index], collection->lengths[index]};
}

INLINE tsir_collection part_of(const tsir_collection *x, int64_t first, int64_t count)
{
    return (tsir_collection){x->values, x->starts + first, x->lengths + first, count, x->channels};
}

FUNCTION int64_t longest_in(const tsir_collection *collection)
{
    int64_t longest = 0;
    for (int64_t i = 0; i < collection->count; i++)
        longest = MAX(longest, collection->lengths[i]);
    return longest;
}

FUNCTION int64_t shortest_in(const tsir_collection *collection)
{
    int64_t shortest = INT64_MAX;
    for (int64_t i = 0; i < collection->count; i++)
        shortest = MIN(shortest, collection->lengths[i]);
    return shortest;
}

/* The radius of the widest band that a series of x and one of y can have. */
FUNCTION int64_t widest_reach(const tsir_collection *x, const tsir_collection *y, int64_t radius)
{
    return radius + MAX(longest_in(x) - shortest_in(y), longest_in(y) - shortest_in(x));
}

/* LANES values from point t on. A series that ends before that repeats its last point. */
INLINE vec load_padded(const real *values, int64_t t, int64_t length)
{
    vec points = splat(values[length - 1]);
#ifdef load_first
    points = load_first(points, values + MIN(t, length), MAX(0, MIN(LANES, length - t)));
#else
    for (int lane = 0; lane < LANES && t + lane < length; lane++)
        LANE(points, lane) = values[t + lane];
#endif
    return points;
}

INLINE void pack_tile(packed *to, const series from[LANES], int64_t channels, int64_t channel,
                      int64_t t, const bool ragged)
{
    vec tile[LANES], *points = to->points + t * channels + channel;
    int64_t count = ragged ? to->longest - t : LANES;
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        const real *values = from[lane].values + channel * from[lane].length;
        tile[lane] = ragged ? load_padded(values, t, from[lane].length) : load(values + t);
    }
    transpose(tile);
    UNROLLED for (int k = 0; k < LANES; k++)
        if (k < count)
            points[k * channels] = tile[k];
}

/* Put one series in each lane. A short series repeats its last point up to the longest. */
FUNCTION void pack(packed *to, const series from[LANES], int64_t channels)
{
    int64_t shortest = INT64_MAX, longest = 0;
    for (int lane = 0; lane < LANES; lane++) {
        to->lengths[lane] = from[lane].length;
        shortest = MIN(shortest, from[lane].length);
        longest = MAX(longest, from[lane].length);
    }
    to->shortest = shortest;
    to->longest = longest;

    for (int64_t channel = 0; channel < channels; channel++)
        for (int64_t next = 0; next < longest; next += LANES) {
            int64_t t = MAX(0, MIN(next, longest - LANES)); /* the last tile may overlap */
            if (t + LANES <= shortest)
                pack_tile(to, from, channels, channel, t, false);
            else
                pack_tile(to, from, channels, channel, t, true);
        }
}

/* Pack the series at `indices`. If there are fewer than LANES, the last one fills up. */
FUNCTION void pack_indices(packed *to, const tsir_collection *from, const int64_t *indices,
                           int64_t count)
{
    series lanes[LANES];
    for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = series_at(from, indices[MIN(lane, count - 1)]);
    pack(to, lanes, from->channels);
}

/* Pack up to LANES series from `first` on. */
FUNCTION void pack_from(packed *to, const tsir_collection *from, int64_t first)
{
    int64_t indices[LANES];
    for (int lane = 0; lane < LANES; lane++)
        indices[lane] = first + lane;
    pack_indices(to, from, indices, from->count - first);
}

/* Put the same series in every lane. */
INLINE void pack_copies(packed *to, series from, int64_t channels)
{
    for (int lane = 0; lane < LANES; lane++)
        to->lengths[lane] = from.length;
    to->shortest = to->longest = from.length;
    vec *points = to->points;
    for (int64_t channel = 0; channel < channels; channel++)
        for (int64_t t = 0; t < from.length; t++)
            points[t * channels + channel] = splat(from.values[channel * from.length + t]);
}
