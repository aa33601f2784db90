/* Classify each query of queries.bin, a length and then its values, into answers.bin. */
#include <stdio.h>
#include <stdlib.h>

#include "model.h"

int main(void)
{
    FILE *queries = fopen("queries.bin", "rb"), *answers = fopen("answers.bin", "wb");
    for (int32_t length; fread(&length, sizeof length, 1, queries) == 1;) {
        size_t count = (size_t)length * MODEL_CHANNELS;
        float *values = (float *)malloc(count * sizeof *values), answer[3];
        if (fread(values, sizeof *values, count, queries) != count)
            return 1;
        answer[0] = (float)model_classify(values, length, answer + 1, answer + 2);
        fwrite(answer, sizeof answer, 1, answers);
        free(values);
    }
    return fclose(queries) || fclose(answers);
}
