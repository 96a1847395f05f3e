// Plays the game in `scripts`, and checks what happens. Run it in this folder, with the path of that game's bundle.

#include <fstream>
#include <sstream>

#include "engine.hpp"

// In boundary.cpp.
void test_the_boundary();

namespace {

std::string read_file(const char *path) {
    std::ifstream file(path, std::ios::binary);
    CHECK(file.is_open());
    return (std::ostringstream() << file.rdbuf()).str();
}

GambolProgram make_program(GambolHost host, const GambolSource &source) {
    GambolProgram program;
    OK(gambol_program_new(host, &source, &program));
    return program;
}

// A world keeps its program, so the handle of that is freed at once.
GambolWorld start(GambolProgram program, const GambolSettings &settings) {
    GambolWorld world;
    OK(gambol_world_new(program, &settings, &world));
    OK(gambol_program_free(program));
    return world;
}

GambolEntity spawn_boss(GambolWorld world) {
    const GambolValue points = gambol_named("points", gambol_int(50));
    const GambolValue position = gambol_named("position", gambol_vec2(0, 10));
    const GambolComponent components[] = {{"Health", {&points, 1}}, {"Transform", {&position, 1}}};
    auto spawn = sized<GambolSpawn>();
    spawn.name = "boss";
    spawn.components = components;
    spawn.component_count = std::size(components);
    GambolEntity boss;
    OK(gambol_spawn(world, &spawn, &boss));
    OK(gambol_add(world, boss, {"Falling", {}}));
    return boss;
}

void edit_fields(GambolWorld world, GambolEntity boss) {
    const GambolValue amount = gambol_named("amount", gambol_int(5));
    OK(gambol_broadcast(world, "Damage", {&amount, 1}));
    GambolValue value;
    OK(gambol_get(world, boss, "Health.points", &value));
    CHECK(value.kind == GAMBOL_INT && value.as.integer == 45);
    OK(gambol_set(world, boss, "Health.title", gambol_string("ogre")));
    OK(gambol_get(world, boss, "Health.title", &value));
    CHECK(value.kind == GAMBOL_STRING && std::string(value.as.text.data) == "ogre");
}

void ask_and_withdraw(Engine &engine, GambolWorld world) {
    const GambolValue question = gambol_string("sure?");
    GambolValue task;
    bool done;
    OK(gambol_call(world, "ask", {&question, 1}, &task));
    const GambolPending withdrawn = engine.questions.back();
    OK(gambol_cancel(world, task.as.task));
    OK(gambol_is_done(world, task.as.task, &done));
    CHECK(done && engine.questions.size() == 1);
    FAILS(STALE, "cancelled", gambol_complete(withdrawn, gambol_bool(true)));

    OK(gambol_call(world, "ask", {&question, 1}, nullptr));
    FAILS(MISMATCH, "Int(1)", gambol_complete(engine.questions.back(), gambol_int(1)));
    OK(gambol_fail(engine.questions.back(), "the window has closed"));
    engine.questions.pop_back();
    CHECK(engine.said() == "line 29: the window has closed|");
}

void reload_with_another_greeting(GambolHost host, GambolWorld world) {
    std::string text = read_file("scripts/main.gam");
    text.replace(text.find("hello"), 5, "welcome back");
    const GambolPair file = {"main.gam", text.c_str()};
    auto source = sized<GambolSource>();
    source.files = {&file, 1};
    const GambolProgram edited = make_program(host, source);
    OK(gambol_reload(world, edited));
    OK(gambol_program_free(edited));
}

void play(GambolHost host, const GambolSource &source) {
    Engine engine;
    const GambolWorld world = start(make_program(host, source), engine.settings());
    const GambolEntity boss = spawn_boss(world);
    OK(gambol_start_main(world));
    edit_fields(world, boss);
    ask_and_withdraw(engine, world);

    std::string save;
    bool quit = false;
    for (int frame = 1; !quit; frame++) {
        CHECK(frame <= 5);
        if (frame == 2) save = engine.save(world);
        if (frame == 3) {
            const GambolPending old = engine.questions.at(0);
            engine.load(world, save);
            FAILS(STALE, "before a load", gambol_complete(old, gambol_bool(false)));
        }
        if (frame == 4) reload_with_another_greeting(host, world);
        if (frame == 5) OK(gambol_complete(engine.questions.at(0), gambol_bool(true)));
        OK(gambol_step(world, 0.25));
        OK(gambol_draw(world));
        OK(gambol_take_quit(world, &quit));
    }
    bool alive;
    OK(gambol_is_alive(world, boss, &alive));
    CHECK(engine.said() == "at 8.0|at 6.0|at 6.0|at 4.0|welcome back, true|");
    CHECK(!alive && engine.positions.empty() && engine.score == 10 && engine.rank == "gold");
    CHECK(engine.volumes == std::map<uint64_t, double>{{2, 0.5}});
    OK(gambol_world_free(world));
}

void outlive_a_greedy_mod(GambolHost host) {
    const GambolPair mod = {"greedy", "mods/greedy"};
    auto source = sized<GambolSource>();
    source.path = "scripts";
    source.mods = {&mod, 1};
    source.flags = GAMBOL_COUNT_FUEL | GAMBOL_INTERPRET;
    GambolProgram program;
    FAILS(SOURCE, "may not import `engine`", gambol_program_new(host, &source, &program));
    OK(gambol_host_grant(host, "greedy", "engine"));

    Engine engine;
    GambolSettings settings = engine.settings();
    settings.mod_fuel = 500;
    const GambolWorld world = start(make_program(host, source), settings);
    const std::string scene = R"({"entities": [{"name": "crate", "components": {"Health": {}}}]})";
    OK(gambol_spawn_scene(world, "level.json", {scene.data(), scene.size()}));
    GambolEntity crate;
    OK(gambol_find(world, "crate", &crate));
    OK(gambol_add(world, crate, {"greedy.main.Spinner", {}}));
    OK(gambol_start_main(world));
    OK(gambol_step(world, 0.25));
    OK(gambol_disable(world, "greedy"));
    OK(gambol_step(world, 0.25));
    CHECK(engine.said() == "greedy: out of fuel: the mod `greedy` has spent its budget of 500 for this step|");

    bool removed;
    OK(gambol_remove(world, crate, "Health", &removed));
    OK(gambol_destroy(world, crate));
    OK(gambol_find(world, "crate", &crate));
    CHECK(removed && crate == 0);

    GambolBytes save;
    FAILS(REFUSED, "no hook", gambol_save(world, nullptr, nullptr, &save));
    engine.volumes.clear();
    OK(gambol_complete(engine.questions.at(0), gambol_bool(true)));
    CHECK(engine.said() == "line 37: this sound has ended|");
    OK(gambol_world_free(world));
}

// The engine's callbacks trust the types of their arguments, so no bundle may have other ideas.
void refuse_a_bundle_for_another_engine(std::string declarations, const GambolSource &source) {
    declarations.replace(declarations.find("amount: int"), 11, "amount: float");
    const GambolHost host = Engine::host(declarations);
    GambolProgram program;
    FAILS(LINK, "`engine.strike` as `fn(string, int)`", gambol_program_new(host, &source, &program));
    OK(gambol_host_free(host));
}

}  // namespace

int main(int count, char **arguments) {
    CHECK(count == 2 && gambol_abi_version() >= GAMBOL_ABI_VERSION);
    const std::string declarations = read_file("scripts/api/engine.gam"), bundle = read_file(arguments[1]);
    const GambolHost host = Engine::host(declarations);

    auto from_folder = sized<GambolSource>(), from_memory = from_folder, from_file = from_folder;
    from_folder.path = "scripts";
    from_memory.bundle = {bundle.data(), bundle.size()};
    from_memory.flags = GAMBOL_INTERPRET;
    from_file.path = arguments[1];
    play(host, from_folder);
    play(host, from_memory);
    refuse_a_bundle_for_another_engine(declarations, from_file);
    outlive_a_greedy_mod(host);
    OK(gambol_host_free(host));

    test_the_boundary();
    std::puts("the engine has played every frame");
}
