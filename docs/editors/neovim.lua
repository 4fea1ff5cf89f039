-- hcl-deps for Neovim 0.11 or later. Save as ~/.config/nvim/plugin/hcl-deps.lua.

-- Neovim takes an empty .tf file for TinyFugue, and may not know .tofu.
vim.filetype.add({ extension = { tf = "terraform", tofu = "terraform" } })

local markers = { ".hcl-deps.toml", ".git" }

vim.lsp.config("hcl-deps", {
  cmd = { "hcl-deps", "server" },
  filetypes = { "terraform", "terraform-vars", "opentofu", "hcl", "json" },

  -- The whole repository, so that a module is seen with its callers; else the working directory.
  root_dir = function(buffer, start_in)
    local file = vim.api.nvim_buf_get_name(buffer)
    local extension = file:gsub("%.json$", ""):match("%.(%a+)$")
    if vim.list_contains({ "tf", "tofu", "tfvars", "hcl" }, extension) then
      local cwd = vim.fn.getcwd()
      local is_nearby = vim.fs.relpath(cwd, file) and cwd ~= vim.env.HOME and cwd ~= "/"
      start_in(vim.fs.root(buffer, markers) or is_nearby and cwd or vim.fs.dirname(file))
    end
  end,

  on_attach = function(_, buffer)
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    if vim.lsp.codelens.enable then -- Neovim 0.12
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    end
  end,

  -- Offers to download missing modules with your engine. Only for repositories that you trust.
  -- init_options = { trusted = true },

  -- settings = { ["hcl-deps"] = { engine = "tofu" } },
})

vim.lsp.enable("hcl-deps")
