-- Colours a buffer with the checkout's tree-sitter grammar, which is compiled on first use.
local M = {}

local LANGUAGE = "amdgpu_asm"
local this_file = assert(vim.uv.fs_realpath(debug.getinfo(1, "S").source:sub(2)))
local grammar = vim.fs.normalize(this_file .. "/../../../../../grammar/tree-sitter")

local function read(name)
  return table.concat(vim.fn.readfile(vim.fs.joinpath(grammar, name)), "\n")
end

-- Named for its source, so that an update of the checkout is compiled again.
local function compiled_library()
  local folder = vim.fs.joinpath(vim.fn.stdpath("cache"), "gcnls")
  local library = vim.fs.joinpath(folder, vim.fn.sha256(read("src/parser.c")):sub(1, 16) .. ".so")
  if not vim.uv.fs_stat(library) then
    vim.fn.mkdir(folder, "p")
    local partial = library .. "." .. vim.uv.os_getpid()
    local command = vim.split(vim.env.CC or "cc", " ", { trimempty = true })
    vim.list_extend(command, { "-shared", "-fPIC", "-O1", "-Isrc", "src/parser.c", "-o", partial })
    local result = vim.system(command, { cwd = grammar }):wait()
    assert(result.code == 0, result.stderr)
    assert(vim.uv.fs_rename(partial, library))
  end
  return library
end

local function load()
  assert(vim.treesitter.language.add(LANGUAGE, { path = compiled_library() }))
  vim.treesitter.language.register(LANGUAGE, "amdgpu-asm")
  for _, query in ipairs({ "highlights", "injections" }) do
    vim.treesitter.query.set(LANGUAGE, query, read("queries/" .. query .. ".scm"))
  end
end

local is_loaded

function M.highlight(buffer)
  if is_loaded == nil then
    local failure
    is_loaded, failure = pcall(load)
    if not is_loaded then
      vim.notify("gcnls: using plain asm colours, as the grammar could not be built: " .. failure, vim.log.levels.WARN)
    end
  end
  if is_loaded then
    vim.treesitter.start(buffer, LANGUAGE)
  else
    -- Later, since Neovim sets 'syntax' from the file type after the file type's plugin.
    vim.schedule(function()
      if vim.api.nvim_buf_is_valid(buffer) then
        vim.bo[buffer].syntax = "asm"
      end
    end)
  end
end

return M
