//! A provider that answers questions, and is started again after each crash.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;

use anyhow::{Result, bail};
use prost::Message;

use crate::mock::Mock;
use crate::process::Process;
use crate::schema::Type;
use crate::settings::dummy_configuration;
use crate::value::WireValue;
use crate::wire::{self, Complaint, Method};
use crate::{Binary, Event};

/// The engine version that a provider is told it runs under.
const ENGINE_VERSION: &str = "1.15.5";

pub struct Schemas {
    pub resources: BTreeMap<String, Type>,
    pub data_sources: BTreeMap<String, Type>,
}

#[derive(Clone)]
pub struct PlannedChange {
    pub planned: WireValue,
    pub requires_replace: Vec<String>,
    /// The paths of the unknowns that are promised not to be null.
    pub not_null: Vec<String>,
    /// How often the provider asked its API while it planned.
    pub requests: usize,
}

/// Why one question got no answer.
#[derive(Clone, Debug)]
pub enum Refusal {
    Errors(Vec<Complaint>),
    Crash(String),
}

pub struct Plugin<'a> {
    binary: &'a Path,
    mock: &'a Mock,
    configuration: Option<WireValue>,
    process: Option<Process>,
    /// What stops the whole run, as against one question.
    fault: Option<anyhow::Error>,
    /// Most experiments on a type start from the same few plans.
    planned: HashMap<Vec<u8>, Result<PlannedChange, Refusal>>,
}

impl<'a> Plugin<'a> {
    pub fn start(
        Binary { provider, path: binary, .. }: &'a Binary,
        mock: &'a Mock,
        tell: &mut dyn FnMut(Event),
    ) -> Result<(Self, Schemas)> {
        let process = Process::start(binary, mock.environment())?;
        let reply: wire::Schemas = process.call(Method::Schemas, &())?;
        let read = |schema: &wire::Schema| Type::of_block(&schema.block, "", process.protocol);
        let read_all = |schemas: BTreeMap<String, wire::Schema>| {
            let types = schemas.into_iter().map(|(name, schema)| Ok((name, read(&schema)?)));
            types.collect::<Result<_>>()
        };
        let configuration = dummy_configuration(provider, &read(&reply.provider)?, mock);
        let schemas = Schemas {
            resources: read_all(reply.resources)?,
            data_sources: read_all(reply.data_sources)?,
        };
        let planned = HashMap::new();
        let mut plugin = Self { binary, mock, configuration, process: None, fault: None, planned };
        match plugin.configure(process) {
            Ok(process) => plugin.process = Some(process),
            // Another version of the provider may want other settings. Most types plan without any.
            Err(error) => {
                tell(Event::Unconfigured { reason: &format!("{error:#}") });
                mock.forget_stray_request();
                plugin.configuration = None;
            }
        }
        Ok((plugin, schemas))
    }

    /// Fails if the answers so far cannot be trusted.
    pub fn ensure_healthy(&mut self) -> Result<()> {
        self.fault.take().map_or_else(|| self.mock.ensure_nothing_strayed(), Err)
    }

    pub fn validate(
        &mut self,
        method: Method,
        type_name: &str,
        config: &WireValue,
    ) -> Vec<Complaint> {
        let request = wire::ConfigRequest { subject: type_name.into(), config: config.pack() };
        let reply: wire::ConfigResponse = self.call(method, &request).unwrap_or_default();
        wire::complaints(&reply.diagnostics)
    }

    pub fn forget_plans(&mut self) {
        self.planned.clear();
    }

    pub fn plan(&mut self, request: &wire::PlanRequest) -> Result<PlannedChange, Refusal> {
        let key = request.encode_to_vec();
        if !self.planned.contains_key(&key) {
            let outcome = self.plan_anew(request);
            self.planned.insert(key.clone(), outcome);
        }
        self.planned[&key].clone()
    }

    fn plan_anew(&mut self, request: &wire::PlanRequest) -> Result<PlannedChange, Refusal> {
        // A restart asks the API too, which must not count.
        self.process = Some(self.running()?);
        let earlier = self.mock.requests();
        let reply: wire::PlanResponse = self.call(Method::PlannedChange, request)?;
        let requests = self.mock.requests() - earlier;
        let errors = wire::complaints(&reply.diagnostics);
        match WireValue::unpack(&reply.planned) {
            Ok((planned, not_null)) if errors.is_empty() => {
                let requires_replace =
                    reply.requires_replace.iter().map(|it| it.dotted()).collect();
                Ok(PlannedChange { planned, requires_replace, not_null, requests })
            }
            _ => Err(Refusal::Errors(errors)),
        }
    }

    fn call<R>(&mut self, method: Method, request: &impl Message) -> Result<R, Refusal>
    where
        R: Message + Default,
    {
        let process = self.running()?;
        match process.call(method, request) {
            Ok(reply) => {
                self.process = self.mock.ensure_nothing_strayed().is_ok().then_some(process);
                Ok(reply)
            }
            Err(error) => Err(Refusal::Crash(format!("{} ({error})", process.post_mortem()))),
        }
    }

    fn running(&mut self) -> Result<Process, Refusal> {
        self.process.take().map_or_else(|| self.restart(), Ok).map_err(|fault| {
            self.fault = Some(fault);
            Refusal::Errors(Vec::new())
        })
    }

    fn restart(&self) -> Result<Process> {
        self.mock.ensure_nothing_strayed()?;
        self.configure(Process::start(self.binary, self.mock.environment())?)
    }

    fn configure(&self, process: Process) -> Result<Process> {
        if let Some(config) = &self.configuration {
            let request =
                wire::ConfigRequest { subject: ENGINE_VERSION.into(), config: config.pack() };
            let reply: wire::ConfigResponse = process.call(Method::Configure, &request)?;
            self.mock.ensure_nothing_strayed()?;
            if let Some(error) = wire::complaints(&reply.diagnostics).first() {
                bail!("the provider refused its dummy configuration: {}", error.text);
            }
        }
        Ok(process)
    }
}

impl Refusal {
    /// One of our own making, which blames no argument.
    pub fn because(text: &str) -> Self {
        Self::Errors(vec![Complaint { path: String::new(), text: text.to_owned() }])
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Crash(report) => write!(out, "crash: {report}"),
            Self::Errors(errors) => errors.iter().try_for_each(|error| {
                write!(out, "{}: {}; ", error.path, error.text.replace('\n', " "))
            }),
        }
    }
}
