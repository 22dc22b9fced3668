vim.api.nvim_create_user_command("GradvetExplain", function(command)
  local lines = command.range > 0 and vim.api.nvim_buf_get_lines(0, command.line1 - 1, command.line2, true) or nil
  require("gradvet.explain").explain(lines)
end, { range = true, desc = "Jump to the cause of the crash log in the selection, or else on the clipboard" })
