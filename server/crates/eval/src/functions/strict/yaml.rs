//! `yamldecode`. The engines parse with a port of libyaml, and so do we: a parser of YAML 1.2 reads
//! tabs, anchors and line breaks otherwise. From its events an alias can share its anchor's value,
//! and nesting needs no recursion.

use std::collections::HashMap;
use std::sync::LazyLock;

use libyaml_safer::{EventData as Event, MappingStyle, Parser, ScalarStyle, SequenceStyle};
use regex_lite::Regex;

use super::{Computed, Failure, MAX_ARGUMENT_SIZE, text_of, within_reach};
use crate::{Shape, Type, Value};

/// The parser's time for each token grows with the depth.
const MAX_DEPTH: usize = 100;

/// A sequence or mapping whose end is still to come.
#[derive(Default)]
struct Open {
    anchor: Option<String>,
    is_mapping: bool,
    is_flow: bool,
    /// In a mapping, keys and values in turn.
    nodes: Vec<Value>,
}

/// The two ports refuse slightly different things, so nothing is said to be an error.
pub(super) fn decode(arguments: &[Value]) -> Computed {
    let source = text_of(&arguments[0])?;
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    // The parser skips a byte order mark on any line, and the engines only the first.
    within_reach(!source.contains('\u{feff}'))?;
    // The parser panics at a comma right after a tag, and where a block scalar or an escape meets
    // the end of the input.
    let mut may_be_tags = source.split([' ', '\n', '"']).filter_map(|word| word.split_once('!'));
    within_reach(may_be_tags.all(|(_, tag)| !tag.contains(',')))?;
    let ended = if source.ends_with('\n') { source.to_owned() } else { format!("{source}\n") };
    let has_escaped_slash = source.contains("\\/");
    let mut parser = Parser::new();
    parser.set_input(ended.as_bytes());

    let (mut anchors, mut copied) = (HashMap::<String, Value>::new(), 0);
    let (mut open, mut outer) = (Open::default(), Vec::new());
    for event in parser {
        let event = event.map_err(|_| Failure::BeyondUs)?;
        let is_key = open.is_mapping && open.nodes.len() % 2 == 0;
        let mut enter = |anchor, is_mapping, is_flow| {
            let inner = Open { anchor, is_mapping, is_flow, nodes: Vec::new() };
            outer.push(std::mem::replace(&mut open, inner));
            within_reach(outer.len() <= MAX_DEPTH)
        };
        let (anchor, value) = match event.data {
            Event::StreamStart { .. } | Event::StreamEnd | Event::DocumentEnd { .. } => continue,
            Event::DocumentStart { version_directive: None, .. } => continue,
            Event::SequenceStart { anchor, tag: None, style, .. } => {
                enter(anchor, false, style == SequenceStyle::Flow)?;
                continue;
            }
            Event::MappingStart { anchor, tag: None, style, .. } => {
                enter(anchor, true, style == MappingStyle::Flow)?;
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Open { anchor, is_mapping, nodes, .. } =
                    std::mem::replace(&mut open, outer.pop().ok_or(Failure::BeyondUs)?);
                match is_mapping {
                    true => (anchor, mapping(&nodes, &mut copied)?),
                    false => (anchor, Value::tuple(nodes)),
                }
            }
            // The engines take no alias for a key, and overlook a key's anchor.
            Event::Alias { anchor } if !is_key => {
                within_reach(
                    outer.iter().chain([&open]).all(|o| o.anchor.as_ref() != Some(&anchor)),
                )?;
                let value = anchors.get(&anchor).ok_or(Failure::BeyondUs)?;
                (None, copy("", value, &mut copied)?)
            }
            Event::Scalar { anchor, tag, value: text, style, .. } => {
                within_reach(!is_key || (anchor.is_none() && tag.is_none()))?;
                let value = match (style, tag.as_deref()) {
                    // The engines' port is older, and refuses these two.
                    (ScalarStyle::Plain, _) if open.is_flow && text.contains('?') => None,
                    (ScalarStyle::DoubleQuoted, _) if has_escaped_slash && text.contains('/') => {
                        None
                    }
                    (_, Some(tag)) if tag != "tag:yaml.org,2002:str" => None,
                    // Its last line break may be the one that we added.
                    _ if event.end_mark.index > source.len() as u64 && text.ends_with('\n') => {
                        Some(Value::not_known_to_us().with_symbol(source))
                    }
                    (ScalarStyle::Plain, None) => resolved(&text),
                    // The engines resolve a block scalar too, so `yes` in one is "true".
                    (ScalarStyle::Literal | ScalarStyle::Folded, None) => {
                        resolved(&text).map(|value| value.converted(&Type::TEXT))
                    }
                    _ => Some(Value::text(text)),
                };
                (anchor, value.ok_or(Failure::BeyondUs)?)
            }
            _ => return Err(Failure::BeyondUs),
        };
        anchors.extend(anchor.map(|anchor| (anchor, value.clone())));
        open.nodes.push(value);
    }
    open.nodes.pop().filter(|_| open.nodes.is_empty()).ok_or(Failure::BeyondUs)
}

