-- Finds the folder that the server checks. The markers are those of `gradvet check`.
local M = {}

local repository = { ".git", ".hg" }
local strong = { ".git", ".hg", "pyproject.toml", "setup.py" }
local weak = { "gradvet.toml", "setup.cfg", "requirements.txt", "environment.yml", "environment.yaml" }

--- Such a folder holds unrelated things, whatever markers lie about in it.
---@param folder string
---@return boolean
local function is_shared(folder)
  local shared = { vim.fs.dirname(folder), vim.fs.normalize("~"), vim.fs.normalize(vim.uv.os_tmpdir() or "/tmp"), "/tmp" }
  return vim.list_contains(shared, folder) or vim.list_contains({ "site-packages", "dist-packages" }, vim.fs.basename(folder))
end

---@param folder string
---@param markers string[]
---@return string?
local function nearest(folder, markers)
  while not is_shared(folder) do
    for _, marker in ipairs(markers) do
      if vim.uv.fs_stat(vim.fs.joinpath(folder, marker)) then
        return folder
      end
    end
    folder = vim.fs.dirname(folder)
  end
end

---@param folder string
---@return string?
local function project(folder)
  return nearest(folder, strong) or nearest(folder, weak)
end

---@param folder string
---@param depth? integer how many levels to search
---@return boolean
function M.has_python(folder, depth)
  local function is_visible(name)
    return not vim.startswith(vim.fs.basename(name), ".") and vim.fs.basename(name) ~= "node_modules"
  end
  for name in vim.fs.dir(folder, { depth = depth or 3, skip = is_visible }) do
    if vim.endswith(name, ".py") or vim.endswith(name, ".ipynb") then
      return true
    end
  end
  return false
end

--- The project that `gradvet check` takes in the working folder, if the file is part of it. An inner setup.py,
--- as of a CUDA extension, then makes no project of its own.
---@param file string
---@return string?
function M.of(file)
  local folder, cwd = vim.fs.dirname(vim.fs.normalize(file)), vim.fs.normalize(vim.fn.getcwd())
  local working = project(cwd) or not is_shared(cwd) and M.has_python(cwd, 1) and cwd
  if working and vim.fs.relpath(working, folder) and not folder:find("/site%-packages/") then
    return working
  end
  return nearest(folder, repository) or project(folder)
end

return M
