// Every kind of value across the boundary and back, and the mistakes that an engine can make there.

#include <functional>
#include <thread>

#include "engine.hpp"

namespace {

using Script = std::function<void(const GambolCall *)>;

const char *const declarations = R"(
    enum Shape { Dot, Circle(radius: float) }
    struct All {
        var flags: (bool, int?, int?)
        var text: string
        var vectors: (vec2, vec3, quat, ivec2, ivec3)
        var handles: (Entity, Task, Prefab)
        var shapes: Map<string, List<Shape>>
    }
    extern fn echo(all: All) -> All
    extern fn probe() -> int
    extern component Tag {}
)";

const char *const game = R"(
    import test
    import test { All, Shape, Tag }
    class Secret {}
    component Box { @export var size = 1 }
    prefab Crate { Box() }
    let first = test.probe()
    fn probe() -> int { test.probe() }
    fn secret() -> Secret { Secret() }
    fn tag() { spawn { Tag() } }
    fn divide(n: int) -> int { 1 / n }
    fn area(shapes: List<Shape>, all: (vec3, vec4, Entity, string?)) -> string { "{shapes} {all.0} {all.1} {all.3}" }
    fn adder(n: int) -> fn(int) -> int { |m| n + m }
    fn twice(f: fn(int) -> int) -> int { f(f(0)) }
    fn round_trip() -> bool {
        let vectors = (vec2(1, 2), vec3(3, 4, 5), quat.identity(), ivec2(6, 7), ivec3(8, 9, -10))
        let all = All((true, 1, none), "a\u{0}é", vectors, (spawn {}, bg wait(1), Crate), ["s": [Shape.Dot, Shape.Circle(2)]])
        test.echo(all) == all
    }
)";

GambolStatus compile(GambolHost host, const char *text, GambolProgram *program) {
    const GambolPair file = {"main.gam", text};
    auto source = sized<GambolSource>();
    source.files = {&file, 1};
    source.flags = GAMBOL_INTERPRET;
    return gambol_program_new(host, &source, program);
}

void run_script(const GambolCall *call) { (*static_cast<Script *>(call->data))(call); }

void test_hosts_and_programs(GambolHost host) {
    FAILS(ARGUMENT, "`host` is null", gambol_host_new(nullptr));
    FAILS(ARGUMENT, "the host is null", gambol_host_declare({}, "test", ""));
    FAILS(ARGUMENT, "`source` is not UTF-8", gambol_host_declare(host, "other", "\xff"));
    FAILS(SOURCE, "other.gam:1", gambol_host_declare(host, "other", "extern fn beep(pitch: Hertz)"));
    FAILS(UNKNOWN, "they have `test.echo`", gambol_host_bind(host, GAMBOL_ON_CALL, "test.eco", run_script, nullptr));
    FAILS(MISMATCH, "not a task", gambol_host_bind(host, GAMBOL_ON_START, "test.echo", run_script, nullptr));
    FAILS(ARGUMENT, "no `GambolDuty`", gambol_host_bind(host, 0, "test.echo", run_script, nullptr));
    FAILS(ARGUMENT, "`callback` is null", gambol_host_bind(host, GAMBOL_ON_CALL, "test.echo", nullptr, nullptr));

    GambolProgram program;
    FAILS(LINK, "does not provide", compile(host, "import test\nfn main() { print(test.probe()) }", &program));
    auto source = sized<GambolSource>();
    FAILS(ARGUMENT, "just one of", gambol_program_new(host, &source, &program));
    source.path = "missing";
    FAILS(SOURCE, "cannot read", gambol_program_new(host, &source, &program));
    source.flags = 1 << 20;
    FAILS(ARGUMENT, "newer library", gambol_program_new(host, &source, &program));
    source = sized<GambolSource>();
    source.bundle = {"junk", 4};
    FAILS(BUNDLE, "bundle", gambol_program_new(host, &source, &program));
    source.size = 0;
    FAILS(ARGUMENT, "`sizeof`", gambol_program_new(host, &source, &program));

    OK(compile(host, "fn broken() -> int { let unused = 1; fault(\"no\") }\nlet x = broken()", &program));
    CHECK(std::strstr(gambol_message(), "unused"));
    Engine engine;
    GambolSettings settings = engine.settings();
    GambolWorld world;
    FAILS(FAULT, "a global faulted", gambol_world_new(program, &settings, &world));
    CHECK(engine.said() == "line 1: no|");
    settings.fuel = 1;
    FAILS(ARGUMENT, "GAMBOL_COUNT_FUEL", gambol_world_new(program, &settings, &world));
    OK(gambol_program_free(program));
    FAILS(STALE, "freed", gambol_world_new(program, nullptr, &world));
}

