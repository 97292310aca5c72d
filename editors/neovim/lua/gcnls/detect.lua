-- Tells AMDGPU assembly from other architectures' by content.
local M = {}

local MAX_LINES = 5000
local MAX_INCLUDES = 8
local MIN_LISTED_LINES = 4
local FAMILY = [[%([sv]|ds|flat|global|scratch|t?buffer|image)_]]
local CONTROL = [[s_%(endpgm|waitcnt|wait_\w+cnt|barrier|nop|branch|cbranch_\w+)>]]
local STATEMENT = [[\v\c^\s*%([[:alnum:]_.$]+:\s*)*]]

local CERTAIN = vim.regex(
  STATEMENT
    .. [[\.%(amdgcn_target|amdhsa_|amdgpu_|amd_kernel_code_t|hsa_code_object_)]]
    .. [[|^[^;]*\.amdgcn\.%(gfx_generation|next_free)_|%(;|//|/\*|#)\s*gcnls:]]
)
-- A prefix such as `v_` is common in anyone's names, so it counts only with a type or a register range.
local TYPED = [[\w*%(_%([biuf]|bf)\d+|dword|_format|_sample)\w*\s+%([=:( \t]|%(equ|d[bwdq]|res[bwdq])>)@!]]
local OURS = vim.regex(STATEMENT .. "%(" .. CONTROL .. "|" .. FAMILY .. "%(" .. TYPED .. [=[|\w+\s+[sva]\[))]=])
local FOREIGN = vim.regex(
  STATEMENT .. [[%(v?mov\a*|%(push|pop|lea|call|ret|add|sub|xor|cmp)[lqiw]?|jmp|jn?[ez]|ldr|ldp|str|stp|b[lx]|[ls][wd]|li)>%(\s*[=:])@!]]
)
local LISTED = vim.regex([[\v^\s*]] .. FAMILY .. [[.*%(// \x{8,16}: \x{8}|; \x{8}%( \x{8})*\s*$|; encoding: \[)]])
local TEMPLATE = vim.regex(
  [[\v%(["'(]|\\[nt]|\\0[9A]|^)\s*%(]] .. CONTROL .. "|" .. FAMILY .. [=[\w+\s+[-|]?%([%$][0-9[]|\{|[vsa][0-9[]|vcc|exec|m0))]=]
)

-- Above zero for AMDGPU, below zero for another architecture.
local function lead_of(lines)
  local lead = 0
  for _, line in ipairs(lines) do
    -- Vim's patterns take no NUL, which a binary file has.
    line = line:sub(1, 200):gsub("%z", " ")
    if CERTAIN:match_str(line) then
      return math.huge
    elseif OURS:match_str(line) then
      lead = lead + 1
    elseif FOREIGN:match_str(line) then
      lead = lead - 1
    end
  end
  return lead
end

local function includes_assembly(lines, folder)
  local names = vim.iter(lines):map(function(line)
    return line:match('^%s*[.#]%s*include%s*"([^"%z]+)"')
  end)
  return names:take(MAX_INCLUDES):any(function(name)
    local path = vim.fs.joinpath(folder, name)
    local is_file = (vim.uv.fs_stat(path) or {}).type == "file" and vim.uv.fs_access(path, "R")
    return is_file and lead_of(vim.fn.readfile(path, "", MAX_LINES)) > 0
  end)
end

function M.is_assembly(buffer, path)
  local lines = vim.api.nvim_buf_get_lines(buffer, 0, MAX_LINES, false)
  local lead = lead_of(lines)
  return lead > 0 or lead == 0 and includes_assembly(lines, vim.fs.dirname(path))
end

-- The output of a disassembler or a driver. A few such lines may be quoted in anyone's notes.
function M.is_listing(buffer)
  local listed = 0
  for _, line in ipairs(vim.api.nvim_buf_get_lines(buffer, 0, MAX_LINES, false)) do
    line = line:sub(1, 300):gsub("%z", " ")
    listed = listed + (LISTED:match_str(line) and 1 or 0)
    if listed == MIN_LISTED_LINES or line:find("file format elf64%-amdgpu%s*$") then
      return true
    end
  end
  return false
end

-- A quick guess. The server has the last word.
function M.has_inline_asm(buffer)
  local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
  if not table.concat(lines, "\n"):find("asm", 1, true) then
    return false
  end
  for row, line in ipairs(lines) do
    if line:find("_", 1, true) and TEMPLATE:match_line(buffer, row - 1) then
      return true
    end
  end
  return false
end

return M
