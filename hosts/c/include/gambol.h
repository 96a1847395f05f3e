// Gambol for C and C++. The manual is docs/c.md.
//
// This file is generated from the crate `gambol-c`. To bring it up to date, run `.ci/c --write-header`.
//
// - A function that gives a `GambolStatus` writes its results only if that is `GAMBOL_OK`.
// - A pointer is null or valid, and one for a result overlaps no other argument. Whatever is passed in is copied.
// - Text is UTF-8.
// - A struct that begins with `size` may grow. Fill it with zeros, and then set `size` to its `sizeof`.

#ifndef GAMBOL_H
#define GAMBOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The version of this header. It grows when something is added, and nothing is ever changed or taken away.
#define GAMBOL_ABI_VERSION 1

// A flag of `GambolSource`: counts fuel, without which a world can have no budget of it.
#define GAMBOL_COUNT_FUEL 1

// A flag of `GambolSource`: makes no machine code.
#define GAMBOL_INTERPRET 2

// `GAMBOL_OK`, or a `GAMBOL_ERROR_*` that `gambol_message` explains. Later versions may add errors.
typedef int32_t GambolStatus;

// One running game. Any thread may use it, one at a time. An `id` of zero is null.
typedef struct GambolWorld {
    uint64_t id;
} GambolWorld;

// Says which member of a `GambolPayload` is meant. Later versions may add kinds.
typedef uint32_t GambolKind;

// Text that ends in a zero.
typedef const char *GambolString;

// Text of `length` bytes, which may hold zeros. When it comes from Gambol, a zero follows it too.
typedef struct GambolText {
    const char *data;
    size_t length;
} GambolText;

// An entity of one world, or zero for none. Once that has been destroyed, the number never names another.
// A load is the exception: it brings back the numbers of the save, so forget all others then.
typedef uint64_t GambolEntity;

// A task of one world, in the same way.
typedef uint64_t GambolTask;

// An array of values. With a `count` of zero, `at` may be null.
typedef struct GambolValues {
    const struct GambolValue *at;
    size_t count;
} GambolValues;

// One case of an enum, with its named fields.
typedef struct GambolVariant {
    GambolString name;
    struct GambolValues fields;
} GambolVariant;

// A closure of a script. It lasts as long as the value that it came in, unless it is kept. An `id` of zero is null.
typedef struct GambolFunction {
    uint64_t id;
} GambolFunction;

// The contents of a `GambolValue`.
typedef union GambolPayload {
    // Room for later kinds.
    uint64_t reserved[4];
    bool boolean;
    int64_t integer;
    double number;
    struct GambolText text;
    float vector[4];
    int32_t ivector[4];
    GambolEntity entity;
    GambolTask task;
    uint64_t key;
    struct GambolValues items;
    struct GambolVariant variant;
    struct GambolFunction function;
} GambolPayload;

// A value of any type. Its size will not change.
typedef struct GambolValue {
    GambolKind kind;
    // The name of the field that it is the value of, or null.
    GambolString name;
    union GambolPayload as;
} GambolValue;

// A call of an `extern task` that waits for the engine. It is plain data, and stays good across a reload.
// After a load it is stale, and the hook of that gives a new one.
typedef struct GambolPending {
    struct GambolWorld world;
    uint64_t bits[3];
} GambolPending;

// A component to build.
typedef struct GambolComponent {
    // Its class, which needs its module only if it is ambiguous or a mod's.
    GambolString class_name;
    // Named values for those of its fields that are not to have their defaults.
    struct GambolValues fields;
} GambolComponent;

// What to spawn. Every field but `size` may be zero.
typedef struct GambolSpawn {
    size_t size;
    // The prefab to start from.
    GambolString prefab;
    // The name of the entity.
    GambolString name;
    // Components to add, or whose fields override the prefab's.
    const struct GambolComponent *components;
    // How many there are.
    size_t component_count;
    // Its parent.
    GambolEntity parent;
} GambolSpawn;

// What an engine offers to scripts. An `id` of zero is null.
typedef struct GambolHost {
    uint64_t id;
} GambolHost;

// What a callback does for a declaration, and so which arguments it gets. That of a member gets its object first.
typedef uint32_t GambolDuty;

