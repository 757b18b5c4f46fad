//! The manual says what the program does.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Sandbox, files_under, in_repository, tools};

/// A `$` line of a `console` block, and the lines below it.
struct Example {
    page: PathBuf,
    command: String,
    shown: String,
}

fn read(path: &str) -> String {
    fs::read_to_string(in_repository(path)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let mut pages = files_under(&in_repository("docs"));
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.extend(["README.md", "CHANGELOG.md"].map(in_repository));
    pages
}

/// The page without its blocks of code.
fn prose_of(page: &Path) -> String {
    let text = fs::read_to_string(page).unwrap();
    text.split("```").step_by(2).collect()
}

fn examples() -> Vec<Example> {
    let mut examples = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for rest in text.split("```console").skip(1) {
            let (block, _) = rest.split_once("```").unwrap();
            for example in block.split("\n$ ").skip(1) {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                examples.push(Example {
                    page: page.clone(),
                    command: command.into(),
                    shown: shown.into(),
                });
            }
        }
    }
    examples
}

#[test]
fn every_console_example_prints_what_it_shows() {
    if !tools::available(&[tools::SHELL]) {
        return;
    }
    let sandbox = Sandbox::demo();
    let examples = examples();
    assert!(examples.len() >= 10);
    for Example {
        page,
        command,
        shown,
    } in examples
    {
        if command.contains("| jq") && !tools::available(&[tools::JQ]) {
            continue;
        }
        let printed = sandbox.shell(&format!("exec 2>&1; {command}")).out;
        let page = page.display();
        assert_eq!(printed.trim_end(), shown.trim_end(), "{page}: {command}");
    }
}

/// A page may leave out the start of a path: `mail/mime.rs`, or `hunkmail-parse/src/mail/`.
#[test]
fn every_source_path_that_the_docs_name_exists() {
    let files = files_under(&in_repository("crates"));
    let files: Vec<String> = files
        .iter()
        .map(|file| file.display().to_string())
        .collect();
    let mut checked = 0;
    let mut absent = Vec::new();
    for page in pages() {
        let is_for_developers =
            page.ends_with("architecture.md") || page.ends_with("contributing.md");
        for code in prose_of(&page).split('`').skip(1).step_by(2) {
            let is_path = code.ends_with(".rs")
                || code.starts_with("crates/")
                || (code.starts_with("hunkmail-") && !code.contains('.'))
                || (is_for_developers
                    && code.ends_with('/')
                    && !["data/", "index/"].contains(&code));
            if !is_path || code.contains([' ', '*']) || code.contains("NAME") {
                continue;
            }
            checked += 1;
            let name = format!("/{}/", code.trim_end_matches('/'));
            if !files.iter().any(|file| format!("{file}/").contains(&name)) {
                absent.push(format!("{}: {code}", page.display()));
            }
        }
    }
    assert!(checked > 50);
    assert!(absent.is_empty(), "{absent:#?}");
}

/// What GitHub makes of a heading: `## Threads, series` is `threads-series`.
fn anchor_of(line: &str) -> Option<String> {
    let heading = line.strip_prefix('#')?.trim_start_matches('#').trim();
    let mut anchor = heading.to_lowercase().replace(' ', "-");
    anchor.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
    Some(anchor)
}

#[test]
fn every_link_in_the_docs_leads_to_a_page_and_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        let prose = prose_of(&page);
        let outside_code: String = prose.split('`').step_by(2).collect();
        for rest in outside_code.split("](").skip(1) {
            let (link, _) = rest.split_once(')').unwrap();
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ if file.starts_with("https:") => continue,
                _ => page.with_file_name(file),
            };
            let has_anchor = || {
                prose_of(&target)
                    .lines()
                    .any(|line| anchor_of(line).as_deref() == Some(anchor))
            };
            if !target.exists() || !(anchor.is_empty() || has_anchor()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_query_reference_has_the_table_of_fields() {
    let reference = read("docs/queries.md");
    for field in hunkmail_query::FIELDS {
        let aliases: Vec<String> = field
            .aliases
            .iter()
            .map(|alias| format!("`{alias}:`"))
            .collect();
        let aliases = aliases.join(" ");
        let row = format!("| `{}:` | {aliases} | {} |", field.name, field.help());
        assert!(reference.contains(&row), "docs/queries.md lacks:\n{row}");
    }
}

#[test]
fn every_json_field_is_documented() {
    let reference = read("docs/json.md");
    let sandbox = Sandbox::demo();
    let record = sandbox.show("r42");
    let file = &record["files"][0];
    let hit = sandbox.search("added:is_night").remove(0);
    let objects = [
        &record,
        file,
        &file["hunks"][0],
        &record["links"][0],
        &hit,
        &hit["matches"][0],
        &sandbox.status(),
    ];
    for object in objects {
        for key in object.as_object().unwrap().keys() {
            let is_documented = reference.contains(&format!("`{key}`"));
            assert!(is_documented, "docs/json.md lacks {key}");
        }
    }
}
