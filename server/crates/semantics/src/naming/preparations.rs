//! Resources that need an object in a state which a third resource puts it in. Both refer to the
//! object, so neither follows the other:
//!
//! ```hcl
//! resource "aws_lb_listener" "web" { ... aws_lb_target_group.web.arn ... } # attaches the group
//! resource "aws_ecs_service" "web" { ... aws_lb_target_group.web.arn ... } # refused until then
//! ```

use hcl_deps_config::model::{Expr, Kind};

use super::kinds::plain_type;
use super::uses::sources;
use crate::evidence::{Spelling, Terms};
use crate::graph::NodeId;

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Preparation {
    /// The type that needs it, and its argument that holds the object.
    user: (&'static str, &'static str),
    /// The type of the object.
    object: &'static str,
    /// The same for each type that prepares it. To follow any one of them is enough.
    pub(super) preparers: &'static [(&'static str, &'static str)],
    /// What a preparer does, as a verb phrase.
    pub effect: &'static str,
    /// The API refuses without it. Otherwise the preparer may be there for someone else.
    pub is_known: bool,
}

const ROLE_POLICIES: &[(&str, &str)] = &[("aws_iam_role_policy_attachment", "role")];
const VAULT_POLICIES: &[(&str, &str)] = &[("azurerm_key_vault_access_policy", "key_vault_id")];

const fn known(
    user: (&'static str, &'static str),
    object: &'static str,
    preparers: &'static [(&'static str, &'static str)],
    effect: &'static str,
) -> Preparation {
    Preparation { user, object, preparers, effect, is_known: true }
}

const fn likely(preparation: Preparation) -> Preparation {
    Preparation { is_known: false, ..preparation }
}

static PREPARATIONS: &[Preparation] = &[
    known(
        ("aws_api_gateway_deployment", "rest_api_id"),
        "aws_api_gateway_rest_api",
        &[("aws_api_gateway_integration", "rest_api_id")],
        "gives the API something to deploy",
    ),
    known(
        ("aws_ecs_service", "load_balancer.target_group_arn"),
        "aws_lb_target_group",
        &[
            ("aws_lb_listener", "default_action.target_group_arn"),
            ("aws_lb_listener", "default_action.forward.target_group.arn"),
            ("aws_lb_listener_rule", "action.target_group_arn"),
            ("aws_lb_listener_rule", "action.forward.target_group.arn"),
        ],
        "attaches the target group to a load balancer",
    ),
    known(
        ("aws_s3_bucket_acl", "bucket"),
        "aws_s3_bucket",
        &[("aws_s3_bucket_ownership_controls", "bucket")],
        "lets the bucket have an ACL",
    ),
    known(
        ("aws_s3_bucket_notification", "lambda_function.lambda_function_arn"),
        "aws_lambda_function",
        &[("aws_lambda_permission", "function_name")],
        "lets the bucket call the function",
    ),
    known(
        ("aws_s3_bucket_replication_configuration", "bucket"),
        "aws_s3_bucket",
        &[("aws_s3_bucket_versioning", "bucket")],
        "turns on the versioning that replication needs",
    ),
    likely(known(
        ("aws_eks_cluster", "role_arn"),
        "aws_iam_role",
        ROLE_POLICIES,
        "gives the role its permissions",
    )),
    likely(known(
        ("aws_eks_node_group", "node_role_arn"),
        "aws_iam_role",
        ROLE_POLICIES,
        "gives the role its permissions",
    )),
    likely(known(
        ("azurerm_key_vault_certificate", "key_vault_id"),
        "azurerm_key_vault",
        VAULT_POLICIES,
        "grants access to the vault",
    )),
    likely(known(
        ("azurerm_key_vault_key", "key_vault_id"),
        "azurerm_key_vault",
        VAULT_POLICIES,
        "grants access to the vault",
    )),
    likely(known(
        ("azurerm_key_vault_secret", "key_vault_id"),
        "azurerm_key_vault",
        VAULT_POLICIES,
        "grants access to the vault",
    )),
];

impl Preparation {
    /// Those that resources of a type need, each with the argument that holds the object.
    pub(super) fn needed_by(
        type_name: &str,
    ) -> impl Iterator<Item = (&'static Self, &'static str)> {
        PREPARATIONS.iter().filter(move |it| it.user.0 == type_name).map(|it| (it, it.user.1))
    }

    /// The resources of the object's type in an expression, each named by its key.
    pub(super) fn objects_in(&self, terms: &Terms, node: NodeId, expr: &Expr) -> Vec<Spelling> {
        let graph = terms.graph;
        let is_object = |&it: &NodeId| {
            graph.kind(it) == Kind::Resource
                && plain_type(&graph.item(it).key.type_name) == self.object
        };
        let objects = sources(terms, node, expr).into_iter().filter(is_object);
        objects.map(|it| Spelling(graph.key(it).to_string())).collect()
    }

    /// The objects that a resource prepares.
    pub(super) fn done_by(&self, terms: &Terms, resource: NodeId) -> Vec<Spelling> {
        let own = plain_type(&terms.graph.item(resource).key.type_name);
        let arguments = self.preparers.iter().filter(|(type_name, _)| *type_name == own);
        let written = arguments.flat_map(|(_, argument)| terms.written(resource, argument));
        written.flat_map(|expr| self.objects_in(terms, resource, expr)).collect()
    }
}
