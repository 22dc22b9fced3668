local binary = require("gradvet.binary")

local M = {}

local function check_binary()
  local client = vim.lsp.get_clients({ name = "gradvet" })[1]
  local path = binary.find(client and client.root_dir or vim.fn.getcwd())
  if not path then
    vim.health.error(binary.complaint())
    return
  end
  local result = vim.system({ path, "version" }, { text = true }):wait(10000)
  if result.code == 0 then
    vim.health.ok(("%s (%s)"):format(vim.trim(result.stdout), path))
  else
    vim.health.error(("`%s version` failed: %s"):format(path, vim.trim(result.stderr)))
  end
end

local function check_servers()
  -- is_enabled came with Neovim 0.11.2.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled("gradvet") then
    vim.health.warn("the server is not enabled", "Call vim.lsp.enable('gradvet').")
    return
  end
  local clients = vim.lsp.get_clients({ name = "gradvet" })
  for _, client in ipairs(clients) do
    vim.health.ok("the server is running for " .. (client.root_dir or "files outside a project"))
    for line in vim.gsplit(require("gradvet.status").detail(client.id), "\n", { trimempty = true }) do
      vim.health.info(line)
    end
  end
  if #clients == 0 then
    vim.health.info("the server starts when a Python file is opened")
  end
end

function M.check()
  vim.health.start("gradvet")
  if vim.fn.has("nvim-0.11") == 0 then
    vim.health.error("Neovim 0.11 or later is required")
    return
  end
  check_binary()
  check_servers()
end

return M