void test_values(GambolWorld world) {
    GambolValue result;
    OK(gambol_call(world, "round_trip", {}, &result));
    CHECK(result.kind == GAMBOL_BOOL && result.as.boolean);
    OK(gambol_call(world, "secret", {}, &result));
    CHECK(result.kind == GAMBOL_OPAQUE && std::string(result.as.text.data) == "Secret");

    const GambolValue radius = gambol_named("radius", gambol_int(2));
    const GambolValue shape = gambol_variant({"Circle", {&radius, 1}});
    const GambolValue rest[] = {gambol_vec3(1, 2, 3), gambol_vec4(4, 5, 6, 7), gambol_entity(0), gambol_none()};
    const GambolValue arguments[] = {gambol_list({&shape, 1}), gambol_list({rest, 4})};
    OK(gambol_call(world, "area", {arguments, 2}, &result));
    CHECK(std::string(result.as.text.data) == "[Circle(radius: 2.0)] vec3(1.0, 2.0, 3.0) vec4(4.0, 5.0, 6.0, 7.0) none");

    auto divide = [&](GambolValue value) { return gambol_call(world, "divide", {&value, 1}, nullptr); };
    GambolValue endless = gambol_list({&endless, 1});
    FAILS(FAULT, "main.gam:11", divide(gambol_int(0)));
    FAILS(MISMATCH, "argument 1", divide(gambol_float(0.5)));
    FAILS(ARGUMENT, "no `GambolKind`", divide(gambol_of_kind(99)));
    FAILS(ARGUMENT, "is null", divide(gambol_string(nullptr)));
    FAILS(ARGUMENT, "not UTF-8", divide(gambol_string("\xff")));
    FAILS(ARGUMENT, "name of a field", divide(gambol_struct({rest, 1})));
    FAILS(ARGUMENT, "too deep", divide(endless));
    FAILS(ARGUMENT, "so long", gambol_call(world, "divide", {rest, SIZE_MAX}, nullptr));
    FAILS(MISMATCH, "is given 0", gambol_call(world, "divide", {}, nullptr));
    FAILS(UNKNOWN, "did you mean `divide`", gambol_call(world, "devide", {}, nullptr));
}

void test_function_values(GambolWorld world) {
    GambolValue argument = gambol_int(2), result;
    OK(gambol_call(world, "adder", {&argument, 1}, &result));
    const GambolFunction lent = result.as.function;
    GambolFunction kept;
    OK(gambol_function_keep(lent, &kept));
    OK(gambol_call_function(world, lent, {&argument, 1}, &result));
    CHECK(result.as.integer == 4);
    FAILS(STALE, "the function", gambol_call_function(world, lent, {&argument, 1}, nullptr));

    argument = gambol_function(kept);
    OK(gambol_call(world, "twice", {&argument, 1}, &result));
    CHECK(result.as.integer == 4);
    OK(gambol_function_free(kept));
    FAILS(STALE, "the function", gambol_call(world, "twice", {&argument, 1}, nullptr));
}

void test_entities_and_saves(GambolWorld world) {
    // As a later header might have it.
    struct {
        GambolSpawn known;
        uint64_t unknown;
    } spawn{};
    spawn.known.size = sizeof spawn;
    spawn.known.prefab = "Crate";
    GambolEntity crate, child;
    OK(gambol_spawn(world, &spawn.known, &crate));
    spawn.known.parent = crate;
    OK(gambol_spawn(world, &spawn.known, &child));
    spawn.unknown = 1;
    FAILS(ARGUMENT, "newer library", gambol_spawn(world, &spawn.known, nullptr));
    FAILS(ARGUMENT, "`spawn` is null", gambol_spawn(world, nullptr, nullptr));

    GambolValue value;
    FAILS(ARGUMENT, "`value` is null", gambol_get(world, crate, "Box.size", nullptr));
    FAILS(UNKNOWN, "no `@export`", gambol_get(world, crate, "Box.weight", &value));
    FAILS(MISMATCH, "`Box.size`: `Bool(true)` is not of the script's type, `int`", gambol_set(world, crate, "Box.size", gambol_bool(true)));
    FAILS(UNKNOWN, "no component `Bag`", gambol_add(world, crate, {"Bag", {}}));
    FAILS(UNKNOWN, "no message", gambol_send(world, crate, "Poke", {}));
    FAILS(REFUSED, "bad.json:1", gambol_spawn_scene(world, "bad.json", {"{", 1}));
    FAILS(UNKNOWN, "no package", gambol_disable(world, "absent"));
    OK(gambol_destroy(world, crate));
    FAILS(STALE, "destroyed", gambol_get(world, child, "Box.size", &value));

    GambolBytes save;
    OK(gambol_save(world, nullptr, nullptr, &save));
    FAILS(REFUSED, "truncated", gambol_load(world, {save.data, save.size - 1}, nullptr, nullptr));
    OK(gambol_load(world, save, nullptr, nullptr));
    FAILS(ARGUMENT, "the program is null", gambol_reload(world, {}));
}

