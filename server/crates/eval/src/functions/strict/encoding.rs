//! Base64 and digests.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::{GeneralPurpose, PAD};
use sha2::Digest;

use super::{Computed, Failure, text_of};
use crate::Value;

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, PAD.with_decode_allow_trailing_bits(true));

pub(super) fn base64encode(arguments: &[Value]) -> Computed {
    Ok(Value::text(BASE64.encode(text_of(&arguments[0])?)))
}

pub(super) fn base64decode(arguments: &[Value]) -> Computed {
    let bytes = BASE64.decode(text_of(&arguments[0])?.replace(['\r', '\n'], "")).ok();
    bytes.and_then(|bytes| String::from_utf8(bytes).ok()).map(Value::text).ok_or(Failure::Error)
}

pub(super) fn digest<Hash: Digest>(arguments: &[Value]) -> Computed {
    let bytes = Hash::digest(text_of(&arguments[0])?);
    Ok(Value::text(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()))
}

pub(super) fn base64_digest<Hash: Digest>(arguments: &[Value]) -> Computed {
    Ok(Value::text(BASE64.encode(Hash::digest(text_of(&arguments[0])?))))
}