// One call of a callback. It lasts, with all that it points at, until that returns. Later versions may add fields.
typedef struct GambolCall {
    // The world that is calling.
    struct GambolWorld world;
    // What was bound with the callback.
    void *data;
    // The `data` of the world's settings.
    void *world_data;
    // They have just the types that were declared, with defaults filled in.
    struct GambolValues arguments;
    // For a task, this call of it.
    struct GambolPending pending;
} GambolCall;

// A function of the engine's. It answers with `gambol_return` or `gambol_return_error`, and must neither throw nor jump
// out. It runs on the scripts' stack, of which it has at least 1 MiB.
typedef void (*GambolCallback)(const struct GambolCall *call);

// A name, and the text that goes with it.
typedef struct GambolPair {
    GambolString name;
    GambolString text;
} GambolPair;

// An array of pairs. With a `count` of zero, `at` may be null.
typedef struct GambolPairs {
    const struct GambolPair *at;
    size_t count;
} GambolPairs;

// A run of bytes. With a `size` of zero, `data` may be null.
typedef struct GambolBytes {
    const void *data;
    size_t size;
} GambolBytes;

// Where a program comes from. Set one of `path`, `files` and `bundle`.
typedef struct GambolSource {
    size_t size;
    // A package folder, a `.gam` file or a `.gamb` bundle.
    GambolString path;
    // Source in memory: for each file, its path from the package's root and its text.
    struct GambolPairs files;
    // The contents of a `.gamb` file.
    struct GambolBytes bundle;
    // For each mod to compile with the source, its name and its folder.
    struct GambolPairs mods;
    // Any of `GAMBOL_COUNT_FUEL` and `GAMBOL_INTERPRET`.
    uint64_t flags;
} GambolSource;

// Scripts that are ready to run. Worlds on any number of threads can share one. An `id` of zero is null.
typedef struct GambolProgram {
    uint64_t id;
} GambolProgram;

// Says what a `GambolItem` is. Later versions may add kinds.
typedef uint32_t GambolItemKind;

// Something in a world whose state the engine has. It lasts until the hook returns. Later versions may add fields.
typedef struct GambolItem {
    // The world that is being saved or loaded.
    struct GambolWorld world;
    GambolItemKind kind;
    // The class or the task, with its module.
    GambolString name;
    // A hook that loads may change it.
    uint64_t key;
    GambolEntity entity;
    struct GambolPending pending;
    // While loading, what was saved for it. That is as untrusted as the rest of the save.
    struct GambolBytes bytes;
} GambolItem;

// Saves or loads the engine's side of one item. It can refuse with `gambol_return_error`, and cannot use the world.
typedef void (*GambolItemHook)(void *data, struct GambolItem *item);

// Takes a line that a script printed, without a line end. It cannot use the world.
typedef void (*GambolPrintHook)(void *data, struct GambolText line);

// What went wrong in a script. Later versions may add kinds.
typedef uint32_t GambolFaultKind;

// A fault. It lasts until the hook returns. Later versions may add fields.
typedef struct GambolFault {
    GambolFaultKind kind;
    // A sentence for the script's author.
    GambolString message;
    // That sentence and the whole trace, for a log.
    GambolString report;
    // The mod or dependency at fault, or null.
    GambolString package;
    // The file of the innermost call, or "".
    GambolString file;
    // From 1, or 0 if it is not known.
    uint32_t line;
    // The same.
    uint32_t column;
    // How often it has happened in this place. After ten times, only the 100th is reported, the 1,000th and so on.
    uint64_t occurrences;
} GambolFault;

// Takes a fault that ended a hook, a handler or a task. It cannot use the world, which goes on.
typedef void (*GambolFaultHook)(void *data, const struct GambolFault *fault);

// How a world starts. Zero is the default of each field.
typedef struct GambolSettings {
    size_t size;
    // What the hooks below get, and callbacks as their `world_data`.
    void *data;
    // By default, lines go to standard output.
    GambolPrintHook on_print;
    // By default, faults go to standard error.
    GambolFaultHook on_fault;
    // Starts the world's random numbers.
    uint64_t seed;
    // The limit of the heap in bytes, which is 4 GiB by default.
    uint64_t max_memory;
    // The fuel for each call from the world into a script. It needs `GAMBOL_COUNT_FUEL`.
    uint64_t fuel;
    // The fuel for each mod in each step. It needs that too.
    uint64_t mod_fuel;
    // How many entities each mod may have.
    uint64_t mod_entities;
} GambolSettings;

