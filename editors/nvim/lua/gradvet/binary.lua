local M = {}

--- The binary that the user configured the server with, so that one setting serves every command.
---@return string?
local function configured()
  local cmd = vim.lsp.config.gradvet.cmd
  return type(cmd) == "table" and cmd[1] or nil
end

---@param name string
---@return string?
local function executable(name)
  local path = vim.fn.exepath(name)
  return path ~= "" and path or nil
end

---@param environment? string
---@return string?
local function inside(environment)
  return environment and executable(vim.fs.joinpath(environment, vim.fn.has("win32") == 1 and "Scripts" or "bin", "gradvet"))
end

---@type table<string, boolean>
local trusted = {}

--- A .venv may have come with a cloned repository, so Neovim asks before its program is run.
---@param folder? string
---@return string?
local function in_project(folder)
  local environment = folder and vim.fs.joinpath(folder, ".venv")
  local path = inside(environment)
  if path and trusted[environment] == nil then
    local asked, answer = pcall(vim.secure.read, environment)
    trusted[environment] = asked and answer ~= nil
  end
  return trusted[environment] and path or nil
end

--- The project's own gradvet comes first, so that the editor agrees with its CI.
---@param folder? string the project
---@return string?
function M.find(folder)
  local name = configured()
  if name then
    return executable(name)
  end
  return inside(vim.env.VIRTUAL_ENV) or in_project(folder) or inside(vim.env.CONDA_PREFIX) or executable("gradvet")
end

---@return string
function M.complaint()
  return (configured() or "gradvet")
    .. " was not found. Install it in the project's environment, put it on PATH,"
    .. " or call vim.lsp.config('gradvet', { cmd = { '/path/to/gradvet', 'server' } })."
end

return M
