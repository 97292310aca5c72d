local ROOT_MARKERS = { "gcnls.toml", ".git", "compile_commands.json" }

return {
  cmd = { "gcnls", "--stdio" },
  filetypes = { "amdgpu-asm", "c", "cpp", "cuda", "hip", "opencl", "llvm", "python", "rust" },
  -- A host file gets the server once it shows a sign of AMDGPU asm, on opening or on saving.
  root_dir = function(buffer, start)
    local function try()
      if vim.bo[buffer].filetype == "amdgpu-asm" or require("gcnls.detect").has_inline_asm(buffer) then
        start(vim.fs.root(buffer, ROOT_MARKERS))
        return true
      end
    end
    if not try() then
      vim.api.nvim_create_autocmd("BufWritePost", { buffer = buffer, callback = try })
    end
  end,
}
