//! The parameters and result of each strict function.

use md5::Md5;
use sha1::Sha1;
use sha2::{Sha256, Sha512};

use super::Kind::{self, Anything, Bool, Collection, Number, Text, Word};
use super::text::{self, mapped, paired};
use super::{
    Computed, Failure, Function, dates, encoding, format, json, networks, numbers, patterns, sets,
    yaml, yaml_output,
};
use crate::{Form, Value};

const LIST: Kind = Collection(Form::List, &Anything);
const SET: Kind = Collection(Form::Set, &Anything);
const TEXTS: Kind = Collection(Form::List, &Text);
const NUMBERS: Kind = Collection(Form::List, &Number);
const TEXTS_BY_KEY: Kind = Collection(Form::Map, &TEXTS);

type Compute = fn(&[Value]) -> Computed;

fn fixed(parameters: &'static [Kind], result: Kind, compute: Compute) -> Function {
    Function { parameters, further: None, result, compute }
}

/// The last of `kinds` stands for any number of arguments.
fn variadic(kinds: &'static [Kind], result: Kind, compute: Compute) -> Function {
    let (parameters, further) = kinds.split_at(kinds.len() - 1);
    Function { parameters, further: Some(further[0]), result, compute }
}

fn not_computed(parameters: &'static [Kind], result: Kind) -> Function {
    fixed(parameters, result, |_| Err(Failure::BeyondUs))
}

pub(super) fn function(name: &str) -> Option<Function> {
    Some(match name {
        "basename" => fixed(&[Text], Word, text::basename),
        "chomp" => fixed(&[Text], Text, |a| mapped(a, |text| text.trim_end_matches(['\r', '\n']))),
        "dirname" => fixed(&[Text], Word, text::dirname),
        "endswith" => fixed(&[Text, Text], Bool, |a| paired(a, |a, b| Value::bool(a.ends_with(b)))),
        "format" => variadic(&[Text, Anything], Text, format::format),
        "formatdate" => fixed(&[Text, Text], Text, dates::formatdate),
        "indent" => fixed(&[Number, Text], Text, text::indent),
        "join" => variadic(&[Text, TEXTS, TEXTS], Text, text::join),
        "lower" => fixed(&[Text], Text, |a| text::recased(a, |_, one| one.to_lowercase())),
        "split" => fixed(&[Text, Text], TEXTS, text::split),
        "startswith" => {
            fixed(&[Text, Text], Bool, |a| paired(a, |a, b| Value::bool(a.starts_with(b))))
        }
        "strcontains" => {
            fixed(&[Text, Text], Bool, |a| paired(a, |a, b| Value::bool(a.contains(b))))
        }
        "strrev" => fixed(&[Text], Text, text::strrev),
        "substr" => fixed(&[Text, Number, Number], Text, text::substr),
        "title" => fixed(&[Text], Text, text::title),
        "trim" => fixed(&[Text, Text], Text, text::trim),
        "trimprefix" => fixed(&[Text, Text], Text, |a| {
            paired(a, |text, start| Value::text(text.strip_prefix(start).unwrap_or(text)))
        }),
        "trimspace" => fixed(&[Text], Text, |a| mapped(a, str::trim)),
        "trimsuffix" => fixed(&[Text, Text], Text, |a| {
            paired(a, |text, end| Value::text(text.strip_suffix(end).unwrap_or(text)))
        }),
        "upper" => fixed(&[Text], Text, |a| text::recased(a, |_, one| one.to_uppercase())),

        "regex" => fixed(&[Text, Text], Anything, patterns::regex),
        "regexall" => fixed(&[Text, Text], LIST, patterns::regexall),
        "replace" => fixed(&[Text, Text, Text], Text, patterns::replace),

        "abs" => fixed(&[Number], Number, |a| numbers::mapped(a, f64::abs)),
        "ceil" => fixed(&[Number], Number, |a| numbers::mapped(a, |n| n.ceil() + 0.0)),
        "floor" => fixed(&[Number], Number, |a| numbers::mapped(a, |n| n.floor() + 0.0)),
        "max" => variadic(&[Number, Number], Number, |a| numbers::extreme(a, f64::gt)),
        "min" => variadic(&[Number, Number], Number, |a| numbers::extreme(a, f64::lt)),
        "parseint" => fixed(&[Anything, Number], Number, numbers::parseint),
        "pow" => fixed(&[Number, Number], Number, numbers::pow),
        "range" => variadic(&[Number, Number], NUMBERS, numbers::range),
        "signum" => fixed(&[Number], Number, numbers::signum),
        "sum" => fixed(&[Anything], Number, numbers::sum),

        "base64decode" => fixed(&[Text], Text, encoding::base64decode),
        "base64encode" => fixed(&[Text], Text, encoding::base64encode),
        "base64sha256" => fixed(&[Text], Word, encoding::base64_digest::<Sha256>),
        "base64sha512" => fixed(&[Text], Word, encoding::base64_digest::<Sha512>),
        "jsondecode" => fixed(&[Text], Anything, json::decode),
        "jsonencode" => fixed(&[Anything], Word, json::encode),
        "md5" => fixed(&[Text], Word, encoding::digest::<Md5>),
        "sha1" => fixed(&[Text], Word, encoding::digest::<Sha1>),
        "sha256" => fixed(&[Text], Word, encoding::digest::<Sha256>),
        "sha512" => fixed(&[Text], Word, encoding::digest::<Sha512>),
        "yamldecode" => fixed(&[Text], Anything, yaml::decode),
        "yamlencode" => fixed(&[Anything], Word, yaml_output::encode),

        "cidrhost" => fixed(&[Text, Number], Word, networks::cidrhost),
        "cidrnetmask" => fixed(&[Text], Word, networks::cidrnetmask),
        "cidrsubnet" => fixed(&[Text, Number, Number], Word, networks::cidrsubnet),
        "cidrsubnets" => variadic(&[Text, Number], TEXTS, networks::cidrsubnets),

        "matchkeys" => fixed(&[LIST, LIST, LIST], LIST, sets::matchkeys),
        "setintersection" => variadic(&[SET, SET], SET, |a| sets::filtered(a, true)),
        "setsubtract" => fixed(&[SET, SET], SET, |a| sets::filtered(a, false)),
        "transpose" => fixed(&[TEXTS_BY_KEY], TEXTS_BY_KEY, sets::transpose),

        "abspath" | "base64gzip" => not_computed(&[Text], Word),
        "base64gunzip" | "filebase64" | "pathexpand" | "urldecode" | "urlencode" => {
            not_computed(&[Text], Text)
        }
        "rsadecrypt" | "textdecodebase64" | "textencodebase64" => not_computed(&[Text, Text], Text),
        "cidrcontains" => not_computed(&[Text, Text], Bool),
        "csvdecode" => not_computed(&[Text], LIST),
        "fileset" => not_computed(&[Text, Text], Collection(Form::Set, &Word)),
        "log" => not_computed(&[Number, Number], Number),
        "plantimestamp" => not_computed(&[], Word),
        "timeadd" | "uuidv5" => not_computed(&[Text, Text], Word),
        "timecmp" => not_computed(&[Text, Text], Number),
        _ => return None,
    })
}
