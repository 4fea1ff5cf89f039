//! `yamlencode`. The engines write with a port of libyaml, which decides where long lines break.

use libyaml_safer::{Emitter, Encoding, Event, MappingStyle, ScalarStyle, SequenceStyle};

use super::{Computed, Failure, json, within_reach};
use crate::{Shape, Value};

pub(super) fn encode(arguments: &[Value]) -> Computed {
    // The ports differ in how they end a document that is one scalar.
    within_reach(arguments[0].shape.collection().is_some())?;
    let mut events =
        vec![Event::stream_start(Encoding::Utf8), Event::document_start(None, &[], true)];
    add(&arguments[0], &mut events)?;
    events.extend([Event::document_end(true), Event::stream_end()]);
    let (mut bytes, mut emitter) = (Vec::new(), Emitter::new());
    emitter.set_output_string(&mut bytes);
    emitter.set_unicode(true);
    events.into_iter().try_for_each(|it| emitter.emit(it)).map_err(|_| Failure::BeyondUs)?;
    drop(emitter);
    String::from_utf8(bytes).map(Value::text).map_err(|_| Failure::BeyondUs)
}

fn add(value: &Value, events: &mut Vec<Event>) -> Result<(), Failure> {
    match &value.shape {
        Shape::Text(text) => events.push(quoted(text)?),
        Shape::Collection(all) if all.form.has_keys() => {
            events.push(Event::mapping_start(None, None, true, MappingStyle::Block));
            for (key, field) in all.fields() {
                events.push(quoted(key)?);
                add(field, events)?;
            }
            events.push(Event::mapping_end());
        }
        Shape::Collection(all) => {
            events.push(Event::sequence_start(None, None, true, SequenceStyle::Block));
            all.values.iter().try_for_each(|element| add(element, events))?;
            events.push(Event::sequence_end());
        }
        _ => events.push(scalar(&json::encoded(value), ScalarStyle::Plain)),
    }
    Ok(())
}

fn quoted(text: &str) -> Result<Event, Failure> {
    // They also differ in which characters they escape, and after a text that ends in empty lines.
    let is_plain = |it: char| it == '\n' || (it < '\u{2028}' && !it.is_control());
    within_reach(text.chars().all(is_plain) && text != "\n" && !text.ends_with("\n\n"))?;
    let has_lines = text.contains('\n');
    Ok(scalar(text, if has_lines { ScalarStyle::Literal } else { ScalarStyle::DoubleQuoted }))
}

fn scalar(text: &str, style: ScalarStyle) -> Event {
    Event::scalar(None, None, text, true, true, style)
}
