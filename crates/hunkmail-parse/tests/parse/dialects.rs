//! Every file in `fixtures/dialects` reports the same change, and is named after its dialect.

use hunkmail_parse::Kind;

use crate::fixture::Fixture;

const HASH: &str = "1f3a5c7e9b2d4f6a8c0e1f3a5c7e9b2d4f6a8c0e";

#[test]
fn each_mailer_is_recognised() {
    for fixture in Fixture::in_folder("dialects") {
        let record = fixture.only_record();
        let dialect = fixture.name.split('.').next().unwrap();
        let kind = match dialect {
            "patch" | "mercurial-export" | "pull-request" | "phabricator" | "gerrit" => Kind::Patch,
            _ => Kind::Commit,
        };
        assert_eq!(record.dialect, dialect, "{}", fixture.name);
        assert_eq!(record.kind, kind, "{}", fixture.name);
        assert_eq!(record.warnings, [], "{}", fixture.name);
    }
}

#[test]
fn the_author_is_never_the_bot() {
    for fixture in Fixture::in_folder("dialects") {
        let author = fixture.only_record().author;
        let is_ada = matches!(author.label(), Some("Ada Lind" | "ada" | "ada@example.org"))
            && matches!(author.email.as_deref(), None | Some("ada@example.org"));
        assert!(is_ada, "{}: {author:?}", fixture.name);
    }
}

#[test]
fn every_spelling_of_the_date_is_the_same_moment() {
    for fixture in Fixture::in_folder("dialects") {
        let timestamp = fixture.only_record().date.map(|date| date.timestamp());
        assert_eq!(timestamp, Some(1_717_398_000), "{}", fixture.name);
    }
}

#[test]
fn the_title_has_no_prefix() {
    for fixture in Fixture::in_folder("dialects") {
        let title = fixture.only_record().title.unwrap_or_default();
        assert_eq!(title, "Turn more slowly", "{}", fixture.name);
    }
}

#[test]
fn the_revision_is_read_where_the_mail_has_one() {
    for fixture in Fixture::in_folder("dialects") {
        let record = fixture.only_record();
        let expected = match record.dialect.as_str() {
            // A cited hash is not the record's own, and merges change BitKeeper's numbers.
            "stable-queue" | "bitkeeper" => None,
            _ if ["gerrit", "pull-request.summary"].contains(&&*fixture.name) => None,
            _ => {
                let text = String::from_utf8_lossy(&fixture.bytes);
                let words: Vec<_> = text.split(|c: char| !c.is_ascii_hexdigit()).collect();
                [HASH, &HASH[..12], "42"]
                    .into_iter()
                    .find(|name| words.contains(name))
            }
        };
        let revision = record.revision.map(|revision| revision.to_string());
        assert_eq!(revision.as_deref(), expected, "{}", fixture.name);
    }
}

#[test]
fn the_diff_is_read_line_for_line() {
    const HUNK: &str = " #include \"motor.h\"\n-int period = 8;\n+int period = 12;\n int lit;\n";
    for fixture in Fixture::in_folder("dialects") {
        let name = &fixture.name;
        let files = fixture.only_record().files;
        let [file] = &files[..] else {
            panic!("{name}: {files:?}")
        };
        let hunks: Vec<_> = file.hunks.iter().map(|hunk| hunk.text.as_str()).collect();
        assert_eq!(file.path, "src/lamp.c", "{name}");
        // A notice such as GitHub's only lists the files.
        let text = String::from_utf8_lossy(&fixture.bytes);
        if !text.contains("int period") && !text.contains("base64") {
            assert!(file.incomplete && hunks.is_empty(), "{name}");
        } else {
            assert!(!file.incomplete, "{name}");
            assert_eq!(hunks, [HUNK], "{name}");
        }
    }
}

#[test]
fn the_project_and_the_branch_are_read_where_the_mail_names_them() {
    for (name, project, branch) in [
        ("apache-git", Some("lamp"), Some("main")),
        ("bazaar", Some("lamp"), Some("trunk")),
        ("bitkeeper", Some("lamp"), None),
        ("buildroot", Some("lamp"), Some("main")),
        ("gerrit", Some("lamp"), Some("main")),
        ("git-log.dragonfly", None, None),
        ("git-log.freebsd", None, Some("main")),
        ("git-log.gcc", Some("lamp"), Some("winter")),
        ("git-log.multimail", Some("lamp"), Some("main")),
        ("github", Some("lamp"), Some("main")),
        ("gitlab", Some("lamp"), Some("main")),
        ("kde", Some("lamp"), Some("winter")),
        ("mercurial.python", Some("lamp"), Some("winter")),
        ("postgresql", Some("lamp"), Some("winter")),
        ("python-git", Some("lamp"), Some("winter")),
        ("stable-queue", Some("stable"), Some("6.1-stable")),
        ("tip-bot", Some("tip"), Some("lamp/core")),
    ] {
        let record = Fixture::named("dialects", name).only_record();
        assert_eq!(record.project.as_deref(), project, "{name}");
        assert_eq!(record.branch.as_deref(), branch, "{name}");
    }
}
