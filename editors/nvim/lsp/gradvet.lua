---@type vim.lsp.Config
return {
  cmd = { "gradvet", "server" },
  filetypes = { "python" },
  root_markers = { { "gradvet.toml", "pyproject.toml", "setup.py", "setup.cfg" }, ".git" },
  -- Neovim 0.11 pulls only the edited buffer's findings; pushed ones reach every file.
  init_options = { pushDiagnostics = true },
}
