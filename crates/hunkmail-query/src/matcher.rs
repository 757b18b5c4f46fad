//! Whether a record matches. This is what a query means; a plan only spares it some records.
//!
//! Most terms look at the whole record. Line terms, such as `added:`, look only in the files that
//! the path terms around them have picked, so each node is tested with the files still in scope.

use hunkmail_deadline::Deadline;
use hunkmail_parse::{File, Record};

use crate::node::{Node, Query, Term};
use crate::terms::masked::MailedLine;
use crate::terms::pattern::Pattern;
use crate::terms::pickaxe::occurs_more_often;
use crate::terms::text::TextField;
use crate::terms::words::Phrase;

impl Query {
    /// Whether the record matches.
    pub fn matches(&self, record: &Record) -> bool {
        let all_files: Vec<&File> = record.files.iter().collect();
        self.root.holds(record, &all_files)
    }

    /// From this moment on, its patterns find nothing, since a regex may take minutes within one
    /// record. The caller must look at the deadline afterwards, and throw a late answer away.
    pub fn give_up_at(&self, deadline: &Deadline) {
        for pattern in self.root.terms().into_iter().filter_map(Term::pattern) {
            pattern.give_up_at(deadline);
        }
    }

    /// The files of a hit that the query's path terms pick, or all of them if they pick none.
    pub fn picked_files<'a>(&self, record: &'a Record) -> Vec<&'a File> {
        let all_files: Vec<&File> = record.files.iter().collect();
        let picked = match &self.root {
            Node::Within { files, .. } => files.pick(&all_files),
            root => picked_by_any_path(root, &all_files),
        };
        if picked.is_empty() { all_files } else { picked }
    }

    /// Whether a hit stays one under a further path term just if that picks one of its
    /// [`Query::deciding_files`]. It is not so for `added:a added:b`, or for `NOT added:a`.
    pub fn has_deciding_files(&self) -> bool {
        match self.line_operands()[..] {
            [] | [Node::Term(..)] => true,
            [Node::Or(nodes)] => nodes
                .iter()
                .all(|node| matches!(node, Node::Term(term, _) if term.is_per_file())),
            _ => false,
        }
    }

    /// The files of a hit in each of which alone its line terms hold.
    pub fn deciding_files<'a>(&self, record: &'a Record) -> Vec<&'a File> {
        let mut files: Vec<&File> = record.files.iter().collect();
        if let Node::Within { files: paths, .. } = &self.root {
            files = paths.pick(&files);
        }
        for operand in self.line_operands() {
            files.retain(|file| operand.holds(record, &[file]));
        }
        files
    }

    /// Of the nodes that must all hold, those that have a line term.
    fn line_operands(&self) -> Vec<&Node> {
        let body = match &self.root {
            Node::Within { body, .. } => body,
            root => root,
        };
        let mut operands = match body {
            Node::And(nodes) => nodes.iter().collect(),
            only => vec![only],
        };
        operands.retain(|operand| operand.any_term(&Term::is_per_file));
        operands
    }
}

fn picked_by_any_path<'a>(node: &Node, files: &[&'a File]) -> Vec<&'a File> {
    let mut paths = node.wanted_terms();
    paths.retain(|term| term.is_path());
    let mut picked = files.to_vec();
    picked.retain(|file| paths.iter().any(|term| term.holds_in_file(file)));
    picked
}

impl Node {
    /// `scope` has the files in which line terms may look.
    pub(crate) fn holds(&self, record: &Record, scope: &[&File]) -> bool {
        match self {
            Node::Term(term, _) => term.holds(record, scope),
            Node::And(nodes) => nodes.iter().all(|node| node.holds(record, scope)),
            Node::Or(nodes) => nodes.iter().any(|node| node.holds(record, scope)),
            Node::Not(node) => !node.holds(record, scope),
            Node::Within {
                files,
                needs_file,
                body,
            } => {
                let picked = files.pick(scope);
                if *needs_file && picked.is_empty() {
                    return false;
                }
                body.holds(record, &picked)
            }
        }
    }

