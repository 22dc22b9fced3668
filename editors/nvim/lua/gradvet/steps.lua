-- Shows what a training step trains, in a floating window.
local M = {}

--- A line of the server's `gradvet/step`.
---@class gradvet.Row
---@field label string
---@field note string
---@field state? string
---@field location? lsp.Location
---@field rows gradvet.Row[]

local highlights = {
  trained = "DiagnosticOk",
  frozen = "DiagnosticInfo",
  ["no-gradient"] = "DiagnosticWarn",
  ["no-optimizer"] = "DiagnosticWarn",
}

---@param row gradvet.Row
---@param indent string
---@param lines { head: string, row: gradvet.Row }[]
local function flatten(row, indent, lines)
  table.insert(lines, { head = indent .. row.label .. (row.note ~= "" and ": " or ""), row = row })
  for _, inner in ipairs(row.rows) do
    flatten(inner, indent .. "  ", lines)
  end
  return lines
end

---@param step gradvet.Row
---@param encoding string
local function open(step, encoding)
  local lines, buffer, width = flatten(step, "", {}), vim.api.nvim_create_buf(false, true), 40
  local namespace = vim.api.nvim_create_namespace("gradvet.steps")
  for i, line in ipairs(lines) do
    local text = line.head .. line.row.note
    width = math.max(width, vim.fn.strdisplaywidth(text))
    vim.api.nvim_buf_set_lines(buffer, i - 1, -1, true, { text })
    vim.api.nvim_buf_set_extmark(buffer, namespace, i - 1, #line.head, { end_col = #text, hl_group = highlights[line.row.state] or "Comment" })
  end
  vim.bo[buffer].modifiable, vim.bo[buffer].bufhidden, vim.bo[buffer].filetype = false, "wipe", "gradvet-step"
  local height = math.max(math.min(#lines, vim.o.lines - 6), 1)
  width = math.max(math.min(width, vim.o.columns - 4), 1)
  local origin = vim.api.nvim_get_current_win()
  local window = vim.api.nvim_open_win(buffer, true, {
    relative = "editor",
    row = (vim.o.lines - height) / 2 - 2,
    col = (vim.o.columns - width) / 2 - 1,
    width = width,
    height = height,
    style = "minimal",
    border = "rounded",
    title = " Training step ",
    footer = " <CR> source  q close ",
  })
  vim.wo[window].wrap, vim.wo[window].cursorline = false, true
  local function close()
    pcall(vim.api.nvim_win_close, window, true)
    pcall(vim.api.nvim_set_current_win, origin)
  end
  vim.keymap.set("n", "q", close, { buffer = buffer, nowait = true })
  vim.keymap.set("n", "<Esc>", close, { buffer = buffer })
  vim.keymap.set("n", "<CR>", function()
    local location = lines[vim.fn.line(".")].row.location
    if location then
      close()
      vim.lsp.util.show_document(location, encoding, { focus = true })
    end
  end, { buffer = buffer })
end

--- Shows the step that is nearest to a position in a buffer.
---@param position lsp.Position
---@param buffer integer
function M.show(position, buffer)
  local client = vim.lsp.get_clients({ name = "gradvet", bufnr = buffer })[1]
  if not client then
    vim.notify("gradvet is not running for this buffer.", vim.log.levels.WARN)
    return
  end
  local params = { textDocument = vim.lsp.util.make_text_document_params(buffer), position = position }
  client:request("gradvet/step", params, function(failure, step)
    if failure then
      vim.notify("gradvet: " .. failure.message, vim.log.levels.ERROR)
    elseif step then
      open(step, client.offset_encoding)
    else
      vim.notify("gradvet knows of no training step in this file.")
    end
  end, buffer)
end

return M