// Runs an `extern fn`, with its arguments.
#define GAMBOL_ON_CALL 1

// Starts an `extern task`, with its arguments and `pending`.
#define GAMBOL_ON_START 2

// Hears that a call of a task has ended without the engine, with only `pending`. It cannot use the world.
#define GAMBOL_ON_CANCEL 3

// Reads a variable or a field.
#define GAMBOL_ON_GET 4

// Writes a variable or a field, with the value.
#define GAMBOL_ON_SET 5

// Stores a new `extern component`, with its entity, before its fields are set. It cannot use the world.
#define GAMBOL_ON_ADD 6

// Drops such a component, with its entity. It cannot use the world.
#define GAMBOL_ON_REMOVE 7

// Hears a message that is sent, with the entity and the message.
#define GAMBOL_ON_SEND 8

// Hears a message that is broadcast, with the message.
#define GAMBOL_ON_BROADCAST 9

// A mistake of the script, such as an index out of range.
#define GAMBOL_FAULT_SCRIPT 0

// Calls were nested too deep.
#define GAMBOL_FAULT_DEPTH 1

// The fuel ran out.
#define GAMBOL_FAULT_FUEL 2

// The heap reached its limit.
#define GAMBOL_FAULT_MEMORY 3

// An object of an `extern class` that scripts can still reach, with its `key`.
#define GAMBOL_ITEM_OBJECT 1

// An `extern component`, with its `entity`. Loading one does not run `GAMBOL_ON_ADD`.
#define GAMBOL_ITEM_COMPONENT 2

// A call of an `extern task` that the engine has yet to end, with its `pending`.
#define GAMBOL_ITEM_TASK 3

// It worked.
#define GAMBOL_OK 0

// A null handle or pointer, text that is not UTF-8, or a constant or a `size` that this library does not know.
#define GAMBOL_ERROR_ARGUMENT 1

// The host, program, world, entity or pending call is gone, or the package has been disabled.
#define GAMBOL_ERROR_STALE 2

// The world is running, and cannot do this from here.
#define GAMBOL_ERROR_BUSY 3

// Nothing has that name, or several things have.
#define GAMBOL_ERROR_UNKNOWN 4

// A value does not fit the script's type.
#define GAMBOL_ERROR_MISMATCH 5

// A script faulted. The message has the trace.
#define GAMBOL_ERROR_FAULT 6

// Source cannot be read, or has errors. The message has them all.
#define GAMBOL_ERROR_SOURCE 7

// A bundle cannot be read, or is damaged.
#define GAMBOL_ERROR_BUNDLE 8

// The program does not fit the host. The message lists each import that is unbound or differs.
#define GAMBOL_ERROR_LINK 9

// A save, a load, a reload or a scene was refused, and the world is as it was.
#define GAMBOL_ERROR_REFUSED 10

// The system has no memory for a world.
#define GAMBOL_ERROR_SYSTEM 11

// A bug in Gambol. If a world was running, it can now only be freed.
#define GAMBOL_ERROR_PANIC 12

// `none`, or no result. An optional that is present is its payload.
#define GAMBOL_NONE 0

// A `bool`, in `boolean`.
#define GAMBOL_BOOL 1

// An `int`, in `integer`. It can also be given for a `float`.
#define GAMBOL_INT 2

// A `float`, in `number`.
#define GAMBOL_FLOAT 3

// A `string`, in `text`.
#define GAMBOL_STRING 4

// A `vec2`, in `vector`.
#define GAMBOL_VEC2 5

// A `vec3`, in `vector`.
#define GAMBOL_VEC3 6

// A `vec4`, `quat` or `color`, in `vector`.
#define GAMBOL_VEC4 7

// An `ivec2`, in `ivector`.
#define GAMBOL_IVEC2 8

