-- Sets a Gambol buffer up, and attaches the language server to it.

vim.bo.commentstring = "// %s"
vim.bo.comments = "s1:/*,mb:*,ex:*/,:///,://"
vim.bo.expandtab = true
vim.bo.shiftwidth = 4
vim.bo.smartindent = true

---@type string
local program = vim.g.gambol_program or "gambol"

if vim.fn.executable(program) == 0 then
    vim.notify_once(("Cannot run %q. Install Gambol, or set g:gambol_program."):format(program), vim.log.levels.WARN)
    return
end

vim.lsp.start({
    name = "gambol",
    cmd = { program, "lsp" },
    root_dir = vim.fs.root(0, "gambol.toml") or vim.fs.root(0, "main.gam"),
})
