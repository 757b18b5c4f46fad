//! The argument `fields`. A record's JSON has over a kilobyte without its text, of which an outline of
//! a thread needs a fifth.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::{Context as _, Result};
use serde_json::Value;

use super::json_text::members;

/// What a model must cite is never left out.
const ALWAYS: [&str; 2] = ["id", "message_id"];

#[derive(Default)]
pub struct ChosenFields {
    /// Empty for all.
    chosen: BTreeSet<String>,
    /// Those that the results had.
    seen: BTreeSet<String>,
}

impl ChosenFields {
    pub fn of(argument: Option<Value>) -> Result<ChosenFields> {
        let mut fields = ChosenFields::default();
        if let Some(names) = argument {
            fields.chosen =
                serde_json::from_value(names).context("fields takes a list of names")?;
        }
        Ok(fields)
    }

    pub fn pick<'a>(&mut self, result: &'a str) -> Cow<'a, str> {
        if self.chosen.is_empty() || !result.starts_with('{') {
            return result.into();
        }
        let mut kept = Vec::new();
        for member in members(result) {
            self.seen.insert(member.name.into());
            if self.chosen.contains(member.name) || ALWAYS.contains(&member.name) {
                kept.push(format!("\"{}\":{}", member.name, member.value));
            }
        }
        format!("{{{}}}", kept.join(",")).into()
    }

    /// A misspelt field must not look like an empty one.
    pub fn note(&self) -> Option<String> {
        let absent = Vec::from_iter(self.chosen.difference(&self.seen).cloned());
        if absent.is_empty() || self.seen.is_empty() {
            return None;
        }
        let seen = Vec::from_iter(self.seen.iter().cloned());
        Some(format!(
            "no result has {}; with these arguments they have {}",
            absent.join(", "),
            seen.join(", ")
        ))
    }
}
