local M = {}

-- The grammar's registers and the server's share a group, so a colour does not change when the server answers.
local GROUPS = {
  GcnlsVgpr = { link = "Identifier", token = "vgpr", capture = "variable.builtin.vgpr" },
  GcnlsSgpr = { link = "String", token = "sgpr", capture = "type.builtin.sgpr" },
  GcnlsAgpr = { link = "Constant", token = "agpr", capture = "constant.builtin.agpr" },
  GcnlsSpecialRegister = { link = "Special", token = "specialRegister", capture = "constant.builtin.register" },
  GcnlsInactive = { link = "Comment", token = "inactive" },
}

local function link(from, to)
  vim.api.nvim_set_hl(0, from, { link = to, default = true })
end

function M.link()
  for name, group in pairs(GROUPS) do
    link(name, group.link)
    link("@lsp.type." .. group.token, name)
    if group.capture then
      link("@" .. group.capture .. ".amdgpu_asm", name)
    end
  end
  vim.api.nvim_set_hl(0, "GcnlsWritten", { bold = true, default = true })
  link("@lsp.mod.modification.amdgpu-asm", "GcnlsWritten")
  -- The queries use Helix's names for these.
  link("@constant.numeric.amdgpu_asm", "@number")
  link("@constant.character.amdgpu_asm", "@character")
end

return M
