local binary = require("gradvet.binary")

local M = {}

local traceback = "Traceback (most recent call last)"

--- The part of a finding in gradvet's JSON that is used here. Numbers start at 1.
---@class gradvet.Finding
---@field rule string
---@field message string
---@field help string
---@field path string
---@field cell? integer
---@field line integer
---@field column integer

--- Without a clipboard tool, as over SSH, the last yank stands in.
---@return string
local function clipboard()
  local copied = vim.fn.has("clipboard") == 1 and vim.fn.getreg("+") or ""
  return copied ~= "" and copied or vim.fn.getreg('"')
end

--- A terminal breaks long lines at its right edge, and a traceback's are long.
---@param buffer integer
---@param lines string[]
---@return string
local function unwrap(buffer, lines)
  local width = 0
  if vim.bo[buffer].buftype == "terminal" then
    for _, line in ipairs(vim.api.nvim_buf_get_lines(buffer, 0, -1, true)) do
      width = math.max(width, vim.fn.strdisplaywidth(line))
    end
  end
  return table.concat(vim.tbl_map(function(line)
    return width > 0 and vim.fn.strdisplaywidth(line) == width and line or line .. "\n"
  end, lines))
end

--- The end of the terminal that was used last, from its last traceback on.
---@return string
local function terminal()
  local terminals = vim.tbl_filter(function(buffer)
    return vim.bo[buffer.bufnr].buftype == "terminal"
  end, vim.fn.getbufinfo({ bufloaded = 1 }))
  table.sort(terminals, function(a, b)
    return a.lastused > b.lastused
  end)
  if not terminals[1] then
    return ""
  end
  local text = unwrap(terminals[1].bufnr, vim.api.nvim_buf_get_lines(terminals[1].bufnr, 0, -1, true))
  local last = text:match("^.*()" .. vim.pesc(traceback))
  return last and text:sub(text:sub(1, last):match("^.*\n()") or 1) or ""
end

--- A traceback says more than an error's line alone, and that more than other text.
---@param texts string[]
---@return string?
local function most_like_a_crash(texts)
  for _, sign in ipairs({ vim.pesc(traceback), "%wError: ", "%S" }) do
    for _, text in ipairs(texts) do
      if text:find(sign) then
        return text
      end
    end
  end
end

--- A log is often in a terminal or in a file elsewhere, so any running server's project will do.
---@return string
local function project_folder()
  local client = vim.lsp.get_clients({ name = "gradvet", bufnr = 0 })[1] or vim.lsp.get_clients({ name = "gradvet" })[1]
  return client and client.root_dir or vim.fn.getcwd()
end

---@param finding gradvet.Finding
---@param folder string
---@return vim.quickfix.entry
local function quickfix_entry(finding, folder)
  local path = vim.fn.isabsolutepath(finding.path) == 1 and finding.path or vim.fs.joinpath(folder, finding.path)
  local text = ("%s [%s]"):format(finding.message, finding.rule)
  if finding.cell then
    -- Neovim shows a notebook as JSON, where a cell's line numbers mean nothing.
    return { filename = path, lnum = 1, text = ("cell %d, line %d: %s"):format(finding.cell, finding.line, text) }
  end
  local buffer = vim.fn.bufadd(path)
  vim.fn.bufload(buffer)
  -- gradvet counts characters, the quickfix list bytes.
  local line = vim.fn.getbufoneline(buffer, finding.line)
  local column = vim.str_byteindex(line, "utf-32", finding.column - 1, false) + 1
  return { bufnr = buffer, lnum = finding.line, col = column, text = text }
end

---@param result vim.SystemCompleted
---@param folder string
local function present(result, folder)
  local parsed, answer = pcall(vim.json.decode, result.stdout, { luanil = { object = true } })
  if result.code > 1 or not parsed then
    local reason = vim.trim(result.stderr)
    vim.notify(reason ~= "" and reason or "gradvet explain gave no answer", vim.log.levels.ERROR)
    return
  end
  local best = answer.findings[1]
  if not best then
    vim.notify("gradvet found no cause. " .. answer.explanation)
    return
  end
  local entries = vim.tbl_map(function(finding)
    return quickfix_entry(finding, folder)
  end, answer.findings)
  vim.fn.setqflist({}, " ", { title = "gradvet: causes, best first", items = entries })
  vim.cmd.cfirst({ mods = { silent = true } })
  vim.notify(("Likely cause: %s\n%s"):format(entries[1].text, best.help))
end

--- Explains a crash log, puts its causes in the quickfix list, and jumps to the best.
---@param lines? string[] the selection in the current buffer
function M.explain(lines)
  local texts = { unwrap(0, lines or {}), clipboard(), terminal() }
  if vim.bo.buftype == "terminal" then
    texts[2], texts[3] = texts[3], texts[2]
  end
  local log = most_like_a_crash(texts)
  if not log then
    vim.notify("gradvet: select a crash log, or copy one, and run the command again.", vim.log.levels.WARN)
    return
  end
  local folder = project_folder()
  local path = binary.find(folder)
  if not path then
    vim.notify(binary.complaint(), vim.log.levels.ERROR)
    return
  end
  vim.system(
    { path, "explain", "--output-format", "json", "-", folder },
    { cwd = folder, stdin = log, text = true },
    vim.schedule_wrap(function(result)
      present(result, folder)
    end)
  )
end

return M
