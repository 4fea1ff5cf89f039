resource "google_sql_database_instance" "main" {
  for_each         = { orders = "europe-west1", users = "europe-west1" }
  name             = each.key
  region           = each.value
  database_version = "POSTGRES_16"
}

resource "google_sql_user" "orders" {
  name     = "app"
  instance = google_sql_database_instance.main["orders"].name
}

resource "google_sql_user" "users" {
  name     = "app"
  instance = google_sql_database_instance.main["users"].name
}
