/* The best `size` candidates so far, in order of score and then of index. */

typedef struct {
    double *scores;
    int64_t *indices;
    int64_t size;
} ranking;

FUNCTION ranking new_rankings(scratch *memory, int64_t queries, int64_t size)
{
    double *scores = reserve(memory, queries * size, sizeof(double));
    return (ranking){scores, reserve(memory, queries * size, sizeof(int64_t)), size};
}

INLINE ranking ranking_at(ranking all, int64_t query)
{
    return (ranking){all.scores + query * all.size, all.indices + query * all.size, all.size};
}

INLINE void clear(ranking r)
{
    for (int64_t at = 0; at < r.size; at++) {
        r.scores[at] = INFINITY;
        r.indices[at] = INT64_MAX; /* so that even an infinite score beats it */
    }
}

INLINE bool beats(ranking r, int64_t at, double score, int64_t index)
{
    return score < r.scores[at] || (score == r.scores[at] && index < r.indices[at]);
}

/* Returns whether it was taken. */
INLINE bool offer(ranking r, double score, int64_t index)
{
    int64_t at = r.size - 1;
    if (!beats(r, at, score, index))
        return false;
    for (; at > 0 && beats(r, at - 1, score, index); at--) {
        r.scores[at] = r.scores[at - 1];
        r.indices[at] = r.indices[at - 1];
    }
    r.scores[at] = score;
    r.indices[at] = index;
    return true;
}

INLINE void lowest(const double *values, int64_t rows, int64_t columns, int64_t k, int64_t *indices,
                   double *scores)
{
    for (int64_t row = 0; row < rows; row++, values += columns) {
        ranking r = ranking_at((ranking){scores, indices, k}, row);
        clear(r);
        for (int64_t at = 0; at < columns; at++)
            offer(r, values[at], at);
    }
}
