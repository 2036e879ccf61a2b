/* Lists of words separated by white space, and the nearest word to a misspelt one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct gz_word {
    const char *text; /* Not terminated. */
    size_t length;
} gz_word;

/* Takes the next word from `*rest`, which may be null. False at the end. */
bool gz_next_word(const char **rest, gz_word *word);
bool gz_word_is(gz_word word, const char *text);
/* The place of `text` in `list`, which may be null, or -1. */
int gz_word_index(const char *list, const char *text);
bool gz_starts_with(const char *text, const char *start);
bool gz_ends_with(const char *text, const char *end);

/* Of ASCII, whatever the locale. */
static inline char gz_lower_case(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool gz_is_letter(char c) {
    return gz_lower_case(c) >= 'a' && gz_lower_case(c) <= 'z';
}

/* Keeps the best of the candidates offered for `wanted`. Start from {.wanted = ...}. */
typedef struct gz_suggestion {
    const char *wanted;
    char best[96]; /* Empty while none is near enough. */
    size_t edits;  /* From `wanted` to `best`, ignoring case; a swap of neighbours is one. */
} gz_suggestion;

/* `candidates` is a list of words, or null. */
void gz_suggest(gz_suggestion *suggestion, const char *candidates);

enum {
    GZ_HINT_SIZE = 128
};
/* `did you mean "best"?`, or an empty text. Returns `hint`. */
const char *gz_suggestion_hint(const gz_suggestion *suggestion, char hint[GZ_HINT_SIZE]);