    /// The files that pass a node that has only path terms, in their order.
    pub(crate) fn pick<'a>(&self, files: &[&'a File]) -> Vec<&'a File> {
        files
            .iter()
            .copied()
            .filter(|file| self.picks(file))
            .collect()
    }

    fn picks(&self, file: &File) -> bool {
        match self {
            Node::Term(term, _) => term.holds_in_file(file),
            Node::And(nodes) => nodes.iter().all(|node| node.picks(file)),
            Node::Or(nodes) => nodes.iter().any(|node| node.picks(file)),
            Node::Not(node) => !node.picks(file),
            // It has a line term, and so is never part of a choice of files.
            Node::Within { .. } => false,
        }
    }
}

impl Term {
    fn holds(&self, record: &Record, scope: &[&File]) -> bool {
        if self.is_per_file() {
            return scope.iter().any(|file| self.holds_in_file(file));
        }
        match self {
            Term::Words(phrase) => has_phrase(record, phrase),
            Term::Text(text, pattern) => text.any_line(record, &mut |line| pattern.is_match(line)),
            Term::Author(test) => test.passes(&record.author),
            Term::Reviewer(test) => record.reviewers.iter().any(|person| test.passes(person)),
            Term::Key(key, value) => crate::terms::keys::has_value(record, *key, value),
            Term::Range(measure, range) => measure
                .of(record)
                .is_some_and(|value| range.contains(&value)),
            Term::Count(count, range) => range.contains(&(count(record) as i64)),
            Term::Standing(test) => record.standing.is_some_and(|own| test.passes(own)),
            Term::Glob(..) | Term::Pickaxe(..) | Term::Status(_) => {
                record.files.iter().any(|file| self.holds_in_file(file))
            }
        }
    }

    pub(crate) fn holds_in_file(&self, file: &File) -> bool {
        match self {
            Term::Text(text @ (TextField::Path | TextField::Function), pattern) => {
                text.any_line_in_file(file, &mut |line| pattern.is_match(line))
            }
            Term::Text(text, pattern) => has_hunk_line(file, *text, pattern),
            Term::Glob(glob, _) => {
                TextField::Path.any_line_in_file(file, &mut |path| glob.is_match(path))
            }
            Term::Pickaxe(side, pattern) => occurs_more_often(file, *side, pattern),
            Term::Status(status) => file.status == *status,
            _ => false,
        }
    }
}

fn has_hunk_line(file: &File, text: TextField, pattern: &Pattern) -> bool {
    let markers = text.markers();
    for hunk in &file.hunks {
        if file.at_mask.is_none() && !pattern.may_be_in(&hunk.text) {
            continue;
        }
        for line in hunk.lines() {
            if markers.contains(&line.marker)
                && MailedLine::in_hunk(file, line).any_spelling(|text| pattern.is_match(text))
            {
                return true;
            }
        }
    }
    false
}

