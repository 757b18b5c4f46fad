//! The archives in `tests/fixtures/formats`, each with what `show` printed when it was written.

use std::fs;

use serde_json::Value;

use super::files::in_repository;
use super::sandbox::Sandbox;

pub struct Released {
    pub sandbox: Sandbox,
    pub shown: Vec<Value>,
}

impl Released {
    pub fn open(name: &str) -> Released {
        let formats = in_repository("crates/hunkmail/tests/fixtures/formats");
        let sandbox = Sandbox::new();
        sandbox.copy_in(&formats.join(name), "archive");
        let shown = fs::read_to_string(formats.join(format!("{name}.jsonl"))).unwrap();
        let shown = shown
            .lines()
            .map(|line| serde_json::from_str(line).unwrap());
        Released {
            sandbox,
            shown: shown.collect(),
        }
    }

    fn show_again(&self, then: &Value) -> Value {
        self.sandbox.show(then["id"].as_str().unwrap())
    }

    pub fn assert_records_are_as_shown(&self) {
        for then in &self.shown {
            assert_includes(&self.show_again(then), then);
        }
    }

    pub fn assert_ids_lead_to_their_mails(&self) {
        for then in &self.shown {
            let now = self.show_again(then);
            for key in ["message_id", "sent"] {
                assert_eq!(now[key], then[key]);
            }
            if let Some(sources) = then.get("sources") {
                assert_eq!(now["sources"], *sources);
            }
        }
    }
}

/// Later releases may add fields.
fn assert_includes(now: &Value, then: &Value) {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            for (key, value) in then {
                assert_includes(&now[key], value);
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            for (now, then) in now.iter().zip(then) {
                assert_includes(now, then);
            }
        }
        _ => assert_eq!(now, then),
    }
}
