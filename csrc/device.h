/* Classify one series on a small device, in float, with no allocation. C99, and also C++.
 *
 * An exported model is this file followed by its constants. Several may share one program.
 * Sample t of channel c is values[t * channels + c].
 */
#ifndef TSIR_DEVICE_VERSION
#define TSIR_DEVICE_VERSION 1
#include <math.h>
#include <stdint.h>

#define TSIR_BAD_LENGTH (-1)
#define TSIR_BAD_VALUE (-2) /* NaN, infinite, or too large to compare in float */

typedef struct {
    int32_t channels, classes, min_length, max_length;
    int32_t came_normalized; /* so a channel that is not z-normalised is made so */
} tsir_schema;

/* ---- Preparing a channel ---- */

/* Its value at t is level + tsir_at(t). Keeping the two apart saves precision far from zero. */
typedef struct {
    const float *values;
    int32_t stride, length;
    float level, scale;
} tsir_channel;

static inline float tsir_at(const tsir_channel *x, int32_t t)
{
    t = t < 0 ? 0 : t < x->length ? t : x->length - 1;
    return (x->values[t * x->stride] - x->values[0]) * x->scale;
}

static inline tsir_channel tsir_prepare(const tsir_schema *schema, const float *first,
                                        int32_t length, int32_t normalize)
{
    tsir_channel x = {first, schema->channels, length, first[0], 1};
    float n = (float)length, mean = 0, variance = 0;
    for (int32_t t = 0; t < length; t++)
        mean += tsir_at(&x, t) / n;
    for (int32_t t = 0; t < length; t++)
        variance += (tsir_at(&x, t) - mean) * (tsir_at(&x, t) - mean) / n;
    float level = x.level + mean, size = sqrtf(variance + level * level);
    int is_normalized = fabsf(level) < 0.02f && size > sqrtf(1 - 1 / n) - 0.02f && size < 1.02f;
    if (normalize || (schema->came_normalized && !is_normalized)) {
        x.scale = variance > 0 ? 1 / sqrtf(variance) : 0;
        x.level = -mean * x.scale;
    }
    return x;
}

/* 0 if the series can be classified, or else why not. */
static inline int32_t tsir_check(const tsir_schema *schema, const float *values, int32_t length)
{
    if (length < schema->min_length || length > schema->max_length)
        return TSIR_BAD_LENGTH;
    for (int32_t at = 0; at < length * schema->channels; at++)
        if (!(fabsf(values[at]) < 1e18f))
            return TSIR_BAD_VALUE;
    return 0;
}

/* ---- DTW ---- */

typedef float tsir_cost(const void *pair, int32_t i, int32_t j);

/* Unequal lengths widen the band by their difference. `row` has room for m. */
static inline float tsir_dtw(tsir_cost *cost, const void *pair, int32_t n, int32_t m,
                             int32_t radius, float *row)
{
    int32_t reach = radius + (n > m ? n - m : m - n);
    for (int32_t j = 0; j < m; j++)
        row[j] = INFINITY;
    for (int32_t i = 0; i < n; i++) {
        int32_t from = i > reach ? i - reach : 0;
        float left = INFINITY, diagonal = i == 0 ? 0 : from > 0 ? row[from - 1] : INFINITY;
        for (int32_t j = from; j < m && j <= i + reach; j++) {
            float up = row[j], least = left < diagonal ? left : diagonal;
            row[j] = left = cost(pair, i, j) + (up < least ? up : least);
            diagonal = up;
        }
    }
    return row[m - 1];
}

/* ---- A reduced set: k-NN ---- */

typedef struct {
    tsir_schema schema;
    int32_t count, k, radius, normalize, cid;
    const float *values; /* the series end to end, each laid out as a query is */
    const int32_t *lengths, *labels;
} tsir_neighbors;

typedef struct {
    float distance;
    int32_t label;
} tsir_neighbor;

typedef struct {
    const tsir_channel *query;
    const float *series;
    int32_t channels;
} tsir_plain_pair;

static inline float tsir_plain_cost(const void *pair, int32_t i, int32_t j)
{
    const tsir_plain_pair *p = (const tsir_plain_pair *)pair;
    float total = 0;
    for (int32_t c = 0; c < p->channels; c++) {
        float d = tsir_at(&p->query[c], i) + (p->query[c].level - p->series[j * p->channels + c]);
        total += d * d;
    }
    return total;
}