/// Of two fields with one key the later counts, also where `<<` brings one of them.
fn mapping(nodes: &[Value], copied: &mut usize) -> Computed {
    let mut fields = Vec::new();
    for pair in nodes.chunks_exact(2) {
        match (pair[0].shape.text().ok_or(Failure::BeyondUs)?, &pair[1].shape) {
            (key, _) if key != "<<" => fields.push((key, pair[1].clone())),
            (_, Shape::Collection(all)) if all.form.has_keys() => {
                for (key, value) in all.fields() {
                    fields.push((key.clone(), copy(key, value, copied)?));
                }
            }
            _ => return Err(Failure::BeyondUs),
        }
    }
    Ok(Value::object(fields))
}

/// Counts what aliases and `<<` repeat. A collection is shared, but a text is hashed at each use.
fn copy(key: &str, value: &Value, copied: &mut usize) -> Computed {
    let text = text_of(value).unwrap_or_default();
    *copied += 1 + (key.len() + text.len()) / 64;
    within_reach(*copied <= MAX_ARGUMENT_SIZE as usize).map(|()| value.clone())
}

/// A scalar without quotes, or `None` where the engines refuse it. They take the booleans and
/// timestamps of YAML 1.1 and the numbers of YAML 1.2, so `010` is ten.
fn resolved(text: &str) -> Option<Value> {
    static KINDS: LazyLock<Regex> = LazyLock::new(|| {
        let kinds = r"(?x) ^(?:
              (?<decimal> [-+]? (?: \.\d+ | \d+ \.? \d* ) (?: [eE] [-+]? \d\d? )? )
            | 0x (?<hex> [[:xdigit:]]+ ) | 0o (?<octal> [0-7]+ )
            # Timestamps, numbers beyond our range, and what only older engines take for a number.
            | \d{4} - \d\d? - \d\d? (?: [Tt\x20] .* )?
            | [-+]? (?i: \.inf | \d* \.? \d+ \.? [ep] [-+]? \d+ | 0[box] \w+ | [\d.]+ _ [\d_.]* )
        )$";
        Regex::new(kinds).expect("the pattern is valid")
    });
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::null(),
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Value::bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Value::bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => return None,
        _ => {
            let Some(kind) = KINDS.captures(text) else { return Some(Value::text(text)) };
            let value = match (kind.name("decimal"), kind.name("hex"), kind.name("octal")) {
                (Some(_), ..) => {
                    let number = Shape::Text(text.into()).number();
                    let number = number.filter(|&one| one != 0.0 || one.is_sign_positive());
                    Value::number(number.unwrap_or(f64::NAN))
                }
                (_, Some(hex), _) => {
                    Value::number(u64::from_str_radix(hex.as_str(), 16).ok()? as f64)
                }
                (.., Some(octal)) => {
                    Value::number(u64::from_str_radix(octal.as_str(), 8).ok()? as f64)
                }
                _ => Value::not_known_to_us(),
            };
            if value.is_literal() { value } else { value.with_symbol(text) }
        }
    })
}
