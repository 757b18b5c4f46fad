//! A fresh name in the OpenSearch cluster whose nodes `HUNKMAIL_TEST_CLUSTER` lists.

use std::io::Write;

use ureq::Agent;
use ureq::http::Request;

/// What is stored under its name goes with it.
pub struct TestCluster {
    pub nodes: Vec<String>,
    pub name: String,
}

/// The variable's value. Without one it says that the test is skipped, or fails it under
/// `HUNKMAIL_TEST_ALL=1`.
pub fn required(variable: &str) -> Option<String> {
    if let Ok(value) = std::env::var(variable) {
        return Some(value);
    }
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    let reason = format!("{test} needs OpenSearch, named in {variable}");
    let is_required = std::env::var_os("HUNKMAIL_TEST_ALL").is_some_and(|value| value == "1");
    assert!(!is_required, "{reason}");
    // The harness hides what `eprintln!` prints in a test that passes, but not a direct write.
    let line = format!("skipped: {reason}\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
    None
}

impl TestCluster {
    /// Its indexes have two shards, so that answers must be put together.
    pub fn new() -> Option<TestCluster> {
        let nodes = required("HUNKMAIL_TEST_CLUSTER")?;
        let cluster = TestCluster {
            nodes: nodes.split(',').map(String::from).collect(),
            name: format!("test-{:x}", fastrand::u64(..)),
        };
        let name = &cluster.name;
        let settings = r#"{"settings":{"number_of_shards":2}}"#;
        let template = format!(r#"{{"index_patterns":["{name}.*"],"template":{settings}}}"#);
        cluster.call("PUT", &format!("_index_template/{name}"), &template);
        Some(cluster)
    }

    pub fn address(&self) -> String {
        format!("{}/{}", self.nodes.join(","), self.name)
    }

    #[track_caller]
    pub fn call(&self, method: &str, path: &str, body: &str) -> String {
        self.try_call(method, path, body).expect(path)
    }

    /// The reply of the first node that succeeds.
    pub fn try_call(&self, method: &str, path: &str, body: &str) -> Option<String> {
        let agent: Agent = Agent::config_builder().proxy(None).build().into();
        for node in &self.nodes {
            let request = Request::builder()
                .method(method)
                .uri(format!("{node}/{path}"));
            let request = request.header("content-type", "application/json");
            if let Ok(mut response) = agent.run(request.body(body).unwrap()) {
                return response.body_mut().read_to_string().ok();
            }
        }
        None
    }
}

impl Drop for TestCluster {
    fn drop(&mut self) {
        let name = &self.name;
        for path in [format!("{name}*"), format!("_index_template/{name}")] {
            self.try_call("DELETE", &path, "");
        }
    }
}
