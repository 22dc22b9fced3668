-- Drives the plugin and the gradvet on PATH in a real Neovim. From the repository's root:
--   nvim --clean --headless -n -l editors/nvim/test/run.lua
local repository = vim.fn.getcwd()
local crash_log = vim.fn.readfile(repository .. "/editors/testdata/crash.log")
local cause = { file = "model/memory.py", code = "self.summary = hidden" }

vim.opt.runtimepath:prepend(repository .. "/editors/nvim")
vim.cmd("runtime plugin/gradvet.lua | runtime plugin/health.vim | filetype on")
vim.g.loaded_clipboard_provider = 0 -- The desktop's clipboard is not ours to read.
vim.lsp.enable("gradvet")

local notices = {}
vim.notify = function(text)
  table.insert(notices, text)
end

local function wait_for(what, condition)
  assert(vim.wait(120000, condition, 20), "timed out waiting for " .. what)
end

local function assert_contains(text, part)
  assert(text:find(part, 1, true), ("%q is missing from:\n%s"):format(part, text))
end

local function wait_for_notice(part)
  wait_for("a notice", function()
    return #notices > 0
  end)
  assert_contains(table.remove(notices, 1), part)
end

local function findings()
  return vim.diagnostic.get()
end

local function wait_for_findings(count)
  wait_for(count .. " findings", function()
    return #findings() == count
  end)
end

local function buffer_text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

local function open(file)
  vim.cmd.edit(vim.fn.fnameescape(file))
  wait_for("the server", function()
    return #vim.lsp.get_clients({ name = "gradvet", bufnr = 0 }) == 1
  end)
end

local function apply_action(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:lower():find(title, 1, true) ~= nil
    end,
  })
end

local function open_at_finding()
  open(cause.file)
  wait_for_findings(1)
  vim.api.nvim_win_set_cursor(0, { findings()[1].lnum + 1, findings()[1].col })
  assert_contains(vim.api.nvim_get_current_line(), cause.code)
end

local function wait_for_jump_to_cause()
  wait_for_notice("Likely cause")
  assert_contains(vim.api.nvim_buf_get_name(0), cause.file)
  assert_contains(vim.api.nvim_get_current_line(), cause.code)
end

local function health_report()
  vim.cmd("checkhealth gradvet")
  return buffer_text(0)
end

local tests = {}

function tests.finding_in_a_closed_file_goes_with_its_quick_fix()
  open("train.py")
  wait_for_findings(1)
  local found = findings()[1]
  assert_contains(vim.api.nvim_buf_get_name(found.bufnr), cause.file)
  assert(found.code == "stale-graph" and found.source == "gradvet", vim.inspect(found))
  assert(#found.user_data.lsp.relatedInformation > 0, "the finding has no trace")
  open_at_finding()
  apply_action("detach")
  wait_for_findings(0)
  assert_contains(buffer_text(0), ".detach()")
  assert(vim.bo.modified, "the fix should be in the unsaved buffer")
  vim.cmd("silent undo")
  wait_for_findings(1)
end

function tests.ignore_on_this_line()
  open_at_finding()
  apply_action("ignore")
  wait_for_findings(0)
  assert_contains(buffer_text(0), "# gradvet: ignore[stale-graph]")
end

function tests.hover_shows_the_trace()
  open_at_finding()
  vim.lsp.buf.hover()
  wait_for("the hover", function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  local text = buffer_text(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))
  assert_contains(text, "train.py:")
  assert_contains(text, "backward through the graph a second time")
end

function tests.configuration_written_by_another_program()
  open_at_finding()
  vim.fn.writefile({ 'ignore = ["stale-graph"]' }, "gradvet.toml")
  wait_for_findings(0)
end

function tests.pulled_diagnostics_follow_an_edit_in_another_buffer()
  vim.lsp.config("gradvet", { init_options = { pushDiagnostics = false } })
  open_at_finding()
  assert(vim.lsp.get_clients()[1].server_capabilities.diagnosticProvider, "the server should offer pull")
  open("train.py")
  vim.cmd("silent %substitute/optimizer.step()/model.memory.summary = torch.zeros(16)/")
  wait_for_findings(0)
end

function tests.explain_the_selection()
  open("train.py")
  vim.cmd.new()
  vim.api.nvim_buf_set_lines(0, 0, -1, true, crash_log)
  vim.cmd("%GradvetExplain")
  wait_for_jump_to_cause()
end

function tests.explain_the_last_yank()
  vim.fn.setreg('"', crash_log)
  vim.cmd("GradvetExplain")
  wait_for_jump_to_cause()
end

function tests.explain_without_a_cause()
  vim.fn.delete("model", "rf")
  vim.fn.delete("train.py")
  vim.fn.setreg('"', crash_log)
  vim.cmd("GradvetExplain")
  wait_for_notice("found no cause")
  vim.fn.setreg('"', "")
  vim.cmd("GradvetExplain")
  wait_for_notice("select a crash log")
end

function tests.checkhealth()
  open("train.py")
  local report = health_report()
  assert_contains(report, vim.trim(vim.fn.system({ "gradvet", "version" })))
  assert_contains(report, "the server is running for " .. vim.fn.getcwd())
  assert(not report:find("ERROR"), report)

  vim.lsp.config("gradvet", { cmd = { "no-such-gradvet", "server" } })
  assert_contains(health_report(), "no-such-gradvet was not found")
end

local function run_in_a_fresh_project(test)
  local project = vim.fn.tempname() .. " é+"
  vim.fn.system({ "cp", "-R", repository .. "/testdata/example", project })
  vim.fn.chdir(project)
  test()
end

-- Each test gets a Neovim of its own.
if arg[1] then
  run_in_a_fresh_project(tests[arg[1]])
  return
end
local failed = false
for name in vim.spairs(tests) do
  local result = vim.system({ vim.v.progpath, "--clean", "--headless", "-n", "-l", arg[0], name }):wait()
  failed = failed or result.code ~= 0
  io.write(result.code == 0 and ("ok    %s\n"):format(name) or ("FAIL  %s\n%s\n"):format(name, result.stderr))
end
os.exit(failed and 1 or 0)
