//! Reports a command line that clap has refused.

use std::env;

use clap::error::{ContextKind, ErrorKind};

use super::addresses;
use crate::terminal::messages;

pub fn report(error: &clap::Error) {
    let plain = error.to_string();
    let redacted = addresses::redact_in(plain.clone());
    if redacted == plain {
        let _ = error.print();
    } else {
        redacted.lines().for_each(messages::note);
    }
    explain_word_taken_for_flags(error);
}

/// clap takes `-lens` for four short flags, and names only the first that it does not know.
fn explain_word_taken_for_flags(error: &clap::Error) {
    let arguments: Vec<String> = env::args_os()
        .filter_map(|os| os.into_string().ok())
        .collect();
    let has_query = arguments
        .iter()
        .any(|name| name == "search" || name == "stats");
    let blamed = error.get(ContextKind::InvalidArg).map(ToString::to_string);
    let Some(flag) = blamed else { return };
    if !has_query || error.kind() != ErrorKind::UnknownArgument {
        return;
    }
    for argument in &arguments {
        if argument.len() > flag.len() && argument.starts_with(&flag) && !flag.starts_with("--") {
            let word = &argument["-".len()..];
            messages::hint(format!(
                "to leave out what has {word}, write NOT {word}; to search for {argument}, put -- before it"
            ));
        }
    }
}
