-- Starts the server, and tidies up after it.
local binary = require("gradvet.binary")
local root = require("gradvet.root")
local status = require("gradvet.status")

local M = {}

--- Lets the server start for a buffer, unless it could be of no use there.
---@param buffer integer
---@param start fun(root_dir?: string)
function M.root_dir(buffer, start)
  local file = vim.api.nvim_buf_get_name(buffer)
  -- Neovim cannot match a server's answers to a buffer without a name.
  if file == "" then
    vim.b[buffer].gradvet_unnamed = true
    return
  end
  local folder = root.of(file)
  if vim.bo[buffer].filetype ~= "python" and not (folder and root.has_python(folder)) then
    return
  end
  if not binary.find(folder) then
    status.set_fault("not found")
    vim.notify_once(binary.complaint(), vim.log.levels.ERROR)
    return
  end
  start(folder)
end

---@param dispatchers vim.lsp.rpc.Dispatchers
---@param config? vim.lsp.ClientConfig nil in early releases of 0.11
function M.start(dispatchers, config)
  config = config or {}
  local path = assert(binary.find(config.root_dir), binary.complaint())
  return vim.lsp.rpc.start({ path, "server" }, dispatchers, { cwd = config.cmd_cwd, env = config.cmd_env })
end

--- Neovim clears a server's findings only in the buffers that it was attached to.
---@param code integer
---@param signal integer
---@param client_id integer
function M.on_exit(code, signal, client_id)
  vim.schedule(function()
    vim.diagnostic.reset(vim.lsp.diagnostic.get_namespace(client_id))
    status.forget(client_id, code ~= 0 or signal ~= 0)
  end)
end

---@param client vim.lsp.Client
---@param buffer integer
function M.show_lenses(client, buffer)
  if vim.lsp.codelens.enable then
    vim.lsp.codelens.enable(true, { bufnr = buffer })
    return
  end
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = buffer })
    return client:is_stopped()
  end
  vim.api.nvim_create_autocmd({ "BufEnter", "InsertLeave", "TextChanged" }, { buffer = buffer, callback = refresh })
  refresh()
end

return M
