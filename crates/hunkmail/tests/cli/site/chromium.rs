//! Drives headless Chromium over its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::server::Site;

/// No name resolves, so the browser can reach nothing but the site under test.
/// It reads requests from descriptor 3, and answers on 4.
const LAUNCH: &str = "exec timeout 600 chromium --headless --no-sandbox --disable-gpu \
    --disable-dev-shm-usage --no-proxy-server --disable-background-networking \
    --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --user-data-dir=profile \
    --remote-debugging-pipe 3<&0 4>&1 </dev/null >/dev/null 2>&1";

/// Only one request is ever open, so all can have the same id.
const REQUEST_ID: u64 = 1;

pub struct Chromium {
    process: Child,
    origin: String,
    messages: BufReader<ChildStdout>,
    /// The tab that requests go to. Until there is one, they go to the browser.
    session: Option<Value>,
    /// What happened since the last action.
    events: Vec<Value>,
}

impl Chromium {
    pub fn start(site: &Site) -> Chromium {
        let sandbox = &site.sandbox;
        let mut process = sandbox.bash(LAUNCH).stdin(Stdio::piped()).spawn().unwrap();
        let mut browser = Chromium {
            messages: BufReader::new(process.stdout.take().unwrap()),
            process,
            origin: site.origin.clone(),
            session: None,
            events: Vec::new(),
        };
        let folder = sandbox.path("downloads");
        let downloads = json!({"behavior": "allow", "downloadPath": folder, "eventsEnabled": true});
        browser.call("Browser.setDownloadBehavior", downloads);
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let target = json!({"targetId": tab["targetId"], "flatten": true});
        let attached = browser.call("Target.attachToTarget", target);
        browser.session = Some(attached["sessionId"].clone());
        browser.call("Page.enable", json!({}));
        browser
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut request = json!({"id": REQUEST_ID, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        loop {
            let message = self.receive();
            assert!(message["error"].is_null(), "{method}: {message}");
            if message["id"] == REQUEST_ID {
                return message["result"].clone();
            }
            self.events.push(message);
        }
    }

    pub fn evaluate(&mut self, script: &str) -> Value {
        let request = json!({"expression": script, "returnByValue": true, "userGesture": true, "awaitPromise": true});
        let reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{script}: {reply}");
        reply["result"]["value"].clone()
    }

    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let script =
            format!("[...document.querySelectorAll({selector:?})].map(e => e.textContent)");
        serde_json::from_value(self.evaluate(&script)).unwrap()
    }

    pub fn open(&mut self, path: &str) {
        self.events.clear();
        let url = format!("{}{path}", self.origin);
        self.call("Page.navigate", json!({"url": url}));
        self.wait_for(is_page_loaded);
    }

    pub fn submit(&mut self, selector: &str, text: &str) {
        self.focus(selector);
        self.call("Input.insertText", json!({"text": text}));
        self.press_enter();
        self.wait_for(is_page_loaded);
    }

    pub fn follow(&mut self, selector: &str) {
        self.focus(selector);
        self.press_enter();
        self.wait_for(is_page_loaded);
    }

    pub fn go_back(&mut self) {
        self.events.clear();
        self.evaluate("history.back()");
        self.wait_for(is_page_shown_again);
    }

    pub fn download(&mut self, selector: &str) {
        self.focus(selector);
        self.press_enter();
        self.wait_for(is_download_complete);
    }

    /// Presses Tab until the focus is on such an element, and returns how often.
    #[track_caller]
    pub fn tab_to(&mut self, selector: &str) -> usize {
        const MAX_TABS: usize = 300;
        for tabs in 1..=MAX_TABS {
            self.press_tab();
            if self.evaluate(&format!("document.activeElement.matches({selector:?})")) == true {
                return tabs;
            }
        }
        panic!("Tab does not reach {selector}");
    }

    pub fn press_tab(&mut self) {
        let key = json!({"type": "keyDown", "key": "Tab", "windowsVirtualKeyCode": 9});
        self.call("Input.dispatchKeyEvent", key);
    }

    pub fn set_width(&mut self, width: u64) {
        let screen =
            json!({"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    pub fn prefer_colours(&mut self, scheme: &str) {
        let preference = json!({"name": "prefers-color-scheme", "value": scheme});
        self.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [preference]}),
        );
    }

    fn focus(&mut self, selector: &str) {
        self.evaluate(&format!("document.querySelector({selector:?}).focus()"));
    }

    pub fn press_enter(&mut self) {
        self.events.clear();
        let key =
            json!({"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13});
        self.call("Input.dispatchKeyEvent", key);
    }

    fn wait_for(&mut self, is_awaited: fn(&Value) -> bool) {
        while !self.events.iter().any(is_awaited) {
            let event = self.receive();
            self.events.push(event);
        }
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.messages.read_until(0, &mut bytes).unwrap();
        let message = bytes.strip_suffix(&[0]).expect("Chromium has ended");
        serde_json::from_slice(message).unwrap()
    }
}

fn is_page_loaded(event: &Value) -> bool {
    event["method"] == "Page.loadEventFired"
}

/// A page that the browser has kept is not loaded again.
fn is_page_shown_again(event: &Value) -> bool {
    is_page_loaded(event) || event["params"]["type"] == "BackForwardCacheRestore"
}

fn is_download_complete(event: &Value) -> bool {
    event["params"]["state"] == "completed"
}

impl Drop for Chromium {
    /// `wait` closes the pipe, and then Chromium ends with all its processes.
    fn drop(&mut self) {
        let _ = self.process.wait();
    }
}
