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

local function write(file, lines)
  vim.fn.mkdir(vim.fs.dirname(file), "p")
  vim.fn.writefile(lines, file)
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
  return vim.diagnostic.get(nil, { severity = { min = vim.diagnostic.severity.WARN } })
end

local function marks(buffer)
  return vim.diagnostic.get(buffer, { severity = vim.diagnostic.severity.INFO })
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

local function wait_for_status(part)
  wait_for("the status " .. part, function()
    return require("gradvet").status():find(part, 1, true) ~= nil
  end)
end

local function go_to(code)
  assert(vim.fn.search("\\V" .. code, "cw") > 0, code .. " is missing from:\n" .. buffer_text(0))
end

--- Runs the lens with a title on the backward's line.
local function run_lens(title)
  go_to("loss.backward()")
  wait_for("the lenses", function()
    return #vim.lsp.codelens.get({ bufnr = 0 }) == 2
  end)
  vim.ui.select = function(items, options, choose)
    choose(vim.iter(items):find(function(item)
      return options.format_item(item):find(title, 1, true) ~= nil
    end))
  end
  vim.lsp.codelens.run()
end

--- Makes an environment with a release of PyTorch, and a gradvet that leaves a note when it runs.
local function make_environment(folder)
  write(folder .. "/lib/python3.12/site-packages/torch-2.5.1.dist-info/METADATA", {})
  write(folder .. "/bin/gradvet", { "#!/bin/sh", 'touch "$0.ran"', "exec " .. vim.fn.shellescape(vim.fn.exepath("gradvet")) .. ' "$@"' })
  vim.fn.setfperm(folder .. "/bin/gradvet", "rwx------")
  return function()
    return vim.uv.fs_stat(folder .. "/bin/gradvet.ran") ~= nil
  end
end

local tests = {}

function tests.a_lens_opens_the_step_whose_rows_lead_to_the_source()
  open("train.py")
  run_lens("gradvet: followed")
  wait_for("the window", function()
    return vim.api.nvim_win_get_config(0).relative ~= ""
  end)
  assert_contains(buffer_text(0), "model (Storyteller): trained by optimizer")
  go_to("embed (Embedding)")
  vim.cmd.normal(vim.keycode("<CR>"))
  assert_contains(vim.api.nvim_get_current_line(), "self.embed = ")
  open("model/storyteller.py")
  vim.cmd("GradvetSteps")
  wait_for_notice("no training step")
end

function tests.inlay_hints()
  open("train.py")
  vim.lsp.inlay_hint.enable()
  wait_for("the hints", function()
    return #vim.lsp.inlay_hint.get({ bufnr = 0 }) > 0
  end)
  assert_contains(vim.lsp.inlay_hint.get({ bufnr = 0 })[1].inlay_hint.label, "int64[8, 33] on cpu")
end

function tests.a_lens_leads_to_the_cause()
  open("train.py")
  run_lens("fails")
  wait_for("the jump", function()
    return vim.api.nvim_get_current_line():find(cause.code, 1, true) ~= nil
  end)
end

