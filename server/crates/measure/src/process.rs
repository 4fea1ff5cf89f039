//! One running provider binary, and unary gRPC calls over its Unix socket.

use std::fs;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use h2::client::SendRequest;
use prost::Message;
use tempfile::TempDir;
use tokio::runtime::{self, Runtime};

use crate::hints;
use crate::wire::{Method, Protocol};

/// The public constant by which a provider knows that it was started as a plugin.
const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const TIMEOUT: Duration = Duration::from_secs(180);
/// A compression flag and a length precede each gRPC message.
const FRAME_HEADER: usize = 5;

pub struct Process {
    pub protocol: Protocol,
    runtime: Runtime,
    client: SendRequest<Bytes>,
    child: KillOnDrop,
    panic_report: JoinHandle<String>,
    _home: TempDir,
}

pub struct KillOnDrop(pub Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Process {
    pub fn start(binary: &Path, environment: Vec<(&str, String)>) -> Result<Self> {
        let home = TempDir::new()?;
        for (name, text) in hints::FILES {
            let file = home.path().join(name);
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(file, text)?;
        }
        let mut child = KillOnDrop(spawn(binary, home.path(), environment)?);
        let stderr = child.0.stderr.take().context("no standard error")?;
        let panic_report = thread::spawn(|| panic_report(stderr));
        let handshake = first_line(child.0.stdout.take().context("no standard output")?)?;
        let (protocol, socket) = match handshake.split('|').collect::<Vec<_>>()[..] {
            [_, "5", "unix", socket, ..] => (Protocol::V5, socket),
            [_, "6", "unix", socket, ..] => (Protocol::V6, socket),
            [_, other, "unix", ..] => bail!("it speaks plugin protocol {other}, not 5 or 6"),
            _ => bail!("it did not start as a provider, but said {handshake:?}"),
        };
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let client = runtime.block_on(connect(socket))?;
        Ok(Self { protocol, runtime, client, child, panic_report, _home: home })
    }

    pub fn call<R: Message + Default>(&self, method: Method, request: &impl Message) -> Result<R> {
        let exchange = exchange(self.client.clone(), method.path(self.protocol), request);
        let reply =
            self.runtime.block_on(async { tokio::time::timeout(TIMEOUT, exchange).await })??;
        Ok(R::decode(reply.get(FRAME_HEADER..).context("the call gave no message")?)?)
    }

    /// Ends the process and says where it panicked, if it did.
    pub fn post_mortem(self) -> String {
        drop(self.child);
        self.panic_report.join().unwrap_or_default()
    }
}

fn spawn(binary: &Path, home: &Path, environment: Vec<(&str, String)>) -> Result<Child> {
    Command::new(binary)
        .current_dir(home)
        .env_clear()
        .envs(environment)
        .envs(["HOME", "TMPDIR"].map(|name| (name, home)))
        .envs([("TF_PLUGIN_MAGIC_COOKIE", COOKIE), ("PLUGIN_PROTOCOL_VERSIONS", "5,6")])
        // Logging and collecting garbage would take most of the time.
        .envs(["TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK"].map(|name| (name, "off")))
        .envs([("TF_LOG_SDK_HELPER_SCHEMA", "off"), ("TF_LOG_SDK_MUX", "off")])
        .envs([("GOGC", "800"), ("GOMAXPROCS", "1")])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {}", binary.display()))
}

/// Drains the rest, so that the provider never waits to write it.
fn first_line(stdout: impl Read + Send + 'static) -> Result<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let (mut reader, mut line) = (BufReader::new(stdout), String::new());
        let _ = sender.send(reader.read_line(&mut line).map(|_| line));
        io::copy(&mut reader, &mut io::sink())
    });
    Ok(receiver.recv_timeout(TIMEOUT).context("it did not start as a provider in time")??)
}

/// Drains the log, keeping a panic's message and its first frame outside Go's own code.
fn panic_report(stderr: impl Read) -> String {
    let mut lines = BufReader::new(stderr).split(b'\n').map_while(Result::ok);
    let mut next_with = |marker: &str| {
        let found = lines.find(|line| line.starts_with(marker.as_bytes()));
        String::from_utf8_lossy(&found.unwrap_or_default()).into_owned()
    };
    let message = next_with("panic: ");
    format!("{message} {}", next_with("github.com/"))
}

#[cfg(not(unix))]
async fn connect(_socket: &str) -> Result<SendRequest<Bytes>> {
    bail!("this system has no Unix sockets")
}

#[cfg(unix)]
async fn connect(socket: &str) -> Result<SendRequest<Bytes>> {
    const WINDOW: u32 = 1 << 30;
    let (client, connection) = h2::client::Builder::new()
        .initial_window_size(WINDOW)
        .initial_connection_window_size(WINDOW)
        .handshake(tokio::net::UnixStream::connect(socket).await?)
        .await?;
    tokio::spawn(connection);
    Ok(client)
}

async fn exchange(
    client: SendRequest<Bytes>,
    path: String,
    body: &impl Message,
) -> Result<Vec<u8>> {
    let request = http::Request::post(format!("http://localhost{path}"))
        .header("content-type", "application/grpc")
        .header("te", "trailers")
        .body(())?;
    let mut frame = vec![0];
    frame.extend(u32::try_from(body.encoded_len())?.to_be_bytes());
    body.encode(&mut frame)?;
    let (response, mut stream) = client.ready().await?.send_request(request, false)?;
    stream.send_data(frame.into(), true)?;

    let mut body = response.await?.into_body();
    let mut reply = Vec::new();
    while let Some(chunk) = body.data().await.transpose()? {
        body.flow_control().release_capacity(chunk.len())?;
        reply.extend_from_slice(&chunk);
    }
    Ok(reply)
}
