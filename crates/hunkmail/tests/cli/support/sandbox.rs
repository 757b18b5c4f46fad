//! A temporary home folder in which a test runs hunkmail and other programs.

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::files::{files_under, in_repository};
use super::ran::{Ran, feed, strings};

pub const BINARY: &str = env!("CARGO_BIN_EXE_hunkmail");

/// Where Debian keeps the CGI programs and hooks that are on nobody's `PATH`. Tests call them by name
/// only, so that `HUNKMAIL_TEST_PATH` can point elsewhere or put them out of reach.
const DEBIAN_FOLDERS: &str = "/usr/lib/cgit:/usr/share/gitweb:/usr/share/git-core/contrib/hooks:\
    /usr/share/subversion/hook-scripts:/usr/share/subversion/hook-scripts/mailer";

/// The archive is in `archive/`.
pub struct Sandbox {
    home: tempfile::TempDir,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox {
            home: tempfile::tempdir().unwrap(),
        }
    }

    /// With `mbox` written to `box` and indexed.
    pub fn with_mail(mbox: impl AsRef<[u8]>) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("box", mbox);
        sandbox.run(&["index", "box"]).ok();
        sandbox
    }

    pub fn demo() -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.copy_in(&in_repository("data/demo"), "archive/data/demo");
        sandbox.run(&["index"]).ok();
        sandbox
    }

    /// With the list or the archive that `HUNKMAIL_TEST_MAIL` names, if it is set.
    pub fn with_real_mail() -> Option<Sandbox> {
        let path = env::var("HUNKMAIL_TEST_MAIL").ok()?;
        let sandbox = Sandbox::new();
        if Path::new(&path).join("index/CURRENT").exists() {
            std::os::unix::fs::symlink(&path, sandbox.path("archive")).unwrap();
        } else {
            sandbox.run(&["index", &path]).ok();
        }
        Some(sandbox)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn append(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let mut file = File::options().append(true).open(self.path(name)).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
    }

    pub fn copy_in(&self, folder: &Path, name: &str) {
        for file in files_under(folder) {
            let below = file.strip_prefix(folder).unwrap().display();
            self.write(&format!("{name}/{below}"), fs::read(&file).unwrap());
        }
    }

    /// Any program, shielded from the developer's own settings and proxies.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", search_path())
            .env("HOME", self.home.path())
            .env("HUNKMAIL_DIR", self.path("archive"))
            .env("LANG", "C.UTF-8")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(self.home.path())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn bash(&self, script: &str) -> Command {
        let mut command = self.program("bash");
        command.args(["-e", "-o", "pipefail", "-c", script]);
        command
    }

    /// A test that calls this first asks `tools::available` for a tool, each of which implies bash.
    pub fn shell(&self, script: &str) -> Ran {
        Ran::of(self.bash(script).spawn().expect("bash should start"))
    }

    pub fn start(&self, arguments: &[&str]) -> Child {
        self.program(BINARY).args(arguments).spawn().unwrap()
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.start(arguments))
    }

    /// As `run`, with these variables in the environment.
    pub fn run_with(&self, variables: &[(&str, &str)], arguments: &[&str]) -> Ran {
        let mut command = self.program(BINARY);
        command.envs(variables.iter().copied()).args(arguments);
        Ran::of(command.spawn().unwrap())
    }

    /// As `run`, for arguments that have no space in them.
    pub fn run_line(&self, line: &str) -> Ran {
        let arguments: Vec<&str> = line.split(' ').collect();
        self.run(&arguments)
    }

    /// The JSON lines of a command that must succeed.
    #[track_caller]
    pub fn rows(&self, line: &str) -> Vec<Value> {
        self.run_line(line).ok().json_lines()
    }

    /// Hands mail to `index -`, as a mail server does.
    pub fn deliver(&self, mail: &str) -> Ran {
        feed(self.program(BINARY).args(["index", "-"]), mail.as_bytes())
    }

    /// Every hit, oldest first.
    #[track_caller]
    pub fn search(&self, query: &str) -> Vec<Value> {
        let options = ["search", "--format=jsonl", "--limit=0", "--sort=oldest"];
        let ran = self.run(&[&options[..], &["--", query]].concat());
        let hits = ran.json_lines();
        let expected_code = if hits.is_empty() { 1 } else { 0 };
        assert_eq!(ran.code, Some(expected_code), "{}", ran.err);
        hits
    }

    #[track_caller]
    pub fn titles(&self, query: &str) -> Vec<String> {
        strings(&self.search(query), "title")
    }

    #[track_caller]
    pub fn show(&self, reference: &str) -> Value {
        let ran = self.run(&["show", reference, "--format=json"]).ok();
        ran.json_lines().remove(0)
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        self.rows("status --format=json").remove(0)
    }
}

fn search_path() -> String {
    let binaries = Path::new(BINARY).parent().unwrap().display();
    let inherited = env::var("PATH").unwrap_or_default();
    let further = env::var("HUNKMAIL_TEST_PATH").unwrap_or(DEBIAN_FOLDERS.to_string());
    format!("{binaries}:{inherited}:{further}")
}
