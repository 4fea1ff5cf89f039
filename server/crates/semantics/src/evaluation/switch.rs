//! Boolean arguments that turn a provider's behaviour on, as `publish` and
//! `user_data_replace_on_change` do.

use hcl_deps_eval::{Difference, Shape, Value};

/// How sure it is that such an argument is true. `None` stands for one that is not set.
pub fn is_switched_on(argument: Option<&Value>) -> Difference {
    let truth = |shape: &Shape| if let Shape::Null = shape { Some(false) } else { shape.truth() };
    match argument.map_or(Some(false), |value| value.agreed(truth)) {
        Some(false) => Difference::None,
        known => Difference::certain_if(known.is_some()),
    }
}
