-- Keeps what each server last said of itself.
local M = {}

---@type table<integer, { state: string, summary: string, detail: string }>
local statuses = {}
--- Why no server runs.
---@type string?
local fault

local function announce()
  vim.api.nvim_exec_autocmds("User", { pattern = "GradvetStatus", modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

---@type lsp.Handler
function M.on_status(_, status, context)
  statuses[context.client_id], fault = status, nil
  announce()
end

---@param reason string
function M.set_fault(reason)
  fault = reason
  announce()
end

---@param client_id integer
---@param crashed boolean
function M.forget(client_id, crashed)
  statuses[client_id], fault = nil, crashed and "stopped" or nil
  announce()
end

---@param client_id integer
---@return string
function M.detail(client_id)
  return statuses[client_id] and statuses[client_id].detail or ""
end

---@param buffer integer
---@return string
function M.line(buffer)
  local client = vim.lsp.get_clients({ name = "gradvet", bufnr = buffer })[1]
  if not client then
    return fault and vim.bo[buffer].filetype == "python" and "gradvet: " .. fault or ""
  end
  local status = statuses[client.id] or { state = "ready", summary = "starting" }
  return "gradvet: " .. status.summary .. (status.state == "ready" and "" or (" (%s)"):format(status.state))
end

return M
