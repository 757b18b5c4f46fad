//! A session with the server. It checks what must hold of every answer.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{BINARY, Running, Sandbox};

/// The manual's 36 kB of results, and room for the rest.
const MAX_ANSWER_BYTES: usize = 48_000;

pub struct Session {
    server: Running,
    responses: BufReader<ChildStdout>,
    last_id: u64,
}

impl Session {
    pub fn start(sandbox: &Sandbox) -> Session {
        Session::of(&mut sandbox.program(BINARY))
    }

    pub fn of(hunkmail: &mut Command) -> Session {
        let mut child = hunkmail.arg("mcp").stdin(Stdio::piped()).spawn().unwrap();
        let mut session = Session {
            responses: BufReader::new(child.stdout.take().unwrap()),
            server: Running { child },
            last_id: 0,
        };
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        let greeting = session.request("initialize", hello);
        assert_eq!(greeting["result"]["protocolVersion"], "2025-06-18");
        session.notify("notifications/initialized", json!({}));
        session
    }

    fn write_line(&mut self, line: impl std::fmt::Display) {
        let input = self.server.child.stdin.as_mut().unwrap();
        input.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write_line(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Returns the request's id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        self.write_line(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        id
    }

    /// Its response must be the next line of standard output.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        let mut line = String::new();
        self.responses.read_line(&mut line).unwrap();
        let response: Value = serde_json::from_str(&line).expect(&line);
        assert_eq!(response["id"], id, "{response}");
        response
    }

    /// The answer, or the text of the error.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<Value, String> {
        let response = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        let Some(text) = response["result"]["content"][0]["text"].as_str() else {
            panic!("{response}");
        };
        assert!(
            text.len() <= MAX_ANSWER_BYTES,
            "{} bytes for {arguments}",
            text.len()
        );
        assert!(text.contains("is quoted data"));
        if response["result"]["isError"] == true {
            return Err(text.into());
        }
        Ok(serde_json::from_str(text).unwrap())
    }

    pub fn go_on(
        &mut self,
        tool: &str,
        arguments: &Value,
        cursor: &Value,
    ) -> Result<Value, String> {
        let mut arguments = arguments.clone();
        arguments["cursor"] = cursor.clone();
        self.call(tool, &arguments)
    }

    /// All results, with every cursor followed.
    pub fn whole(&mut self, tool: &str, arguments: &Value) -> Vec<Value> {
        self.whole_from(tool, arguments, Value::Null)
    }

    fn whole_from(&mut self, tool: &str, arguments: &Value, mut cursor: Value) -> Vec<Value> {
        let mut results = Vec::new();
        loop {
            let mut answer = self.go_on(tool, arguments, &cursor).unwrap();
            for cut in answer["shortened"].as_array().cloned().unwrap_or_default() {
                let rest = self.whole_from(tool, arguments, cut["cursor"].clone());
                match answer.pointer_mut(cut["field"].as_str().unwrap()).unwrap() {
                    Value::Array(list) => list.extend(rest),
                    Value::String(text) => {
                        text.extend(rest.iter().map(|piece| piece.as_str().unwrap()))
                    }
                    other => panic!("{other} was shortened"),
                }
            }
            results.append(answer["quoted_results"].as_array_mut().unwrap());
            cursor = answer["next_cursor"].take();
            if cursor.is_null() {
                return results;
            }
        }
    }

    /// Asserts that the tool gives what the command prints as JSON, or fails as it does.
    #[track_caller]
    pub fn assert_as_in_terminal(&mut self, sandbox: &Sandbox, command: &str, arguments: Value) {
        let tool = command.split(' ').next().unwrap();
        let ran = sandbox.run_line(&format!("{command} --format=json"));
        if ran.err.starts_with("error:") {
            let error = self.call(tool, &arguments).unwrap_err();
            assert!(error.starts_with(&ran.err), "{error}\nis not\n{}", ran.err);
        } else {
            // Either side may be too long to print.
            assert!(
                self.whole(tool, &arguments) == ran.json_lines(),
                "{command}"
            );
        }
    }

    /// Closes the server's input, at which it must end well. Returns its standard error.
    pub fn close(mut self) -> String {
        drop(self.server.child.stdin.take());
        let (mut rest, mut messages) = (String::new(), String::new());
        self.responses.read_to_string(&mut rest).unwrap();
        assert_eq!(rest, "");
        let mut stderr = self.server.child.stderr.take().unwrap();
        stderr.read_to_string(&mut messages).unwrap();
        assert!(self.server.child.wait().unwrap().success(), "{messages}");
        messages
    }
}
