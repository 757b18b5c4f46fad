//! HTTPS in front of a server on loopback.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::sandbox::Sandbox;
use super::server::{Request, listen};

/// A server with a certificate for 127.0.0.1 from a private authority.
pub struct Https {
    pub address: String,
    /// The file with the authority's certificate.
    pub authority: String,
    pub connections: Arc<AtomicUsize>,
    _files: Sandbox,
}

impl Https {
    /// It needs `tools::OPENSSL`.
    pub fn in_front_of(origin: &str) -> Https {
        let files = Sandbox::new();
        let script = "new='req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
            openssl $new -subj /CN=authority -keyout ca.key -out ca.pem
            openssl $new -subj /CN=site -keyout site.key -out site.pem -CA ca.pem -CAkey ca.key \
                -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false";
        files.shell(script).ok();
        let certificate = CertificateDer::from_pem_file(files.path("site.pem")).unwrap();
        let key = PrivateKeyDer::from_pem_file(files.path("site.key")).unwrap();
        #[allow(deprecated, reason = "it is the provider that hunkmail is built with")]
        let provider = rustls::crypto::ring::default_provider();
        let config = ServerConfig::builder_with_provider(provider.into());
        let config = config.with_safe_default_protocol_versions().unwrap();
        let config = config.with_no_client_auth();
        let config = Arc::new(config.with_single_cert(vec![certificate], key).unwrap());

        let connections = Arc::<AtomicUsize>::default();
        let (count, origin) = (connections.clone(), origin.to_string());
        let address = listen(move |client| {
            count.fetch_add(1, Ordering::SeqCst);
            let mut tls = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), client);
            let answer = Request::read(&mut tls)?.pass_to(&origin)?;
            tls.write_all(&answer)?;
            tls.conn.send_close_notify();
            tls.flush()
        });
        Https {
            address,
            authority: files.path("ca.pem").display().to_string(),
            connections,
            _files: files,
        }
    }
}
