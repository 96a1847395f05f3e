// The twin of host_calls.rs: calls between Lua and C through LuaJIT's C API.
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <time.h>

enum { CALLS = 5000000, RUNS = 7 };

static int add(lua_State *lua) {
    lua_pushinteger(lua, luaL_checkinteger(lua, 1) + luaL_checkinteger(lua, 2));
    return 1;
}

static void script_to_host(lua_State *lua) {
    lua_getglobal(lua, "plain");
    lua_pushinteger(lua, CALLS);
    lua_call(lua, 1, 0);
}

// A protected call, since a fault must not take the host down.
static void host_to_script(lua_State *lua) {
    lua_Integer sum = 0;
    lua_getglobal(lua, "sum");
    for (int n = 0; n < CALLS; n++) {
        lua_pushvalue(lua, -1);
        lua_pushinteger(lua, sum);
        lua_pushinteger(lua, n);
        lua_pcall(lua, 2, 1, 0);
        sum = lua_tointeger(lua, -1);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

static void report(const char *name, void (*calls)(lua_State *), lua_State *lua) {
    double least = 1e9;
    for (int run = 0; run < RUNS; run++) {
        double start = seconds();
        calls(lua);
        double taken = seconds() - start;
        if (taken < least) least = taken;
    }
    printf("| %s | %.1f |\n", name, least * 1e9 / CALLS);
}

int main(void) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_register(lua, "add", add);
    const char *source = "function plain(calls) local add, sum = add, 0; for n = 1, calls do sum = add(sum, n) end end\n"
                         "function sum(a, b) return a + b end";
    if (luaL_dostring(lua, source)) return 1;
    puts("| LuaJIT's C API | ns |\n|---|--:|");
    report("script to host, two integers", script_to_host, lua);
    report("host to script, two integers", host_to_script, lua);
    return 0;
}
