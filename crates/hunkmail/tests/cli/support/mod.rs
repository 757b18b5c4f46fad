//! A scratch archive to run hunkmail in, and mail to put into it.

pub mod mail;
pub mod tools;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hunkmail");

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// A temporary home folder, with the archive in `archive/`.
pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub bytes: Vec<u8>,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(child: Child) -> Ran {
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            code: output.status.code(),
            out: text(&output.stdout),
            err: text(&output.stderr),
            bytes: output.stdout,
        }
    }

    #[track_caller]
    pub fn ok(self) -> Ran {
        assert_eq!(self.code, Some(0), "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(self.err.contains(text), "{text:?} is not in:\n{}", self.err);
        self
    }

    #[track_caller]
    pub fn fails(self, cause: &str) -> Ran {
        assert_eq!(self.code, Some(2), "{}", self.err);
        self.says(cause)
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

pub fn strings<'a>(objects: impl IntoIterator<Item = &'a Value>, key: &str) -> Vec<String> {
    objects
        .into_iter()
        .map(|object| object[key].as_str().unwrap_or("null").into())
        .collect()
}

pub fn feed(command: &mut Command, input: &[u8]) -> Ran {
    let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        Ran::of(child)
    })
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(tempfile::tempdir().unwrap())
    }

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

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn append(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::File::options()
            .append(true)
            .open(self.path(name))
            .unwrap()
            .write_all(bytes.as_ref())
            .unwrap();
    }

    pub fn copy_in(&self, folder: &Path, name: &str) {
        for file in files_under(folder) {
            self.write(
                &format!("{name}/{}", file.strip_prefix(folder).unwrap().display()),
                fs::read(&file).unwrap(),
            );
        }
    }

    /// Any program, shielded from the developer's own settings and proxies.
    pub fn program(&self, program: &str) -> Command {
        let binaries = Path::new(BINARY).parent().unwrap().display();
        let mut command = Command::new(program);
        command.env_clear().env(
            "PATH",
            format!("{binaries}:{}", std::env::var("PATH").unwrap()),
        );
        command
            .env("HOME", self.0.path())
            .env("HUNKMAIL_DIR", self.path("archive"))
            .env("LANG", "C.UTF-8");
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(self.0.path());
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn start(&self, arguments: &[&str]) -> Child {
        self.program(BINARY).args(arguments).spawn().unwrap()
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(self.start(arguments))
    }

    pub fn shell(&self, script: &str) -> Ran {
        Ran::of(
            self.program("bash")
                .args(["-e", "-o", "pipefail", "-c", script])
                .spawn()
                .unwrap(),
        )
    }

    /// Every hit, oldest first.
    #[track_caller]
    pub fn search(&self, query: &str) -> Vec<Value> {
        let ran = self.run(&[
            "search",
            "--format=jsonl",
            "--limit=0",
            "--sort=oldest",
            "--",
            query,
        ]);
        assert!(matches!(ran.code, Some(0 | 1)), "{}", ran.err);
        ran.json_lines()
    }

    #[track_caller]
    pub fn titles(&self, query: &str) -> Vec<String> {
        strings(&self.search(query), "title")
    }

    #[track_caller]
    pub fn show(&self, reference: &str) -> Value {
        self.run(&["show", reference, "--format=json"])
            .ok()
            .json_lines()
            .remove(0)
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .collect();
    files.sort();
    files
}
