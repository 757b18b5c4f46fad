//! A running `serve`, on a free port of loopback.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use anyhow::{Context, Result};

use super::archive::Archive;

pub struct Server {
    child: Child,
    /// With a slash at its end.
    pub url: String,
}

impl Server {
    pub fn start(archive: &Archive) -> Result<Server> {
        let mut serve = archive.command(&["serve", "--listen", "127.0.0.1:0"]);
        let mut server = Server {
            child: serve.stderr(Stdio::piped()).spawn()?,
            url: String::new(),
        };
        let messages = server.child.stderr.as_mut().context("serve has no pipe")?;
        let mut said = String::new();
        // "serving ARCHIVE at http://127.0.0.1:PORT/", perhaps after a warning.
        for line in BufReader::new(messages).lines() {
            said = line?;
            if said.contains("http://") {
                break;
            }
        }
        let url = said.split(' ').find(|word| word.starts_with("http://"));
        server.url = url
            .with_context(|| format!("serve has ended: {said}"))?
            .into();
        Ok(server)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if self.child.kill().is_ok() {
            let _ = self.child.wait();
        }
    }
}

pub fn client() -> ureq::Agent {
    ureq::Agent::config_builder().proxy(None).build().into()
}