function tests.the_mark_on_the_backward_gives_the_trace()
  open("train.py")
  wait_for_findings(1)
  wait_for("the mark", function()
    return #marks(0) == 1
  end)
  assert_contains(vim.fn.getline(marks(0)[1].lnum + 1), "loss.backward()")
  vim.cmd("GradvetTrace")
  local items = vim.fn.getloclist(0)
  assert(#items > 2, vim.inspect(items))
  assert_contains(vim.api.nvim_buf_get_name(items[1].bufnr), cause.file)
  vim.cmd("silent llast")
  assert_contains(vim.api.nvim_get_current_line(), "loss.backward()")
end

function tests.the_status_line_tells_a_dead_server_from_clean_code()
  open("train.py")
  wait_for_status("gradvet: 1/1 steps, torch >= 2.2")
  wait_for_findings(1)
  local server = vim.api.nvim_get_proc_children(vim.fn.getpid())[1]
  vim.uv.kill(server, "sigkill")
  wait_for_status("gradvet: stopped")
  wait_for_findings(0)
end

function tests.a_restart_leaves_no_duplicates()
  open("train.py")
  wait_for_findings(1)
  local first = findings()[1].namespace
  vim.cmd("lsp restart gradvet")
  wait_for("the new server's finding alone", function()
    return #findings() == 1 and findings()[1].namespace ~= first
  end)
end

function tests.an_unnamed_buffer_is_checked_once_it_has_a_name()
  vim.api.nvim_buf_set_lines(0, 0, -1, true, { "import torch", "w = torch.ones(1, requires_grad=True)", "w += 1", "w.backward()" })
  vim.bo.filetype = "python"
  local unnamed = vim.api.nvim_get_current_buf()
  vim.cmd.split()
  open("train.py")
  wait_for_findings(1)
  assert(#vim.lsp.get_clients({ bufnr = unnamed }) == 0 and vim.fn.bufexists("/") == 0, vim.fn.execute("ls!"))
  vim.cmd.buffer(unnamed)
  vim.cmd("silent write named")
  wait_for("its finding", function()
    return #vim.diagnostic.get(unnamed) > 0
  end)
end

function tests.an_inner_setup_py_is_not_the_root()
  write("model/setup.py", {})
  open_at_finding()
  assert(vim.lsp.get_clients()[1].root_dir == vim.fn.getcwd(), vim.lsp.get_clients()[1].root_dir)

  local project = vim.fn.getcwd()
  write(".git/HEAD", {})
  vim.fn.chdir("/")
  assert(require("gradvet.root").of(project .. "/" .. cause.file) == project)
end

function tests.a_configuration_alone_starts_the_server_and_is_marked()
  local train = table.concat(vim.fn.readfile("train.py"), "\n"):gsub("optimizer.step%(%)", function(step)
    return step .. "\n        if not yaml.safe_load(open('run.yaml'))['carry']:\n            model.memory.summary = torch.zeros(16)"
  end)
  write("train.py", vim.split("import yaml\n" .. train, "\n"))
  write("run.yaml", { "width: 16", "carry: true" })
  open("run.yaml")
  wait_for("the mark", function()
    return #marks(0) == 1
  end)
  assert(marks(0)[1].lnum == 1, vim.inspect(marks(0)))
  vim.cmd("silent %substitute/true/false/")
  wait_for("the fault to need a changed setting", function()
    return #findings() == 0 or findings()[1].severity == vim.diagnostic.severity.WARN
  end)
end

function tests.the_projects_environment_gives_the_binary_once_it_is_trusted()
  local ran = make_environment(".venv")
  vim.secure.trust({ action = "allow", path = vim.fs.abspath(".venv") })
  open("train.py")
  wait_for_status("torch 2.5")
  assert(ran())
end

function tests.a_denied_environment_gives_only_versions()
  local ran = make_environment(".venv")
  vim.secure.trust({ action = "deny", path = vim.fs.abspath(".venv") })
  open("train.py")
  wait_for_status("torch 2.5")
  assert(not ran())
end

function tests.the_active_environment_gives_the_binary()
  vim.env.VIRTUAL_ENV = vim.fn.tempname()
  local ran = make_environment(vim.env.VIRTUAL_ENV)
  open("train.py")
  wait_for_status("torch 2.5")
  assert(ran())
end

function tests.a_missing_binary_gets_a_message()
  vim.env.PATH = vim.fn.tempname()
  vim.cmd.edit("train.py")
  wait_for_notice("gradvet was not found")
  wait_for_status("gradvet: not found")
end

function tests.settings_for_open_files_and_saving()
  vim.lsp.config("gradvet", { init_options = { run = "onSave", openFilesOnly = true } })
  open("train.py")
  wait_for_status("1/1 steps")
  assert(#findings() == 0, vim.inspect(findings()))
  open_at_finding()
  vim.cmd("silent substitute/$/.detach()/")
  vim.lsp.buf_request_sync(0, "textDocument/codeLens", { textDocument = vim.lsp.util.make_text_document_params() }, 120000)
  assert(#findings() == 1, "the edit should wait for the save")
  vim.cmd("silent write")
  wait_for_findings(0)
end

function tests.explain_the_terminal()
  open("train.py")
  vim.cmd.new()
  vim.fn.jobstart({ "cat", repository .. "/editors/testdata/crash.log" }, { term = true })
  wait_for("the output", function()
    return buffer_text(0):gsub("\n", ""):find("after calling backward.", 1, true) ~= nil
  end)
  vim.cmd.wincmd("p")
  vim.cmd("GradvetExplain")
  wait_for_jump_to_cause()
end

function tests.explain_prefers_a_traceback_to_a_selection_that_is_none()
  open("train.py")
  vim.fn.setreg('"', crash_log)
  vim.cmd("1,2GradvetExplain")
  wait_for_jump_to_cause()
end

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
  vim.cmd("silent %substitute/optimizer.step()/&; model.memory.summary = torch.zeros(16)/")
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
  vim.env.XDG_STATE_HOME, vim.env.XDG_CACHE_HOME = vim.fn.tempname(), vim.fn.tempname()
  vim.env.VIRTUAL_ENV, vim.env.CONDA_PREFIX = nil, nil
  vim.fn.mkdir(vim.fn.stdpath("state"), "p")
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
