//! The output streams and their styles.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstream::AutoStream;
use anstream::stream::{AsLockedWrite, RawStream};
use clap::ColorChoice;
use clap::builder::styling::{AnsiColor, Style};
use hcl_deps_config::Severity;
use serde::Serialize;

use crate::plain_text::is_unprintable;
pub use crate::plain_text::{clean, clean_except, replace};

pub const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const INFO: Style = AnsiColor::BrightBlue.on_default().bold();
pub const HINT: Style = AnsiColor::BrightGreen.on_default().bold();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

pub fn style_of(severity: Severity) -> Style {
    match severity {
        Severity::Error => ERROR,
        Severity::Warning => WARNING,
        Severity::Info => INFO,
        Severity::Hint => HINT,
    }
}

/// A buffered stream. Once its reader has gone, writes succeed and go nowhere, so that a command
/// still ends with its usual status.
pub struct Output {
    stream: BufWriter<Quiet>,
    pub colour: bool,
}

impl Output {
    pub fn stdout(choice: ColorChoice) -> Self {
        Self::new(io::stdout(), choice)
    }

    pub fn stderr(choice: ColorChoice) -> Self {
        Self::new(io::stderr(), choice)
    }

    pub fn file(path: &Path) -> io::Result<Self> {
        Ok(Self::new(File::create(path)?, ColorChoice::Never))
    }

    fn new(raw: impl RawStream + AsLockedWrite + 'static, choice: ColorChoice) -> Self {
        let colour = match choice {
            ColorChoice::Auto => AutoStream::choice(&raw) != anstream::ColorChoice::Never,
            choice => choice == ColorChoice::Always,
        };
        let stream: Box<dyn Write> =
            if colour { Box::new(AutoStream::always(raw)) } else { Box::new(raw) };
        Self { stream: BufWriter::with_capacity(1 << 16, Quiet(stream)), colour }
    }

    /// Write it as `{style}text{style:#}`; without colour both ends are empty.
    pub fn style(&self, style: Style) -> Style {
        if self.colour { style } else { Style::new() }
    }

    /// Indented JSON and a line end.
    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.write_json(&serde_json::to_string_pretty(value)?)
    }

    pub fn json_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        self.write_json(&serde_json::to_string(value)?)
    }

    fn write_json(&mut self, text: &str) -> io::Result<()> {
        // Beyond line ends, whatever serde left raw lies in a string, where an escape is valid.
        let escape = |c: char| format!("\\u{:04x}", c as u32);
        writeln!(self, "{}", replace(text, |c| c != '\n' && is_unprintable(c), escape))
    }

    /// Dropping also flushes, but hides a full disk.
    pub fn finish(mut self) -> io::Result<()> {
        self.flush()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

struct Quiet(Box<dyn Write>);

impl Write for Quiet {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

fn unless_closed<T>(result: io::Result<T>, instead: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(instead),
        other => other,
    }
}
