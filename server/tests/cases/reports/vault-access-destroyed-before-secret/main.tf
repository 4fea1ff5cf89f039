data "azurerm_client_config" "deployer" {}

resource "azurerm_key_vault" "main" {
  name = "main"
}

resource "azurerm_role_assignment" "deployer" {
  scope        = azurerm_key_vault.main.id
  principal_id = data.azurerm_client_config.deployer.object_id
}

resource "azurerm_role_assignment" "app" {
  scope        = azurerm_key_vault.main.id
  principal_id = "00000000-0000-0000-0000-000000000001"
}

resource "azurerm_key_vault_secret" "early" {
  name         = "early"
  key_vault_id = azurerm_key_vault.main.id
  depends_on   = [azurerm_role_assignment.app]
}

resource "azurerm_key_vault_secret" "ordered" {
  name         = "ordered"
  key_vault_id = azurerm_key_vault.main.id
  depends_on   = [azurerm_role_assignment.deployer]
}
