-- Puts the trace of a finding in the location list.
local M = {}

---@param buffer integer
---@param line integer from 0
---@return vim.Diagnostic?
local function nearest_finding(buffer, line)
  local nearest
  for _, found in ipairs(vim.diagnostic.get(buffer)) do
    if found.source == "gradvet" and (not nearest or math.abs(found.lnum - line) < math.abs(nearest.lnum - line)) then
      nearest = found
    end
  end
  return nearest
end

---@param found vim.Diagnostic
---@return lsp.DiagnosticRelatedInformation[]
local function related(found)
  return vim.tbl_get(found, "user_data", "lsp", "relatedInformation") or {}
end

function M.show()
  local client = vim.lsp.get_clients({ name = "gradvet" })[1]
  local found = client and nearest_finding(0, vim.fn.line(".") - 1)
  if not found then
    vim.notify("gradvet has no finding in this buffer.")
    return
  end
  -- A mark leads to its finding, which has the trace.
  local cause = found.severity == vim.diagnostic.severity.INFO and related(found)[1]
  if cause then
    found = nearest_finding(vim.uri_to_bufnr(cause.location.uri), cause.location.range.start.line) or found
  end
  local items = { { bufnr = found.bufnr, lnum = found.lnum + 1, col = found.col + 1, text = found.message } }
  for _, step in ipairs(related(found)) do
    local item = vim.lsp.util.locations_to_items({ step.location }, client.offset_encoding)[1]
    table.insert(items, vim.tbl_extend("force", item, { text = step.message }))
  end
  vim.fn.setloclist(0, {}, " ", { title = "gradvet: " .. (found.code or "trace"), items = items })
  vim.cmd.lopen()
end

return M
