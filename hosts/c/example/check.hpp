// Stops the program at the first thing that is not as it should be.

#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "gambol.h"

inline void check(bool holds, const char *what, const char *file, int line) {
    if (!holds) {
        std::fprintf(stderr, "%s:%d: %s\nthe last message: %s\n", file, line, what, gambol_message());
        std::exit(1);
    }
}

#define CHECK(...) check(__VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
#define OK(...) CHECK((__VA_ARGS__) == GAMBOL_OK)
// The call fails with this status, and its message has these words.
#define FAILS(status, words, ...) CHECK((__VA_ARGS__) == GAMBOL_ERROR_##status && std::strstr(gambol_message(), words))

// A struct that begins with `size`, with every other field at its default.
template <class T> T sized() {
    T value{};
    value.size = sizeof value;
    return value;
}
