//! Child processes, and what a test asserts about one that has ended.

use std::io::Write;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended the process.
    pub code: Option<i32>,
    /// The standard output, exactly.
    pub bytes: Vec<u8>,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(child: Child) -> Ran {
        let output = child.wait_with_output().unwrap();
        Ran {
            code: output.status.code(),
            out: String::from_utf8_lossy(&output.stdout).into_owned(),
            err: String::from_utf8_lossy(&output.stderr).into_owned(),
            bytes: output.stdout,
        }
    }

    #[track_caller]
    pub fn ok(self) -> Ran {
        assert_eq!(self.code, Some(0), "{}{}", self.out, self.err);
        self
    }

    /// Asserts that standard error has `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(has(&self.err, text), "{text:?} is not in:\n{}", self.err);
        self
    }

    /// Asserts that standard output has `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Ran {
        assert!(has(&self.out, text), "{text:?} is not in:\n{}", self.out);
        self
    }

    #[track_caller]
    pub fn fails(self, cause: &str) -> Ran {
        assert_eq!(self.code, Some(2), "{}", self.err);
        self.says(cause)
    }

    pub fn json_lines(&self) -> Vec<Value> {
        let lines = self.out.lines();
        lines
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

/// A number at the start of `text` must be a whole one: "12 added" does not have "2 added".
fn has(output: &str, text: &str) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    if !text.starts_with(is_digit) {
        return output.contains(text);
    }
    let mut places = output.match_indices(text);
    places.any(|(start, _)| !output[..start].ends_with(is_digit))
}

/// Each object's text under `key`, or "null".
pub fn strings<'a>(objects: impl IntoIterator<Item = &'a Value>, key: &str) -> Vec<String> {
    objects
        .into_iter()
        .map(|object| object[key].as_str().unwrap_or("null").into())
        .collect()
}

/// Runs a command with `input` on its standard input.
pub fn feed(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        Ran::of(child)
    })
}

/// A server that ends with the test, also if the test fails.
pub struct Running {
    pub child: Child,
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.child.kill().is_ok() {
            let _ = self.child.wait();
        }
    }
}