fn has_phrase(record: &Record, phrase: &Phrase) -> bool {
    // Prose is searched whole, so that a phrase is found across a line break.
    let message = MailedLine::new(&record.message, record.mask());
    if message.any_spelling(|text| phrase.is_in(text)) || phrase.is_in(&record.notes) {
        return true;
    }
    [
        TextField::Title,
        TextField::Author,
        TextField::Path,
        TextField::Changed,
    ]
    .iter()
    .any(|text| text.any_line(record, &mut |line| phrase.is_in(line)))
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use hunkmail_deadline::Deadline;
    use hunkmail_parse::{Date, Record, Revision, Status};

    use crate::node::Query;
    use crate::samples::{commit, file, matches, person};

    /// Each text has a word that no other has.
    fn sample() -> Record {
        let mut lamp = file(
            "src/lamp.c",
            &[" int before;\n-period = 8;\n+Period = twelve;"],
        );
        lamp.hunks[0].heading = "void turn(void)".into();
        let mut horn = file("test/horn.c", &["+wait();", "+blast();"]);
        horn.status = Status::Renamed;
        horn.old_path = Some("test/siren.c".into());

        let message = "Slow it down\n\nThe keeper\nasked.\n> too fast\n\nAcked-by: Di";
        let mut record = commit(message, vec![lamp, horn]);
        record.title = Some("Headline".into());
        record.notes = "Untested.".into();
        record.subject = Some("[coast] Envelope".into());
        record.author = person("Bo Søndergaard", "bo@example.org");
        record.author.login = Some("bson".into());
        record.committer = person("Ada Lind", "ada@example.org");
        record.sender = person("Hook", "hook@example.org");
        record.to = "commits@example.org".into();
        record.cc = "Zoë <z@example.org>".into();
        record.message_id = Some("1.abc@example.org".into());
        record.list = Some("coast-commits".into());
        record.project = Some("lighthouse".into());
        record.branch = Some("release/winter".into());
        record.revision = Some(Revision::Hash("0123abcd4567".into()));
        record.date = Date::parse("2021-03-05 23:59:59 +0000");
        record.sent = Date::parse("2022-01-01 00:00:00 +0000");
        record
    }

    #[track_caller]
    fn check(hits: &[&str], misses: &[&str]) {
        let record = sample();
        for query in hits {
            assert!(matches(query, &record), "{query} should match");
        }
        for query in misses {
            assert!(!matches(query, &record), "{query} should not match");
        }
    }

    #[test]
    fn operators_combine_terms() {
        check(
            &[
                "",
                "keeper asked",
                "keeper OR fog",
                "NOT fog",
                "fog fog OR keeper",
            ],
            &[
                "keeper fog",
                "fog OR mist",
                "NOT keeper",
                "fog (fog OR keeper)",
            ],
        );
    }

    #[test]
    fn words_are_found_in_prose_author_paths_and_changed_lines() {
        check(
            &[
                "headline", "KEEPER", "untested", "bson", "siren", "twelve", "8", "twel*",
            ],
            &["before", "turn", "envelope", "lind", "twel", "welve"],
        );
        check(
            &[r#""keeper asked""#],
            &[r#""asked keeper""#, r#""8 period""#],
        );
    }

    #[test]
    fn a_line_term_sees_only_its_kind_of_line() {
        check(
            &[
                "added:twelve",
                "removed:8",
                "changed:8",
                "changed:twelve",
                "context:before",
            ],
            &[
                "added:8",
                "removed:twelve",
                "changed:before",
                "context:8",
                "added:+",
            ],
        );
        check(&["function:turn"], &["function:before", "context:turn"]);
        check(
            &["added:/^Period.*;$/"],
            &["added:/^twelve/", r"changed:/8;\s.Period/"],
        );
    }

    #[test]
    fn a_folder_is_named_whole_and_with_its_case() {
        check(
            &["dir:src", "dir:src/", "dir:src/lamp.c", "dir:test/siren.c"],
            &["dir:sr", "dir:Src", "dir:lamp.c", "dir:src/lamp", "dir:s*"],
        );
        check(&["dir:test added:wait"], &["dir:src added:wait"]);
    }

    #[test]
    fn each_text_field_reads_its_own_text() {
        check(
            &[
                "title:headl",
                "subject:envel",
                "message:keeper",
                "trailer:di",
            ],
            &[
                "title:envel",
                "subject:headl",
                "message:untested",
                "trailer:keeper",
            ],
        );
        check(
            &["body:keeper", "body:untested", "body:before", "body:fast"],
            &["body:headline"],
        );
        check(&["body:horn.c", "unquoted:turn(void)"], &["quoted:horn.c"]);
        check(
            &["quoted:fast", "unquoted:keeper", "unquoted:twelve"],
            &["quoted:keeper", "quoted:twelve", "unquoted:fast"],
        );
        check(
            &[
                "mid:<1.abc@example.org>",
                "list:coast",
                "l:coast-commits.example.org",
                "project:light",
                "branch:winter",
            ],
            &[
                "mid:2.abc",
                "list:light",
                "list:coast-commits.example.org",
                "project:coast",
                "branch:light",
            ],
        );
    }

    #[test]
    fn people_are_found_by_any_name_with_or_without_accents() {
        check(
            &[
                "author:sondergaard",
                "author:SØNDER",
                "author:bson",
                r#"author:"gaard <bo@""#,
            ],
            &["author:lind", "author:hook"],
        );
        check(
            &["committer:lind", "from:hook", "to:commits", "cc:zoe"],
            &["committer:bson", "from:lind", "to:zoe", "cc:commits"],
        );
        check(
            &[
                "recipient:commits",
                "recipient:zoe",
                "address:hook",
                "address:zoe",
            ],
            &["recipient:hook", "address:lind"],
        );
    }

    #[test]
    fn code_and_paths_have_smart_case() {
        check(
            &["added:period", "added:Period", "message:KEEPER"],
            &["removed:Period", "path:Lamp", "message:/KEEPER/"],
        );
    }

    #[test]
    fn path_terms_pick_the_files_of_line_terms() {
        check(
            &[
                "path:lamp added:twelve",
                "path:siren added:blast",
                "path:*.c status:renamed",
            ],
            &[
                "path:horn added:twelve",
                "path:lamp status:renamed",
                "path:lamp introduced:blast",
            ],
        );
        check(
            &[
                "path:lamp path:horn",
                "(path:lamp OR path:fog) added:twelve",
            ],
            &[
                "path:lamp path:horn added:twelve",
                "path:src (fog OR added:blast)",
            ],
        );
        check(
            &["NOT path:test/ added:twelve", "path:lamp NOT added:blast"],
            &[
                "NOT path:test/ added:blast",
                "NOT path:test/",
                "path:fog NOT added:blast",
            ],
        );
    }

    #[test]
    fn a_choice_of_files_narrows_only_line_terms() {
        check(
            &[
                // Leaving out every file is no failure.
                "NOT path:*.c NOT added:blast",
                // A path term that is no part of the choice still sees every file.
                "path:src added:twelve (fog OR path:horn*)",
                "path:*.c (path:horn added:blast)",
            ],
            &["path:src (path:horn added:blast)"],
        );
    }

    #[test]
    fn a_renamed_file_has_both_its_paths() {
        check(
            &["path:siren", "path:siren.*", "path:horn.*"],
            &["path:src/siren.*"],
        );
    }

    #[test]
    fn an_absent_text_is_not_an_empty_line() {
        let record = commit("", vec![file("lamp.c", &["+"])]);
        assert!(matches("added:/^$/", &record));
        assert!(!matches("function:/^$/", &record));
        assert!(!matches("cc:/^$/", &record));
    }

    #[test]
    fn keys_and_ranges_are_exact() {
        check(
            &[
                "rev:0123abc",
                "kind:commit",
                "lines:4",
                "files:2",
                "hunks:3",
                "status:modified",
            ],
            &[
                "rev:123abcd",
                "kind:patch",
                "lines:3",
                "files:>2",
                "hunks:<3",
                "status:added",
            ],
        );
        check(
            &[
                "date:2021-03-05",
                "until:2021-03-05",
                "since:2021-03-05",
                "sent:2022",
            ],
            &[
                "date:2021-03-06..",
                "until:2021-03-04",
                "sent:2021",
                "committed:..2030",
            ],
        );
    }

    #[test]
    fn a_hit_shows_the_files_that_its_paths_pick() {
        let record = sample();
        for (query, want) in [
            ("keeper", "src/lamp.c test/horn.c"),
            ("added:blast", "src/lamp.c test/horn.c"),
            ("keeper path:horn", "test/horn.c"),
            ("keeper OR path:fog", "src/lamp.c test/horn.c"),
            ("added:twelve NOT path:test/", "src/lamp.c"),
        ] {
            let files = Query::parse(query).unwrap().picked_files(&record);
            let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
            assert_eq!(paths.join(" "), want, "{query}");
        }
    }

    #[test]
    fn a_query_matches_and_marks_only_until_its_deadline() {
        let long_hunk = "+wait();\n".repeat(5000) + "+blast();";
        let record = commit("Slow\n\nblast", vec![file("horn.c", &[&long_hunk])]);
        let second = Duration::from_secs(1);
        for text in ["blast", "added:blast", "added:/bl.st/", "introduced:blast"] {
            for (deadline, is_in_time) in [
                (Instant::now() + 3600 * second, true),
                (Instant::now() - second, false),
            ] {
                let query = Query::parse(text).unwrap();
                query.give_up_at(&Deadline::NEVER.no_later_than(deadline));
                assert_eq!(query.matches(&record), is_in_time, "{text}");
                assert_eq!(query.places(&record).count() > 0, is_in_time, "{text}");
            }
        }
    }
}
