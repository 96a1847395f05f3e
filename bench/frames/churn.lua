-- The twin of churn.gam. It prints the CPU seconds of each frame, one to a line.
local LIVE, EACH_FRAME, FRAMES = 1000000, 5000, tonumber(arg[1])

local crates = {}
for i = 1, LIVE do crates[i] = { weight = i, price = 0.5 } end
collectgarbage()

local seed, times = 1, {}
for frame = 1, FRAMES do
  local start = os.clock()
  for _ = 1, EACH_FRAME do
    seed = seed * 48271 % 2147483647
    crates[seed % LIVE + 1] = { weight = seed, price = 0.5 }
  end
  times[frame] = os.clock() - start
end
print(table.concat(times, "\n"))
