#include "engine.hpp"

#include <algorithm>

namespace {

Engine &engine_of(const GambolCall *call) { return *static_cast<Engine *>(call->world_data); }

const GambolPayload &argument(const GambolCall *call, size_t position) { return call->arguments.at[position].as; }

void get_gravity(const GambolCall *call) { gambol_return(call->world, gambol_float(engine_of(call).gravity)); }

void set_gravity(const GambolCall *call) { engine_of(call).gravity = argument(call, 0).number; }

void confirm(const GambolCall *call) { engine_of(call).questions.push_back(call->pending); }

void withdraw_question(const GambolCall *call) {
    std::erase_if(engine_of(call).questions,
                  [&](const GambolPending &asked) { return std::ranges::equal(asked.bits, call->pending.bits); });
}

// A callback can use the world that is calling it.
void strike(const GambolCall *call) {
    GambolEntity target;
    OK(gambol_find(call->world, argument(call, 0).text.data, &target));
    const GambolValue amount = gambol_named("amount", call->arguments.at[1]);
    OK(gambol_send(call->world, target, "Damage", {&amount, 1}));
}

void play(const GambolCall *call) {
    Engine &engine = engine_of(call);
    engine.volumes[++engine.last_sound] = 1;
    gambol_return(call->world, gambol_object(engine.last_sound));
}

// A script may keep a sound for longer than the engine does.
double *find_volume(const GambolCall *call) {
    auto &volumes = engine_of(call).volumes;
    if (auto found = volumes.find(argument(call, 0).key); found != volumes.end()) return &found->second;
    gambol_return_error(call->world, "this sound has ended");
    return nullptr;
}

void get_volume(const GambolCall *call) {
    if (const double *volume = find_volume(call)) gambol_return(call->world, gambol_float(*volume));
}

void set_volume(const GambolCall *call) {
    if (double *volume = find_volume(call)) *volume = argument(call, 1).number;
}

void add_transform(const GambolCall *call) { engine_of(call).positions[argument(call, 0).entity] = {}; }

void remove_transform(const GambolCall *call) { engine_of(call).positions.erase(argument(call, 0).entity); }

void get_position(const GambolCall *call) {
    const auto [x, y] = engine_of(call).positions[argument(call, 0).key];
    gambol_return(call->world, gambol_vec2(x, y));
}

void set_position(const GambolCall *call) {
    const float *lanes = argument(call, 1).vector;
    engine_of(call).positions[argument(call, 0).key] = {lanes[0], lanes[1]};
}

void died(const GambolCall *call) { engine_of(call).score += argument(call, 1).items.at[0].as.integer; }

void finished(const GambolCall *call) { engine_of(call).rank = argument(call, 0).items.at[0].as.text.data; }

void save_item(void *data, GambolItem *item) {
    Engine &engine = *static_cast<Engine *>(data);
    auto give = [&](const auto &plain) { gambol_return_bytes(item->world, {&plain, sizeof plain}); };
    if (item->kind == GAMBOL_ITEM_OBJECT) give(engine.volumes[item->key]);
    if (item->kind == GAMBOL_ITEM_COMPONENT) give(engine.positions[item->entity]);
}

void load_item(void *data, GambolItem *item) {
    Engine &engine = *static_cast<Engine *>(data);
    auto take = [&](auto &plain) {
        if (item->bytes.size == sizeof plain) std::memcpy(&plain, item->bytes.data, sizeof plain);
        else gambol_return_error(item->world, "its bytes are damaged");
    };
    if (item->kind == GAMBOL_ITEM_OBJECT) take(engine.volumes[item->key = ++engine.last_sound]);
    if (item->kind == GAMBOL_ITEM_COMPONENT) take(engine.positions[item->entity]);
    if (item->kind == GAMBOL_ITEM_TASK) engine.questions.push_back(item->pending);
}

}  // namespace

GambolHost Engine::host(const std::string &declarations) {
    const struct {
        GambolDuty duty;
        const char *path;
        GambolCallback callback;
    } bindings[] = {
        {GAMBOL_ON_GET, "engine.gravity", get_gravity},
        {GAMBOL_ON_SET, "engine.gravity", set_gravity},
        {GAMBOL_ON_START, "engine.confirm", confirm},
        {GAMBOL_ON_CANCEL, "engine.confirm", withdraw_question},
        {GAMBOL_ON_CALL, "engine.strike", strike},
        {GAMBOL_ON_CALL, "engine.Sound.play", play},
        {GAMBOL_ON_GET, "engine.Sound.volume", get_volume},
        {GAMBOL_ON_SET, "engine.Sound.volume", set_volume},
        {GAMBOL_ON_ADD, "engine.Transform", add_transform},
        {GAMBOL_ON_REMOVE, "engine.Transform", remove_transform},
        {GAMBOL_ON_GET, "engine.Transform.position", get_position},
        {GAMBOL_ON_SET, "engine.Transform.position", set_position},
        {GAMBOL_ON_SEND, "engine.Died", died},
        {GAMBOL_ON_BROADCAST, "engine.Finished", finished},
    };
    GambolHost host;
    OK(gambol_host_new(&host));
    OK(gambol_host_declare(host, "engine", declarations.c_str()));
    for (const auto &[duty, path, callback] : bindings) OK(gambol_host_bind(host, duty, path, callback, nullptr));
    return host;
}

GambolSettings Engine::settings() {
    auto settings = sized<GambolSettings>();
    settings.data = this;
    settings.on_print = [](void *data, GambolText line) {
        static_cast<Engine *>(data)->log.emplace_back(line.data, line.length);
    };
    settings.on_fault = [](void *data, const GambolFault *fault) {
        const std::string place = fault->package ? fault->package : "line " + std::to_string(fault->line);
        static_cast<Engine *>(data)->log.push_back(place + ": " + fault->message);
    };
    return settings;
}

std::string Engine::save(GambolWorld world) {
    GambolBytes save;
    OK(gambol_save(world, save_item, this, &save));
    return {static_cast<const char *>(save.data), save.size};
}

void Engine::load(GambolWorld world, const std::string &save) {
    // A load that is refused leaves the world as it was, so the engine's side is built apart too.
    Engine loaded = *this;
    loaded.positions.clear();
    loaded.volumes.clear();
    loaded.questions.clear();
    OK(gambol_load(world, {save.data(), save.size()}, load_item, &loaded));
    *this = loaded;
}

std::string Engine::said() {
    std::string all;
    for (const std::string &line : log) all += line + "|";
    log.clear();
    return all;
}
