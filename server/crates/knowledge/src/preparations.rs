//! Resources that need an object in a state which a third resource puts it in. Both refer to the
//! object, so neither follows the other:
//!
//! ```hcl
//! resource "aws_lb_listener" "web" { ... aws_lb_target_group.web.arn ... } # attaches the group
//! resource "aws_ecs_service" "web" { ... aws_lb_target_group.web.arn ... } # refused until then
//! ```

use std::sync::LazyLock;

use crate::records::{Record, records};
use crate::type_names::fits;

/// A type, and its argument that holds the object.
type Holder = (&'static str, &'static str);

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Preparation {
    pub user: Holder,
    /// The type of the object.
    pub object: &'static str,
    /// To follow any one of them is enough.
    pub preparers: Vec<Holder>,
    /// What a preparer does, as a verb phrase.
    pub effect: String,
    /// The API refuses without it. Otherwise the preparer may be there for someone else.
    pub is_known: bool,
    /// The preparer lets the identity that runs the engine in, so a destroy needs it too.
    pub admits_deployer: bool,
}

static ALL: LazyLock<Vec<Preparation>> = LazyLock::new(|| {
    records!("preparations", |Record { head, body }| {
        let [user, object, basis, ref effect @ ..] = head[..] else { return None };
        let preparers = body.iter().map(|it| it.split_once('.')).collect::<Option<_>>()?;
        let (user, effect) = (user.split_once('.')?, effect.join(" "));
        let (is_known, admits_deployer) = (basis != "likely", basis == "deployer");
        Some(Preparation { user, object, preparers, effect, is_known, admits_deployer })
    })
});

impl Preparation {
    pub fn needed_by(type_name: &str) -> impl Iterator<Item = &'static Self> {
        ALL.iter().filter(move |it| fits(it.user.0, type_name))
    }
}
