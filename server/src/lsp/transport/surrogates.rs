//! Replaces lone surrogates in the client's JSON, which serde_json refuses along with the whole message.
//!
//! JavaScript writes half of a surrogate pair as an escape such as `\ud83d`. Its replacement,
//! `\ufffd`, is as long in the message and in UTF-16, so lengths and positions still hold.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, ReadBuf};

const REPLACEMENT: &[u8; 6] = br"\ufffd";

pub struct WellFormed<R> {
    reader: R,
    pending: Vec<u8>,
    /// How much of `pending` is mended. The rest is an escape whose end has not arrived.
    mended: usize,
}

impl<R> WellFormed<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, pending: Vec::new(), mended: 0 }
    }
}

impl<R: AsyncRead + Unpin> AsyncRead for WellFormed<R> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        output: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let Self { reader, pending, mended } = self.get_mut();
        while *mended == 0 {
            let mut space = [0; 8192];
            let mut input = ReadBuf::new(&mut space);
            ready!(Pin::new(&mut *reader).poll_read(context, &mut input))?;
            if input.filled().is_empty() {
                *mended = pending.len();
                break;
            }
            pending.extend_from_slice(input.filled());
            *mended = mend(pending);
        }
        let count = output.remaining().min(*mended);
        output.put_slice(pending.drain(..count).as_slice());
        *mended -= count;
        Poll::Ready(Ok(()))
    }
}

#[derive(PartialEq)]
enum Escape {
    Unfinished,
    HighSurrogate,
    LowSurrogate,
    Other,
}

/// What `bytes` start with.
fn escape(bytes: &[u8]) -> Escape {
    match bytes {
        [b'\\', b'u', b'd' | b'D', b'8'..=b'9' | b'a'..=b'b' | b'A'..=b'B', _, _, ..] => {
            Escape::HighSurrogate
        }
        [b'\\', b'u', b'd' | b'D', b'c'..=b'f' | b'C'..=b'F', _, _, ..] => Escape::LowSurrogate,
        [] | [b'\\'] | [b'\\', b'u', ..] if bytes.len() < REPLACEMENT.len() => Escape::Unfinished,
        _ => Escape::Other,
    }
}

/// Returns how far it came. A whole message is never held back, as it ends in no escape.
fn mend(bytes: &mut [u8]) -> usize {
    let mut at = 0;
    while let Some(plain) = bytes[at..].iter().position(|&byte| byte == b'\\') {
        at += plain;
        let next = || escape(&bytes[at + REPLACEMENT.len()..]);
        at += match escape(&bytes[at..]) {
            Escape::Unfinished => return at,
            Escape::HighSurrogate if next() == Escape::Unfinished => return at,
            Escape::HighSurrogate if next() == Escape::LowSurrogate => 2 * REPLACEMENT.len(),
            Escape::HighSurrogate | Escape::LowSurrogate => {
                bytes[at..][..REPLACEMENT.len()].copy_from_slice(REPLACEMENT);
                REPLACEMENT.len()
            }
            // Past the escaped character, which may be a backslash.
            Escape::Other => 2,
        };
    }
    bytes.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced_wherever_the_input_is_cut() {
        let sent = br#""\ud83d \uDE00 \ud83d\ude00 \ud83d\ud83d\ude00 \\ud83d \u00e9 \ud83d\n""#;
        let read = br#""\ufffd \ufffd \ud83d\ude00 \ufffd\ud83d\ude00 \\ud83d \u00e9 \ufffd\n""#;
        for cut in 0..sent.len() {
            let mut bytes = *sent;
            let first = mend(&mut bytes[..cut]);
            assert_eq!(first + mend(&mut bytes[first..]), sent.len());
            assert_eq!(&bytes, read, "cut at {cut}");
        }
    }
}
