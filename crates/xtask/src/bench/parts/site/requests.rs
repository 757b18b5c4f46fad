//! What the benchmark asks the site for. Records, files and people are drawn from the archive.

use anyhow::{Context, Result};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::bench::archive::Archive;
use crate::bench::measure;
use crate::bench::questions::Subjects;

/// Clients open so many different records.
const SAMPLED_RECORDS: &str = "20000";
/// It has no three characters in a row to narrow by, and hardly a hit.
const SCAN: &str = r"changed:/\w+\s*=\s*\d{17}\W\w{5}$/";
/// Each match is one letter, and is found only after a look at the rest of its line.
const MARK_EVERYTHING: &str = r"body:/(\w|\s)*[^\x00-\x7f]{9}|\w/";

pub struct Requests {
    pub pages: Vec<Page>,
    pub costly: Vec<String>,
    pub ids: Vec<String>,
}

pub struct Page {
    pub name: String,
    /// Without the first slash.
    pub path: String,
}

impl Requests {
    pub fn for_archive(archive: &Archive, subjects: &Subjects) -> Result<Requests> {
        let listing = ["search", "--format=oneline", "--limit", SAMPLED_RECORDS];
        let listing = measure::output(&mut archive.command(&listing))?;
        let first_words = listing.lines().filter_map(|line| line.split(' ').next());
        let mut requests = Requests {
            pages: Vec::new(),
            costly: Vec::new(),
            ids: first_words.map(String::from).collect(),
        };
        requests.add_searches(subjects);
        requests.add_records(archive)?;
        requests.add_files(archive, subjects)?;
        requests.add_costly(archive)?;
        Ok(requests)
    }

    fn add(&mut self, name: &str, path: String) {
        let name = name.into();
        self.pages.push(Page { name, path });
    }

    fn add_searches(&mut self, subjects: &Subjects) {
        self.add("Front page", String::new());
        let mut queries: Vec<String> = Vec::new();
        for question in subjects.questions() {
            if !queries.contains(&question.hunkmail) {
                queries.push(question.hunkmail);
            }
        }
        queries.push("added:return".into());
        queries.push(format!("{} zzyzx", subjects.word));
        for query in queries {
            self.add(
                &format!("Search: `{query}`"),
                format!("?q={}", encoded(&query)),
            );
        }
        let word = encoded(&subjects.word);
        self.add("Feed", format!("feed?q={word}"));
        self.add("API: search", format!("api/search?q={word}"));
    }

    fn add_records(&mut self, archive: &Archive) -> Result<()> {
        let change = newest(archive, "lines:20..100 path:*.c")?.context("no change to C")?;
        let id = text(&change, "id")?;
        self.add("Record", format!("r/{id}"));
        self.add("API: record", format!("api/record/{id}"));
        self.add("Patch", format!("patch/{id}"));
        self.add("Raw mail", format!("raw/{id}"));
        if let Some(large) = newest(archive, "lines:2000..3000 files:1 path:*.c")? {
            let id = text(&large, "id")?;
            self.add(
                "Record: 2,000 lines side by side",
                format!("r/{id}?view=split"),
            );
        }
        let revised = newest(archive, "is:superseded subject:/v[2-9].0?1.[1-9]\\d\\]/")?;
        let id = text(revised.as_ref().unwrap_or(&change), "id")?;
        self.add("Discussion", format!("thread/{id}"));
        if revised.is_some() {
            self.add("Series", format!("series/{id}"));
            self.add("Two versions", format!("compare/{id}"));
        }
        let busiest = ["stats", "--by=author", "--limit=1", "--format=jsonl"];
        let busiest = serde_json::from_str(&measure::output(&mut archive.command(&busiest))?)?;
        let name = encoded(text(&busiest, "key")?);
        self.add("Person: the busiest", format!("person?name={name}"));
        Ok(())
    }

    fn add_files(&mut self, archive: &Archive, subjects: &Subjects) -> Result<()> {
        let touching = format!("kind:commit status:modified dir:{}", subjects.path);
        let (path, commit) = match newest(archive, &touching)? {
            Some(commit) => (encoded(&subjects.path), commit),
            None => {
                let commit = newest(archive, "kind:commit files:1 status:modified")?;
                let commit = commit.context("the archive has no commit")?;
                (encoded(text(&commit["files"][0], "path")?), commit)
            }
        };
        let id = text(&commit, "id")?;
        self.add("History", format!("log?path={path}&of={id}"));
        self.add("File", format!("file?path={path}&at={id}"));
        self.add("Blame", format!("blame?path={path}&at={id}"));
        Ok(())
    }

    fn add_costly(&mut self, archive: &Archive) -> Result<()> {
        let (scan, marks) = (encoded(SCAN), encoded(MARK_EVERYTHING));
        let in_huge = encoded(&format!("lines:>5000 {MARK_EVERYTHING}"));
        let large_regexes = encoded(&r"added:/\w{40}x/ OR ".repeat(60));
        self.costly = vec![
            format!("?q={scan}"),
            format!("feed?q={scan}"),
            "?q=added:e&count=1".into(),
            "?q=added:e&offset=10000&limit=200".into(),
            format!("?q={in_huge}&limit=200"),
            format!("api/search?q={in_huge}&limit=200"),
            format!("?q={large_regexes}zzyzx"),
        ];
        if let Some(huge) = newest(archive, "lines:>10000")? {
            let id = text(&huge, "id")?;
            self.costly.push(format!("r/{id}?view=split&q={marks}"));
        }
        Ok(())
    }
}

fn newest(archive: &Archive, query: &str) -> Result<Option<Value>> {
    let search = ["search", "--format=jsonl", "--limit=1", query];
    let mut command = archive.command(&search);
    let output = command.output()?;
    if output.status.code() == Some(1) {
        return Ok(None);
    }
    measure::ensure_success(&command, &output)?;
    Ok(Some(serde_json::from_slice(&output.stdout)?))
}

fn text<'a>(value: &'a Value, field: &str) -> Result<&'a str> {
    (value[field].as_str()).with_context(|| format!("{value} has no {field}"))
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}
