//! Programs that some tests need and a developer may not have.
//!
//! Each is tried, not looked for: git ships `gitweb.cgi`, which cannot start without Perl's CGI module.

use std::io::Write;

use super::sandbox::Sandbox;

pub struct Tool {
    name: &'static str,
    /// A bash script that succeeds if the tool works.
    trial: &'static str,
}

pub const SHELL: Tool = Tool {
    name: "bash and the GNU utilities",
    trial: "env --default-signal=INT true; sed --version; xargs --version; diff --version",
};
pub const ATOM_SCHEMA: Tool = Tool {
    name: "Python's lxml, and atom.rng in a folder of PATH",
    trial: "command -p python3 -c 'import lxml.etree'
        IFS=:; for folder in $PATH; do test -f $folder/atom.rng && exit; done; false",
};
pub const AXE: Tool = Tool {
    name: "axe.min.js in a folder of PATH",
    trial: PRINT_AXE,
};
pub const PRINT_AXE: &str =
    "IFS=:; for folder in $PATH; do cat $folder/axe.min.js && exit; done; false";
pub const CGIT: Tool = Tool {
    name: "cgit",
    trial: "cgit.cgi --version",
};
pub const CHROMIUM: Tool = Tool {
    name: "Chromium",
    trial: "chromium --version",
};
pub const COMMIT_EMAIL: Tool = Tool {
    name: "commit-email.pl",
    trial: "perl -S -c commit-email.pl",
};
pub const CURL: Tool = Tool {
    name: "curl",
    trial: "curl --version",
};
pub const CVS: Tool = Tool {
    name: "CVS",
    trial: "cvs -d $PWD/repo init",
};
pub const EMACS: Tool = Tool {
    name: "Emacs",
    trial: "emacs -Q --batch --eval t",
};
/// `command -p` finds the system's Python, which has the system's packages.
pub const FEEDPARSER: Tool = Tool {
    name: "Python's feedparser",
    trial: "command -p python3 -c 'import feedparser'",
};
pub const GIT: Tool = Tool {
    name: "git",
    trial: "git init -b main work",
};
pub const GITWEB: Tool = Tool {
    name: "gitweb",
    trial: "[[ $(gitweb.cgi) == *'</html>'* ]]",
};
pub const HYPERKITTY: Tool = Tool {
    name: "HyperKitty",
    trial: "echo 'from hyperkitty.tests import settings_test' >trial.py
        django-admin check --pythonpath . --settings trial",
};
pub const IO_COUNTS: Tool = Tool {
    name: "/proc/PID/io",
    trial: "[[ $(</proc/$$/io) == rchar:* ]]",
};
pub const JQ: Tool = Tool {
    name: "jq",
    trial: "jq -n 1",
};
pub const MAILER_PY: Tool = Tool {
    name: "mailer.py",
    trial: "[[ $(mailer.py 2>&1) == *USAGE* ]]",
};
pub const MERCURIAL: Tool = Tool {
    name: "Mercurial",
    trial: "hg init work",
};
pub const OPENSSL: Tool = Tool {
    name: "openssl",
    trial: "openssl version",
};
pub const POST_RECEIVE_EMAIL: Tool = Tool {
    name: "post-receive-email",
    trial: "git init --bare work; GIT_DIR=work bash post-receive-email",
};
pub const PUBLIC_INBOX: Tool = Tool {
    name: "public-inbox",
    trial: "public-inbox-init -V2 lamp inbox http://example.org/lamp lamp@example.org",
};
pub const PUBLIC_INBOX_HTTPD: Tool = Tool {
    name: "public-inbox-httpd",
    trial: "public-inbox-httpd --help; perl -MPlack::Builder -e 1",
};
pub const SCRIPT: Tool = Tool {
    name: "script",
    trial: "script -qec 'stty cols 90' /dev/null",
};
pub const SETPRIV: Tool = Tool {
    name: "setpriv",
    trial: "setpriv --bounding-set=-dac_override true",
};
pub const STRACE: Tool = Tool {
    name: "strace",
    trial: "strace -e trace=fsync true",
};
pub const SUBVERSION: Tool = Tool {
    name: "Subversion",
    trial: "svnadmin create repo; svnlook youngest repo; svn info file://$PWD/repo",
};
pub const SVN_NOTIFY: Tool = Tool {
    name: "svnnotify",
    trial: "svnnotify --version",
};
pub const VIM: Tool = Tool {
    name: "Vim",
    trial: "[[ $(vim --version) == *+eval* ]]",
};

impl Tool {
    fn works(&self) -> bool {
        match Sandbox::new().bash(self.trial).output() {
            Ok(output) => output.status.success(),
            Err(_) => false,
        }
    }
}

/// Whether the shell and all of `tools` work. If not, it says that the test is skipped, or fails it
/// under `HUNKMAIL_TEST_ALL=1`.
pub fn available(tools: &[Tool]) -> bool {
    let mut missing = Vec::new();
    if !SHELL.works() {
        missing.push(SHELL.name);
    }
    for tool in tools {
        if tool.name != SHELL.name && !tool.works() {
            missing.push(tool.name);
        }
    }
    if missing.is_empty() {
        return true;
    }

    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    let reason = format!("{test} needs {}", missing.join(", "));
    let is_required = std::env::var_os("HUNKMAIL_TEST_ALL").is_some_and(|value| value == "1");
    assert!(!is_required, "{reason}");
    // The harness hides what `eprintln!` prints in a test that passes, but not a direct write.
    let line = format!("skipped: {reason}\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
    false
}

#[test]
fn a_program_that_is_there_but_does_not_work_counts_as_missing() {
    if !available(&[SHELL]) {
        return;
    }
    let works = |trial| Tool { name: "", trial }.works();
    assert!(works("hunkmail --version"));
    assert!(!works("hunkmail --no-such-flag; true"));
    assert!(!works("no-such-program"));
}
