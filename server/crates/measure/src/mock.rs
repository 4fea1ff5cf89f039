//! The one server that providers can reach.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::{Result, bail};

use crate::azure_metadata::AzureMetadata;
use crate::replies;

/// More of a request's body is not looked at.
const MAX_BODY: u64 = 1 << 16;

/// An HTTP server on 127.0.0.1. It is also the providers' proxy, so that a
/// request meant for any other host ends here and stops the run.
pub struct Mock {
    address: SocketAddr,
    /// Only for the providers that ask for it, so that no other needs `openssl`.
    pub azure: Option<AzureMetadata>,
    stray_request: Arc<StrayRequest>,
    requests: Arc<AtomicUsize>,
}

/// The first request that was meant for another host.
type StrayRequest = Mutex<Option<String>>;

fn locked(request: &StrayRequest) -> MutexGuard<'_, Option<String>> {
    request.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Mock {
    pub fn start(provider: &str) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let address = listener.local_addr()?;
        let is_azure = ["azuread", "azurerm"].contains(&provider);
        let azure =
            is_azure.then(|| AzureMetadata::serve(&format!("http://{address}"))).transpose()?;
        let mock = Self { address, azure, stray_request: Arc::default(), requests: Arc::default() };
        let (stray_request, requests) = (mock.stray_request.clone(), mock.requests.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                requests.fetch_add(1, Ordering::SeqCst);
                let stray_request = Arc::clone(&stray_request);
                thread::spawn(move || answer(&stream, &stray_request));
            }
        });
        Ok(mock)
    }

    /// How many have come so far.
    pub fn requests(&self) -> usize {
        self.requests.load(Ordering::SeqCst)
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Variables that turn metadata look-ups off, or point them and everything else at the mock.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let urls = ["HTTP_PROXY", "HTTPS_PROXY", "AWS_ENDPOINT_URL", "ARM_MSI_ENDPOINT"];
        let mut variables = Vec::from(urls.map(|name| (name, self.url())));
        variables.extend([
            ("AWS_EC2_METADATA_DISABLED", "true".into()),
            ("ARM_USE_MSI", "false".into()),
            ("ARM_USE_CLI", "false".into()),
            ("ARM_PROVIDER_ENHANCED_VALIDATION", "false".into()),
            ("GCE_METADATA_HOST", self.address.to_string()),
            // The default is a socket in the file system, which the namespace does not hide.
            ("DOCKER_HOST", format!("tcp://{}", self.address)),
            ("CHECKPOINT_DISABLE", "1".into()),
        ]);
        let certificate = self.azure.as_ref().map(AzureMetadata::certificate);
        variables.extend(certificate.map(|file| ("SSL_CERT_FILE", file.display().to_string())));
        variables
    }

    pub fn ensure_nothing_strayed(&self) -> Result<()> {
        let Some(request) = &*locked(&self.stray_request) else { return Ok(()) };
        bail!("the provider tried to reach the network (`{request}`), which was refused")
    }

    pub fn forget_stray_request(&self) {
        *locked(&self.stray_request) = None;
    }
}

fn answer(mut stream: &TcpStream, stray_request: &StrayRequest) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let mut request = String::new();
    reader.read_line(&mut request)?;
    // A host that a placeholder names is our own doing, and gets the same answer as the mock.
    let is_stray = |target: &str| !target.starts_with('/') && !target.contains("example.invalid");
    if request.split(' ').nth(1).is_some_and(is_stray) {
        locked(stray_request).get_or_insert_with(|| request.trim().to_owned());
    }
    let (status, body) = replies::to(&(request + &body_of(&mut reader)?));
    let headers = "Connection: close\r\nContent-Type: application/json";
    let length = body.len();
    write!(stream, "HTTP/1.1 {status}\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{body}")?;
    // Closing with the request unread would reset the connection, which clients retry.
    reader.read_to_end(&mut Vec::new()).map(drop)
}

/// Reads past the headers. A body that does not give its length counts as empty.
fn body_of(reader: &mut impl BufRead) -> io::Result<String> {
    let mut length = 0;
    for header in reader.by_ref().lines() {
        match header?.to_ascii_lowercase().split_once(':') {
            Some(("content-length", value)) => length = value.trim().parse().unwrap_or(0),
            Some(_) => {}
            None => break,
        }
    }
    let mut body = Vec::new();
    reader.take(MAX_BODY.min(length)).read_to_end(&mut body)?;
    Ok(String::from_utf8_lossy(&body).into_owned())
}
