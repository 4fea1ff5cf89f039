//! Values for common types whose arguments must agree in ways that no error message spells out.
//!
//! A hint only makes the type plannable. The verdicts still come from the provider.

type Hint = (&'static str, &'static str);

/// What lies in a provider's working directory, for the hints that name a file.
pub const FILES: &[(&str, &str)] =
    &[("chart/Chart.yaml", "apiVersion: v2\nname: example\nversion: 1.0.0\n")];

/// To plan a known change of this argument, the provider asks a host that no setting can point at the
/// mock. So it is not tried, and the API is taken to decide.
pub fn asks_fixed_host(type_name: &str, path: &str) -> bool {
    (type_name, path) == ("google_bigquery_table", "schema")
}

/// The paths to set in every experiment on `type_name`, and their strings.
pub fn of(type_name: &str) -> &'static [Hint] {
    match type_name {
        "aws_acm_certificate" => {
            &[("domain_name", "example.invalid"), ("validation_method", "DNS")]
        }
        "aws_dynamodb_table" => {
            &[("attribute.name", "key"), ("hash_key", "key"), ("billing_mode", "PAY_PER_REQUEST")]
        }
        "aws_ecr_lifecycle_policy" => {
            &[("policy", r#"{"rules":[{"rulePriority":1,"description":"example"}]}"#)]
        }
        "azurerm_cdn_profile" => &[("sku", "Standard_Microsoft")],
        "azurerm_container_registry" => &[("sku", "Premium")],
        "azurerm_databricks_workspace" => &[("sku", "premium")],
        "azurerm_mongo_cluster" => &[("administrator_username", "admin")],
        "azurerm_monitor_activity_log_alert" => &[("location", "global")],
        "azurerm_public_ip" => &[("sku", "Standard"), ("allocation_method", "Static")],
        "azurerm_synapse_sql_pool" => &[("storage_account_type", "GRS")],
        "helm_release" => &[("chart", "./chart"), ("repository", "")],
        "kubectl_manifest" => {
            &[("yaml_body", "{apiVersion: v1, kind: ConfigMap, metadata: {name: example}}")]
        }
        _ => &[],
    }
}

/// An id of the form that the provider's resources have, where it looks at that form.
pub fn id(type_name: &str) -> Option<&'static str> {
    type_name.starts_with("azurerm_").then_some(
        "/subscriptions/11111111-1111-4111-8111-111111111111/resourceGroups/example\
         /providers/Microsoft.Example/things/example",
    )
}
