/* Lower bounds on DTW (Keogh and Ratanamahatana, 2005; Lemire, 2009).
 *
 * A path matches each point of q with some point of c inside the band, so that point costs at
 * least its squared distance to the envelope of c: the range that c covers inside the band.
 */

typedef struct {
    vec *low, *high;
} envelope;

/* The least and greatest of x[t - reach .. t + reach], in two passes whatever the reach: all the
 * windows of a block share one point, and each is a run back from it plus a run on from it. */
FUNCTION void envelop(envelope e, const vec *x, int64_t length, int64_t channels, int64_t reach)
{
    reach = MIN(reach, length - 1);
    for (int64_t channel = 0; channel < channels; channel++, x++, e.low++, e.high++)
        for (int64_t block = 0; block < length; block += 2 * reach + 1) {
            int64_t end = MIN(length, block + 2 * reach + 1);
            int64_t shared = MIN(block + reach, length - 1);
            vec low = x[shared * channels], high = low;
            for (int64_t t = shared + reach; t >= block; t--) {
                vec point = x[MAX(t - reach, 0) * channels];
                e.low[MIN(t, end - 1) * channels] = low = lesser(low, point);
                e.high[MIN(t, end - 1) * channels] = high = greater(high, point);
            }
            low = high = x[shared * channels];
            for (int64_t t = block; t < end; t++) {
                vec point = x[MIN(t + reach, length - 1) * channels];
                low = lesser(low, point);
                high = greater(high, point);
                e.low[t * channels] = lesser(low, e.low[t * channels]);
                e.high[t * channels] = greater(high, e.high[t * channels]);
            }
        }
}

INLINE vec clamp(vec x, vec low, vec high)
{
    return lesser(greater(x, low), high);
}

INLINE vec add_square(vec sum, vec x)
{
    return add_product(sum, x, x);
}

/* rest[t] = the least that the points of x after t can cost, counting only the first `common`.
 * Each point's nearest value in the envelope goes to `projection`. */
FUNCTION void sum_rest(vec *rest, vec *projection, const packed *x, envelope e, int64_t common,
                       int64_t channels)
{
    vec sum = splat(0);
    for (int64_t t = x->longest - 1; t >= 0; t--) {
        rest[t] = sum;
        for (int64_t at = t * channels; at < (t + 1) * channels; at++) {
            vec point = x->points[at];
            vec inside = t < common ? clamp(point, e.low[at], e.high[at]) : point;
            sum = add_square(sum, point - inside);
            projection[at] = inside;
        }
    }
}

/* What a batch's paths must still pay after each row and each column. The two add up, because
 * the rows pay to reach the envelope of c, and the columns only for the way on from there. */
FUNCTION void bound_rest(batch *b, envelope e, vec *projection)
{
    int64_t common = MIN(b->q.shortest, b->c.shortest);
    envelop(e, b->c.points, b->c.longest, b->channels, b->reach);
    sum_rest(b->rest_q, projection, &b->q, e, common, b->channels);
    envelop(e, projection, b->q.longest, b->channels, b->reach);
    sum_rest(b->rest_c, projection, &b->c, e, common, b->channels);
}

FUNCTION void forget_rest(batch *b)
{
    memset(b->rest_q, 0, (size_t)b->q.longest * sizeof(vec));
    memset(b->rest_c, 0, (size_t)b->c.longest * sizeof(vec));
}

/* Packed series with their envelopes. */
typedef struct {
    packed series;
    envelope envelope;
    int64_t size; /* the vectors that each of the three has room for */
} enveloped;

FUNCTION enveloped new_enveloped(scratch *memory, int64_t groups, int64_t size)
{
    vec *all = reserve(memory, groups * 3 * size, sizeof(vec));
    return all ? (enveloped){{.points = all}, {all + size, all + 2 * size}, size} : (enveloped){0};
}

INLINE enveloped group_at(enveloped first, int64_t group)
{
    int64_t skip = group * 3 * first.size;
    first.series.points += skip, first.envelope.low += skip, first.envelope.high += skip;
    return first;
}

FUNCTION void envelop_group(enveloped *x, int64_t channels, int64_t reach, bool equal_lengths)
{
    envelop(x->envelope, x->series.points, x->series.longest, channels, reach);

    /* First points always meet, and so do last points, so there the envelope can close. */
    int64_t last = equal_lengths ? (x->series.longest - 1) * channels : 0;
    for (int64_t at = 0; at < channels; at++) {
        x->envelope.low[at] = x->envelope.high[at] = x->series.points[at];
        x->envelope.low[last + at] = x->envelope.high[last + at] = x->series.points[last + at];
    }
}

/* Queries bounded together, so that each vector of references is loaded once for them all. */
#define TOGETHER MIN(LANES, 4)

/* Bound `count` queries, from lane `first` of q, against every lane of c, both ways round.
 * The greater of the two is the `bound`; their sum is a better `guess` at the order. */
INLINE void bound_pairs(const enveloped *q, int first, const int count, const enveloped *c,
                        int64_t channels, vec bound[], vec guess[])
{
    int64_t size = MIN(q->series.shortest, c->series.shortest) * channels;
    vec by_rows[TOGETHER] = {0}, by_columns[TOGETHER] = {0};
    for (int64_t at = 0; at < size; at++) {
        vec y = c->series.points[at], y_low = c->envelope.low[at], y_high = c->envelope.high[at];
        UNROLLED for (int k = 0; k < count; k++) {
            vec x = splat(LANE(q->series.points[at], first + k));
            vec x_low = splat(LANE(q->envelope.low[at], first + k));
            vec x_high = splat(LANE(q->envelope.high[at], first + k));
            by_rows[k] = add_square(by_rows[k], x - clamp(x, y_low, y_high));
            by_columns[k] = add_square(by_columns[k], y - clamp(y, x_low, x_high));
        }
    }
    UNROLLED for (int k = 0; k < count; k++) {
        bound[k] = greater(by_rows[k], by_columns[k]);
        guess[k] = by_rows[k] + by_columns[k];
    }
}