/* CID's factor: the ratio of the two series' summed squared steps. */
static inline float tsir_cid(const tsir_plain_pair *p, int32_t m)
{
    float a = 0, b = 0, step;
    for (int32_t c = 0; c < p->channels; c++)
        for (int32_t t = 1; t < p->query->length; t++) {
            step = tsir_at(&p->query[c], t) - tsir_at(&p->query[c], t - 1);
            a += step * step;
        }
    for (int32_t at = p->channels; at < m * p->channels; at++) {
        step = p->series[at] - p->series[at - p->channels];
        b += step * step;
    }
    float most = a > b ? a : b, least = a > b ? b : a;
    return most < 1e12f * least ? most / least : most > 0 ? 1e12f : 1;
}

/* `query` has room for the channels, `nearest` for k + 1, and `row` for the longest series. */
static inline int32_t tsir_nearest(const tsir_neighbors *model, const float *values, int32_t length,
                                   tsir_channel *query, tsir_neighbor *nearest, float *row,
                                   float *confidence)
{
    int32_t fault = tsir_check(&model->schema, values, length), winner = 0, most = 0;
    tsir_plain_pair pair = {query, model->values, model->schema.channels};
    if (fault)
        return fault;
    for (int32_t c = 0; c < pair.channels; c++)
        query[c] = tsir_prepare(&model->schema, values + c, length, model->normalize);
    for (int32_t s = 0; s < model->count; pair.series += model->lengths[s++] * pair.channels) {
        int32_t m = model->lengths[s], place = s < model->k ? s : model->k;
        float distance = tsir_dtw(tsir_plain_cost, &pair, length, m, model->radius, row);
        distance *= model->cid ? tsir_cid(&pair, m) : 1;
        for (; place > 0 && distance < nearest[place - 1].distance; place--)
            nearest[place] = nearest[place - 1];
        nearest[place].distance = distance;
        nearest[place].label = model->labels[s];
    }
    for (int32_t a = 0; a < model->k; a++) { /* a tied vote goes to the nearer neighbour */
        int32_t votes = 0;
        for (int32_t b = 0; b < model->k; b++)
            votes += nearest[b].label == nearest[a].label;
        winner = votes > most ? nearest[a].label : winner;
        most = votes > most ? votes : most;
    }
    *confidence = (float)most / (float)model->k;
    return nearest[0].distance < INFINITY ? winner : TSIR_BAD_VALUE;
}

/* ---- Prototypes with a learned distance ---- */

typedef struct {
    int32_t lag_count, lags_are_for, points, sorted, normalize, radius, views, count, wide;
    float step, power;
    const int32_t *lags, *classes;
    const float *centres, *scales;
    const int8_t *mixing; /* for each raw view, what it adds to each mixed one */
    const void *levels;   /* int16_t if `wide`, or else int8_t; by prototype, point and view */
    const uint8_t *roots; /* of the weights, in 32nds */
} tsir_aspect;

typedef struct {
    tsir_schema schema;
    tsir_aspect shape, distribution;
    int32_t novelty_steps;
    const float *novelty_scale;
} tsir_prototypes;

/* The sum of the `lag` values about point t, which only moves forward. */
typedef struct {
    int32_t next;
    float total;
} tsir_window;

static inline float tsir_mean(tsir_window *w, const tsir_channel *x, int32_t t, int32_t lag)
{
    for (; w->next <= (t < 0 ? 0 : t < x->length ? t : x->length - 1) + (lag - 1) / 2; w->next++)
        w->total += tsir_at(x, w->next) - tsir_at(x, w->next - lag);
    return w->total / (float)lag;
}

/* View 0 is the values. Then each lag gives a slope and a curvature. */
static inline void tsir_view(const tsir_aspect *a, const tsir_channel *x, int32_t view, float *out)
{
    tsir_window behind = {0, 0}, here = {0, 0}, ahead = {0, 0};
    int32_t lag = view ? a->lags[(view - 1) / 2] : 0;
    if (a->lags_are_for)
        lag = (int32_t)(((int64_t)lag * x->length + a->lags_are_for / 2) / a->lags_are_for);
    lag = lag < 1 ? 1 : lag;
    for (int32_t t = 0; t < x->length; t++) {
        float before = tsir_mean(&behind, x, t - lag, lag), now = tsir_mean(&here, x, t, lag);
        float after = tsir_mean(&ahead, x, t + lag, lag);
        float change = view % 2 ? after - before : (after - now) + (before - now);
        float root = sqrtf(fabsf(change));
        out[t] = !view       ? tsir_at(x, t)
                 : a->sorted ? (change < 0 ? -root : root)
                 : view % 2  ? change
                             : root;
    }
}

