// A small engine: its own state, and the callbacks through which scripts reach that.

#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "check.hpp"
#include "gambol_values.h"

struct Engine {
    double gravity = 0;
    int64_t score = 0;
    std::string rank;
    std::map<GambolEntity, std::array<float, 2>> positions;
    std::map<uint64_t, double> volumes;
    uint64_t last_sound = 0;
    std::vector<GambolPending> questions;
    // What the scripts have printed, and their faults.
    std::vector<std::string> log;

    // A host that offers what `declarations` has, for worlds whose `data` is an `Engine`.
    static GambolHost host(const std::string &declarations);

    GambolSettings settings();
    std::string save(GambolWorld world);
    void load(GambolWorld world, const std::string &save);
    // Takes the log, with a `|` after each line.
    std::string said();
};