void test_callbacks(GambolWorld world, Script &script) {
    auto probe = [&](Script body) {
        script = body;
        return gambol_call(world, "probe", {}, nullptr);
    };
    FAILS(ARGUMENT, "not in a callback", gambol_return(world, gambol_int(1)));
    FAILS(FAULT, "the result of `test.probe`", probe([](auto) {}));
    FAILS(FAULT, "the result of `test.probe`", probe([&](auto) { gambol_return(world, gambol_string("1")); }));
    FAILS(FAULT, "answer is bad", probe([&](auto) { gambol_return(world, gambol_of_kind(99)); }));
    FAILS(FAULT, "bytes", probe([&](auto) { gambol_return_bytes(world, {}); }));
    FAILS(FAULT, "first", probe([&](auto) { gambol_return_error(world, "first"), gambol_return(world, gambol_int(1)); }));
    OK(probe([&](auto) {
        FAILS(BUSY, "callback", gambol_step(world, 1));
        FAILS(BUSY, "cannot be freed", gambol_world_free(world));
        std::thread([&] { FAILS(BUSY, "another thread", gambol_destroy(world, 0)); }).join();
        OK(gambol_return(world, gambol_int(1)));
    }));

    // Each of several callbacks inside each other has its own answer, even one given before the next began.
    int64_t depth = 0;
    script = [&](auto) {
        const int64_t own = ++depth;
        GambolValue inner = gambol_int(own + 1);
        OK(gambol_return(world, gambol_int(own)));
        if (own < 3) OK(gambol_call(world, "probe", {}, &inner));
        CHECK(inner.as.integer == own + 1);
    };
    std::thread([&] { OK(gambol_call(world, "probe", {}, nullptr)); }).join();

    script = [&](auto) { FAILS(BUSY, "where no script can", gambol_destroy(world, depth = 0)); };
    OK(gambol_call(world, "tag", {}, nullptr));
    CHECK(depth == 0);
    GambolBytes save;
    auto refuse = [](void *, GambolItem *item) { gambol_return_error(item->world, item->name); };
    FAILS(REFUSED, ": test.Tag", gambol_save(world, refuse, nullptr, &save));
}

// One world calls back, the engine calls another, and a callback of that calls the first from the wrong stack.
void test_two_worlds(GambolWorld first, GambolWorld second, Script &script) {
    const GambolValue one = gambol_int(1);
    GambolWorld outer;
    script = [&](auto call) {
        const GambolWorld other = call->world.id == first.id ? second : first;
        if (call->world.id == outer.id) OK(gambol_call(other, "probe", {}, nullptr));
        else FAILS(FAULT, "inside another world", gambol_call(other, "divide", {&one, 1}, nullptr));
        OK(gambol_call(call->world, "divide", {&one, 1}, nullptr));
        gambol_return(call->world, one);
    };
    OK(gambol_call(outer = first, "probe", {}, nullptr));
    OK(gambol_call(outer = second, "probe", {}, nullptr));
}

}  // namespace

void test_the_boundary() {
    GambolHost host;
    OK(gambol_host_new(&host));
    OK(gambol_host_declare(host, "test", declarations));
    test_hosts_and_programs(host);

    Script echo = [](auto call) { gambol_return(call->world, call->arguments.at[0]); };
    Script script = [](auto call) { OK(gambol_return(call->world, gambol_int(1))); };
    OK(gambol_host_bind(host, GAMBOL_ON_CALL, "test.echo", run_script, &echo));
    OK(gambol_host_bind(host, GAMBOL_ON_CALL, "test.probe", run_script, &script));
    OK(gambol_host_bind(host, GAMBOL_ON_ADD, "test.Tag", run_script, &script));
    GambolProgram program;
    GambolWorld world, other;
    OK(compile(host, game, &program));
    Engine engine;
    const GambolSettings settings = engine.settings();
    OK(gambol_world_new(program, nullptr, &world));
    OK(gambol_world_new(program, &settings, &other));
    OK(gambol_call(other, "tag", {}, nullptr));
    CHECK(engine.said().find("cannot return a value") != std::string::npos);
    OK(gambol_host_free(host));
    OK(gambol_program_free(program));

    test_values(world);
    test_function_values(world);
    test_entities_and_saves(world);
    test_callbacks(world, script);
    test_two_worlds(world, other, script);
    OK(gambol_world_free(other));

    FAILS(STALE, "the host", gambol_host_free({world.id}));
    OK(gambol_world_free(world));
    FAILS(STALE, "freed", gambol_world_free(world));
    FAILS(STALE, "freed", gambol_step(world, 1));
    FAILS(ARGUMENT, "the world is null", gambol_complete({}, gambol_none()));
}
