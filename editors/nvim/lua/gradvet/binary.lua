local M = {}

--- The binary that the server is configured with, so that one setting serves every command.
---@return string
function M.name()
  local cmd = vim.lsp.config.gradvet.cmd
  return type(cmd) == "table" and cmd[1] or "gradvet"
end

M.advice = "Put it on PATH, or call vim.lsp.config('gradvet', { cmd = { '/path/to/gradvet', 'server' } })."

return M
