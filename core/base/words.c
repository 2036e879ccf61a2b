#include "base/words.h"

#include "base/number.h"

#include <stdio.h>
#include <string.h>

bool gz_next_word(const char **rest, gz_word *word) {
    if (!*rest) {
        return false;
    }
    const char *start = gz_skip_space(*rest), *end = start;
    while (*end && !gz_is_space(*end)) {
        end++;
    }
    *word = (gz_word){start, (size_t)(end - start)};
    *rest = end;
    return end > start;
}

bool gz_word_is(gz_word word, const char *text) {
    return strncmp(word.text, text, word.length) == 0 && !text[word.length];
}

int gz_word_index(const char *list, const char *text) {
    gz_word word;
    for (int index = 0; gz_next_word(&list, &word); index++) {
        if (gz_word_is(word, text)) {
            return index;
        }
    }
    return -1;
}

bool gz_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool gz_ends_with(const char *text, const char *end) {
    const size_t length = strlen(text), tail = strlen(end);
    return length >= tail && strcmp(text + length - tail, end) == 0;
}

enum {
    LONGEST_NAME = sizeof((gz_suggestion *)0)->best - 1
};

static bool same_letter(char a, char b) {
    return gz_lower_case(a) == gz_lower_case(b);
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* The optimal string alignment distance. */
static size_t edits_between(gz_word a, gz_word b) {
    size_t rows[3][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a.length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b.length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = least(least(above[j], row[j - 1]) + 1,
                           above[j - 1] + !same_letter(a.text[i - 1], b.text[j - 1]));
            if (i > 1 && j > 1 && same_letter(a.text[i - 1], b.text[j - 2]) &&
                same_letter(a.text[i - 2], b.text[j - 1])) {
                row[j] = least(row[j], two_above[j - 2] + 1);
            }
        }
    }
    return rows[a.length % 3][b.length];
}

void gz_suggest(gz_suggestion *suggestion, const char *candidates) {
    const gz_word wanted = {suggestion->wanted, strlen(suggestion->wanted)};
    gz_word word;
    while (wanted.length <= LONGEST_NAME && gz_next_word(&candidates, &word)) {
        if (word.length > LONGEST_NAME) {
            continue;
        }
        const size_t edits = edits_between(wanted, word);
        if (edits <= least((wanted.length + 1) / 4, 3) &&
            (!suggestion->best[0] || edits < suggestion->edits)) {
            suggestion->edits = edits;
            memcpy(suggestion->best, word.text, word.length);
            suggestion->best[word.length] = '\0';
        }
    }
}

const char *gz_suggestion_hint(const gz_suggestion *suggestion, char hint[GZ_HINT_SIZE]) {
    hint[0] = '\0';
    if (suggestion->best[0]) {
        snprintf(hint, GZ_HINT_SIZE, "did you mean \"%s\"?", suggestion->best);
    }
    return hint;
}
