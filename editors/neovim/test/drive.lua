-- Drives the plugin and the server in a real Neovim: nvim --clean -l drive.lua PATH_OF_GAMBOL

vim.g.gambol_program = vim.fn.fnamemodify(arg[1], ":p")
vim.opt.runtimepath:prepend(vim.fn.fnamemodify(arg[0], ":p:h:h"))
vim.cmd("runtime! ftdetect/gambol.lua")
vim.cmd("filetype plugin on")
vim.cmd("syntax on")

---@param what string
---@param condition fun(): boolean
local function await(what, condition)
    assert(vim.wait(60000, condition, 20), "timed out waiting for " .. what)
    print("ok: " .. what .. "\n")
end

---@param line integer
---@param column integer
---@return string
local function syntax_at(line, column)
    return vim.fn.synIDattr(vim.fn.synID(line, column, 1), "name")
end

local folder = vim.fn.tempname() .. "/my game"
vim.fn.mkdir(folder, "p")
vim.fn.writefile({ "class Hero { var health = 3 }" }, folder .. "/hero.gam")
vim.fn.writefile({
    "import hero { Hero }",
    "fn main() {",
    '    print("😀 {Hero().helth + 1} left")',
    "}",
}, folder .. "/main.gam")
vim.cmd.edit(vim.fn.fnameescape(folder .. "/main.gam"))

local groups = { syntax_at(1, 1), syntax_at(2, 1), syntax_at(3, 18), syntax_at(3, 33), syntax_at(3, 37) }
local expected = { "gambolKeyword", "gambolDeclaration", "gambolType", "gambolNumber", "gambolString" }
assert(vim.deep_equal(groups, expected), vim.inspect(groups))

await("a diagnostic", function()
    return #vim.diagnostic.get(0) == 1
end)
local mistake = vim.diagnostic.get(0)[1]
assert(mistake.message:find("health"), mistake.message)
assert(vim.fn.getline(3):sub(mistake.col + 1, mistake.end_col) == "helth", vim.inspect(mistake))

vim.api.nvim_buf_set_text(0, 2, mistake.col, 2, mistake.end_col, { "" })
vim.api.nvim_win_set_cursor(0, { 3, mistake.col })
local place = vim.lsp.util.make_position_params(0, "utf-16")
local _, answer = next(assert(vim.lsp.buf_request_sync(0, "textDocument/completion", place, 60000)))
vim.lsp.util.apply_text_edits({ assert(answer).result.items[1].textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
await("a completion that mends it", function()
    return #vim.diagnostic.get(0) == 0 and vim.fn.getline(3):find("Hero().health + 1", 1, true) ~= nil
end)

vim.api.nvim_win_set_cursor(0, { 3, mistake.col })
vim.lsp.buf.rename("lives")
await("a rename across files", function()
    return vim.fn.getbufline(folder .. "/hero.gam", 1)[1] == "class Hero { var lives = 3 }"
        and vim.fn.getline(3) == '    print("😀 {Hero().lives + 1} left")'
end)

vim.fn.writefile({ 'and print "hi $who" 2 # why' }, folder .. "/intro.cues")
vim.cmd.split(vim.fn.fnameescape(folder .. "/intro.cues"))
await("highlighting of cues", function()
    local found = { syntax_at(1, 1), syntax_at(1, 5), syntax_at(1, 12), syntax_at(1, 15), syntax_at(1, 23) }
    return table.concat(found, " "):gsub("gambolcues", "") == "Keyword Command String Variable Comment"
end)
await("a diagnostic in cues", function()
    return #vim.diagnostic.get(0) > 0
end)
