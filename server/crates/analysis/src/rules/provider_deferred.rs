//! `provider-config-deferred`: a provider in use takes a connection argument from a deferred read.

use super::deferred_read::retold;
use crate::flow::Harm;
use crate::{Code, Finding, Unit};

pub(super) fn check(unit: &Unit) -> Vec<Finding> {
    retold(unit, Harm::ProviderUnknown, Code::ProviderConfigDeferred, |effect| {
        let provider = unit.graph.address(effect.node);
        format!("which leaves {provider} without its {} during the plan", effect.argument)
    })
}