// An `ivec3`, in `ivector`.
#define GAMBOL_IVEC3 9

// An `Entity`, in `entity`.
#define GAMBOL_ENTITY 10

// A `Task`, in `task`.
#define GAMBOL_TASK 11

// A `Prefab`, whose name is in `text`.
#define GAMBOL_PREFAB 12

// In `key`: the engine's own key for an object of an `extern class`, or the entity of an `extern component`.
#define GAMBOL_OBJECT 13

// A tuple, `List` or `Set`, in `items`. A `Map` is a list of pairs.
#define GAMBOL_LIST 14

// A struct or a message, whose named fields are in `items`.
#define GAMBOL_STRUCT 15

// A value of an enum, in `variant`.
#define GAMBOL_VARIANT 16

// A function value of a script, in `function`.
#define GAMBOL_FUNCTION 17

// An object of a script's class, which cannot cross. The name of its class is in `text`.
#define GAMBOL_OPAQUE 18

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The `GAMBOL_ABI_VERSION` of the library, which serves every header up to that.
uint32_t gambol_abi_version(void);

// From a callback: sets its result. One that does not fit the declaration is a fault of the script, as is the lack of one.
GambolStatus gambol_return(struct GambolWorld world, struct GambolValue result);

// From a callback or a hook: makes it fail with `message` once it returns, whatever else it answers.
GambolStatus gambol_return_error(struct GambolWorld world, GambolString message);

// Ends a call of an `extern task` with its result. The script goes on at once, inside this call.
GambolStatus gambol_complete(struct GambolPending pending, struct GambolValue result);

// Ends such a call with a fault, at the place where the script waits.
GambolStatus gambol_fail(struct GambolPending pending, GambolString message);

// Spawns an entity, and runs its `on create` hooks. After an error nothing is left behind. `entity` may be null.
GambolStatus gambol_spawn(struct GambolWorld world, const struct GambolSpawn *spawn, GambolEntity *entity);

// Destroys an entity and its children at once. One that is gone already is left alone.
GambolStatus gambol_destroy(struct GambolWorld world, GambolEntity entity);

// Tells whether an entity has not been destroyed.
GambolStatus gambol_is_alive(struct GambolWorld world, GambolEntity entity, bool *alive);

// Finds the oldest living entity that has a name, or else gives zero.
GambolStatus gambol_find(struct GambolWorld world, GambolString name, GambolEntity *entity);

// Adds a component to an entity, and runs its `on create`.
GambolStatus gambol_add(struct GambolWorld world, GambolEntity entity, struct GambolComponent component);

// Removes an entity's first component of a class, and tells whether it had one. `removed` may be null.
GambolStatus gambol_remove(struct GambolWorld world, GambolEntity entity, GambolString class_name, bool *removed);

// Reads an `@export` field, such as "Health.max", or a shared one, such as "hp". What `value` points at lasts until the
// world next gives a value.
GambolStatus gambol_get(struct GambolWorld world, GambolEntity entity, GambolString field, struct GambolValue *value);

// Writes such a field.
GambolStatus gambol_set(struct GambolWorld world, GambolEntity entity, GambolString field, struct GambolValue value);

// Gives a handle that keeps a function alive until it is freed. That survives a reload, and is stale after a load.
GambolStatus gambol_function_keep(struct GambolFunction function, struct GambolFunction *kept);

// Frees a handle that `gambol_function_keep` gave.
GambolStatus gambol_function_free(struct GambolFunction function);

// Does what `gambol_call` does, with a function that came from this world.
GambolStatus gambol_call_function(struct GambolWorld world,
                                  struct GambolFunction function,
                                  struct GambolValues arguments,
                                  struct GambolValue *result);

// Makes a host that offers nothing yet.
GambolStatus gambol_host_new(struct GambolHost *host);

// Frees a host. Its programs and their worlds go on.
GambolStatus gambol_host_free(struct GambolHost host);

// Adds the module that scripts import as `path`, from the source of its `extern` declarations. That can also hold
// ordinary Gambol, and import the host's earlier modules.
GambolStatus gambol_host_declare(struct GambolHost host, GambolString path, GambolString source);

