vim.filetype.add({ extension = { gam = "gambol", cues = "gambolcues" } })
