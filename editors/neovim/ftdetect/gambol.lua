vim.filetype.add({ extension = { gam = "gambol" } })
