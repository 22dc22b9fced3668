local M = {}

--- The server's health, the coverage and the release of PyTorch, for a status line. It is empty for a buffer that is not checked.
---@param buffer? integer
---@return string
function M.status(buffer)
  return require("gradvet.status").line(buffer or 0)
end

return M
