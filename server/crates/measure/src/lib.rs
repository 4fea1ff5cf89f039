//! Asks a provider binary what it decides in plans, and writes the answers as a table.
//!
//! `docs/dev/tables.md` gives the method and the format. Both `hcl-deps providers measure` and
//! `cargo xtask providers`, which makes the embedded tables, run this.

mod azure_metadata;
mod binaries;
mod creation;
mod experiment;
mod hints;
mod known_values;
mod lab;
mod mock;
mod placeholders;
mod plugin;
mod process;
mod replacement;
mod replies;
mod samples;
pub mod sandbox;
mod scenario;
mod schema;
mod section;
mod settings;
mod survey;
mod switches;
mod table;
mod trials;
mod updates;
mod value;
mod wire;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

pub use binaries::{Binary, find_binaries};
pub use table::Table;
pub use trials::{Edit, Trial};

use mock::Mock;
use plugin::Plugin;
use schema::Type;
use value::WireValue;
use wire::Method;

pub struct Request<'a> {
    pub binary: &'a Binary,
    /// Whether to include the resource type or data source of this name.
    pub wants: &'a dyn Fn(&str) -> bool,
    /// A folder that keeps each resource type's result, so that an interrupted run can resume.
    pub cache: Option<&'a Path>,
}

/// What happens during a measurement.
pub enum Event<'a> {
    /// The provider did not take its dummy configuration, and is measured without one.
    Unconfigured { reason: &'a str },
    /// The next resource type is begun, after `done` others.
    Starting { type_name: &'a str, done: usize, total: usize },
    /// The provider does not say whether an argument forces replacement.
    NoAnswer { type_name: &'a str, path: &'a str, reason: &'a str },
}

/// Starts the provider and measures it. Refuses to do so outside the [`sandbox`].
pub fn measure(request: &Request, tell: &mut dyn FnMut(Event)) -> Result<Table> {
    sandbox::ensure_inside()?;
    let Binary { provider, version, .. } = request.binary;
    let cache = request.cache.map(|cache| cache.join(format!("{provider}-{version}")));
    cache.iter().try_for_each(fs::create_dir_all)?;

    let mock = Mock::start(provider)?;
    let (mut plugin, mut schemas) = Plugin::start(request.binary, &mock, tell)?;
    schemas.data_sources.retain(|type_name, _| (request.wants)(type_name));
    schemas.resources.retain(|type_name, _| (request.wants)(type_name));

    let mut table = Table::new(provider, version);
    for (type_name, mut schema) in schemas.data_sources {
        check_id(&mut plugin, Method::ValidateDataSource, &type_name, &mut schema);
        table.insert(section::data_source(&type_name, &schema));
    }
    let total = schemas.resources.len();
    for (done, (type_name, schema)) in schemas.resources.into_iter().enumerate() {
        tell(Event::Starting { type_name: &type_name, done, total });
        let kept = cache.as_ref().map(|cache| cache.join(&type_name));
        let section = match kept.as_ref().and_then(|kept| fs::read_to_string(kept).ok()) {
            Some(section) => section,
            None => measure_resource(&mut plugin, &type_name, schema, tell)?,
        };
        kept.iter().try_for_each(|kept| fs::write(kept, &section))?;
        table.insert(section);
    }
    plugin.ensure_healthy()?;
    Ok(table)
}

/// Has the provider plan `count` random edits to each of its resource types. The same seed gives the
/// same edits.
pub fn trials(binary: &Binary, seed: u64, count: usize) -> Result<Vec<Trial>> {
    sandbox::ensure_inside()?;
    let mock = Mock::start(&binary.provider)?;
    let (mut plugin, schemas) = Plugin::start(binary, &mock, &mut |_| {})?;
    let (mut dice, mut all) = (fastrand::Rng::with_seed(seed), Vec::new());
    for (type_name, schema) in &schemas.resources {
        all.extend(trials::of_type(&mut plugin, (type_name, schema), count, &mut dice.fork()));
        plugin.ensure_healthy().with_context(|| format!("at {type_name}"))?;
    }
    Ok(all)
}

fn measure_resource(
    plugin: &mut Plugin,
    type_name: &str,
    mut schema: Type,
    tell: &mut dyn FnMut(Event),
) -> Result<String> {
    check_id(plugin, Method::ValidateResource, type_name, &mut schema);
    let findings = survey::survey(plugin, type_name, &schema);
    plugin.ensure_healthy().with_context(|| format!("at {type_name}"))?;
    for (path, verdict) in &findings.replacement {
        if let Err(reason) = verdict {
            tell(Event::NoAnswer { type_name, path, reason });
        }
    }
    Ok(section::resource(type_name, &schema, &findings))
}

/// The older plugin SDK lists an optional `id` for every type, and then mostly refuses it.
fn check_id(plugin: &mut Plugin, validate: Method, type_name: &str, schema: &mut Type) {
    let Type::Object(fields) = schema else { return };
    let config = WireValue::object(fields, |field| match field.name() {
        "id" => WireValue::scalar("example"),
        _ => WireValue::omitted(field),
    });
    if let Some(id) =
        fields.iter_mut().find(|field| field.path == "id" && field.traits.configurable)
    {
        let errors = plugin.validate(validate, type_name, &config);
        id.traits.configurable = !errors.iter().any(|error| error.text.contains("unknown key"));
    }
}
