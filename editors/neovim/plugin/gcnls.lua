if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("gcnls needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

local ASSEMBLY_EXTENSIONS = { "s", "S", "asm", "inc" }
local LISTING_EXTENSIONS = { "lst", "dis", "disasm", "isa", "objdump", "txt" }

-- Other architectures share these names. With no answer, Neovim goes on to its own rules.
local function by_content(path, buffer)
  return buffer and require("gcnls.detect").is_assembly(buffer, path) and "amdgpu-asm" or nil
end

local patterns = { [".*%.hip"] = { "cpp", { priority = -1 } } }
for _, extension in ipairs(ASSEMBLY_EXTENSIONS) do
  patterns[".*%." .. extension] = by_content
end
for _, extension in ipairs(LISTING_EXTENSIONS) do
  patterns[".*%." .. extension] = function(_, buffer)
    return buffer and require("gcnls.detect").is_listing(buffer) and "amdgpu-asm" or nil
  end
end
vim.filetype.add({ pattern = patterns })

local group = vim.api.nvim_create_augroup("gcnls", {})

vim.api.nvim_create_autocmd("BufWritePost", {
  desc = "A new file has no content to go by until it is saved",
  group = group,
  pattern = "*.{" .. table.concat(ASSEMBLY_EXTENSIONS, ",") .. "}",
  callback = function(event)
    -- Any other file type is the user's choice.
    local is_guess = vim.list_contains({ "", "asm", "vmasm", "pov" }, vim.bo[event.buf].filetype)
    if is_guess and by_content(event.file, event.buf) then
      vim.bo[event.buf].filetype = "amdgpu-asm"
    end
  end,
})

local link_colours = require("gcnls.colours").link
vim.api.nvim_create_autocmd("ColorScheme", { group = group, callback = link_colours })
link_colours()

vim.lsp.enable("gcnls")
