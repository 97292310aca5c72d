vim.bo.commentstring = "; %s"
vim.bo.comments = "s1:/*,mb:*,ex:*/,://,:;"
vim.bo.include = [[^\s*[.#]\s*include]]
vim.opt_local.iskeyword:append({ ".", "$" })
vim.b.undo_ftplugin = "setlocal commentstring< comments< include< iskeyword< | lua vim.treesitter.stop()"

require("gcnls.parser").highlight(vim.api.nvim_get_current_buf())