/* Shell's method, which needs neither recursion nor room. */
static inline void tsir_sort(float *x, int32_t n)
{
    for (int32_t gap = n / 2; gap > 0; gap = gap == 2 ? 1 : gap * 5 / 11)
        for (int32_t i = gap, j; i < n; i++) {
            float value = x[i];
            for (j = i; j >= gap && x[j - gap] > value; j -= gap)
                x[j] = x[j - gap];
            x[j] = value;
        }
}

/* Average a raw view down to the aspect's points, and add its part to every mixed view. */
static inline void tsir_mix(const tsir_aspect *a, int32_t raw, const float *view, int32_t n,
                            float level, float *mixed)
{
    for (int32_t k = 0; k < a->points; k++) {
        int32_t from = k * n / a->points, to = (k + 1) * n / a->points;
        float total = view[from];
        for (int32_t t = from + 1; t < to; t++)
            total += view[t];
        total = total / (float)(to > from ? to - from : 1) + (level - a->centres[raw]);
        for (int32_t v = 0; v < a->views; v++)
            mixed[k * a->views + v] += total * a->scales[raw] * a->mixing[raw * a->views + v];
    }
}

typedef struct {
    const tsir_aspect *aspect;
    const float *mixed;
    int32_t prototype;
} tsir_weighted_pair;

static inline float tsir_weighted_cost(const void *pair, int32_t i, int32_t j)
{
    const tsir_weighted_pair *p = (const tsir_weighted_pair *)pair;
    const tsir_aspect *a = p->aspect;
    float total = 0;
    for (int32_t v = 0, at = (p->prototype * a->points + j) * a->views; v < a->views; v++, at++) {
        float level = a->wide ? ((const int16_t *)a->levels)[at] : ((const int8_t *)a->levels)[at];
        float d = (p->mixed[i * a->views + v] - level * a->step) * a->roots[at];
        total += d * d;
    }
    return total / (32 * 32);
}

/* The log distance to each class. `work` has room for points * views, and then for the greater of
 * the length and the points. */
static inline void tsir_log_distances(const tsir_schema *schema, const tsir_aspect *a,
                                      const float *values, int32_t length, float *work, float *logs)
{
    float *view = work + a->points * a->views;
    tsir_weighted_pair pair = {a, work, 0};
    for (float *mixed = work; mixed < view; mixed++)
        *mixed = 0;
    for (int32_t c = 0, raw = 0; c < schema->channels; c++) {
        tsir_channel x = tsir_prepare(schema, values + c, length, a->normalize);
        for (int32_t v = 0; v <= 2 * a->lag_count; v++, raw++) {
            tsir_view(a, &x, v, view);
            if (a->sorted)
                tsir_sort(view, length);
            tsir_mix(a, raw, view, length, v ? 0 : x.level, work);
        }
    }
    for (int32_t c = 0; c < schema->classes; c++) {
        float least = INFINITY;
        for (; pair.prototype < a->count && a->classes[pair.prototype] == c; pair.prototype++) {
            float d = tsir_dtw(tsir_weighted_cost, &pair, a->points, a->points, a->radius, view);
            least = d < least ? d : least;
        }
        logs[c] = logf(least + 1e-8f);
    }
}

/* `work` has room for twice the classes, and then as for either aspect. */
static inline int32_t tsir_likeliest(const tsir_prototypes *model, const float *values,
                                     int32_t length, float *work, float *confidence, float *novelty)
{
    int32_t fault = tsir_check(&model->schema, values, length), winner = 0, nearer = 0;
    int32_t classes = model->schema.classes;
    float *logs = work, *others = work + classes, remoteness = INFINITY, votes = 0;
    if (fault)
        return fault;
    tsir_log_distances(&model->schema, &model->shape, values, length, others + classes, logs);
    tsir_log_distances(&model->schema, &model->distribution, values, length, others + classes,
                       others);
    for (int32_t c = 0; c < classes; c++) {
        remoteness = logs[c] / 2 + others[c] < remoteness ? logs[c] / 2 + others[c] : remoteness;
        logs[c] = model->shape.power * logs[c] + model->distribution.power * others[c];
        winner = logs[c] < logs[winner] ? c : winner;
    }
    if (!(logs[winner] < INFINITY))
        return TSIR_BAD_VALUE;
    for (int32_t c = 0; c < classes; c++)
        votes += expf(logs[winner] - logs[c]);
    while (nearer < model->novelty_steps && model->novelty_scale[nearer] < remoteness)
        nearer++;
    *confidence = 1 / votes;
    *novelty = model->novelty_steps ? (float)nearer / (float)model->novelty_steps : -1;
    return winner;
}

#endif