// Has `callback` do a duty for what is declared at `path`, such as "engine.Sound.stop", in the programs that are made
// from now on. `data` must last as long as their worlds.
GambolStatus gambol_host_bind(struct GambolHost host, GambolDuty duty, GambolString path, GambolCallback callback, void *data);

// Lets the mod `package` import a module. "engine.*" stands for `engine` and every module under it.
GambolStatus gambol_host_grant(struct GambolHost host, GambolString package, GambolString path);

// Compiles or loads scripts, and links them with `host`. After `GAMBOL_OK`, `gambol_message` has any warnings.
GambolStatus gambol_program_new(struct GambolHost host, const struct GambolSource *source, struct GambolProgram *program);

// Frees a program. Its worlds go on.
GambolStatus gambol_program_free(struct GambolProgram program);

// Gives the whole state of a world, as the contents of a save file. `hook` is asked for each item of the engine's, and
// may be null if there is none. The bytes last until the world's next `gambol_save`. Not from a callback.
GambolStatus gambol_save(struct GambolWorld world, GambolItemHook hook, void *data, struct GambolBytes *save);

// From the hook of `gambol_save`: sets the bytes for its item.
GambolStatus gambol_return_bytes(struct GambolWorld world, struct GambolBytes bytes);

// Replaces the state of a world with that in a save, which may come from older code. `hook` is given each item of the
// engine's. After `GAMBOL_OK`, `gambol_message` names any tasks that had to be dropped. Not from a callback.
GambolStatus gambol_load(struct GambolWorld world, struct GambolBytes save, GambolItemHook hook, void *data);

// Moves a world to changed code, with its entities, tasks and the engine's items. It warns as `gambol_load` does. Not
// from a callback.
GambolStatus gambol_reload(struct GambolWorld world, struct GambolProgram program);

// Sends a message to an entity, with a named value for each of its fields. A destroyed entity ignores it.
GambolStatus gambol_send(struct GambolWorld world, GambolEntity entity, GambolString message, struct GambolValues fields);

// Sends a message to every component that takes it.
GambolStatus gambol_broadcast(struct GambolWorld world, GambolString message, struct GambolValues fields);

// Calls a public function with all its arguments, or runs a task to its first wait and gives its `GAMBOL_TASK`. `result`
// may be null. What it points at lasts until the world next gives a value.
GambolStatus gambol_call(struct GambolWorld world,
                         GambolString function,
                         struct GambolValues arguments,
                         struct GambolValue *result);

// Tells whether a task has ended in any way.
GambolStatus gambol_is_done(struct GambolWorld world, GambolTask task, bool *done);

// Cancels a task, which runs its `defer` blocks. One that has ended is left alone.
GambolStatus gambol_cancel(struct GambolWorld world, GambolTask task);

// Why the last call on this thread failed, or after `GAMBOL_OK` its warnings, if any. It is never null, and lasts until
// the thread's next call that gives a status.
const char *gambol_message(void);

// Makes a world, and starts its globals, which may call back. `settings` may be null.
GambolStatus gambol_world_new(struct GambolProgram program, const struct GambolSettings *settings, struct GambolWorld *world);

// Frees a world, and runs no script or callback. Not from a callback.
GambolStatus gambol_world_free(struct GambolWorld world);

// Runs `main`, if there is one, to its end or its first wait. Not from a callback.
GambolStatus gambol_start_main(struct GambolWorld world);

// Runs one frame, given the seconds of real time that have passed. Faults go to `on_fault`. Not from a callback.
GambolStatus gambol_step(struct GambolWorld world, double seconds);

// Runs the `on draw` hooks. Not from a callback.
GambolStatus gambol_draw(struct GambolWorld world);

// Tells whether a script has called `quit()` since this was last asked. Not from a callback.
GambolStatus gambol_take_quit(struct GambolWorld world, bool *requested);

// Spawns all the entities of a scene file, or none. Errors call it `name`. Not from a callback.
GambolStatus gambol_spawn_scene(struct GambolWorld world, GambolString name, struct GambolBytes contents);

// Stops a mod for good, and frees what it holds. Not from a callback.
GambolStatus gambol_disable(struct GambolWorld world, GambolString package);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GAMBOL_H */
