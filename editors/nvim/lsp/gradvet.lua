local server = require("gradvet.server")

---@type vim.lsp.Config
return {
  cmd = server.start,
  -- Configs and launch scripts decide findings too.
  filetypes = { "python", "yaml", "sh", "bash" },
  root_dir = server.root_dir,
  on_exit = server.on_exit,
  -- Neovim 0.11 pulls only the edited buffer's findings; pushed ones reach every file.
  -- Hints are only offered: Neovim asks for none until they are enabled.
  init_options = { pushDiagnostics = true, extras = true, inlayHints = true },
  handlers = { ["gradvet/status"] = require("gradvet.status").on_status },
  commands = {
    ["gradvet.showStep"] = function(command, context)
      require("gradvet.steps").show(command.arguments[1].range.start, context.bufnr)
    end,
    ["gradvet.showPlace"] = function(command, context)
      local client = assert(vim.lsp.get_client_by_id(context.client_id))
      vim.lsp.util.show_document(command.arguments[1], client.offset_encoding, { focus = true })
    end,
  },
}
