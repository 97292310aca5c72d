-- Run by editors/test, in a copy of `files`, with editors/neovim on the runtime path.

local function expect(what, actual, expected)
  assert(vim.deep_equal(actual, expected), ("%s: %s"):format(what, vim.inspect(actual)))
end

local function wait_for(what, condition)
  assert(vim.wait(30000, condition, 10), "no " .. what)
end

local function first_diagnostic()
  wait_for("diagnostic", function()
    return #vim.diagnostic.get(0, { severity = "ERROR" }) > 0
  end)
  local found = vim.diagnostic.get(0, { severity = "ERROR" })[1]
  return { found.code, found.lnum, found.col }
end

local function hover_window_text(row, column)
  vim.api.nvim_win_set_cursor(0, { row, column })
  vim.lsp.buf.hover()
  wait_for("hover", function()
    return vim.b.lsp_floating_preview
  end)
  return table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, -1, true), "\n")
end

local function colour_at(row, column)
  vim.treesitter.get_parser():parse()
  local captures = vim.treesitter.get_captures_at_pos(0, row - 1, column)
  return vim.fn.synIDattr(vim.fn.synIDtrans(vim.fn.hlID("@" .. captures[#captures].capture .. ".amdgpu_asm")), "name")
end

local function token_groups_at(row, column)
  local marks
  wait_for("semantic token", function()
    vim.cmd("redraw!")
    marks = vim.inspect_pos(0, row - 1, column).semantic_tokens
    return #marks > 0
  end)
  return vim.tbl_map(function(mark)
    return mark.opts.hl_group_link
  end, marks)
end

for name, filetype in pairs({ ["x86.s"] = "asm", ["constants.asm"] = "asm", ["plain.c"] = "c", ["notes.txt"] = "text" }) do
  vim.cmd.edit(name)
  expect(name, vim.bo.filetype, filetype)
end

vim.cmd.edit("kernel.s")
expect("diagnostic", first_diagnostic(), { "register-alignment", 2, 22 })
local client = vim.lsp.get_clients({ name = "gcnls" })[1]
expect("buffers with the server", vim.tbl_keys(client.attached_buffers), { vim.api.nvim_get_current_buf() })
expect("language id", client.get_language_id(0, vim.bo.filetype), "amdgpu-asm")
assert(hover_window_text(4, 4):find("02000401"), "the hover lacks the instruction's word")
expect("colours", { colour_at(4, 12), colour_at(4, 16) }, { "Identifier", "String" })
local written, read = token_groups_at(4, 12), token_groups_at(4, 16)
assert(vim.list_contains(written, "Identifier") and vim.list_contains(written, "GcnlsWritten"), vim.inspect(written))
assert(vim.list_contains(read, "String") and not vim.list_contains(read, "GcnlsWritten"), vim.inspect(read))
vim.api.nvim_win_set_cursor(0, { 5, 0 })
vim.cmd.normal("gcc")
expect("comment", vim.api.nvim_get_current_line(), "  ; s_branch start")

vim.cmd.edit("inline.hip")
expect("inline diagnostic", first_diagnostic(), { "constant-bus", 2, 34 })

for _, name in ipairs({ "bare.inc", "includer.s", "shader.txt" }) do
  vim.cmd.edit(name)
  expect(name, vim.bo.filetype, "amdgpu-asm")
end

vim.cmd.edit("new-in-neovim.s")
vim.api.nvim_set_current_line("v_mov_b32 v0, v1, v2")
vim.cmd("silent write")
expect("diagnostic in a new file", first_diagnostic()[1], "operand-count")
print("Neovim: passed\n")
