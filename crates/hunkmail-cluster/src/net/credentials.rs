//! The password or token, from the environment or from a file that it names.

use std::path::Path;
use std::{env, fs};

use data_encoding::BASE64;
use ureq::http::HeaderValue;

use crate::error::{Error, Result};

const USER: &str = "HUNKMAIL_CLUSTER_USER";
const PASSWORD: &str = "HUNKMAIL_CLUSTER_PASSWORD";
const TOKEN: &str = "HUNKMAIL_CLUSTER_TOKEN";

pub struct Credentials {
    pub authorization: HeaderValue,
    /// The secret in each form that a server could repeat.
    secrets: Vec<String>,
}

impl Credentials {
    pub fn from_environment() -> Result<Option<Credentials>> {
        let (header, secrets) = match (variable(USER)?, variable(PASSWORD)?, variable(TOKEN)?) {
            (None, None, None) => return Ok(None),
            (Some(user), Some(password), None) => {
                let encoded = BASE64.encode(format!("{user}:{password}").as_bytes());
                (format!("Basic {encoded}"), vec![encoded, password])
            }
            (None, None, Some(token)) => (format!("Bearer {token}"), vec![token]),
            _ => {
                let fault = format!("set either {USER} and {PASSWORD}, or {TOKEN}");
                return Err(Error::Setting(fault));
            }
        };
        let Ok(mut authorization) = HeaderValue::from_str(&header) else {
            return Err(Error::Setting(format!("{TOKEN} is not one plain line")));
        };
        authorization.set_sensitive(true);
        Ok(Some(Credentials {
            authorization,
            secrets,
        }))
    }

    pub fn blank_out(&self, mut text: String) -> String {
        for secret in &self.secrets {
            text = text.replace(secret, "…");
        }
        text
    }
}

/// The variable, or else the content of the file that `NAME_FILE` names.
fn variable(name: &str) -> Result<Option<String>> {
    if let Some(value) = env::var_os(name).filter(|value| !value.is_empty()) {
        return match value.into_string() {
            Ok(value) => Ok(Some(value)),
            Err(_) => Err(Error::Setting(format!("{name} is not UTF-8"))),
        };
    }
    let Some(path) = env::var_os(format!("{name}_FILE")).filter(|path| !path.is_empty()) else {
        return Ok(None);
    };
    let fault = |cause: &str| Error::Setting(format!("{}: {cause}", Path::new(&path).display()));
    let text = fs::read_to_string(&path).map_err(|cause| fault(&cause.to_string()))?;
    let line = text.trim_start_matches('\u{feff}');
    match line.trim_end_matches(['\r', '\n']) {
        "" => Err(fault("it is empty")),
        line => Ok(Some(line.into())),
    }
}
