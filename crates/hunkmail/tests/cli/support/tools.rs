//! Programs that some tests need and a developer may not have.

use std::io::Write;
use std::path::Path;

/// Whether all are installed. If not, the test is reported as left out; in CI it fails instead.
pub fn installed(programs: &[&str]) -> bool {
    let search_path = std::env::var_os("PATH").unwrap();
    let exists = |program: &&str| {
        std::env::split_paths(&search_path).any(|folder| folder.join(Path::new(program)).exists())
    };
    let Some(missing) = programs.iter().find(|program| !exists(program)) else {
        return true;
    };
    assert!(
        std::env::var_os("HUNKMAIL_TEST_ALL").is_none(),
        "{missing} is not installed"
    );
    // The test harness would swallow eprintln.
    let test = std::thread::current()
        .name()
        .unwrap_or("a test")
        .to_string();
    std::io::stderr()
        .write_all(format!("left out: {test} needs {missing}\n").as_bytes())
        .unwrap();
    false
}

/// A server that ends with the test, also if the test fails.
pub struct Running(pub std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
