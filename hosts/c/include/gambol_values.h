// Short ways to make a `GambolValue`. None of them copies what it points at.

#ifndef GAMBOL_VALUES_H
#define GAMBOL_VALUES_H

#include <string.h>

#include "gambol.h"

static inline GambolValue gambol_of_kind(GambolKind kind) {
    GambolValue value;
    memset(&value, 0, sizeof value);
    value.kind = kind;
    return value;
}

static inline GambolValue gambol_none(void) { return gambol_of_kind(GAMBOL_NONE); }

#define GAMBOL_MAKER(maker, Type, tag, member) \
    static inline GambolValue maker(Type payload) { \
        GambolValue value = gambol_of_kind(tag); \
        value.as.member = payload; \
        return value; \
    }

GAMBOL_MAKER(gambol_bool, bool, GAMBOL_BOOL, boolean)
GAMBOL_MAKER(gambol_int, int64_t, GAMBOL_INT, integer)
GAMBOL_MAKER(gambol_float, double, GAMBOL_FLOAT, number)
GAMBOL_MAKER(gambol_text, GambolText, GAMBOL_STRING, text)
GAMBOL_MAKER(gambol_entity, GambolEntity, GAMBOL_ENTITY, entity)
GAMBOL_MAKER(gambol_object, uint64_t, GAMBOL_OBJECT, key)
GAMBOL_MAKER(gambol_list, GambolValues, GAMBOL_LIST, items)
GAMBOL_MAKER(gambol_struct, GambolValues, GAMBOL_STRUCT, items)
GAMBOL_MAKER(gambol_variant, GambolVariant, GAMBOL_VARIANT, variant)
GAMBOL_MAKER(gambol_function, GambolFunction, GAMBOL_FUNCTION, function)

#undef GAMBOL_MAKER

// From text that ends in a zero. Null gives a value that every function refuses.
static inline GambolValue gambol_string(const char *string) {
    GambolText text = {string, string ? strlen(string) : 1};
    return gambol_text(text);
}

static inline GambolValue gambol_vec4(float x, float y, float z, float w) {
    GambolValue value = gambol_of_kind(GAMBOL_VEC4);
    const float lanes[4] = {x, y, z, w};
    memcpy(value.as.vector, lanes, sizeof lanes);
    return value;
}

static inline GambolValue gambol_vec3(float x, float y, float z) {
    GambolValue value = gambol_vec4(x, y, z, 0);
    value.kind = GAMBOL_VEC3;
    return value;
}

static inline GambolValue gambol_vec2(float x, float y) {
    GambolValue value = gambol_vec4(x, y, 0, 0);
    value.kind = GAMBOL_VEC2;
    return value;
}

// The same value, as that of a field.
static inline GambolValue gambol_named(const char *name, GambolValue value) {
    value.name = name;
    return value;
}

#endif
