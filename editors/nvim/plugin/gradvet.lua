vim.api.nvim_create_user_command("GradvetExplain", function(command)
  local lines = command.range > 0 and vim.api.nvim_buf_get_lines(0, command.line1 - 1, command.line2, true) or nil
  require("gradvet.explain").explain(lines)
end, { range = true, desc = "Jump to the cause of the crash log in the selection, on the clipboard or in the terminal" })

vim.api.nvim_create_user_command("GradvetSteps", function()
  require("gradvet.steps").show({ line = vim.fn.line(".") - 1, character = 0 }, vim.api.nvim_get_current_buf())
end, { desc = "Show what the nearest training step trains" })

vim.api.nvim_create_user_command("GradvetTrace", function()
  require("gradvet.trace").show()
end, { desc = "Put the trace of the nearest finding in the location list" })

local group = vim.api.nvim_create_augroup("gradvet", {})

vim.api.nvim_create_autocmd("LspAttach", {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == "gradvet" and vim.bo[event.buf].filetype == "python" and vim.g.gradvet_lenses ~= false then
      require("gradvet.server").show_lenses(client, event.buf)
    end
  end,
})

vim.api.nvim_create_autocmd("BufWritePost", {
  group = group,
  desc = "Check a buffer that has just got its name",
  callback = function(event)
    if vim.b[event.buf].gradvet_unnamed and vim.api.nvim_buf_get_name(event.buf) ~= "" then
      vim.b[event.buf].gradvet_unnamed = nil
      vim.api.nvim_exec_autocmds("FileType", { buffer = event.buf, modeline = false })
    end
  end,
})
