/* Runs a fuzz target without libFuzzer: on a corpus, which has an input in hex on each line, and
 * then on random inputs, which also reach functions that are newer than the corpus. */
#define _POSIX_C_SOURCE 200809L /* NOLINT */

#include "test/fuzz/fuzz.h"
#include "test/fuzz/sample.h"
#include "test/hosts/sweep.h"

#include <stdio.h>

static long replay_corpus(FILE *corpus)
{
    long count = 0;
    char *line = NULL;
    size_t room = 0;
    for (ssize_t length; (length = getline(&line, &room, corpus)) > 0; count++) {
        for (ssize_t i = 0; i < length / 2; i++)
            line[i] = (char)strtol((char[]){line[2 * i], line[2 * i + 1], 0}, NULL, 16);
        LLVMFuzzerTestOneInput((const uint8_t *)line, (size_t)length / 2);
    }
    free(line);
    return count;
}

static void replay_random(long count)
{
    source random = {.seed = 1};
    while (count--) {
        uint8_t input[200];
        for (size_t i = 0; i < sizeof input; i++)
            input[i] = (uint8_t)draw(&random, 256);
        LLVMFuzzerTestOneInput(input, sizeof input);
    }
}

int main(int count, char **words)
{
    FILE *corpus = count >= 3 ? fopen(words[1], "r") : NULL;
    if (!corpus) {
        (void)fprintf(stderr, "usage: %s CORPUS RANDOM_INPUTS [faults]\n", words[0]);
        return 2;
    }
    fuzz_with_faults = count > 3;
    LLVMFuzzerInitialize(&count, &words);
    long stored = replay_corpus(corpus), random = strtol(words[2], NULL, 10);
    (void)fclose(corpus);
    replay_random(random);
    printf("%s: %ld stored and %ld random inputs, %ld failed allocations, %ld interrupts\n",
           words[1], stored, random, swept_allocations, swept_polls);
    return sqlite3_close(fuzz_db) != SQLITE_OK || !stored;
}
