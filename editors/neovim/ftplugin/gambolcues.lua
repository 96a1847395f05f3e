-- Cues are served like scripts.

vim.cmd("runtime ftplugin/gambol.lua")
