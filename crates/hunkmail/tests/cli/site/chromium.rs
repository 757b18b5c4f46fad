//! Drives headless Chromium over its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::tools::Running;

/// No name resolves, so the browser can reach nothing but the site under test.
const LAUNCH: &str = "exec timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
    --no-proxy-server --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' \
    --user-data-dir=profile --remote-debugging-pipe 3<&0 4>&1 </dev/null >/dev/null 2>&1";

pub struct Chromium {
    process: Running,
    replies: BufReader<ChildStdout>,
    session: Option<Value>,
    events: Vec<Value>,
}

impl Chromium {
    pub fn start(sandbox: &Sandbox) -> Chromium {
        let mut child = sandbox
            .program("sh")
            .args(["-c", LAUNCH])
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Chromium {
            process: Running(child),
            replies,
            session: None,
            events: Vec::new(),
        };
        let downloads = json!({"behavior": "allow", "downloadPath": sandbox.path("downloads"), "eventsEnabled": true});
        browser.call("Browser.setDownloadBehavior", downloads);
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call(
            "Target.attachToTarget",
            json!({"targetId": tab["targetId"], "flatten": true}),
        );
        browser.session = Some(attached["sessionId"].clone());
        browser.call("Page.enable", json!({}));
        browser
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        serde_json::from_slice(bytes.strip_suffix(&[0]).expect("Chromium has ended")).unwrap()
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut request = json!({"id": 1, "method": method, "params": parameters});
        self.session
            .iter()
            .for_each(|session| request["sessionId"] = session.clone());
        write!(self.process.0.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        loop {
            let message = self.receive();
            assert!(message["error"].is_null(), "{method}: {message}");
            if message["id"] == 1 {
                return message["result"].clone();
            }
            self.events.push(message);
        }
    }

    fn wait_for(&mut self, action: impl FnOnce(&mut Self), is_done: impl Fn(&Value) -> bool) {
        self.events.clear();
        action(self);
        while !self.events.iter().any(&is_done) {
            let event = self.receive();
            self.events.push(event);
        }
    }

    fn load(&mut self, action: impl FnOnce(&mut Self)) {
        self.wait_for(action, |event| event["method"] == "Page.loadEventFired");
    }

    pub fn open(&mut self, url: &str) {
        self.load(|browser| drop(browser.call("Page.navigate", json!({"url": url}))));
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        let reply = self.call(
            "Runtime.evaluate",
            json!({"expression": script, "returnByValue": true, "userGesture": true}),
        );
        assert!(reply["exceptionDetails"].is_null(), "{script}: {reply}");
        reply["result"]["value"].clone()
    }

    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.evaluate(&format!(
            "[...document.querySelectorAll({selector:?})].map(e => e.textContent)"
        )))
        .unwrap()
    }

    /// Puts the focus on the element, types, and presses Enter.
    fn press(&mut self, selector: &str, text: &str) {
        self.evaluate(&format!("document.querySelector({selector:?}).focus()"));
        if !text.is_empty() {
            self.call("Input.insertText", json!({"text": text}));
        }
        self.call(
            "Input.dispatchKeyEvent",
            json!({"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13}),
        );
    }

    pub fn submit(&mut self, selector: &str, text: &str) {
        self.load(|browser| browser.press(selector, text));
    }

    pub fn follow(&mut self, selector: &str) {
        self.submit(selector, "");
    }

    pub fn download(&mut self, selector: &str) {
        self.wait_for(
            |browser| browser.press(selector, ""),
            |event| event["params"]["state"] == "completed",
        );
    }
}

impl Drop for Chromium {
    /// Chromium ends, with all its processes, when its pipe closes.
    fn drop(&mut self) {
        let _ = self.process.0.wait();
    }
}
